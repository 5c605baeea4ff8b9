//! The `cpu0sim` program.

fn main() -> std::process::ExitCode {
    cpu0_sim_cli::main(std::env::args_os())
}
