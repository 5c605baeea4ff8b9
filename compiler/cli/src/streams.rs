//! `--interpret`: the IR interpreter on this process's streams.

use crate::Failure;
use cpu0_ir::Module;
use cpu0_ir::interpret::{Host, Limits, Machine, Stop};
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::ExitCode;

/// The statuses of cpu0sim.
const LIMIT: u8 = 124;
const FAULT: u8 = 125;
/// That of a process which a closed pipe has stopped.
const BROKEN_PIPE: i32 = 141;

/// Runs the program, and gives its exit status or why it has none.
pub(super) fn run(
    module: &Module,
    arguments: &[OsString],
    most_steps: Option<u64>,
) -> Result<ExitCode, Failure> {
    let mut limits = Limits::default();
    limits.steps = most_steps.unwrap_or(limits.steps);
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.as_encoded_bytes()).collect();
    let mut host = Streams { little_endian: module.little_endian, output: io::stdout().lock() };
    let outcome =
        Machine::new(module, &mut host, limits).and_then(|mut machine| machine.run(&arguments));
    _ = host.output.flush();
    outcome.map(|status| ExitCode::from(status as u8)).map_err(|stop| {
        Failure(if stop == Stop::Limit { LIMIT } else { FAULT }, cpu0_driver::Error::new(stop))
    })
}

/// A host with the standard streams and a clock, but no files.
struct Streams {
    little_endian: bool,
    output: io::StdoutLock<'static>,
}

impl Host for Streams {
    fn console(&mut self, byte: u8) {
        if self.output.write_all(&[byte]).is_err() {
            std::process::exit(BROKEN_PIPE);
        }
    }

    /// The numbers are those of `docs/host-interface.md`.
    fn service(&mut self, [service, a, b, c]: [u32; 4], memory: &mut [u8], steps: u64) -> i32 {
        const EIO: i32 = -5;
        const EBADF: i32 = -9;
        const EACCES: i32 = -13;
        const EFAULT: i32 = -14;
        const ESPIPE: i32 = -29;
        const ENOSYS: i32 = -38;
        let range = |start: u32, length: u32| start as usize..start as usize + length as usize;
        match (service, a) {
            (1 | 6 | 7, _) => EACCES,
            (2, 0..=2) => 0,
            (3, 0) | (4, 1 | 2) => {
                let Some(buffer) = memory.get_mut(range(b, c)) else { return EFAULT };
                let moved = self.output.flush().and_then(|()| match a {
                    0 => io::stdin().read(buffer),
                    1 => self.output.write(buffer),
                    _ => io::stderr().write(buffer),
                });
                moved.map_or(EIO, |count| count as i32)
            }
            (5, 0..=2) => ESPIPE,
            (2..=5, _) => EBADF,
            (8, _) => {
                let Some(words) = memory.get_mut(range(a, 8)) else { return EFAULT };
                let bytes = if self.little_endian {
                    steps.to_le_bytes()
                } else {
                    steps.rotate_left(32).to_be_bytes()
                };
                words.copy_from_slice(&bytes);
                0
            }
            _ => ENOSYS,
        }
    }
}
