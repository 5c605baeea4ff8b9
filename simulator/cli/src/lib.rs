//! The command line of cpu0sim. This is the only part of the simulator that touches the user's
//! files and terminal.

mod debugging;
mod destination;
mod load;
mod options;
mod places;
mod results;
mod session;
mod system;
mod terminal;
mod watchers;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use anstyle::AnsiColor;
use clap::{CommandFactory, Parser};
use cpu0_image::LoadError;

use options::{Options, Switch};

/// Runs `cpu0sim` with these arguments, the first of which is its own name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    conclude(Options::try_parse_from(arguments), |options| match &options.program {
        Some(path) => simulate(path, &load::read_program(path)?, options),
        None => print_documentation(options),
    })
}

/// Runs an executable that is already in memory, as `cpu0sim OPTIONS NAME -- ARGUMENTS` would.
pub fn run_executable(
    name: &str,
    executable: &[u8],
    options: &[OsString],
    arguments: &[OsString],
) -> ExitCode {
    let line = [&["cpu0sim".into(), "program".into()], options, &["--".into()], arguments].concat();
    conclude(Options::try_parse_from(line), |options| {
        simulate(Path::new(name), executable, options)
    })
}

fn conclude(
    options: Result<Options, clap::Error>,
    work: impl FnOnce(&Options) -> Result<u8, Failure>,
) -> ExitCode {
    match options.map(|options| work(&options)) {
        Ok(Ok(status)) => status.into(),
        Ok(Err(Failure { status, message })) => {
            let label = AnsiColor::Red.on_default().bold();
            terminal::say(format_args!("{label}error{label:#}: {message}"));
            status.into()
        }
        Err(complaint_or_help) => {
            // A reader of the help may stop early.
            let _ = complaint_or_help.print();
            (complaint_or_help.exit_code() as u8).into()
        }
    }
}

fn simulate(path: &Path, bytes: &[u8], options: &Options) -> Result<u8, Failure> {
    if options.disassemble {
        let listing = load::listing(path, bytes, options)?;
        let opcodes = options.opcodes.unwrap_or(listing.opcodes);
        return print(|out| listing.write(out, opcodes, options.delay_slots == Switch::On));
    }
    session::run(path, load::image(path, bytes, options)?, options)
}

fn print_documentation(options: &Options) -> Result<u8, Failure> {
    let mut command = Options::command();
    let Some(shell) = options.completions else {
        return print(|out| clap_mangen::Man::new(command).render(out));
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "cpu0sim", &mut script);
    print(|out| out.write_all(&script))
}

fn print(contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<u8, Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    let written = contents(&mut out).and_then(|()| out.flush());
    Failure::unless_pipe_closed(Path::new("standard output"), written).map(|()| 0)
}

/// Why the simulator could not do what it was asked.
struct Failure {
    status: u8,
    message: String,
}

impl Failure {
    fn usage(message: impl Into<String>) -> Failure {
        Failure { status: 2, message: message.into() }
    }

    fn load(path: &Path, error: &LoadError) -> Failure {
        let space = if error.position.is_some() { "" } else { " " };
        Failure { status: 126, message: format!("{}:{space}{error}", path.display()) }
    }

    fn file(path: &Path, error: &io::Error) -> Failure {
        Failure::usage(format!("{}: {error}", path.display()))
    }

    /// A reader that has seen enough is no failure.
    fn unless_pipe_closed(path: &Path, written: io::Result<()>) -> Result<(), Failure> {
        match written {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::file(path, &error))
            }
            _ => Ok(()),
        }
    }
}
