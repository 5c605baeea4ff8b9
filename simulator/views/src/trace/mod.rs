//! Traces: a line an instruction or an access to a cache, or the stage diagram of the reference pipeline.

mod caches;
mod filter;
mod lines;
mod stages;

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Write};

use cpu0_image::SourceLine;
use cpu0_machine::{Machine, Observer, Step, Stop, Verdict};
use cpu0_timing::reference::{Passage, Pipeline, Work};

pub use filter::TraceFilter;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum TraceStyle {
    Instructions,
    Pipeline,
    /// The accesses to every cache.
    Cache,
    /// Only those that loads and stores make.
    DataCache,
}

/// Watches a run from its reset, and writes as it goes. The first failure to write ends the run.
pub struct Trace {
    pub style: TraceStyle,
    pub filter: TraceFilter,
    /// Of a trace by lines: the latest line of source that it has shown.
    shown_source: Option<SourceLine>,
    /// Of a stage diagram: the latest instructions until its pipeline starts, and the rows so far.
    lead_in: VecDeque<Work>,
    pipeline: Option<Pipeline>,
    page: Vec<Passage>,
    /// What is about to be written.
    text: String,
    out: Box<dyn Write>,
    /// Why it could not be written.
    pub error: Option<io::Error>,
}

impl Trace {
    pub fn new(style: TraceStyle, filter: TraceFilter, out: Box<dyn Write>) -> Trace {
        let (shown_source, lead_in, pipeline, page, text) = Default::default();
        Trace { style, filter, shown_source, lead_in, pipeline, page, text, out, error: None }
    }

    /// How many instructions may run now without being shown to this.
    pub fn unwatched(&self, machine: &Machine) -> u64 {
        let distance = self.filter.distance(machine);
        match self.style {
            TraceStyle::Pipeline if self.is_past_stages() => u64::MAX,
            TraceStyle::Pipeline => distance.saturating_sub(Pipeline::LEAD_IN as u64),
            _ if machine.cycles() >= *self.filter.cycles.end() => u64::MAX,
            _ => distance,
        }
    }

    /// Passes on all that has been written.
    pub fn flush(&mut self) -> Verdict {
        self.write()?;
        self.error = self.out.flush().err();
        self.write()
    }

    fn write(&mut self) -> Verdict {
        if self.error.is_none() && !self.text.is_empty() {
            self.error = self.out.write_all(self.text.as_bytes()).err();
        }
        self.text.clear();
        match &self.error {
            None => Ok(()),
            Some(error) if error.kind() == ErrorKind::BrokenPipe => Err(Stop::OutputClosed),
            Some(_) => Err(Stop::OutputFailed),
        }
    }
}

impl Observer for Trace {
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Verdict {
        if self.style == TraceStyle::Pipeline {
            self.follow_stages(machine, step);
        } else if self.filter.admits(machine.image(), step.address, machine.cycles()) {
            let composed = match self.style {
                TraceStyle::Instructions => self.compose_line(machine, step),
                _ => self.compose_lookups(machine, step),
            };
            composed.expect("a string takes any text");
        }
        self.write()
    }
}
