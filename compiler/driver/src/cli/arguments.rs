//! The options, as clap knows them. `spelling` maps gcc's odd spellings onto these.

use clap::{Args, Parser, ValueEnum, ValueHint};
use cpu0_isa::{Cpu, Opcodes};
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cpu0cc hello.c -O2 --run                  Compile, link and simulate
  cpu0cc -O2 -S -o - loop.c                 Read the assembly
  cpu0cc -O2 --emit=ir loop.c               Read the optimised IR
  cpu0cc --print=liveness loop.c            See an analysis
  cpu0cc -O2 --explain=loop.html loop.c     Follow each pass in a web page
  cpu0cc -c -mcpu=cpu032I -EL a.c b.c       Make a.o and b.o for the smaller CPU
  cpu0cc theirs.o --run -Wsim,--check=all   Validate another compiler's code
  cpu0cc gcd.s --call=gcd,12,18             Call one function and print its result
  cpu0cc main.c --emit=hex -o cpu0.hex      Make an image for the Verilog core

Exit status: 0, 1 for an error in the input, 2 for a wrong call; with --run, the simulator's.";

/// An optimising C compiler, assembler and linker for the Cpu0 teaching CPU.
#[derive(Parser, Debug)]
#[command(
    name = "cpu0cc",
    version,
    override_usage = "cpu0cc [OPTIONS] FILE... [-- ARGUMENT...]",
    after_help = EXAMPLES,
    args_override_self = true,
    max_term_width = 100
)]
pub(super) struct Arguments {
    /// C (.c), assembly (.s, .S), IR (.ir, .ll), objects (.o) and archives (.a); - is standard input
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,
    /// The program's arguments, with --run or --interpret
    #[arg(last = true, value_name = "ARGUMENT")]
    pub program_arguments: Vec<OsString>,
    #[command(flatten, next_help_heading = "What to make")]
    pub product: Product,
    #[command(flatten, next_help_heading = "Target")]
    pub target: Target,
    #[command(flatten, next_help_heading = "Language and warnings")]
    pub language: LanguageArguments,
    #[command(flatten, next_help_heading = "Preprocessor")]
    pub preprocessor: Preprocessor,
    #[command(flatten, next_help_heading = "Optimiser and back end")]
    pub optimiser: Optimiser,
    #[command(flatten, next_help_heading = "Linker")]
    pub linker: Linker,
    #[command(flatten, next_help_heading = "Reports")]
    pub reports: Reports,
}

#[derive(Args, Debug)]
pub(super) struct Product {
    /// Write to this file; - is standard output [default when linking: a.out]
    #[arg(short = 'o', value_name = "FILE", value_hint = ValueHint::FilePath, allow_hyphen_values = true)]
    pub output: Option<PathBuf>,
    /// Make an object of each file, and do not link
    #[arg(short = 'c')]
    pub objects: bool,
    /// Make assembly of each file
    #[arg(short = 'S')]
    pub assembly: bool,
    /// Only preprocess
    #[arg(short = 'E')]
    pub preprocess: bool,
    /// Write this form to the -o file, or else to standard output
    #[arg(long, value_name = "FORM", conflicts_with = "preprocess")]
    pub emit: Option<Form>,
    /// Link, then run on the simulator
    #[arg(long, conflicts_with_all = ["objects", "assembly", "preprocess", "emit"])]
    pub run: bool,
    /// Options for the simulator, written -Wsim,OPTION,...
    #[arg(long = "Wsim", value_name = "OPTION", allow_hyphen_values = true)]
    pub simulator: Vec<String>,
    /// In place of main, call this function with these integers and print its result. Runs at once
    /// unless -o is given
    #[arg(long, value_name = "SYMBOL,ARG,...", conflicts_with_all = ["objects", "assembly", "preprocess"])]
    pub call: Option<crate::Call>,
    /// Run the optimised IR on the IR interpreter
    #[arg(long, conflicts_with_all = ["objects", "assembly", "preprocess", "emit", "run", "output"])]
    pub interpret: bool,
    /// Write debugging information
    #[arg(short = 'g', overrides_with = "no_debug")]
    pub debug: bool,
    #[arg(long = "g0", hide = true)]
    pub no_debug: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Form {
    Ir,
    Gsa,
    Llvm,
    Mir,
    Hex,
}

#[derive(Args, Debug)]
pub(super) struct Target {
    /// cpu032I or cpu032II
    #[arg(long = "mcpu", alias = "march", value_name = "CPU", default_value_t)]
    pub cpu: Cpu,
    /// Big-endian; the default, unless an object among the inputs says otherwise
    #[arg(long = "EB", alias = "mbig-endian", overrides_with = "little")]
    pub big: bool,
    /// Little-endian
    #[arg(long = "EL", alias = "mlittle-endian")]
    pub little: bool,
    /// The timing to optimise for
    #[arg(long = "mtune", value_name = "MODEL", default_value = "pipeline", value_parser = ["pipeline", "multicycle"])]
    pub tune: String,
    /// current, or legacy for the opcode table from before 2022
    #[arg(long, value_name = "TABLE")]
    pub opcodes: Option<Opcodes>,
    /// With off, every delay slot holds a nop, so the code also runs on a core without them
    #[arg(long, value_name = "STATE", value_parser = ["on", "off"])]
    pub delay_slots: Option<String>,
    /// pic is the same as -fPIC
    #[arg(long, value_name = "MODEL", value_parser = ["static", "pic"])]
    pub relocation_model: Option<String>,
}

#[derive(Args, Debug)]
pub(super) struct LanguageArguments {
    /// The language of the files that follow
    #[arg(short = 'x', value_name = "LANGUAGE", value_parser = super::settings::LANGUAGES.map(|entry| entry.0))]
    pub languages: Vec<String>,
    /// c89, c99, c11 or c17, or the same with gnu [default: gnu11]
    #[arg(long = "std", value_name = "STANDARD")]
    pub standard: Option<String>,
    /// -fPIC, -ffreestanding, -fno-builtin, -fcommon, -fno-strict-aliasing, -fno-inline, -fno-lto,
    /// -fsyntax-only, and gcc's harmless others
    #[arg(short = 'f', value_name = "FEATURE")]
    pub features: Vec<String>,
    /// -Wall, -Wextra, -Werror, -WNAME, -Wno-NAME, -Werror=NAME
    #[arg(short = 'W', value_name = "WARNING")]
    pub warnings: Vec<String>,
    /// Show no warnings
    #[arg(short = 'w')]
    pub silent: bool,
}

#[derive(Args, Debug)]
pub(super) struct Preprocessor {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME")]
    pub undefines: Vec<String>,
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub include_folders: Vec<PathBuf>,
    /// Search it only for "file"
    #[arg(long = "iquote", value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub quote_folders: Vec<PathBuf>,
    /// Search it after those of -I, and draw no warnings from it
    #[arg(long = "isystem", value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub system_folders: Vec<PathBuf>,
    /// The same, but after the built-in headers
    #[arg(long = "idirafter", value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub last_folders: Vec<PathBuf>,
    /// Include this file first
    #[arg(long = "include", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub forced_includes: Vec<PathBuf>,
    /// Do not search the built-in headers
    #[arg(long = "nostdinc")]
    pub no_standard_headers: bool,
    /// With -E, write no line markers
    #[arg(short = 'P')]
    pub no_line_markers: bool,
    /// With -E, list the macros instead
    #[arg(long = "dM")]
    pub list_macros: bool,
    /// Only write a rule for make
    #[arg(short = 'M')]
    pub only_rule: bool,
    /// The same, without system headers
    #[arg(long = "MM")]
    pub only_user_rule: bool,
    /// Also write a rule for make, to a .d file
    #[arg(long = "MD")]
    pub rule: bool,
    /// The same, without system headers
    #[arg(long = "MMD")]
    pub user_rule: bool,
    /// Write the rule to this file
    #[arg(long = "MF", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub rule_file: Option<PathBuf>,
    /// The rule's target
    #[arg(long = "MT", value_name = "TARGET")]
    pub rule_targets: Vec<String>,
    /// The same, quoted for make
    #[arg(long = "MQ", value_name = "TARGET")]
    pub quoted_rule_targets: Vec<String>,
    /// Add an empty rule for each header
    #[arg(long = "MP")]
    pub phony_rules: bool,
}

#[derive(Args, Debug)]
pub(super) struct Optimiser {
    /// 0, 1, 2, 3, or s for size
    #[arg(short = 'O', value_name = "LEVEL", default_value = "0", value_parser = super::settings::parse_level)]
    pub level: cpu0_opt::Level,
    /// Run these passes in place of the level's
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    pub passes: Option<Vec<String>>,
    /// Skip these passes
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    pub disable_pass: Vec<String>,
    /// Make only the first N rewrites; bisect N to find a faulty one
    #[arg(long, value_name = "N")]
    pub fuel: Option<u64>,
    /// Check the IR after each pass, and the register allocation
    #[arg(long)]
    pub verify_each: bool,
    /// The register allocator
    #[arg(long, value_name = "NAME", default_value = "greedy", value_parser = ["fifo", "priority", "greedy"])]
    pub regalloc: String,
    /// How many registers it may use
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(cpu0_codegen::FEWEST_REGISTERS as i64..=cpu0_codegen::MOST_REGISTERS as i64))]
    pub registers: Option<u8>,
}

#[derive(Args, Debug)]
pub(super) struct Linker {
    /// Link with libNAME.a; -lm and -lc are built in
    #[arg(short = 'l', value_name = "NAME")]
    pub libraries: Vec<String>,
    /// Search this folder for libraries
    #[arg(short = 'L', value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub library_folders: Vec<PathBuf>,
    /// Link neither the start-up code nor the C library
    #[arg(long = "nostdlib")]
    pub no_runtime: bool,
    /// Link the C library, but no start-up code
    #[arg(long = "nostartfiles")]
    pub no_startup: bool,
    /// Leave out local symbols and debugging information
    #[arg(short = 's')]
    pub strip: bool,
    #[arg(long = "Wl", hide = true, allow_hyphen_values = true, value_delimiter = ',')]
    pub options: Vec<String>,
}

#[derive(Args, Debug)]
pub(super) struct Reports {
    /// Print an analysis to standard output, and stop
    #[arg(long, value_name = "NAME", value_parser = super::inspect::topic_parser(), conflicts_with_all = ["preprocess", "emit", "run", "call", "interpret"])]
    pub print: Option<cpu0_explain::Topic>,
    /// Print it after this pass, after its Nth run with PASS:N, or at the input or the end
    #[arg(long, value_name = "PASS", value_parser = super::inspect::parse_point, requires = "print")]
    pub at: Option<cpu0_explain::Point>,
    /// Print each iteration of a dataflow analysis too
    #[arg(long, requires = "print")]
    pub iterations: bool,
    /// Write the compilation as a web page; stop, unless something else is asked for too
    #[arg(long, value_name = "FILE.html", value_hint = ValueHint::FilePath, conflicts_with = "preprocess")]
    pub explain: Option<PathBuf>,
    /// Show the IR after these passes, or after all, on standard error
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    pub print_after: Vec<String>,
    /// Show only these functions
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub function: Vec<String>,
    /// Count what the compiler did, on standard error; also -stats
    #[arg(long)]
    pub stats: bool,
    /// Time each stage and pass, on standard error
    #[arg(long)]
    pub time_passes: bool,
    /// The format of the reports; dot is for the graphs of --print
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub format: Format,
    /// List the passes, and those that the level runs
    #[arg(long)]
    pub list_passes: bool,
    /// Colour in messages; auto follows the terminal and NO_COLOR
    #[arg(long, alias = "colour", value_name = "WHEN", default_value = "auto")]
    pub color: clap::ColorChoice,
    /// Write completions for this shell
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<clap_complete::Shell>,
    /// Write the manual page, in roff
    #[arg(long)]
    pub man: bool,
    #[arg(short = 'v', hide = true)]
    pub verbose: bool,
    #[arg(long, hide = true)]
    pub dumpmachine: bool,
    #[arg(long, hide = true)]
    pub dumpversion: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Dot,
}
