//! The `cpu0cc` program.

/// A compiler makes and drops many small vectors on all threads, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cpu0_cli::main(std::env::args_os())
}
