//! All that changes as a program runs, so that a clone of it is a snapshot; and how it runs on.
//!
//! The interpreter is compiled once for each set of observers, and the translator takes none. So
//! each spell is given only the observers that need to see it.

use cpu0_calls::CallStack;
use cpu0_machine::{Access, Host, Machine, Observer, Request, Step, Stop, Verdict};
use cpu0_validator::Validator;
use cpu0_views::{Explained, Profiler, Recorder, Trace};

use crate::calls::Moment;

/// Instructions in a spell, which takes a few hundredths of a second.
const SPELL: u64 = 1 << 22;
const VALIDATED_SPELL: u64 = 1 << 20;
const WATCHED_SPELL: u64 = 1 << 16;
const LONGEST_BACKTRACE: usize = 64;

#[derive(Clone)]
pub struct State {
    pub machine: Machine,
    pub validator: Option<Validator>,
    pub calls: CallStack,
    pub profiler: Option<Profiler>,
    pub recorder: Option<Recorder>,
    /// One for each of the machine's findings.
    pub findings: Vec<Explained>,
    /// How many of the timeline's live inputs the machine has been given.
    pub inputs_given: usize,
}

/// Sees the moment after each instruction, and the memory that it touched. `true` pauses the run.
pub type Probe<'a> = dyn FnMut(Moment, Option<Access>) -> bool + 'a;

impl State {
    pub fn now(&self) -> Moment<'_> {
        Moment::new(&self.machine, &self.calls)
    }

    /// Runs for a spell as fast as the observers allow, and follows no calls.
    pub fn hurry(&mut self, host: &mut dyn Host, trace: &mut Option<Trace>) -> Stop {
        let State { machine, validator, profiler, recorder, .. } = self;
        let untraced = trace.as_ref().map_or(u64::MAX, |trace| trace.unwatched(machine));
        let unwatched = if profiler.is_some() { 0 } else { untraced };
        let mut watchers = (trace.as_mut(), (profiler.as_mut(), recorder.as_mut()));
        let stop = match (validator, unwatched) {
            (None, 0) => machine.run_observed(host, &mut watchers, WATCHED_SPELL),
            (None, _) => machine.run(host, unwatched.min(SPELL)),
            (Some(validator), 0) => {
                machine.run_observed(host, &mut (watchers, Some(validator)), WATCHED_SPELL)
            }
            (Some(validator), _) => validator.run(machine, host, unwatched.min(VALIDATED_SPELL)),
        };
        self.explain_findings(Backtrace::Unwound);
        if self.validator.is_some() { stop } else { self.catch_endless_return(host, trace, stop) }
    }

    fn catch_endless_return(
        &mut self,
        host: &mut dyn Host,
        trace: &mut Option<Trace>,
        stop: Stop,
    ) -> Stop {
        let mut watchers = (trace.as_mut(), (self.profiler.as_mut(), self.recorder.as_mut()));
        let step = |machine: &mut Machine| machine.run_observed(host, &mut watchers, 1);
        let stop = cpu0_validator::catch_endless_return(&mut self.machine, stop, step);
        self.explain_findings(Backtrace::Unwound);
        stop
    }

    /// Runs at most `budget` instructions, follows their calls, and shows each to `probe`.
    pub fn follow(
        &mut self,
        host: &mut dyn Host,
        trace: &mut Option<Trace>,
        budget: u64,
        probe: &mut Probe,
    ) -> Stop {
        let State { machine, validator, calls, profiler, recorder, .. } = self;
        let mut followers = (Follower { calls, probe, filled: None }, validator.as_mut());
        let recorder = recorder.as_mut();
        let stop = match (trace.as_mut(), profiler.as_mut()) {
            (None, None) => machine.run_observed(host, &mut followers, budget),
            watchers => machine.run_observed(host, &mut (followers, (watchers, recorder)), budget),
        };
        self.explain_findings(Backtrace::Followed);
        stop
    }

    pub fn explain_findings(&mut self, backtrace: Backtrace) {
        let machine = &self.machine;
        for (index, finding) in machine.findings().iter().enumerate().skip(self.findings.len()) {
            let followed = self.calls.sites();
            let sites = match (&self.validator, backtrace) {
                (Some(validator), _) => validator.backtrace(machine, index),
                (None, Backtrace::Followed) => followed.take(LONGEST_BACKTRACE).collect(),
                (None, Backtrace::Unwound) => cpu0_validator::unwind(machine, finding),
            };
            let finding = &cpu0_validator::advised(machine, finding);
            self.findings.push(Explained::new(finding, &sites, machine.image()));
        }
    }
}

/// Where the calls that led to a finding are learnt from, if there is no validator to know them.
#[derive(Clone, Copy)]
pub enum Backtrace {
    Followed,
    Unwound,
}

struct Follower<'a, 'p> {
    calls: &'a mut CallStack,
    probe: &'a mut Probe<'p>,
    /// The buffer that the host has read into during this instruction.
    filled: Option<Access>,
}

impl Observer for Follower<'_, '_> {
    fn served(&mut self, _: &mut Machine, request: &Request) -> Verdict {
        if let Some((address, size)) = request.filled() {
            self.filled = Some(Access { address, size, is_store: true, value: 0 });
        }
        Ok(())
    }

    #[inline]
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Verdict {
        self.calls.follow(machine, step);
        let touch = self.filled.take().or(step.access);
        if (self.probe)(Moment::new(machine, self.calls), touch) {
            Err(Stop::Paused)
        } else {
            Ok(())
        }
    }
}
