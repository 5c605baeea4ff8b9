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
    /// It stops before one of these. With none, it stops when the call ends in which it started.
    pub ends: Vec<u32>,
}

#[derive(Clone)]
pub(super) struct Meter {
    scope: Scope,
    /// While inside: the counts on entry, and the number of calls that were under way.
    entered: Option<(Tally, usize)>,
    entries: u64,
    /// Of the stretches that have ended.
    sum: Tally,
}

impl Meter {
    pub fn new(scope: Scope, machine: &Machine) -> Meter {
        // With nothing run, this is all zeros, for the caches that exist.
        let mut meter = Meter { scope, entered: None, entries: 0, sum: machine.timing().tally() };
        meter.look_ahead(machine, 0);
        meter
    }

    pub fn is_inside(&self) -> bool {
        self.entered.is_some()
    }

    /// Decides whether the next instruction counts. `depth` calls are under way.
    pub fn look_ahead(&mut self, machine: &Machine, depth: usize) {
        let Scope { starts, ends, .. } = &self.scope;
        let has_left = |&mut (_, entry_depth): &mut (Tally, usize)| match ends[..] {
            [] => depth < entry_depth,
            _ => ends.contains(&machine.pc()),
        };
        if let Some((start, _)) = self.entered.take_if(has_left) {
            self.sum.add_stretch(&start, &machine.timing().tally());
        }
        if self.entered.is_none() && starts.contains(&machine.pc()) {
            self.entered = Some((machine.timing().tally(), depth));
            self.entries += 1;
        }
    }

    pub fn read(&self, machine: &Machine) -> Confined {
        let mut sum = self.sum.clone();
        if let Some((start, _)) = &self.entered {
            sum.add_stretch(start, &machine.timing().tally());
        }
        let (name, entries) = (self.scope.name.clone(), self.entries);
        Confined { name, entries, statistics: Statistics::new(&sum) }
    }
}
