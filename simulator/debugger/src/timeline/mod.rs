//! A run that can be moved through in both directions.
//!
//! Time is the number of instructions that have run. The machine is deterministic but for what the
//! host tells it, so any earlier state can be rebuilt from a snapshot and the journal of the host's
//! replies.

mod calls;
mod journal;
mod past;
mod points;
mod strides;

use cpu0_machine::{Host, Machine, Observer, Request, Service, Step, Stop};
use cpu0_validator::{Preset, Validator};
use cpu0_views::Explained;

use calls::CallStack;
pub use calls::{Frame, Moment};
use journal::{Journal, Mark};
use points::Touch;
pub use points::{Breakpoint, Points, Trigger, Watchpoint};
pub use strides::{Direction, Stride};

/// Instructions from one snapshot to the next, which replay in a few hundredths of a second.
const SNAPSHOT_INTERVAL: u64 = 1 << 21;
/// The snapshots together hold about this much of the machine's memory.
const SNAPSHOT_BYTES: usize = 256 << 20;
const SNAPSHOT_COUNT: std::ops::RangeInclusive<usize> = 3..=32;
const LONGEST_BACKTRACE: usize = 64;

/// Why a move ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The goal of the move holds.
    Arrived,
    Breakpoint(u32),
    /// Going forwards the access has been made; going backwards it is about to be.
    Watchpoint(u32),
    Warning,
    Ended(Stop),
    StartOfHistory,
    Interrupted,
}

/// As much of a moment as a stride goes by.
#[derive(Clone, Copy)]
struct Footprint {
    time: u64,
    pc: u32,
    /// The number of calls under way.
    depth: usize,
    is_delay_slot: bool,
    /// What stops a walk backwards here.
    event: Option<Event>,
}

impl Footprint {
    #[inline]
    fn of(Moment { machine, calls, .. }: Moment) -> Footprint {
        Footprint {
            time: machine.instructions(),
            pc: machine.pc(),
            depth: calls.len(),
            is_delay_slot: machine.after_delay_slot().is_some(),
            event: None,
        }
    }
}

/// What may cut a move short.
pub struct Course<'a> {
    pub points: &'a Points,
    /// Asked a few dozen times a second.
    pub is_interrupted: &'a dyn Fn() -> bool,
}

/// A machine, its past, and the host that it talks to.
pub struct Timeline<'h> {
    state: State,
    journal: Journal<'h>,
    /// By rising time. The first is the start of history, and stays.
    snapshots: Vec<(State, Mark)>,
}

#[derive(Clone)]
struct State {
    machine: Machine,
    validator: Option<Validator>,
    calls: CallStack,
    /// One for each of the machine's findings.
    findings: Vec<Explained>,
}

impl<'h> Timeline<'h> {
    /// `machine` has not yet run.
    pub fn new(machine: Machine, validator: Option<Validator>, host: &'h mut dyn Host) -> Self {
        let mut state = State { machine, validator, calls: CallStack::default(), findings: vec![] };
        state.explain_findings();
        let snapshots = vec![(state.clone(), Mark::default())];
        Timeline { state, journal: Journal::new(host), snapshots }
    }

    /// The machine as it is now.
    pub fn machine(&self) -> &Machine {
        &self.state.machine
    }

    /// What the checks have found up to now.
    pub fn findings(&self) -> &[Explained] {
        &self.state.findings
    }

    /// The host itself, past the journal.
    pub fn host(&mut self) -> &mut dyn Host {
        self.journal.host()
    }

    pub(crate) fn now(&self) -> Moment<'_> {
        self.state.calls.moment(&self.state.machine)
    }

    pub(crate) fn time(&self) -> u64 {
        self.state.machine.instructions()
    }

    /// Runs at least one instruction, and on to the goal or until the course says to stop.
    fn advance(&mut self, goal: &dyn Fn(Footprint) -> bool, course: &Course) -> Event {
        let known = self.state.findings.len();
        loop {
            let mut event = None;
            let stop = self.run(u64::MAX, &mut |moment, touch| {
                event = (course.points.watchpoint_of(touch, moment))
                    .or_else(|| course.points.breakpoint_at(moment))
                    .or_else(|| goal(Footprint::of(moment)).then_some(Event::Arrived));
                event.is_some()
            });
            match (stop, event) {
                (Stop::Paused, Some(event)) => return event,
                (Stop::Paused, _) if self.state.findings.len() > known => return Event::Warning,
                (Stop::Paused, _) if (course.is_interrupted)() => return Event::Interrupted,
                (Stop::Paused, _) => {}
                (stop, _) => return Event::Ended(stop),
            }
        }
    }

    /// Goes to that time, or as near as history and the program's end allow.
    pub(crate) fn go_to(&mut self, time: u64) {
        if time < self.time() || self.machine().ended().is_some() {
            self.restore(self.snapshots_before(time + 1).saturating_sub(1));
        }
        self.replay_to(time, &mut |_, _| false);
    }

    /// Changes the machine from outside. No replay would repeat that, so history starts anew.
    /// Fails if `change` does, or if the run has ended.
    pub(crate) fn edit(&mut self, change: impl FnOnce(&mut Machine) -> Option<Preset>) -> bool {
        if self.machine().ended().is_some() {
            return false;
        }
        let Some(changed) = change(&mut self.state.machine) else { return false };
        if let Some(validator) = &mut self.state.validator {
            validator.define(changed);
        }
        self.journal.start_anew();
        self.snapshots.clear();
        self.snapshots.push((self.state.clone(), Mark::default()));
        true
    }

    fn replay_to(&mut self, time: u64, probe: &mut Probe) {
        while self.time() < time && self.run(time, probe) == Stop::Paused {}
    }

    /// Runs until `probe` says to stop, and at most to `limit` or the next snapshot.
    fn run(&mut self, limit: u64, probe: &mut Probe) -> Stop {
        let start = self.time();
        let due = (start / SNAPSHOT_INTERVAL + 1) * SNAPSHOT_INTERVAL;
        let State { machine, validator, calls, .. } = &mut self.state;
        let mut observers = (Follower { calls, probe, filled: None }, validator);
        let stop = machine.run_observed(&mut self.journal, &mut observers, limit.min(due) - start);
        self.state.explain_findings();
        // A failure to write comes back at the program's next write.
        let _ = self.journal.flush();
        if self.time() == due && stop == Stop::Paused {
            self.take_snapshot();
        }
        stop
    }

    fn snapshots_before(&self, time: u64) -> usize {
        self.snapshots.partition_point(|(state, _)| state.machine.instructions() < time)
    }

    fn restore(&mut self, index: usize) {
        let (state, mark) = &self.snapshots[index];
        self.state.clone_from(state);
        self.journal.rewind(*mark);
    }

    /// When there are too many, the one goes whose loss leaves the smallest gap for its distance
    /// from the present. So the gaps grow geometrically into the past.
    fn take_snapshot(&mut self) {
        let now = self.time();
        if self.snapshots_before(now + 1) > self.snapshots_before(now) {
            return;
        }
        let room = SNAPSHOT_BYTES / self.machine().memory().size().max(1) as usize;
        if self.snapshots.len() >= room.clamp(*SNAPSHOT_COUNT.start(), *SNAPSHOT_COUNT.end()) {
            let time =
                |index: usize| self.snapshots.get(index).map(|at| at.0.machine.instructions());
            let loss = |&index: &usize| {
                let [before, own, after] =
                    [index - 1, index, index + 1].map(|at| time(at).unwrap_or(now));
                (u128::from(after.abs_diff(before)) << 32) / u128::from(own.abs_diff(now))
            };
            let least = (1..self.snapshots.len()).min_by_key(loss).expect("there are at least two");
            self.snapshots.remove(least);
        }
        self.snapshots
            .insert(self.snapshots_before(now), (self.state.clone(), self.journal.mark()));
    }
}

impl State {
    fn explain_findings(&mut self) {
        let machine = &self.machine;
        for (index, finding) in machine.findings().iter().enumerate().skip(self.findings.len()) {
            let sites = self.calls.all().iter().rev().map(|call| call.site);
            let sites = match &self.validator {
                Some(validator) => validator.backtrace(machine, index),
                None => sites.take(LONGEST_BACKTRACE).collect(),
            };
            self.findings.push(Explained::new(finding, &sites, machine.image()));
        }
    }
}

/// Sees the moment after each instruction, and the memory that it touched. `true` pauses the run.
type Probe<'a> = dyn FnMut(Moment, Option<Touch>) -> bool + 'a;

struct Follower<'a, 'p> {
    calls: &'a mut CallStack,
    probe: &'a mut Probe<'p>,
    /// The buffer that the host has read into during this instruction.
    filled: Option<Touch>,
}

impl Observer for Follower<'_, '_> {
    fn served(&mut self, _: &mut Machine, request: &Request) -> Result<(), Stop> {
        if request.service == Service::Read && request.result > 0 {
            let (address, size) = (request.arguments[1], request.result as u32);
            self.filled = Some(Touch { address, size, is_store: true });
        }
        Ok(())
    }

    #[inline]
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Result<(), Stop> {
        self.calls.follow(machine, step);
        let touch = self.filled.take().or(step.access.map(Touch::from));
        match (self.probe)(self.calls.moment(machine), touch) {
            true => Err(Stop::Paused),
            false => Ok(()),
        }
    }
}
