//! `--debug` and `--gdb`: the debugger's way to the terminal, to a file of commands and to a port.

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::time::Duration;

use cpu0_debugger::{GDB_SETTINGS, Prompt, Timeline, serve_gdb};
use cpu0_machine::{Errno, Host};
use cpu0_views::Sources;

use crate::options::Options;
use crate::terminal::{Terminal, say, show};
use crate::{Failure, load};

const PROMPT: &str = "(cpu0) ";
const LONGEST_COMMAND: usize = 1 << 16;
const LARGEST_SCRIPT: u64 = 16 << 20;

/// Lets the user move through the run, until they have seen enough.
pub fn debug(
    timeline: &mut Timeline,
    program: &Path,
    terminal: &Terminal,
    options: &Options,
) -> Result<(), Failure> {
    timeline.findings().iter().for_each(say);
    let is_interrupted = || terminal.take_interrupt();
    if let Some(port) = options.gdb {
        return serve(timeline, program, port, &is_interrupted)
            .map_err(|error| Failure::usage(format!("--gdb={port}: {error}")));
    }
    let mut prompt = Prompt::new(timeline, Sources::new(load::read_source), &is_interrupted);
    match &options.debug {
        Some(Some(script)) => follow_script(&mut prompt, script),
        _ => {
            converse(&mut prompt, terminal);
            Ok(())
        }
    }
}

/// A wrong command ends a script, since the later ones count on it.
fn follow_script(prompt: &mut Prompt, path: &Path) -> Result<(), Failure> {
    let bytes =
        load::read_at_most(path, LARGEST_SCRIPT).map_err(|error| Failure::file(path, &error))?;
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim));
    for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        show(format_args!("{PROMPT}{line}\n"));
        let reply = prompt.obey(line);
        show(
            reply
                .map_err(|cause| Failure::usage(format!("{}:{number}: {cause}", path.display())))?,
        );
        if prompt.has_quit() {
            break;
        }
    }
    Ok(())
}

fn converse(prompt: &mut Prompt, terminal: &Terminal) {
    let is_typed = io::stdin().is_terminal();
    if is_typed {
        say("stopped at reset; try `break main` and `run`, or `help`");
    }
    while !prompt.has_quit() {
        show(PROMPT);
        let line = match read_line(prompt.timeline().host()) {
            Ok(Some(line)) => line,
            Err(Errno::Interrupted) if terminal.take_interrupt() => {
                show("\n");
                continue;
            }
            _ => return show("\n"),
        };
        if !is_typed {
            show(format_args!("{}\n", line.trim()));
        }
        show(prompt.obey(&line).unwrap_or_else(|cause| format!("error: {cause}\n")));
    }
}

/// Reads byte by byte, so that what follows the line is left for the program.
fn read_line(host: &mut dyn Host) -> Result<Option<String>, Errno> {
    let (mut line, mut byte) = (Vec::new(), [0]);
    while byte != *b"\n" && host.read(0, &mut byte)? == 1 {
        line.push(byte[0]);
        if line.len() > LONGEST_COMMAND {
            say(format!("a command may have {LONGEST_COMMAND} bytes"));
            return Ok(None);
        }
    }
    let text = String::from_utf8_lossy(&line);
    Ok((!line.is_empty()).then(|| text.trim_start_matches('\u{feff}').into()))
}

/// The protocol has no authentication, so it is offered to this computer alone.
fn serve(
    timeline: &mut Timeline,
    program: &Path,
    port: u16,
    is_interrupted: &dyn Fn() -> bool,
) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    let address = listener.local_addr()?;
    let settings: String =
        GDB_SETTINGS.iter().map(|setting| format!(" -iex '{setting}'")).collect();
    let file = timeline.machine().image().elf.as_ref().map(|_| format!(" {}", program.display()));
    let file =
        file.unwrap_or_else(|| format!(" -iex 'set endian {}'", timeline.machine().image().endian));
    say(format!(
        "waiting for gdb on {address}\n  gdb-multiarch{settings}{file} -ex 'target remote {address}'"
    ));
    listener.set_nonblocking(true)?;
    let connection = loop {
        match listener.accept() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => match is_interrupted() {
                true => return Ok(()),
                false => std::thread::sleep(Duration::from_millis(50)),
            },
            accepted => break accepted?.0,
        }
    };
    drop(listener);
    connection.set_nonblocking(false)?;
    serve_gdb(timeline, connection, &|finding| say(finding), is_interrupted)
}
