//! The `cpu0cc` program.

fn main() -> std::process::ExitCode {
    cpu0_driver::main(std::env::args_os())
}
