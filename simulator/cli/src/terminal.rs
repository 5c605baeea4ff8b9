//! The user's end of a run: messages, the program's streams, and progress.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, LineWriter, Read, Write};
use std::rc::Rc;
use std::time::{Duration, Instant};

use cpu0_machine::Machine;
use cpu0_views::grouped;
use indicatif::{ProgressBar, ProgressStyle};

use crate::alarm::Alarm;
use crate::system::System;
#[cfg(windows)]
use crate::windows::{Console, read_if_ready};

/// Progress appears once the terminal has been silent for this long.
const PATIENCE: Duration = Duration::from_secs(1);

/// Writes to standard error, in colour only if that is a terminal and `NO_COLOR` is not set.
pub fn show(text: impl Display) {
    // If standard error is closed, nobody is left to tell.
    let _ = anstream::stderr().write_all(text.to_string().as_bytes());
}

/// Shows one message of the simulator's own.
pub fn say(message: impl Display) {
    show(format_args!("cpu0sim: {message}\n"));
}

/// Buffers `stream` as its reader would want: by lines for a person, else by blocks.
pub fn buffered(stream: impl Write + 'static, is_terminal: bool) -> Box<dyn Write> {
    match is_terminal {
        true => Box::new(LineWriter::new(stream)),
        false => Box::new(BufWriter::with_capacity(1 << 16, stream)),
    }
}

/// A host on this process's streams, for whatever else runs a program.
pub fn standard_streams() -> impl cpu0_machine::Host {
    let mut system = Terminal::new(Alarm::set(None, |_| {})).system();
    system.allow_seeking();
    system
}

/// Reading it reads standard input, with a wait that the alarm can end.
#[derive(Clone)]
pub struct Terminal {
    alarm: Alarm,
    progress: Rc<Progress>,
}

impl Terminal {
    pub fn new(alarm: Alarm) -> Terminal {
        let (spinner, is_mid_line) = Default::default();
        let progress = Progress { spinner, silent_since: Cell::new(Instant::now()), is_mid_line };
        Terminal { alarm, progress: Rc::new(progress) }
    }

    /// A host on the standard streams.
    pub fn system(&self) -> System {
        let output = buffered(self.shared(io::stdout()), io::stdout().is_terminal());
        System::new(Box::new(self.clone()), output, Box::new(self.shared(io::stderr())))
    }

    /// `stream`, made to take turns with the progress line if it is a terminal.
    pub fn shared<W: Write + IsTerminal + 'static>(&self, stream: W) -> impl Write + use<W> {
        let terminal = stream.is_terminal().then(|| self.clone());
        #[cfg(windows)]
        let stream: Box<dyn Write> = match terminal {
            Some(_) => Box::new(Console::new(stream)),
            None => Box::new(stream),
        };
        Shared { terminal, stream }
    }

    pub fn show_progress(&self, machine: &Machine) {
        let progress = &self.progress;
        let is_due =
            progress.silent_since.get().elapsed() > PATIENCE && !progress.is_mid_line.get();
        if !is_due || !io::stderr().is_terminal() {
            return;
        }
        let spinner = progress.spinner.take().unwrap_or_else(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}");
            ProgressBar::new_spinner().with_style(style.expect("the template is valid"))
        });
        let (cycles, place) = (grouped(machine.cycles()), machine.describe(machine.pc()));
        spinner.set_message(format!("{cycles} cycles, at {place}"));
        spinner.tick();
        progress.spinner.set(Some(spinner));
    }

    pub fn hide_progress(&self) {
        if let Some(spinner) = self.progress.spinner.take() {
            spinner.finish_and_clear();
        }
        self.progress.silent_since.set(Instant::now());
    }
}

/// The progress line, which must never overwrite what the program has printed.
struct Progress {
    spinner: Cell<Option<ProgressBar>>,
    silent_since: Cell<Instant>,
    is_mid_line: Cell<bool>,
}

struct Shared<W> {
    stream: W,
    terminal: Option<Terminal>,
}

impl<W: Write> Write for Shared<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let (Some(terminal), Some(&last)) = (&self.terminal, bytes.last()) {
            terminal.hide_progress();
            terminal.progress.is_mid_line.set(last != b'\n');
        }
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

impl Read for Terminal {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if io::stdin().is_terminal() {
            self.hide_progress();
        }
        while !self.alarm.is_ringing() {
            if let Some(count) = read_if_ready(buffer)? {
                return Ok(count);
            }
        }
        Err(io::ErrorKind::Interrupted.into())
    }
}

/// This goes around the standard library's buffer, whose contents `poll` would not see.
#[cfg(unix)]
fn read_if_ready(buffer: &mut [u8]) -> io::Result<Option<usize>> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let (input, wait) =
        (io::stdin(), Timespec { tv_sec: 0, tv_nsec: crate::alarm::TICK.subsec_nanos().into() });
    match poll(&mut [PollFd::new(&input, PollFlags::IN)], Some(&wait)) {
        Ok(0) | Err(rustix::io::Errno::INTR) => Ok(None),
        _ => Ok(Some(rustix::io::read(&input, buffer)?)),
    }
}
