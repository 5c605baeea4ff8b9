//! How long instructions take. Nothing here knows what they compute.
//!
//! A [`Model`] describes a machine. [`Timing`] follows a run on it, an instruction at a time: a
//! [`Scoreboard`] finds the cycle in which each may start, a predictor says how soon the fetch
//! learns of a jump, and the [`Caches`] add their misses. [`reference`] moves the same
//! instructions through five stages clock by clock; it draws the diagrams, and the scoreboard is
//! tested against it.
//!
//! Every cycle is accounted for: instructions, pipeline fill and stalls add up to the total.

mod cache;
mod counters;
pub mod diagram;
mod file;
mod flush;
mod model;
mod predictor;
pub mod reference;
mod scoreboard;
mod settings;

pub use cache::{CacheCounters, Caches, Detail, Level, Line, Lookup, MissKind, MissKinds, Penalty};
pub use counters::{Cause, Counters, Stalls, Tally};
pub use file::{ModelError, parse_size};
pub use flush::Flushed;
pub use model::{
    BranchStage, CacheModel, Model, Organisation, PipelineModel, PredictorKind, PredictorModel,
    Replacement, WritePolicy,
};
pub use predictor::{Guess, Predictor, PredictorState, Redirect, Transfer};
pub use scoreboard::{Demand, Hazards, Scoreboard};
pub use settings::{Setting, SettingError};

/// The timing state of one run.
///
/// Caches are blocking: a miss freezes the whole processor, multiplier included. So the
/// scoreboard keeps a clock that stands still during misses, and the total is the sum of the two.
#[derive(Clone, Debug)]
pub struct Timing {
    pub scoreboard: Scoreboard,
    pub predictor: Predictor,
    pub caches: Option<Box<Caches>>,
}

impl Timing {
    pub fn new(model: &Model) -> Timing {
        Timing {
            scoreboard: Scoreboard::new(model),
            predictor: Predictor::new(model),
            caches: Caches::new(model).map(Box::new),
        }
    }

    /// The length of the run, if it were to end with the latest instruction.
    #[inline]
    pub fn cycles(&self) -> u64 {
        self.scoreboard.cycles() + self.caches.as_deref().map_or(0, |caches| caches.frozen_cycles)
    }

    /// The cycles lost so far, by cause.
    #[inline]
    pub fn stalls(&self) -> Stalls {
        let mut stalls = self.scoreboard.counters.stalls;
        if let Some(caches) = &self.caches {
            stalls.add_times(&caches.stalls(), 1);
        }
        stalls
    }

    /// All that has been counted so far.
    pub fn tally(&self) -> Tally {
        Tally {
            instructions: self.scoreboard.instructions(),
            cycles: self.cycles(),
            counters: Counters { stalls: self.stalls(), ..self.scoreboard.counters.clone() },
            caches: Level::ALL.map(|level| self.caches.as_ref()?.counters_of(level)),
        }
    }

    /// Accounts for the control transfer that the latest instruction made or passed over.
    #[inline(always)]
    pub fn transfer(&mut self, transfer: &Transfer) -> Option<Redirect> {
        let redirect = self.predictor.resolve(transfer, &mut self.scoreboard.counters)?;
        self.scoreboard.redirect(redirect);
        Some(redirect)
    }

    /// Accounts for an interrupt taken after the latest instruction.
    pub fn interrupt(&mut self) -> Redirect {
        let redirect = self.predictor.unforeseen();
        self.scoreboard.interrupt(redirect);
        redirect
    }
}
