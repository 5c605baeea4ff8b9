//! When an interrupt is taken, and how long it had to wait.
//!
//! A device holds its *line* up for as long as it is ready and its control register allows. The
//! lines are not part of `$sw`, so a program that saves and restores that word can neither lose a
//! request nor bring one back. They are copied into it when the interrupt is taken.
//!
//! Nothing looks at the lines after each instruction. [`Machine::plan_for_devices`] cuts the run into
//! stretches in which none can rise, and only from there on are instructions watched, one by one.

use cpu0_isa::{Reg, status};

use crate::checks::requests_interrupt;
use crate::{Devices, Machine, Step, Verdict};

pub(crate) const INTERRUPT_VECTOR: u32 = 8;

/// The devices that can interrupt. They are sources 1 and 2 of `$sw`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Source {
    Timer,
    Keyboard,
}

impl Source {
    pub const ALL: [Source; 2] = [Source::Timer, Source::Keyboard];

    /// Its bit among the sources that are requesting.
    pub const fn request(self) -> u32 {
        status::SOFTWARE_REQUEST << (self as u32 + 1)
    }

    fn is_allowed_by(self, status_word: u32) -> bool {
        let needed = status::INTERRUPTS_ENABLED | self.request() >> 4;
        status_word & needed == needed
    }
}

/// Some waits, in cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Waits {
    pub count: u64,
    pub total: u64,
    pub least: u64,
    pub most: u64,
}

impl Waits {
    fn add(&mut self, wait: u64) {
        self.least = if self.count == 0 { wait } else { self.least.min(wait) };
        self.most = self.most.max(wait);
        self.total = self.total.saturating_add(wait);
        self.count += 1;
    }
}

/// A device's way to the processor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    enabled_since: Option<u64>,
    /// How many interrupts the present request has caused.
    pub(crate) times_taken: u64,
    /// From each request until its interrupt was taken.
    pub latency: Waits,
    /// From each of those requests until the program acknowledged it.
    pub response: Waits,
}

impl Line {
    pub fn is_enabled(&self) -> bool {
        self.enabled_since.is_some()
    }

    pub(crate) fn control(&mut self, value: u32, now: u64) {
        self.enabled_since = self.enabled_since.or(Some(now)).filter(|_| value & 1 != 0);
        if !self.is_enabled() {
            self.times_taken = 0;
        }
    }
}

impl Devices {
    /// For how many cycles a line has been up, if it is.
    fn wait(&self, source: Source, now: u64) -> Option<u64> {
        Some(now.saturating_sub(self.ready_since(source)?.max(self.line(source).enabled_since?)))
    }

    /// The program is about to take what the device has ready.
    pub(crate) fn acknowledge(&mut self, source: Source, now: u64) {
        let (wait, line) = (self.wait(source, now), &mut self.lines[source as usize]);
        if let (Some(wait), 1..) = (wait, std::mem::take(&mut line.times_taken)) {
            line.response.add(wait);
        }
    }
}

impl Machine {
    /// How many instructions of at most `slowest` cycles the next stretch may have. If a line may be
    /// up after the first, that is the only one, and `listening` says who may interrupt it.
    pub(crate) fn plan_for_devices(&mut self, slowest: u64) -> u64 {
        let (devices, status_word) = (&self.devices, self.registers[Reg::SW]);
        let enabled = Source::ALL.into_iter().filter(|&source| devices.line(source).is_enabled());
        let due = enabled.clone().filter_map(|source| devices.due(source)).min();
        let quiet = due.map_or(u64::MAX, |due| due.saturating_sub(self.cycles() + 1) / slowest);
        let heard = enabled.filter(|source| quiet == 0 && source.is_allowed_by(status_word));
        self.listening = heard.map(Source::request).sum();
        quiet.max(1)
    }

    /// Takes an interrupt after `step`, if one is requested and allowed.
    #[inline(always)]
    pub(crate) fn consider_interrupt(&mut self, step: &mut Step) -> Verdict {
        if self.after_slot.is_some() {
            return Ok(());
        }
        let raised = if self.listening == 0 { 0 } else { self.sample_lines() };
        if raised != 0 || self.config.interrupts && requests_interrupt(self.registers[Reg::SW]) {
            // No cold function may see `step`, or it could not stay in the host's registers.
            (step.redirect, step.interrupted) = (Some(self.timing.interrupt()), true);
            return self.take_interrupt(raised);
        }
        Ok(())
    }

    /// The request bits of the devices that interrupt now. One must have been allowed to before the
    /// instruction as well as after it: so a handler can turn interrupts on and then return, with
    /// no interrupt in between to overwrite `$epc`.
    #[cold]
    fn sample_lines(&mut self) -> u32 {
        // A halt or a wild jump is not put off, or the handler's return would get the blame.
        if !self.memory.contains(self.pc, 4) || self.is_null_target(self.pc) {
            return 0;
        }
        let (now, mut raised) = (self.cycles(), 0);
        self.devices.advance(now);
        for source in Source::ALL {
            if self.listening & source.request() != 0
                && source.is_allowed_by(self.registers[Reg::SW])
                && let Some(wait) = self.devices.wait(source, now)
            {
                let line = &mut self.devices.lines[source as usize];
                line.times_taken += 1;
                if line.times_taken == 1 {
                    line.latency.add(wait);
                }
                raised |= status::INTERRUPT_REQUESTED | source.request();
            }
        }
        raised
    }

    #[cold]
    fn take_interrupt(&mut self, raised: u32) -> Verdict {
        let kept = self.registers[Reg::SW] & !(status::INTERRUPTS_ENABLED | status::MODE);
        self.registers.set(Reg::SW, kept | raised | status::INTERRUPT_MODE);
        self.registers.epc = std::mem::replace(&mut self.pc, INTERRUPT_VECTOR);
        if self.config.checks { self.check_handler(raised) } else { Ok(()) }
    }
}
