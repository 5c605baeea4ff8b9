//! The options, as `--help`, the manual page and the completions show them.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Parser, ValueEnum, ValueHint};
use cpu0_isa::{Cpu, Endian, Opcodes};
use cpu0_machine::Engine;
use cpu0_sim::{Axis, Confinement, Setting, TraceStyle};
use cpu0_timing::{Model, Organisation, parse_size};

const EXAMPLES: &str = "\
Examples:
  cpu0sim a.out --stats                     Run, and count cycles and stalls
  cpu0sim a.out --trace=pipeline            Draw the five stages, cycle by cycle
  cpu0sim a.out --machine=cached --profile  Find the costly functions, with caches
  cpu0sim a.out --report=run.html           See the run as a web page
  cpu0sim lua.elf --dir=. -- script.lua     Give the program a folder and an argument
  cpu0sim cpu0.hex --opcodes=legacy         Run an image from an old edition of the book
  cpu0sim a.out --set=n=10 --dump=result --max-cycles=1000000 --json=result.json

The program owns standard input and output; what the simulator says goes to standard error.
Exit status: the program's own; 124 at a limit; 125 on a fault; 126 if the file cannot be
loaded; 2 for a wrong call.";

/// A validating, cycle-level simulator for the Cpu0 teaching CPU
#[derive(Debug, Parser)]
#[command(name = "cpu0sim", version, after_help = EXAMPLES, args_override_self = true)]
#[command(mut_args = refuse_with_disassemble)]
pub struct Options {
    /// An ELF executable or a .hex image
    #[arg(required_unless_present_any = ["completions", "man"], value_hint = ValueHint::FilePath)]
    pub program: Option<PathBuf>,

    /// The program's own arguments
    #[arg(last = true)]
    pub arguments: Vec<OsString>,

    /// The timing model [default: pipeline]
    #[arg(long, help_heading = MACHINE, value_parser = ["pipeline", "multicycle", "single-cycle"])]
    pub model: Option<String>,

    /// A machine file, or a preset: forwarding-off, no-forwarding, no-interlocks, embedded or cached
    #[arg(long, help_heading = MACHINE, value_name = "FILE.toml", conflicts_with = "model")]
    pub machine: Option<PathBuf>,

    /// Override a key of the machine, as in data_cache.ways=4; may be repeated
    #[arg(long, help_heading = MACHINE, value_name = "KEY=VALUE")]
    pub machine_set: Vec<Setting>,

    /// The CPU, in place of the one that the file names
    #[arg(long, help_heading = MACHINE, ignore_case = true, value_name = "CPU",
        value_parser = one_of::<Cpu>(&["cpu032I", "cpu032II"]))]
    pub mcpu: Option<Cpu>,

    /// The byte order of a hex image, in place of the cpu0.config beside it [default: big]
    #[arg(long, help_heading = MACHINE, ignore_case = true, value_name = "ORDER",
        value_parser = one_of::<Endian>(&["big", "little"]))]
    pub endian: Option<Endian>,

    /// The opcode table; legacy is that of the book before 2022 [default: what the file says, or current]
    #[arg(long, help_heading = MACHINE, ignore_case = true, value_name = "TABLE",
        value_parser = one_of::<Opcodes>(&["current", "legacy"]))]
    pub opcodes: Option<Opcodes>,

    /// The reference machine alone, with no host services or devices; the default for a hex image
    #[arg(long, help_heading = MACHINE)]
    pub bare: bool,

    /// Deliver the interrupts that a program requests in $sw, as by an overflow; a device's need no option
    #[arg(long, help_heading = MACHINE)]
    pub interrupts: bool,

    /// With off, every jump takes effect at once [default: on]
    #[arg(long, help_heading = MACHINE, value_name = "SWITCH")]
    pub delay_slots: Option<Switch>,

    /// The size of memory, at most 2G [default: 16M]
    #[arg(long, help_heading = MACHINE, value_name = "SIZE", value_parser = memory_size)]
    pub memory: Option<u32>,

    /// Translate hot code to host code, or only interpret; the results are the same
    #[arg(long, help_heading = MACHINE, default_value = "auto",
        value_parser = one_of::<Engine>(&["auto", "interpreter"]))]
    pub engine: Engine,

    /// Print a line for each instruction or each access to a cache, or the stage diagram
    #[arg(long, help_heading = WATCHING, value_name = "KIND", num_args = 0..=1,
        require_equals = true, default_missing_value = "instructions",
        value_parser = one_of::<TraceStyle>(&["instructions", "pipeline", "cache", "data-cache"]))]
    pub trace: Option<TraceStyle>,

    /// Write the trace to this file
    #[arg(long, help_heading = WATCHING, value_name = "FILE")]
    pub trace_file: Option<PathBuf>,

    /// Trace only inside this function; may be repeated
    #[arg(long, help_heading = WATCHING, value_name = "NAME")]
    pub trace_function: Vec<String>,

    /// Trace only these cycles; either end may be left out
    #[arg(long, help_heading = WATCHING, value_name = "FIRST..LAST", value_parser = cycle_range)]
    pub trace_cycles: Option<RangeInclusive<u64>>,

    /// Print cycles, instructions, CPI, stalls by cause and the instruction mix
    #[arg(long, help_heading = WATCHING)]
    pub stats: bool,

    /// Print the statistics of this function alone, with its callees; a profile is confined too
    #[arg(long, help_heading = WATCHING, value_name = "NAME")]
    pub stats_function: Option<String>,

    /// The same for what runs from one label or address to another
    #[arg(long, help_heading = WATCHING, value_name = "FROM..TO", value_parser = region,
        conflicts_with = "stats_function")]
    pub stats_region: Option<Confinement>,

    /// Print where the cycles went, by function, line, instruction, branch and variable; --json gets all of it
    #[arg(long, help_heading = WATCHING)]
    pub profile: bool,

    /// Write the profile for KCachegrind
    #[arg(long, help_heading = WATCHING, value_name = "FILE")]
    pub callgrind: Option<PathBuf>,

    /// Write the profile as folded stacks, for flame-graph tools
    #[arg(long, help_heading = WATCHING, value_name = "FILE")]
    pub folded: Option<PathBuf>,

    /// Write the run as a web page that works offline
    #[arg(long, help_heading = WATCHING, value_name = "FILE.html")]
    pub report: Option<PathBuf>,

    /// Annotate this function in the page, in place of the costliest; may be repeated
    #[arg(long, help_heading = WATCHING, value_name = "NAME", requires = "report")]
    pub report_function: Vec<String>,

    /// Start the page's pipeline diagram at this cycle, in place of the costliest code
    #[arg(long, help_heading = WATCHING, value_name = "N", value_parser = count, requires = "report")]
    pub report_cycle: Option<u64>,

    /// List an object, an executable or an image on standard output, and run nothing
    #[arg(long, help_heading = WATCHING)]
    pub disassemble: bool,

    /// Run once for each value, as in data_cache.ways=1,2,4, and write CSV; may be repeated
    #[arg(long, help_heading = SWEEPING, value_name = "KEY=VALUE,...", conflicts_with_all = OF_ONE_RUN)]
    pub sweep: Vec<Axis>,

    /// Write the CSV to this file, in place of standard output
    #[arg(long, help_heading = SWEEPING, value_name = "FILE", requires = "sweep")]
    pub sweep_csv: Option<PathBuf>,

    /// Draw one column against the first key, with a line for each value of the others
    #[arg(long, help_heading = SWEEPING, value_name = "FILE.svg", requires = "sweep")]
    pub sweep_plot: Option<PathBuf>,

    /// The column to draw, such as cpi or data-cache.miss_rate [default: cycles]
    #[arg(long, help_heading = SWEEPING, value_name = "COLUMN", requires = "sweep_plot")]
    pub sweep_column: Option<String>,

    /// How much to validate; all adds the calling convention, undefined values and the heap
    #[arg(long, help_heading = CHECKING, value_name = "LEVEL", default_value = "default")]
    pub check: Check,

    /// Treat warnings as faults
    #[arg(long, help_heading = CHECKING)]
    pub strict: bool,

    /// Debug at a prompt, which can also step backwards; or obey the commands in this file
    #[arg(long, help_heading = CHECKING, value_name = "FILE", require_equals = true)]
    pub debug: Option<Option<PathBuf>>,

    /// Wait for gdb-multiarch on this port of 127.0.0.1; 0 picks a free one
    #[arg(long, help_heading = CHECKING, value_name = "PORT", conflicts_with = "debug")]
    pub gdb: Option<u16>,

    /// Write the result as JSON, however the run ends, and if it cannot start
    #[arg(long, help_heading = GRADING, value_name = "FILE")]
    pub json: Option<PathBuf>,

    /// Preset a register or a global, as in a0=5, count=-1, table=1,2,3 or scale:double=2.5; may be repeated
    #[arg(long, help_heading = GRADING, value_name = "PLACE=VALUE")]
    pub set: Vec<String>,

    /// Put memory into the JSON at the end, or without --json print it; may be repeated
    #[arg(long, help_heading = GRADING, value_name = "SYMBOL[:BYTES|:TYPE]")]
    pub dump: Vec<String>,

    /// Press keys and set switches at the cycles that this file gives
    #[arg(long, help_heading = GRADING, value_name = "FILE.toml", conflicts_with = "bare")]
    pub events: Option<PathBuf>,

    /// Save the bitmap display as it is at the end
    #[arg(long, help_heading = GRADING, value_name = "FILE.png", conflicts_with = "bare")]
    pub display: Option<PathBuf>,

    /// Stop after this many instructions
    #[arg(long, help_heading = GRADING, value_name = "N", value_parser = count)]
    pub max_instructions: Option<u64>,

    /// Start no instruction once this many cycles have passed
    #[arg(long, help_heading = GRADING, value_name = "N", value_parser = count)]
    pub max_cycles: Option<u64>,

    /// Stop after this much real time, such as 2.5, even while waiting for input or output
    #[arg(long, help_heading = GRADING, value_name = "SECONDS", value_parser = seconds)]
    pub max_seconds: Option<Duration>,

    /// Stop when the program writes more than this, to streams and files together
    #[arg(long, help_heading = GRADING, value_name = "SIZE", value_parser = parse_size)]
    pub max_output: Option<u64>,

    /// The one folder whose files the program may use
    #[arg(long, help_heading = GRADING, value_name = "PATH", value_hint = ValueHint::DirPath,
        conflicts_with = "bare")]
    pub dir: Option<PathBuf>,

    /// The one folder in which to look for source that the executable names but does not hold
    #[arg(long, help_heading = GRADING, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub source_dir: Option<PathBuf>,

    /// Print completions for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,

    /// Print the manual page, in roff
    #[arg(long, exclusive = true)]
    pub man: bool,
}

const MACHINE: &str = "The machine";
const WATCHING: &str = "Watching a run";
const SWEEPING: &str = "Comparing machines";
const CHECKING: &str = "Checking and debugging";
const GRADING: &str = "Scripts and limits";

/// The options that tell of a single run, or would let one run of a sweep change the next.
const OF_ONE_RUN: [&str; 17] = [
    "display",
    "trace",
    "trace_file",
    "trace_function",
    "trace_cycles",
    "stats",
    "profile",
    "callgrind",
    "folded",
    "report",
    "report_function",
    "report_cycle",
    "debug",
    "gdb",
    "json",
    "dump",
    "dir",
];

/// The options that watch, check or limit a run ask for more than a listing can give.
fn refuse_with_disassemble(option: Arg) -> Arg {
    let needs_run =
        option.is_last_set() || option.get_help_heading().is_some_and(|it| it != MACHINE);
    if needs_run && option.get_id() != "disassemble" {
        option.conflicts_with("disassemble")
    } else {
        option
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Check {
    None,
    Default,
    All,
}

impl Options {
    /// Refuses the values that make no sense together.
    pub(crate) fn check(&self, model: &Model) -> Result<(), &'static str> {
        let draws = self.trace == Some(TraceStyle::Pipeline) || self.report_cycle.is_some();
        if draws && model.organisation != Organisation::Pipeline {
            Err("the multicycle and single-cycle models have no pipeline to draw")
        } else if self.trace == Some(TraceStyle::Cache)
            && model.data_cache.or(model.instruction_cache).is_none()
        {
            Err("this machine has no cache to trace; try --machine=cached")
        } else if self.trace == Some(TraceStyle::DataCache) && model.data_cache.is_none() {
            Err("this machine has no data cache to trace; try --machine=cached")
        } else if self.sweep.is_empty()
            && (self.sweep_csv.is_some()
                || self.sweep_plot.is_some()
                || self.sweep_column.is_some())
        {
            // The parser forgives a missing option if another that was given conflicts with it.
            Err("--sweep-csv, --sweep-plot and --sweep-column need a --sweep")
        } else if self.trace == Some(TraceStyle::Pipeline) && self.is_debugged() {
            Err("a stage diagram cannot follow a debugger back in time; --trace and --report can")
        } else if self.strict && self.check == Check::None {
            Err("--strict makes faults of warnings, and with --check=none there are none")
        } else {
            Ok(())
        }
    }

    pub(crate) fn confinement(&self) -> Option<Confinement> {
        self.stats_function.clone().map(Confinement::Function).or(self.stats_region.clone())
    }

    /// To confine the statistics asks for them, unless something else is there to be confined.
    pub(crate) fn shows_statistics(&self) -> bool {
        let files = [&self.json, &self.report, &self.callgrind, &self.folded];
        let has_other_use = self.profile || files.iter().any(|file| file.is_some());
        self.stats || self.confinement().is_some() && !has_other_use
    }

    pub(crate) fn is_debugged(&self) -> bool {
        self.debug.is_some() || self.gdb.is_some()
    }

    /// Any option about the trace asks for one.
    pub(crate) fn trace_style(&self) -> Option<TraceStyle> {
        let is_implied = self.trace_file.is_some()
            || self.trace_cycles.is_some()
            || !self.trace_function.is_empty();
        self.trace.or(is_implied.then_some(TraceStyle::Instructions))
    }
}

fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err: Into<Box<dyn std::error::Error + Send + Sync>>>
        + Clone
        + Send
        + Sync
        + 'static,
{
    PossibleValuesParser::new(names.iter().copied()).try_map(|name| name.parse::<T>())
}

/// Reads `1000000`, `1_000_000`, `1,000,000` or `1e6`.
fn count(text: &str) -> Result<u64, String> {
    let plain = text.replace(['_', ','], "");
    let (digits, exponent) = plain.split_once(['e', 'E']).unwrap_or((&plain, "0"));
    let scale = exponent.parse().ok().and_then(|exponent| 10u64.checked_pow(exponent));
    let count = scale.and_then(|scale| digits.parse::<u64>().ok()?.checked_mul(scale));
    count.ok_or_else(|| format!("`{text}` is not a count such as 1000000 or 1e6"))
}

fn seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a time above 0, such as 10 or 0.5".into())
}

fn cycle_range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").ok_or("expected a range such as 100..200")?;
    let end = |text: &str, default| if text.is_empty() { Ok(default) } else { count(text) };
    let range = end(first, 0)?..=end(last, u64::MAX)?;
    if range.is_empty() { Err("the range ends before it starts".into()) } else { Ok(range) }
}

fn region(text: &str) -> Result<Confinement, String> {
    let ends = text.split_once("..").filter(|(from, to)| !from.is_empty() && !to.is_empty());
    let (from, to) = ends.ok_or("expected two labels or addresses, such as begin..end")?;
    Ok(Confinement::Region { from: from.into(), to: to.into() })
}

fn memory_size(text: &str) -> Result<u32, String> {
    let size = u32::try_from(parse_size(text)?).ok();
    size.filter(|size| (1024..=cpu0_image::ADDRESS_LIMIT).contains(size))
        .ok_or_else(|| "memory must be from 1K to 2G".into())
}
