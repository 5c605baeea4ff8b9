//! What stops a run from outside: Ctrl-C, `SIGTERM` and `--max-seconds`.
//!
//! The run asks between its spells, and while it waits for input. One that is blocked, as on a full
//! pipe, cannot ask, so a thread ends the process if an alarm goes unheeded.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use cpu0_machine::{Limit, Stop};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// How often the alarm is looked at by those who wait.
pub const TICK: Duration = Duration::from_millis(50);
/// How long a run has to stop, and how long in all to write its results.
const PATIENCE: Duration = Duration::from_secs(1);
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub struct Alarm {
    deadline: Option<Instant>,
    /// By a signal that ends the run.
    is_cancelled: Arc<AtomicBool>,
    /// By Ctrl-C under a debugger, which goes on afterwards.
    is_paused: Arc<AtomicBool>,
    is_heeded: Arc<AtomicBool>,
}

impl Alarm {
    /// Starts the clock. `last_words` is called on another thread, before that ends the process.
    pub fn set(limit: Option<Duration>, last_words: impl FnOnce(Stop) + Send + 'static) -> Alarm {
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        let alarm = Alarm { deadline, ..Alarm::default() };
        let watched = alarm.clone();
        let watch = move || {
            let stop = watched.wait_until_overdue();
            last_words(stop);
            cpu0_files::exit(stop.exit_code())
        };
        // Without the thread, only a run that is blocked goes on too long.
        let _ = cpu0_files::without_signals(|| thread::Builder::new().spawn(watch));
        alarm
    }

    /// Without a handler these signals still end the run, only less helpfully.
    pub fn end_on_signals(&self) {
        for signal in [SIGINT, SIGTERM] {
            let _ = flag::register(signal, self.is_cancelled.clone());
        }
    }

    /// A second Ctrl-C, before the first was seen, ends the process.
    pub fn pause_on_ctrl_c(&self) {
        let status = Stop::Paused.exit_code().into();
        let _ = flag::register_conditional_shutdown(SIGINT, status, self.is_paused.clone());
        let _ = flag::register(SIGINT, self.is_paused.clone());
    }

    /// Why the run must end, once it must. [`Stop::Paused`] stands for a signal.
    pub fn verdict(&self) -> Option<Stop> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let cancelled = self.is_cancelled.load(Ordering::Relaxed).then_some(Stop::Paused);
        is_late.then_some(Stop::Limit(Limit::Seconds)).or(cancelled)
    }

    /// Whether the run must end or pause.
    pub fn is_ringing(&self) -> bool {
        self.is_paused.load(Ordering::Relaxed) || self.verdict().is_some()
    }

    /// The same, but a pause is told only once.
    pub fn take(&self) -> bool {
        self.is_paused.swap(false, Ordering::Relaxed) || self.verdict().is_some()
    }

    /// The run has stopped, and only its results are still to be written.
    pub fn heed(&self) {
        self.is_heeded.store(true, Ordering::Relaxed);
    }

    fn wait_until_overdue(&self) -> Stop {
        let mut waited = Duration::ZERO;
        loop {
            thread::sleep(TICK);
            let Some(stop) = self.verdict() else { continue };
            waited += TICK;
            if waited > if self.is_heeded.load(Ordering::Relaxed) { GRACE } else { PATIENCE } {
                return stop;
            }
        }
    }
}
