//! The `cpu0cc` program.

/// A compiler makes and drops many small vectors on all threads, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // On Windows no shell expands `*.c`, so `wild` does.
    cpu0_cli::main(wild::args_os())
}
