//! Traces: a line an instruction, or the stage diagram of the reference pipeline.

mod filter;
mod lines;
mod stages;

use std::io::{self, ErrorKind, Write};

use cpu0_image::Image;
use cpu0_machine::{Machine, Observer, Step, Stop};

pub use filter::TraceFilter;
use lines::Lines;
use stages::Stages;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceStyle {
    Instructions,
    Pipeline,
}

/// Watches a run from its reset, and writes as it goes. The first failure to write ends the run.
pub struct Trace {
    style: TraceStyle,
    filter: TraceFilter,
    lines: Lines,
    stages: Stages,
    /// What is about to be written.
    text: String,
    out: Box<dyn Write>,
    error: Option<io::Error>,
}

impl Trace {
    pub fn new(style: TraceStyle, filter: TraceFilter, out: Box<dyn Write>) -> Trace {
        let (lines, stages, text) = Default::default();
        Trace { style, filter, lines, stages, text, out, error: None }
    }

    pub fn style(&self) -> TraceStyle {
        self.style
    }

    pub fn filter(&self) -> &TraceFilter {
        &self.filter
    }

    pub fn error(&self) -> Option<&io::Error> {
        self.error.as_ref()
    }

    /// How many instructions may run now without being shown to this.
    pub fn unwatched(&self, machine: &Machine) -> u64 {
        match self.style {
            TraceStyle::Pipeline => self.stages.unwatched(machine, &self.filter),
            TraceStyle::Instructions if machine.cycles() >= *self.filter.cycles.end() => u64::MAX,
            TraceStyle::Instructions => self.filter.distance(machine),
        }
    }

    /// The run has ended, so the next [`flush`](Self::flush) holds nothing back.
    pub fn finish(&mut self, image: &Image) {
        self.stages.finish(image, &self.filter, &mut self.text);
    }

    /// Passes on all that has been written.
    pub fn flush(&mut self) -> Result<(), Stop> {
        self.write()?;
        self.error = self.out.flush().err();
        self.write()
    }

    fn write(&mut self) -> Result<(), Stop> {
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
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Result<(), Stop> {
        let Trace { style, filter, lines, stages, text, .. } = self;
        if *style == TraceStyle::Pipeline {
            stages.follow(machine, step, filter, text);
        } else if filter.admits(machine.image(), step.address, machine.cycles()) {
            lines.compose(machine, step, text).expect("a string takes any text");
        }
        self.write()
    }
}
