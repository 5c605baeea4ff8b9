//! Traces: a line an instruction, or the stage diagram of the reference pipeline.

use std::collections::VecDeque;
use std::fmt::Write as _;
use std::io::{self, ErrorKind, Write};
use std::ops::RangeInclusive;
use std::sync::Arc;

use cpu0_image::{Image, SourceLine, disassemble};
use cpu0_isa::RegSet;
use cpu0_machine::{Access, Machine, Observer, Step, Stop};
use cpu0_timing::diagram;
use cpu0_timing::reference::{Passage, Pipeline, Work};

/// Instructions to a page of the stage diagram.
const PAGE: usize = 10;

/// Which instructions a trace shows.
#[derive(Clone, Debug)]
pub struct TraceFilter {
    /// Those in the functions of these names, or with none named, all.
    pub functions: Vec<String>,
    /// Those that finish in these cycles.
    pub cycles: RangeInclusive<u64>,
}

impl TraceFilter {
    /// How many instructions can run now without coming to the cycles that are shown.
    fn distance(&self, machine: &Machine) -> u64 {
        let cycles = self.cycles.start().saturating_sub(machine.cycles() + 1);
        cycles / machine.config().model.slowest_instruction()
    }

    fn admits(&self, image: &Image, address: u32, cycle: u64) -> bool {
        let is_named = || {
            let place = image.symbols.locate(address).into_iter();
            let mut names = place.flat_map(|place| image.symbols.at(place.symbol.address));
            names.any(|symbol| self.functions.iter().any(|name| symbol.is_called(name)))
        };
        self.cycles.contains(&cycle) && (self.functions.is_empty() || is_named())
    }
}

/// Where a trace goes. The first failure to write ends the run.
struct Sink {
    out: Box<dyn Write>,
    error: Option<io::Error>,
}

impl Sink {
    fn write(&mut self, text: &str) -> Result<(), Stop> {
        if self.error.is_none() {
            self.error = self.out.write_all(text.as_bytes()).err();
        }
        match &self.error {
            None => Ok(()),
            Some(error) if error.kind() == ErrorKind::BrokenPipe => Err(Stop::OutputClosed),
            Some(_) => Err(Stop::OutputFailed),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.error.take().map_or_else(|| self.out.flush(), Err)
    }
}

/// Writes a line for each instruction: the cycle in which it finished, its address, its symbol,
/// its text and what it changed. A line of source comes before the code that it became.
pub struct Trace {
    sink: Sink,
    filter: TraceFilter,
    shown_source: Option<SourceLine>,
    line: String,
}

impl Trace {
    pub fn new(out: Box<dyn Write>, filter: TraceFilter) -> Trace {
        let sink = Sink { out, error: None };
        Trace { sink, filter, shown_source: None, line: String::new() }
    }

    /// How many instructions may run now without being shown to this.
    pub fn unwatched(&self, machine: &Machine) -> u64 {
        let is_over = machine.cycles() >= *self.filter.cycles.end();
        if is_over { u64::MAX } else { self.filter.distance(machine) }
    }

    /// Passes on what has been written, or tells of an earlier failure to write.
    pub fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }

    fn compose(&mut self, machine: &Machine, step: &Step) -> std::fmt::Result {
        let (image, line) = (machine.image(), &mut self.line);
        line.clear();
        let source = image.lines.at(step.address);
        if let Some(source) = source.filter(|_| source != self.shown_source.as_ref()) {
            writeln!(line, "# {source}: {}", image.lines.text(source).unwrap_or("").trim())?;
            self.shown_source = Some(source.clone());
        }
        write!(line, "{:>8}  {:08x}  ", machine.cycles(), step.address)?;
        match image.symbols.locate(step.address) {
            Some(location) => write!(line, "{location:<23} ")?,
            None => line.push_str("-  "),
        }
        write!(line, "{:<28}", disassemble(step.instruction, step.address, &image.symbols))?;
        for index in step.instruction.writes().indices() {
            write!(
                line,
                " {}={:#010x}",
                RegSet::member_name(index),
                machine.registers.member(index)
            )?;
        }
        match step.access {
            Some(Access { address, size, is_store: true, value }) => {
                write!(
                    line,
                    " [{address:#010x}]={value:#0digits$x}",
                    digits = 2 + 2 * size as usize
                )?;
            }
            Some(Access { address, .. }) => write!(line, " from [{address:#010x}]")?,
            None => {}
        }
        if let Some(transfer) = step.transfer.filter(|transfer| transfer.taken) {
            write!(line, " -> {:#010x}", transfer.target)?;
        }
        if step.interrupted {
            line.push_str(" interrupt");
        }
        line.truncate(line.trim_end().len());
        writeln!(line)
    }
}

impl Observer for Trace {
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Result<(), Stop> {
        if !self.filter.admits(machine.image(), step.address, machine.cycles()) {
            return Ok(());
        }
        self.compose(machine, step).expect("a string takes any text");
        self.sink.write(&self.line)
    }
}

/// Draws the stage diagram, a page at a time.
pub struct PipelineTrace {
    sink: Sink,
    filter: TraceFilter,
    image: Arc<Image>,
    /// The latest instructions, until the first cycle that is shown.
    lead_in: Option<VecDeque<Work>>,
    pipeline: Pipeline,
    page: Vec<Passage>,
}

impl PipelineTrace {
    /// For a run of `machine` from its reset.
    pub fn new(out: Box<dyn Write>, filter: TraceFilter, machine: &Machine) -> PipelineTrace {
        PipelineTrace {
            sink: Sink { out, error: None },
            filter,
            image: machine.image().clone(),
            lead_in: Some(VecDeque::new()),
            pipeline: Pipeline::new(machine.config().model.pipeline),
            page: Vec::new(),
        }
    }

    /// How many instructions may run now without being shown to this.
    pub fn unwatched(&self, machine: &Machine) -> u64 {
        let distance = self.filter.distance(machine).saturating_sub(Pipeline::LEAD_IN as u64);
        if self.is_over() { u64::MAX } else { distance }
    }

    fn is_over(&self) -> bool {
        self.pipeline.cycle() > *self.filter.cycles.end()
    }

    /// Passes on what has been drawn; and once the run has `ended`, or the cycles to be shown have,
    /// what is still in flight.
    pub fn flush(&mut self, ended: bool) -> io::Result<()> {
        if ended || self.is_over() {
            self.pipeline.drain();
            // The sink keeps its error for the flush.
            let _ = self.collect().and_then(|()| self.draw_page());
        }
        self.sink.flush()
    }

    fn collect(&mut self) -> Result<(), Stop> {
        while let Some(passage) = self.pipeline.take_finished() {
            let is_shown =
                self.filter.admits(&self.image, passage.work.address, passage.finished());
            self.page.extend(is_shown.then_some(passage));
            if !is_shown || self.page.len() == PAGE {
                self.draw_page()?;
            }
        }
        Ok(())
    }

    fn draw_page(&mut self) -> Result<(), Stop> {
        if self.page.is_empty() {
            return Ok(());
        }
        let text = diagram::page(&std::mem::take(&mut self.page), &|row| {
            let (instruction, address) = (row.work.instruction, row.work.address);
            format!("{address:08x}  {}", disassemble(instruction, address, &self.image.symbols))
        });
        self.sink.write(&(text + "\n"))
    }
}

impl Observer for PipelineTrace {
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Result<(), Stop> {
        if let Some(lead_in) = &mut self.lead_in {
            lead_in.push_back(step.work());
            if machine.cycles() >= *self.filter.cycles.start() {
                let model = machine.config().model.pipeline;
                self.pipeline =
                    Pipeline::resume(model, lead_in.make_contiguous(), machine.cycles());
                self.lead_in = None;
            } else if lead_in.len() > Pipeline::LEAD_IN {
                lead_in.pop_front();
            }
        } else if !self.is_over() {
            self.pipeline.feed(step.work());
        }
        self.collect()
    }
}
