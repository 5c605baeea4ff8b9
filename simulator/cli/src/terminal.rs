//! The user's end of a run: messages, the program's streams, progress and Ctrl-C.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, LineWriter, Read, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cpu0_machine::Machine;
use cpu0_views::grouped;
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::system::System;

/// Progress appears once the terminal has been silent for this long.
const PATIENCE: Duration = Duration::from_secs(1);
/// How long a run has after `SIGTERM` to stop and write its results.
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(5);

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

pub struct Terminal {
    interrupted: Arc<AtomicBool>,
    progress: Rc<Progress>,
}

impl Terminal {
    /// Takes over Ctrl-C, and treats `SIGTERM` alike. A debugger goes on after Ctrl-C, so there
    /// `SIGTERM` is left to end the process.
    pub fn new(is_debugged: bool) -> Terminal {
        let signals: &[i32] = if is_debugged { &[SIGINT] } else { &[SIGINT, SIGTERM] };
        let interrupted = Arc::new(AtomicBool::new(false));
        // Without a handler Ctrl-C still stops the run, only less helpfully.
        let _ = catch_interrupts(signals, interrupted.clone());
        let progress = Progress {
            spinner: Cell::new(None),
            silent_since: Cell::new(Instant::now()),
            is_mid_line: Cell::new(false),
        };
        Terminal { interrupted, progress: Rc::new(progress) }
    }

    /// A host on the standard streams.
    pub fn system(&self) -> System {
        let input =
            Input { interrupted: self.interrupted.clone(), progress: self.progress.clone() };
        let output = buffered(self.shared(io::stdout()), io::stdout().is_terminal());
        System::new(Box::new(input), output, Box::new(self.shared(io::stderr())))
    }

    /// `stream`, made to take turns with the progress line if it is a terminal.
    pub fn shared<W: Write + IsTerminal>(&self, stream: W) -> impl Write + use<W> {
        Shared { progress: stream.is_terminal().then(|| self.progress.clone()), stream }
    }

    /// Whether Ctrl-C has been pressed since the last call.
    pub fn take_interrupt(&self) -> bool {
        self.interrupted.swap(false, Ordering::Relaxed)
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
        self.progress.hide();
    }
}

/// Raises the flag at each signal. A session that is blocked, as on a full pipe, does not look at
/// it, so the process ends if the flag is still up from a while ago. `SIGTERM` may come only once.
#[cfg(unix)]
fn catch_interrupts(signals: &[i32], interrupted: Arc<AtomicBool>) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new(signals)?;
    let give_up = || std::process::exit(cpu0_machine::Stop::Paused.exit_code().into());
    let watch = move || {
        let mut raised = Instant::now();
        for signal in signals.forever() {
            if !interrupted.swap(true, Ordering::Relaxed) {
                raised = Instant::now();
            } else if raised.elapsed() > PATIENCE {
                give_up();
            }
            if signal == SIGTERM {
                std::thread::sleep(GRACE);
                give_up();
            }
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

#[cfg(not(unix))]
fn catch_interrupts(signals: &[i32], interrupted: Arc<AtomicBool>) -> io::Result<()> {
    let catch = |&signal: &i32| signal_hook::flag::register(signal, interrupted.clone()).map(drop);
    signals.iter().try_for_each(catch)
}

/// The progress line, which must never overwrite what the program has printed.
struct Progress {
    spinner: Cell<Option<ProgressBar>>,
    silent_since: Cell<Instant>,
    is_mid_line: Cell<bool>,
}

impl Progress {
    fn hide(&self) {
        if let Some(spinner) = self.spinner.take() {
            spinner.finish_and_clear();
        }
        self.silent_since.set(Instant::now());
    }
}

struct Shared<W> {
    stream: W,
    progress: Option<Rc<Progress>>,
}

impl<W: Write> Write for Shared<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let (Some(progress), Some(&last)) = (&self.progress, bytes.last()) {
            progress.hide();
            progress.is_mid_line.set(last != b'\n');
        }
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Standard input, with a wait that Ctrl-C can end.
struct Input {
    interrupted: Arc<AtomicBool>,
    progress: Rc<Progress>,
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if io::stdin().is_terminal() {
            self.progress.hide();
        }
        while !self.interrupted.load(Ordering::Relaxed) {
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
    let (input, wait) = (io::stdin(), Timespec { tv_sec: 0, tv_nsec: 200_000_000 });
    match poll(&mut [PollFd::new(&input, PollFlags::IN)], Some(&wait)) {
        Ok(0) | Err(rustix::io::Errno::INTR) => Ok(None),
        _ => Ok(Some(rustix::io::read(&input, buffer)?)),
    }
}

#[cfg(not(unix))]
fn read_if_ready(buffer: &mut [u8]) -> io::Result<Option<usize>> {
    io::stdin().read(buffer).map(Some)
}
