//! `--debug` and `--gdb`: the debugger's way to the terminal, to a file of commands and to a port.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use cpu0_debugger::{GDB_SETTINGS, Prompt, serve_gdb};
use cpu0_sim::{Errno, Host, Run};

use crate::alarm::{Alarm, TICK};
use crate::failure::{Failure, Outcome};
use crate::terminal::{say, show};

const PROMPT: &str = "(cpu0) ";
const LONGEST_COMMAND: usize = 1 << 16;

/// A wrong command ends a script, since the later ones count on it.
pub fn follow_script(prompt: &mut Prompt, path: &Path, script: &str, alarm: &Alarm) -> Outcome {
    let lines = (1..).zip(script.lines().map(str::trim));
    for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        show(format_args!("{PROMPT}{line}\n"));
        let wrong = |cause| Failure::usage(format!("{}:{number}: {cause}", path.display()));
        show(prompt.obey(line).map_err(wrong)?);
        if prompt.has_quit() || alarm.verdict().is_some() {
            break;
        }
    }
    Ok(())
}

pub fn converse(prompt: &mut Prompt, alarm: &Alarm) {
    let is_typed = io::stdin().is_terminal();
    if is_typed {
        say("stopped at reset; try `break main` and `run`, or `help`");
    }
    let mut lines = VecDeque::new();
    while !prompt.has_quit() && alarm.verdict().is_none() {
        show(PROMPT);
        if lines.is_empty() {
            match read_lines(prompt.host()) {
                Ok(text) => lines.extend(text.lines().map(String::from)),
                Err(Errno::Interrupted) if alarm.take() => {
                    show("\n");
                    continue;
                }
                Err(_) => {}
            }
        }
        let Some(line) = lines.pop_front() else { return show("\n") };
        if !is_typed {
            show(format_args!("{}\n", line.trim()));
        }
        show(prompt.obey(&line).unwrap_or_else(|cause| format!("error: {cause}\n")));
    }
}

/// Reads byte by byte to a line feed, so that what follows is left for the program. UTF-16, whose
/// mark starts with a byte that UTF-8 lacks, cannot be cut so and is read to its end.
fn read_lines(host: &mut dyn Host) -> Result<String, Errno> {
    let (mut text, mut byte) = (Vec::new(), [0]);
    while !matches!(text[..], [b'\n'] | [..0xfe, .., b'\n']) && host.read(0, &mut byte)? == 1 {
        text.push(byte[0]);
        if text.len() > LONGEST_COMMAND {
            say(format!("a command may have {LONGEST_COMMAND} bytes"));
            return Err(Errno::Invalid);
        }
    }
    Ok(cpu0_text::decode_lossy(&text))
}

/// The protocol has no authentication, so it is offered to this computer alone.
pub fn serve(
    run: &mut Run,
    host: &mut dyn Host,
    program: &Path,
    port: u16,
    alarm: &Alarm,
) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    let address = listener.local_addr()?;
    let settings: String =
        GDB_SETTINGS.iter().map(|setting| format!(" -iex '{setting}'")).collect();
    let name = program.to_string_lossy();
    let name = shlex::try_quote(&name).expect("a path has no zero byte");
    let file = match run.machine().image() {
        image if image.elf.is_some() => format!(" {name}"),
        image => format!(" -iex 'set endian {}'", image.endian),
    };
    say(format!(
        "waiting for gdb on {address}\n  gdb-multiarch{settings}{file} -ex 'target remote {address}'"
    ));
    listener.set_nonblocking(true)?;
    let connection = loop {
        match listener.accept() {
            Ok((connection, _)) => break connection,
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
            Err(_) if alarm.take() => return Ok(()),
            Err(_) => std::thread::sleep(TICK),
        }
    };
    drop(listener);
    connection.set_nonblocking(false)?;
    serve_gdb(run, host, connection, &|finding| say(finding), &|| alarm.take())
}
