//! The `cpu0lab` program.

/// The labs compile on all threads, as `cpu0cc` does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cpu0_lab::main(std::env::args_os())
}
