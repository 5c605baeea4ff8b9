//! `--interpret`: the IR interpreter on this process's streams.

use crate::failure::Failure;
use cpu0_ir::Module;
use cpu0_ir::interpret::{self, Limits, Machine};
use cpu0_isa::Endian;
use cpu0_machine::{Errno, Host, Limit, Stop};
use std::ffi::OsString;
use std::process::ExitCode;

/// Runs the program, and gives its exit status or why it has none.
pub(super) fn run(
    module: &Module,
    arguments: &[OsString],
    most_steps: Option<u64>,
) -> Result<ExitCode, Failure> {
    let mut limits = Limits::default();
    limits.steps = most_steps.unwrap_or(limits.steps);
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.as_encoded_bytes()).collect();
    let endian = if module.little_endian { Endian::Little } else { Endian::Big };
    let mut streams = Streams { endian, host: cpu0_sim_cli::standard_streams() };
    let outcome = Machine::new(module, &mut streams, limits).and_then(|mut it| it.run(&arguments));
    let flushed = streams.host.flush();
    let status = outcome.map_err(|stop| {
        let is_limit = stop == interpret::Stop::Limit;
        let like = if is_limit { Stop::Limit(Limit::Instructions) } else { Stop::Fault };
        Failure(like.exit_code(), cpu0_driver::Error::new(stop))
    })?;
    flushed.unwrap_or_else(give_up);
    Ok(ExitCode::from(status as u8))
}

/// Ends as the simulator does when the program's output goes nowhere.
fn give_up<T>(error: Errno) -> T {
    if error == Errno::BrokenPipe {
        cpu0_files::exit(Stop::OutputClosed.exit_code());
    }
    eprintln!("cpu0cc: error: cannot write the program's output");
    cpu0_files::exit(Stop::OutputFailed.exit_code())
}

/// The simulator's standard streams and a clock, but no files.
struct Streams<H> {
    endian: Endian,
    host: H,
}

impl<H: Host> interpret::Host for Streams<H> {
    fn console(&mut self, byte: u8) {
        self.host.write(1, &[byte]).unwrap_or_else(give_up);
    }

    fn service(&mut self, request: [u32; 4], memory: &mut [u8], steps: u64) -> i32 {
        match cpu0_machine::serve(request, memory, self.endian, steps, &mut self.host) {
            Ok(result) => result as i32,
            Err(Errno::BrokenPipe) => give_up(Errno::BrokenPipe),
            Err(error) => -(error as i32),
        }
    }
}
