//! `--interpret`: the IR interpreter on this process's streams.

use crate::failure::Failure;
use cpu0_ir::Module;
use cpu0_ir::interpret::{self, Limits, Machine};
use cpu0_machine::{Errno, Host, Limit, Service, Stop, Subject};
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
    let mut streams =
        Streams { little_endian: module.little_endian, host: cpu0_sim_cli::standard_streams() };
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
    little_endian: bool,
    host: H,
}

impl<H: Host> Streams<H> {
    fn serve(&mut self, request: [u32; 4], memory: &mut [u8], steps: u64) -> Result<u32, Errno> {
        let [service, a, b, c] = request;

        match Service::numbered(service) {
            service if service.path_count() > 0 => Err(Errno::Denied),
            Service::Close => self.host.close(a).map(|()| 0),
            Service::Read => self.host.read(a, part(memory, b, c)?),
            Service::Write => self.host.write(a, part(memory, b, c)?).map(|()| c),
            Service::Seek => self.host.seek(a, cpu0_machine::seek_position(b as i32, c)?),
            Service::Cycles => self.deliver(&[steps as u32, (steps >> 32) as u32], memory, a),
            Service::DescriptorStatus => {
                let status = self.host.status(Subject::Descriptor(a))?;
                self.deliver(&status.words(), memory, b)
            }
            Service::Mask => self.host.mask(a),
            _ => Err(Errno::UnknownService),
        }
    }

    fn deliver(&self, words: &[u32], memory: &mut [u8], address: u32) -> Result<u32, Errno> {
        let to_bytes = if self.little_endian { u32::to_le_bytes } else { u32::to_be_bytes };
        let bytes = Vec::from_iter(words.iter().copied().flat_map(to_bytes));
        part(memory, address, bytes.len() as u32)?.copy_from_slice(&bytes);
        Ok(0)
    }
}

fn part(memory: &mut [u8], start: u32, length: u32) -> Result<&mut [u8], Errno> {
    memory.get_mut(start as usize..start as usize + length as usize).ok_or(Errno::BadAddress)
}

impl<H: Host> interpret::Host for Streams<H> {
    fn console(&mut self, byte: u8) {
        self.host.write(1, &[byte]).unwrap_or_else(give_up);
    }

    fn service(&mut self, request: [u32; 4], memory: &mut [u8], steps: u64) -> i32 {
        match self.serve(request, memory, steps) {
            Ok(result) => result as i32,
            Err(Errno::BrokenPipe) => give_up(Errno::BrokenPipe),
            Err(error) => -(error as i32),
        }
    }
}
