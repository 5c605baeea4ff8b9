//! Samples a run for the report, in room that does not grow with the run.

use std::collections::VecDeque;
use std::sync::Arc;

use cpu0_machine::{Machine, Observer, Request, Service, Step, Verdict};
use cpu0_timing::reference::{Passage, Pipeline, Work};
use cpu0_timing::{Organisation, PipelineModel, Stalls};
use rustc_hash::FxHashMap;

use crate::Diagram;

/// Instructions in the pipeline diagram.
pub const WINDOW: usize = 16;
/// When the timeline has this many samples, every other one is dropped.
const MOST_SAMPLES: usize = 160;
/// An instruction's window is renewed at its 1st, 2nd, 4th… stall up to this one, when all is warm.
const LAST_RENEWAL: u32 = 256;
/// Of the program's last line on standard error, in bytes.
const LONGEST_ERROR: usize = 1000;
const STANDARD_ERROR: u32 = 2;

/// What a report is to show.
#[derive(Clone, Debug, Default)]
pub struct ReportOptions {
    /// The program's name.
    pub title: String,
    /// The functions to annotate; none means the costliest.
    pub functions: Vec<String>,
    /// Where the diagram starts; none means at a fault, or else at the worst stall.
    pub cycle: Option<u64>,
}

/// Keeps a timeline of the stalls, and some short windows of instructions to choose a diagram from.
#[derive(Clone, Default)]
pub struct Recorder {
    pub(super) options: ReportOptions,
    recent: VecDeque<Work>,
    /// The cycle from which a window was asked for, until it has begun.
    wanted_cycle: Option<u64>,
    /// The count of instructions at which the next window ends.
    window_end: u64,
    pub(super) windows: Vec<Window>,
    /// For each instruction that has waited: how often, and a window with it in the middle.
    pub(super) stalled: FxHashMap<u32, (u32, Option<Window>)>,
    /// The counts of instructions at which those windows end, each with its instruction.
    due: VecDeque<(u64, u32)>,
    cycles: u64,
    pub(super) last_error: Vec<u8>,
    sample_interval: u64,
    pub(super) samples: Vec<Sample>,
}

#[derive(Clone)]
pub(super) struct Window {
    works: Arc<[Work]>,
    /// The cycle in which the last of them finished.
    cycles: u64,
}

/// The totals at one moment.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub instructions: u64,
    pub cycles: u64,
    pub stalls: Stalls,
}

impl Recorder {
    /// Unless the options say where the diagram starts, windows are kept at ever longer distances.
    pub fn new(options: ReportOptions) -> Recorder {
        let wanted_cycle = options.cycle;
        let window_end = if wanted_cycle.is_none() { WINDOW as u64 } else { 0 };
        Recorder { options, wanted_cycle, window_end, sample_interval: 1, ..Self::default() }
    }

    /// The stage diagram of the latest instructions, if the machine has a pipeline.
    pub fn diagram(&self, machine: &Machine) -> Option<Diagram> {
        let model = &machine.config().model;
        let window = self.latest(machine);
        (model.organisation == Organisation::Pipeline)
            .then(|| Diagram::new(&window.passages(model.pipeline), machine))
    }

    /// Takes in the end of the run.
    pub(super) fn finish(&mut self, machine: &Machine) {
        if self.windows.is_empty() {
            self.keep_window(machine);
        }
        if !machine.instructions().is_multiple_of(self.sample_interval) {
            self.keep_sample(machine);
        }
    }

    pub(super) fn latest(&self, machine: &Machine) -> Window {
        Window { works: self.recent.iter().copied().collect(), cycles: machine.cycles() }
    }

    fn keep_window(&mut self, machine: &Machine) {
        self.windows.push(self.latest(machine));
    }

    fn follow_stalls(&mut self, machine: &Machine, address: u32) {
        let (instructions, cycles) = (machine.instructions(), machine.cycles());
        if cycles > std::mem::replace(&mut self.cycles, cycles) + 1 {
            let times = &mut self.stalled.entry(address).or_default().0;
            *times = times.saturating_add(1);
            if times.is_power_of_two() && *times <= LAST_RENEWAL {
                self.due.push_back((instructions + WINDOW as u64 / 2, address));
            }
        }
        if let Some(&(_, address)) = self.due.front().filter(|due| due.0 <= instructions) {
            self.due.pop_front();
            self.stalled.entry(address).or_default().1 = Some(self.latest(machine));
        }
    }

    fn keep_sample(&mut self, machine: &Machine) {
        let (instructions, cycles) = (machine.instructions(), machine.cycles());
        self.samples.push(Sample { instructions, cycles, stalls: machine.timing().stalls() });
    }
}

impl Observer for Recorder {
    fn served(&mut self, machine: &mut Machine, request: &Request) -> Verdict {
        let [descriptor, buffer, length] = request.arguments;
        if request.service == Service::Write && descriptor == STANDARD_ERROR {
            let written = machine.memory().read(buffer, length.min(LONGEST_ERROR as u32));
            for byte in written.unwrap_or_default() {
                if self.last_error.last() == Some(&b'\n') {
                    self.last_error.clear();
                }
                if self.last_error.len() < LONGEST_ERROR || byte == b'\n' {
                    self.last_error.push(byte);
                }
            }
        }
        Ok(())
    }

    fn after(&mut self, machine: &mut Machine, step: &Step) -> Verdict {
        let instructions = machine.instructions();
        if self.recent.len() == Pipeline::LEAD_IN + WINDOW {
            self.recent.pop_front();
        }
        self.recent.push_back(step.work());
        self.follow_stalls(machine, step.address);
        if self.wanted_cycle.take_if(|cycle| *cycle <= machine.cycles()).is_some() {
            self.window_end = instructions + WINDOW as u64 - 1;
        }
        if instructions == self.window_end {
            self.keep_window(machine);
            self.window_end += if self.options.cycle.is_none() { instructions / 4 } else { 0 };
        }
        // The interval is a power of two.
        if instructions & (self.sample_interval - 1) == 0 {
            self.keep_sample(machine);
            if self.samples.len() == MOST_SAMPLES {
                self.sample_interval *= 2;
                let interval = self.sample_interval;
                self.samples.retain(|sample| sample.instructions.is_multiple_of(interval));
            }
        }
        Ok(())
    }
}

impl Window {
    pub fn shown(&self) -> &[Work] {
        &self.works[self.works.len().saturating_sub(WINDOW)..]
    }

    /// The rows of the diagram, in the cycles of the whole run.
    pub fn passages(&self, model: PipelineModel) -> Vec<Passage> {
        let mut pipeline = Pipeline::resume(model, &self.works, self.cycles);
        pipeline.drain();
        let rows = std::iter::from_fn(|| pipeline.take_finished());
        rows.skip(self.works.len() - self.shown().len()).collect()
    }
}
