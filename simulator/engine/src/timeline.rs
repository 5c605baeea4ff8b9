//! A run that can be moved through in both directions.
//!
//! Time is the number of instructions that have run. The machine is deterministic but for what the
//! host tells it, and for the keys and switches that are worked while it runs. So any earlier state
//! can be rebuilt from a snapshot, the journal of the host's replies and the list of those inputs.

use cpu0_machine::{Captured, Host, Input, Stop};
use cpu0_views::Trace;

use crate::journal::{Journal, Journaled, Mark};
use crate::state::{Probe, State};

/// Instructions from one snapshot to the next, which replay in a few hundredths of a second.
pub const SNAPSHOT_INTERVAL: u64 = 1 << 21;
/// The snapshots together hold about this much of the machine's memory.
const SNAPSHOT_BYTES: usize = 256 << 20;
const SNAPSHOT_COUNT: std::ops::RangeInclusive<usize> = 3..=32;

/// The present state, and the means to get at the earlier ones.
pub struct Timeline {
    pub state: State,
    pub trace: Option<Trace>,
    pub journal: Journal,
    /// The live inputs, each with its time. The state has had all that are not in its future.
    inputs: Vec<(u64, Input)>,
    /// By rising time. The first is the start of history, and stays. With none, no past is kept.
    snapshots: Vec<(State, Mark)>,
    /// The latest time that has been reached. Whatever runs before it is a replay.
    pub furthest: u64,
}

impl Timeline {
    pub fn new(state: State, trace: Option<Trace>) -> Timeline {
        let (journal, inputs, snapshots) = Default::default();
        Timeline { state, trace, journal, inputs, snapshots, furthest: 0 }
    }

    /// Forgets the past and the future, and keeps all that happens from now on.
    pub fn start_history(&mut self) {
        self.journal.start_anew();
        self.inputs.clear();
        self.state.inputs_given = 0;
        self.snapshots.clear();
        self.snapshots.push((self.state.clone(), self.journal.position));
        self.furthest = self.time();
    }

    /// Gives the machine an input, after which the future that was known no longer follows.
    pub fn give(&mut self, input: Input) {
        if !self.has_history() {
            return self.state.machine.give(input);
        }
        self.furthest = self.time();
        self.journal.forget_future();
        self.snapshots.truncate(self.snapshots_before(self.furthest + 1));
        self.inputs.truncate(self.state.inputs_given);
        self.inputs.push((self.furthest, input));
        self.give_due_inputs();
    }

    fn give_due_inputs(&mut self) {
        while let Some(&(time, input)) = self.inputs.get(self.state.inputs_given)
            && time <= self.time()
        {
            self.state.machine.give(input);
            self.state.inputs_given += 1;
        }
    }

    pub fn has_history(&self) -> bool {
        !self.snapshots.is_empty()
    }

    pub fn time(&self) -> u64 {
        self.state.machine.instructions()
    }

    /// Runs on for a while.
    pub fn spell(&mut self, host: &mut dyn Host) -> Stop {
        match self.has_history() {
            true => self.run(host, u64::MAX, &mut |_, _| false),
            false => self.state.hurry(host, &mut self.trace),
        }
    }

    /// Runs until `probe` says to stop, and at most to the time `limit`, the next snapshot or the
    /// next input.
    pub fn run(&mut self, host: &mut dyn Host, limit: u64, probe: &mut Probe) -> Stop {
        let (start, has_history) = (self.time(), self.has_history());
        let due = (start / SNAPSHOT_INTERVAL + 1) * SNAPSHOT_INTERVAL;
        let limit =
            self.inputs.get(self.state.inputs_given).map_or(limit, |next| limit.min(next.0));
        let (trace, limit) = match start < self.furthest {
            true => (&mut None, limit.min(self.furthest)),
            false => (&mut self.trace, limit),
        };
        let mut journaled = Journaled { journal: &mut self.journal, host };
        let host = if has_history { &mut journaled } else { &mut *journaled.host };
        let stop = self.state.follow(host, trace, limit.min(due) - start, probe);
        // A failure to write comes back at the next write.
        let _ = (host.flush(), trace.as_mut().map(Trace::flush));
        self.furthest = self.furthest.max(self.time());
        self.give_due_inputs();
        if has_history && self.time() == due && stop == Stop::Paused {
            self.take_snapshot();
        }
        stop
    }

    /// Goes to that time, or as near as history allows.
    pub fn go_to(&mut self, time: u64) {
        let time = time.min(self.furthest);
        if self.has_history() && (time < self.time() || self.state.machine.ended().is_some()) {
            self.restore(self.snapshots_before(time + 1).saturating_sub(1));
        }
        self.replay_to(time, &mut |_, _| false);
    }

    /// `time` has been reached before, so the journal has every reply and no host is asked.
    pub fn replay_to(&mut self, time: u64, probe: &mut Probe) {
        let host = &mut Captured::default();
        while self.time() < time && self.run(host, time, probe) == Stop::Paused {}
    }

    pub fn snapshots_before(&self, time: u64) -> usize {
        self.snapshots.partition_point(|(state, _)| state.machine.instructions() < time)
    }

    pub fn restore(&mut self, index: usize) {
        let (state, mark) = &self.snapshots[index];
        self.state.clone_from(state);
        self.journal.position = *mark;
        self.give_due_inputs();
    }

    /// When there are too many, the one goes whose loss leaves the smallest gap for its distance
    /// from the present. So the gaps grow geometrically into the past.
    pub fn take_snapshot(&mut self) {
        let now = self.time();
        if self.snapshots_before(now + 1) > self.snapshots_before(now) {
            return;
        }
        let room = SNAPSHOT_BYTES / self.state.machine.memory().size().max(1) as usize;
        if self.snapshots.len() >= room.clamp(*SNAPSHOT_COUNT.start(), *SNAPSHOT_COUNT.end()) {
            let time =
                |at: usize| self.snapshots.get(at).map_or(now, |it| it.0.machine.instructions());
            let loss = |&index: &usize| {
                let [before, own, after] = [index - 1, index, index + 1].map(time);
                (u128::from(after.abs_diff(before)) << 32) / u128::from(own.abs_diff(now))
            };
            let least = (1..self.snapshots.len()).min_by_key(loss).expect("there are at least two");
            self.snapshots.remove(least);
        }
        self.snapshots
            .insert(self.snapshots_before(now), (self.state.clone(), self.journal.position));
    }
}
