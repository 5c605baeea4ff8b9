//! The observers that the options ask for.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use cpu0_files::Output;
use cpu0_image::{Symbol, SymbolKind};
use cpu0_machine::{Machine, Observer, Step, Stop};
use cpu0_views::{PipelineTrace, Profiler, Recorder, Trace, TraceFilter};

use crate::failure::Failure;
use crate::options::{Options, TraceKind};
use crate::terminal::{Terminal, buffered};

/// Those that only look on.
pub struct Watchers {
    trace: Option<Trace>,
    diagram: Option<PipelineTrace>,
    pub profiler: Option<Profiler>,
    pub recorder: Option<Recorder>,
}

impl Watchers {
    pub fn new(
        trace_file: Option<&Output>,
        machine: &Machine,
        options: &Options,
        terminal: &Terminal,
    ) -> Result<Watchers, Failure> {
        require_functions("--trace-function", &options.trace_function, machine)?;
        require_functions("--report-function", &options.report_function, machine)?;
        let profiles = [&options.callgrind, &options.folded, &options.report];
        let is_profiled = options.profile || profiles.iter().any(|path| path.is_some());
        let mut watchers = Watchers {
            trace: None,
            diagram: None,
            profiler: is_profiled.then(|| Profiler::new(machine)),
            recorder: options.report.is_some().then(|| Recorder::new(options.report_cycle)),
        };
        let Some(kind) = options.trace_kind() else { return Ok(watchers) };
        let cycles = options.trace_cycles.clone().unwrap_or(0..=u64::MAX);
        let filter = TraceFilter { functions: options.trace_function.clone(), cycles };
        let out = trace_stream(trace_file, terminal)?;
        match kind {
            TraceKind::Pipeline => {
                watchers.diagram = Some(PipelineTrace::new(out, filter, machine))
            }
            TraceKind::Instructions => {
                watchers.trace = Some(Trace::new(out, filter));
            }
        }
        Ok(watchers)
    }

    /// How many instructions may run now without being shown to any of them.
    pub fn unwatched(&self, machine: &Machine) -> u64 {
        match (&self.profiler, &self.trace, &self.diagram) {
            (Some(_), _, _) => 0,
            (_, Some(trace), _) => trace.unwatched(machine),
            (_, _, Some(diagram)) => diagram.unwatched(machine),
            _ => u64::MAX,
        }
    }

    /// Writes out the trace so far, or once the run has `ended`, all of it.
    pub fn flush(&mut self, ended: bool) -> io::Result<()> {
        self.trace.as_mut().map_or(Ok(()), Trace::flush)?;
        self.diagram.as_mut().map_or(Ok(()), |diagram| diagram.flush(ended))
    }
}

impl Observer for Watchers {
    #[inline(always)]
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Result<(), Stop> {
        ((&mut self.trace, &mut self.diagram), (&mut self.profiler, &mut self.recorder))
            .after(machine, step)
    }
}

fn require_functions(option: &str, names: &[String], machine: &Machine) -> Result<(), Failure> {
    let symbols = &machine.image().symbols;
    let functions = symbols.iter().filter(|symbol| {
        matches!(symbol.kind, SymbolKind::Function | SymbolKind::Label)
            && symbols.locate(symbol.address).is_some_and(|place| place.offset == 0)
    });
    let functions = Vec::from_iter(functions);
    let is_unknown = |name: &&String| !functions.iter().any(|symbol| symbol.is_called(name));
    let Some(name) = names.iter().find(is_unknown) else { return Ok(()) };
    let hint = cpu0_text::did_you_mean(name, functions.into_iter().map(Symbol::shown));
    let hint = if hint.is_empty() { "; was it inlined?" } else { &hint };
    Err(Failure::usage(format!("{option}: the program has no function `{name}`{hint}")))
}

fn trace_stream(file: Option<&Output>, terminal: &Terminal) -> Result<Box<dyn Write>, Failure> {
    Ok(match file {
        None => buffered(terminal.shared(io::stderr()), io::stderr().is_terminal()),
        Some(file) if file.path == Path::new("-") => {
            buffered(terminal.shared(io::stdout()), io::stdout().is_terminal())
        }
        Some(file) => {
            buffered(file.open().map_err(|error| Failure::write(&file.path, &error))?, false)
        }
    })
}
