//! What is chosen before a run, and why a run may not start.

use cpu0_image::{Image, LoadError, Symbol, SymbolKind};
use cpu0_machine::{Config, Script};
use cpu0_timing::{Detail, Organisation};
use cpu0_views::{ReportOptions, Trace, TraceStyle};

use crate::Confinement;

/// Start from [`Options::of`].
#[derive(Default)]
pub struct Options {
    /// The processor, its timing, the default checks, the limits and the program's arguments.
    pub machine: Config,
    /// Whether to check the calling convention, undefined values and the heap, as `--check=all` does.
    pub validate: bool,
    /// Whether to follow calls and keep the past, as a debugger needs. Such a run is interpreted.
    pub is_reversible: bool,
    /// Each as `--set` takes it, such as `count=3`.
    pub presets: Vec<String>,
    /// The memory to put into the summary, each as `--dump` takes it.
    pub dumps: Vec<String>,
    pub trace: Option<Trace>,
    pub profile: bool,
    /// A report implies a profile.
    pub report: Option<ReportOptions>,
    /// Whether the summary tells the three kinds of miss apart. A profile implies it.
    pub classify_misses: bool,
    /// The part of the run to count by itself. It implies a profile, which tells only of that part.
    pub confinement: Option<Confinement>,
}

/// Why a run cannot start.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
pub enum Error {
    Load(#[error(not(source))] LoadError),
    /// An option does not suit the program, or another option.
    Option(#[error(not(source))] String),
}

impl Options {
    /// What `cpu0sim` does with this program when it is given no option.
    pub fn of(image: &Image) -> Options {
        let (opcodes, bare) = (image.opcodes, image.elf.is_none());
        Options { machine: Config { opcodes, bare, ..Config::default() }, ..Options::default() }
    }

    pub(crate) fn needs_profile(&self) -> bool {
        self.profile || self.report.is_some() || self.confinement.is_some()
    }

    pub(crate) fn cache_detail(&self) -> Option<Detail> {
        match self.trace.as_ref().map(|trace| trace.style) {
            Some(TraceStyle::Cache | TraceStyle::DataCache) => Some(Detail::Lookups),
            _ => (self.classify_misses || self.needs_profile()).then_some(Detail::Kinds),
        }
    }

    fn check_interlocks(&self, image: &Image) -> Result<(), &'static str> {
        if self.machine.model.pipeline.interlocks {
            Ok(())
        } else if self.validate {
            Err("--check=all cannot follow the stale values of a pipeline without interlocks")
        } else if image.symbols.named("__cpu0_start").is_some() {
            Err("the C library's start-up code needs interlocks; \
                 begin the program at `_start`, and link it with -nostdlib")
        } else {
            Ok(())
        }
    }

    pub(crate) fn check(&self, image: &Image) -> Result<(), String> {
        if self.machine.bare && self.machine.script != Script::default() {
            return Err("the bare machine has no keyboard and no switches".into());
        }
        self.check_interlocks(image)?;
        if let Some(report) = &self.report {
            require_functions("--report-function", &report.functions, image)?;
        }
        let Some(trace) = &self.trace else { return Ok(()) };
        let has_pipeline = self.machine.model.organisation == Organisation::Pipeline;
        if trace.style == TraceStyle::Pipeline && (self.is_reversible || !has_pipeline) {
            return Err(
                "a stage diagram needs a pipeline, and a run that only goes forwards".into()
            );
        }
        require_functions("--trace-function", &trace.filter.functions, image)
    }
}

pub(crate) fn require_functions(
    option: &str,
    names: &[String],
    image: &Image,
) -> Result<(), String> {
    let functions = image.symbols.iter().filter(|symbol| {
        matches!(symbol.kind, SymbolKind::Function | SymbolKind::Label)
            && image.symbols.locate(symbol.address).is_some_and(|place| place.offset == 0)
    });
    let functions = Vec::from_iter(functions);
    let is_unknown = |name: &&String| !functions.iter().any(|symbol| symbol.is_called(name));
    let Some(name) = names.iter().find(is_unknown) else { return Ok(()) };
    let hint = cpu0_text::did_you_mean(name, functions.into_iter().map(Symbol::shown));
    let hint = if hint.is_empty() { "; was it inlined?" } else { &hint };
    Err(format!("{option}: the program has no function `{name}`{hint}"))
}
