//! The part of a run to which the statistics and the profile are confined.
//!
//! The run is the same with a scope as without: caches and predictors stay warm from what came
//! before. A stall counts where the instruction lies that waited, as in any profile.

use cpu0_machine::Machine;
use cpu0_timing::Tally;

use crate::{Confined, Statistics};

/// The instructions that count.
#[derive(Clone, Debug)]
pub struct Scope {
    pub name: String,
    /// Counting starts whenever control comes to one of these.
    pub starts: Vec<u32>,
    /// It stops before one of these. With none, the starts are functions, and it goes on while
    /// the running thread is in a call of one.
    pub ends: Vec<u32>,
}

#[derive(Clone)]
pub(super) struct Meter {
    scope: Scope,
    /// While inside: the counts on entry.
    entered: Option<Tally>,
    entries: u64,
    /// Of the stretches that have ended.
    sum: Tally,
}

impl Meter {
    pub fn new(scope: Scope, machine: &Machine) -> Meter {
        // With nothing run, this is all zeros, for the caches that exist.
        let mut meter = Meter { scope, entered: None, entries: 0, sum: machine.timing().tally() };
        meter.look_ahead(machine, |_| false);
        meter
    }

    pub fn is_inside(&self) -> bool {
        self.entered.is_some()
    }

    /// Decides whether the next instruction counts.
    pub fn look_ahead(&mut self, machine: &Machine, is_active: impl Fn(u32) -> bool) {
        let Scope { starts, ends, .. } = &self.scope;
        let goes_on = match ends[..] {
            [] => starts.iter().copied().any(is_active),
            _ => self.is_inside() && !ends.contains(&machine.pc()),
        };
        if let Some(start) = self.entered.take_if(|_| !goes_on) {
            self.sum.add_stretch(&start, &machine.timing().tally());
        }
        let is_at_start = starts.contains(&machine.pc());
        if self.entered.is_none() && (is_at_start || goes_on) {
            self.entered = Some(machine.timing().tally());
            self.entries += u64::from(is_at_start);
        }
    }

    pub fn read(&self, machine: &Machine) -> Confined {
        let mut sum = self.sum.clone();
        if let Some(start) = &self.entered {
            sum.add_stretch(start, &machine.timing().tally());
        }
        let (name, entries) = (self.scope.name.clone(), self.entries);
        Confined { name, entries, statistics: Statistics::new(&sum) }
    }
}
