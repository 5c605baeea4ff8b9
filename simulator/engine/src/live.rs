//! What a front needs that draws a run as it goes: strides in instalments, and a look ahead.

use std::num::NonZeroU64;

use cpu0_machine::{Errno, Host};
use cpu0_views::Diagram;

use crate::course::{Course, Event};
use crate::past::Footprint;
use crate::{Run, strides};

/// More instructions than the pipeline holds behind the one that it is writing back.
const LOOK_AHEAD: u64 = 8;

/// The moment at which a stride began.
#[derive(Clone, Copy)]
pub struct Origin(Footprint);

/// What the next few instructions will do.
pub struct Outlook {
    /// The cycles of the run once the next instruction is done.
    pub next_cycles: u64,
    /// As [`Run::diagram`], but its later rows have not yet run.
    pub diagram: Option<Diagram>,
    /// How many those are, not counting the flushed.
    pub instructions_ahead: usize,
}

impl Run {
    /// This moment, as the start of a stride for [`Run::pursue`].
    pub fn origin(&self) -> Origin {
        Origin(Footprint::of(self.now()))
    }

    /// Goes on with one stride forwards, whatever the course's direction and times. After `budget`
    /// instructions it gives [`Event::Interrupted`], and may be called again.
    pub fn pursue(
        &mut self,
        host: &mut dyn Host,
        course: &Course,
        origin: Origin,
        budget: NonZeroU64,
    ) -> Event {
        let limit = self.time().saturating_add(budget.get());
        strides::advance(&mut self.timeline, host, course, origin.0, limit)
    }

    /// The latest time to which [`Run::go_to`] can go.
    pub fn furthest(&self) -> u64 {
        self.timeline.furthest
    }

    /// How many bytes a reversible run has written up to this moment, to all descriptors.
    pub fn bytes_written(&self) -> usize {
        self.timeline.journal.position.written
    }

    /// Runs a copy of the machine a little further, or until it reads input.
    pub fn outlook(&self) -> Outlook {
        let (mut machine, mut recorder) =
            (self.machine().clone(), self.timeline.state.recorder.clone());
        let mut next_cycles = None;
        for _ in 0..LOOK_AHEAD {
            if machine.ended().is_none() {
                machine.run_observed(&mut Nowhere, &mut recorder.as_mut(), 1);
            }
            next_cycles.get_or_insert(machine.cycles());
        }
        Outlook {
            next_cycles: next_cycles.unwrap_or_default(),
            diagram: recorder.and_then(|recorder| recorder.diagram(&machine)),
            instructions_ahead: (machine.instructions() - self.time()) as usize,
        }
    }
}

/// Takes any output, and has no input yet.
struct Nowhere;

impl Host for Nowhere {
    fn read(&mut self, _: u32, _: &mut [u8]) -> Result<u32, Errno> {
        Err(Errno::Interrupted)
    }

    fn write(&mut self, _: u32, _: &[u8]) -> Result<(), Errno> {
        Ok(())
    }
}
