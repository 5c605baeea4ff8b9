//! One run of one program: how it starts, moves and is looked at.

use std::io;
use std::sync::Arc;

use cpu0_calls::CallStack;
use cpu0_image::Image;
use cpu0_machine::{Devices, Errno, Host, Input, Machine, Stop};
use cpu0_timing::{Level, Line, PredictorState};
use cpu0_validator::{Preset, Validator};
use cpu0_views::{Comparison, Diagram, Explained, Profile, Profiler, Recorder, Report, Summary};

use crate::calls::Moment;
use crate::course::{Course, Event};
use crate::options::{Error, Options};
use crate::places::{self, Region};
use crate::state::{Backtrace, State};
use crate::strides;
use crate::timeline::Timeline;

/// A program on a machine, at some moment of its run.
///
/// The findings, the summary, the profile and the report are those of the run up to that moment, so
/// they go back when it does. The trace, like the program's output, tells of each instruction once.
pub struct Run {
    pub(crate) timeline: Timeline,
    dumps: Vec<(String, Region)>,
    /// An end that did not come from the machine.
    abandoned: Option<Stop>,
    comparison: Option<Comparison>,
}

impl Run {
    /// Loads the program, applies the presets and makes the static checks. Nothing has run yet.
    pub fn new(image: Image, mut options: Options) -> Result<Run, Error> {
        options.check(&image).map_err(Error::Option)?;
        options.machine.heap_events |= options.validate;
        let scope = options.confinement.as_ref().map(|it| it.resolve(&image));
        let (scope, needs_profile) =
            (scope.transpose().map_err(Error::Option)?, options.needs_profile());
        let mut machine = Machine::new(Arc::new(image), &options.machine).map_err(Error::Load)?;
        if let Some(detail) = options.cache_detail() {
            machine.explain_caches(detail);
        }
        let validator = options.validate.then(|| Validator::new(&machine));
        let mut validator = validator.transpose().map_err(Error::Load)?;
        for assignment in &options.presets {
            let preset = places::set(assignment, &mut machine)
                .map_err(|cause| Error::Option(format!("--set={assignment}: {cause}")))?;
            validator.iter_mut().for_each(|validator| validator.define(preset.clone()));
        }
        cpu0_validator::inspect(&mut machine);
        let dumps = options.dumps.into_iter().map(|text| match Region::to_dump(&text, &machine) {
            Ok(region) => Ok((text, region)),
            Err(cause) => Err(Error::Option(format!("--dump={text}: {cause}"))),
        });
        let (dumps, recorder) =
            (dumps.collect::<Result<_, _>>()?, options.report.map(Recorder::new));
        let mut state = State {
            calls: CallStack::new(&machine),
            profiler: needs_profile.then(|| Profiler::new(&machine, scope)),
            recorder,
            machine,
            validator,
            findings: Vec::new(),
            inputs_given: 0,
        };
        state.explain_findings(Backtrace::Followed);
        let mut timeline = Timeline::new(state, options.trace);
        if options.is_reversible {
            timeline.start_history();
        }
        Ok(Run { timeline, dumps, abandoned: None, comparison: None })
    }

    /// Runs for a few hundredths of a second, and says why the run is over once it is. The spell is
    /// shorter if there is a new finding, or if the host answers [`Errno::Interrupted`].
    pub fn resume(&mut self, host: &mut dyn Host) -> Option<Stop> {
        if self.ended().is_none() {
            match (self.timeline.spell(host), host.flush()) {
                (Stop::Fault, _) | (_, Ok(())) => {}
                (_, Err(Errno::BrokenPipe)) => self.abandoned = Some(Stop::OutputClosed),
                (_, Err(_)) => self.abandoned = Some(Stop::OutputFailed),
            }
        }
        self.flush_trace();
        self.ended()
    }

    /// Runs to the end.
    pub fn finish(&mut self, host: &mut dyn Host) -> Stop {
        loop {
            if let Some(stop) = self.resume(host) {
                return stop;
            }
        }
    }

    /// Ends the run for a reason of the front's, such as a limit on real time. [`Stop::Paused`]
    /// stands for an interruption.
    pub fn abandon(&mut self, reason: Stop) {
        self.abandoned = self.ended().or(Some(reason));
        self.flush_trace();
    }

    /// Notes how the run compares with its source. A finding ends it, and goes before any other
    /// fault, whose cause it is.
    pub fn conclude(&mut self, comparison: Comparison, finding: Option<Explained>) {
        self.comparison = Some(comparison);
        let Some(finding) = finding else { return };
        let findings = &mut self.timeline.state.findings;
        let first = findings.iter().position(Explained::is_fault).unwrap_or(findings.len());
        findings[first..].iter_mut().for_each(|it| it.suspects.clone_from(&finding.suspects));
        findings.insert(first, finding);
        self.abandoned = Some(Stop::Fault);
        self.flush_trace();
    }

    /// Steps forwards or backwards. Unless the run is reversible it has no past, and knows only the
    /// calls that it has stepped into.
    pub fn travel(&mut self, host: &mut dyn Host, course: &Course) -> Event {
        self.abandoned = None;
        strides::travel(&mut self.timeline, host, course)
    }

    /// Goes to a [`time`](Self::time) that the run has already been at, or as near as history allows.
    pub fn go_to(&mut self, time: u64) {
        self.abandoned = None;
        self.timeline.go_to(time);
    }

    /// Changes the machine from outside; `change` says what it has set. No replay would repeat that,
    /// so history starts anew. Fails if `change` does, or if the run has ended.
    pub fn edit(&mut self, change: impl FnOnce(&mut Machine) -> Option<Preset>) -> bool {
        if self.ended().is_some() {
            return false;
        }
        let Some(changed) = change(&mut self.timeline.state.machine) else { return false };
        if let Some(validator) = &mut self.timeline.state.validator {
            validator.define(changed);
        }
        if self.timeline.has_history() {
            self.timeline.start_history();
        }
        true
    }

    /// Presses a key or sets the switches, now. The past stays, and a replay repeats the input at
    /// this very moment; a future that the run has come back from is forgotten. Fails if the run has
    /// ended, or the machine is bare.
    pub fn give(&mut self, input: Input) -> bool {
        let is_possible = self.ended().is_none() && !self.machine().config().bare;
        if is_possible {
            self.timeline.give(input);
        }
        is_possible
    }

    /// The LEDs, the display and the rest, as they are now.
    pub fn devices(&self) -> &Devices {
        self.machine().devices()
    }

    /// The display as a PNG file.
    pub fn display_png(&self) -> Vec<u8> {
        cpu0_views::display_png(self.devices())
    }

    /// Why the run cannot go on, once that is so.
    pub fn ended(&self) -> Option<Stop> {
        self.abandoned.or(self.machine().ended())
    }

    /// The number of instructions that have run.
    pub fn time(&self) -> u64 {
        self.timeline.time()
    }

    /// The registers, the memory, the caches and the counters.
    pub fn machine(&self) -> &Machine {
        &self.timeline.state.machine
    }

    /// The machine with the calls that are under way, which a reversible run follows.
    pub fn now(&self) -> Moment<'_> {
        self.timeline.state.now()
    }

    /// What the checks have found, in order.
    pub fn findings(&self) -> &[Explained] {
        &self.timeline.state.findings
    }

    /// How it compares with its source, once that is known.
    pub fn comparison(&self) -> Option<&Comparison> {
        self.comparison.as_ref()
    }

    /// The statistics and the JSON, with the findings and the dumps.
    pub fn summary(&self) -> Summary {
        let mut summary = Summary::new(self.machine(), self.ended().unwrap_or(Stop::Paused));
        summary.findings = self.findings().to_vec();
        summary.comparison = self.comparison.clone();
        let profiler = self.timeline.state.profiler.as_ref();
        summary.confined = profiler.and_then(|profiler| profiler.confined(self.machine()));
        for (name, region) in &self.dumps {
            summary.dumps.insert(name.clone(), region.dump(self.machine()));
        }
        summary
    }

    /// Where the cycles went, if the options asked.
    pub fn profile(&self) -> Option<Profile> {
        Some(self.timeline.state.profiler.clone()?.finish(self.machine().image()))
    }

    /// The run as a web page, if the options asked.
    pub fn report(&self) -> Option<Report> {
        let recorder = self.timeline.state.recorder.clone()?;
        Some(recorder.report(self.machine(), &self.summary(), &self.profile()?))
    }

    /// The stage diagram of the latest 16 instructions, if the options asked for a report and the
    /// machine has a pipeline.
    pub fn diagram(&self) -> Option<Diagram> {
        self.timeline.state.recorder.as_ref()?.diagram(self.machine())
    }

    /// The lines in each set of a cache that the machine has. The next victim of LRU or FIFO is last.
    pub fn cache_sets(&self, level: Level) -> Option<impl ExactSizeIterator<Item = Vec<Line>>> {
        self.machine().timing().caches.as_ref()?.sets(level)
    }

    /// The predictor's counters, history, target buffer and return stack.
    pub fn predictor(&self) -> PredictorState {
        self.machine().timing().predictor.state()
    }

    /// Why the trace could not be written.
    pub fn trace_error(&self) -> Option<&io::Error> {
        self.timeline.trace.as_ref()?.error.as_ref()
    }

    fn flush_trace(&mut self) {
        let ended = self.ended();
        let Timeline { trace: Some(trace), state, .. } = &mut self.timeline else { return };
        if ended.is_some() {
            trace.finish(&state.machine);
        }
        if let (Err(stop), None) = (trace.flush(), ended) {
            self.abandoned = Some(stop);
        }
    }
}
