//! The options that say what to read and what to make. The engine has those that say how.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Command, CommandFactory, Parser, ValueEnum, ValueHint};
use cpu0_driver::Language;
use cpu0_driver::flags::{Flags, last_one_wins};
use cpu0_explain::{Point, Request, Topic};
use std::ffi::OsString;
use std::path::PathBuf;

/// The name of the input `-`.
pub(crate) const STANDARD_INPUT: &str = "<stdin>";

/// The names that `-x` takes. `none` goes back to the suffixes.
pub(crate) const LANGUAGES: [(&str, Option<Language>); 10] = [
    ("c", Some(Language::C)),
    ("c-header", Some(Language::C)),
    ("cpp-output", Some(Language::C)),
    ("c++", Some(Language::Cxx)),
    ("assembler", Some(Language::Assembly)),
    ("assembler-with-cpp", Some(Language::AssemblyWithMacros)),
    ("ir", Some(Language::Ir)),
    ("json", Some(Language::Json)),
    ("llvm", Some(Language::Llvm)),
    ("none", None),
];

const EXAMPLES: &str = "\
Examples:
  cpu0cc hello.c -O2 --run                  Compile, link and simulate
  cpu0cc -O2 -S -o - loop.c                 Read the assembly
  cpu0cc -O2 --emit=ir loop.c               Read the optimised IR
  cpu0cc --print=liveness loop.c            See an analysis
  cpu0cc -O2 --explain=loop.html loop.c     Follow each pass in a web page
  cpu0cc -c -mcpu=cpu032I -EL a.c b.c       Make a.o and b.o for the smaller CPU
  cpu0cc theirs.o --run -Wsim,--check=all   Validate another compiler's code
  cpu0cc theirs.s --against=in.ll --run     Find its wrong instruction
  cpu0cc gcd.s --call=gcd,12,18             Call one function and print its result
  cpu0cc main.c --emit=hex -o cpu0.hex      Make an image for the Verilog core
  cpu0cc -march=cpu0 -filetype=obj ch3.bc   Stand in for the book's llc; -target for its clang

Exit status: 0, 1 for an error in the input, 2 for a wrong call; with --run, the simulator's.";

/// An optimising C compiler, assembler and linker for the Cpu0 teaching CPU.
#[derive(Parser, Debug)]
#[command(
    name = "cpu0cc",
    version,
    override_usage = "cpu0cc [OPTIONS] FILE... [-- ARGUMENT...]",
    after_help = EXAMPLES,
    disable_help_flag = true,
    disable_version_flag = true,
    max_term_width = 100
)]
pub(crate) struct Arguments {
    /// C (.c), C++ (.cpp), assembly (.s, .S), IR (.ir, .json, .ll, .bc), objects (.o) and archives (.a); - is standard input
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,
    /// The program's arguments, with --run or --interpret
    #[arg(last = true, value_name = "ARGUMENT")]
    pub program_arguments: Vec<OsString>,
    /// The language of the files that follow
    #[arg(short = 'x', value_name = "LANGUAGE", value_parser = LANGUAGES.map(|entry| entry.0))]
    pub languages: Vec<String>,
    /// Link with libNAME.a; -lm and -lc are built in
    #[arg(short = 'l', value_name = "NAME")]
    pub libraries: Vec<String>,
    /// Search this folder for libraries
    #[arg(short = 'L', value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub library_folders: Vec<PathBuf>,
    /// The time that clang++, llvm-dis or a command of --pass or --regalloc has for each answer
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..), help_heading = "Optimiser and back end")]
    pub command_seconds: u32,
    #[command(flatten, next_help_heading = "What to make")]
    pub product: Product,
    #[command(flatten, next_help_heading = "Rules for make")]
    pub rules: Rules,
    #[command(flatten)]
    pub flags: Flags,
    #[command(flatten, next_help_heading = "Reports")]
    pub reports: Reports,
}

#[derive(Args, Debug)]
pub(crate) struct Product {
    /// Write to this file; - is standard output [default when linking: a.out]
    #[arg(short = 'o', value_name = "FILE", value_hint = ValueHint::FilePath, allow_hyphen_values = true)]
    pub output: Option<PathBuf>,
    /// Make an object of each file, and do not link
    #[arg(short = 'c')]
    pub objects: bool,
    /// Make assembly of each file
    #[arg(short = 'S')]
    pub assembly: bool,
    /// With -S make LLVM's text instead, and with -c its bitcode
    #[arg(long)]
    pub emit_llvm: bool,
    #[arg(long = "Xclang", hide = true, allow_hyphen_values = true, value_parser = ["-disable-O0-optnone"])]
    pub clang_option: Option<String>,
    /// Only preprocess
    #[arg(short = 'E')]
    pub preprocess: bool,
    /// With -E, write no line markers
    #[arg(short = 'P')]
    pub no_line_markers: bool,
    /// With -E, list the macros instead
    #[arg(long = "dM")]
    pub list_macros: bool,
    /// Only check
    #[arg(long = "fsyntax-only")]
    pub check: bool,
    /// Write this form to the -o file, or else to standard output
    #[arg(long, value_name = "FORM", conflicts_with = "preprocess")]
    pub emit: Option<Form>,
    /// Link, then run on the simulator
    #[arg(long, conflicts_with_all = ["objects", "assembly", "preprocess", "emit"])]
    pub run: bool,
    /// Options for the simulator, written -Wsim,OPTION,...
    #[arg(long = "Wsim", value_name = "OPTION", allow_hyphen_values = true)]
    pub simulator: Vec<OsString>,
    /// Run beside this source (IR, C or C++), and name the instruction where they part
    #[arg(long, value_name = "SOURCE", value_hint = ValueHint::FilePath)]
    pub against: Vec<PathBuf>,
    /// Run the optimised IR on the IR interpreter
    #[arg(long, conflicts_with_all = ["objects", "assembly", "preprocess", "emit", "run", "output"])]
    pub interpret: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Form {
    Ir,
    Json,
    Gsa,
    Llvm,
    Mir,
    Hex,
    Bin,
}

#[derive(Args, Debug)]
pub(crate) struct Rules {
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
    pub file: Option<PathBuf>,
    /// The rule's target
    #[arg(long = "MT", value_name = "TARGET")]
    pub targets: Vec<OsString>,
    /// The same, quoted for make
    #[arg(long = "MQ", value_name = "TARGET")]
    pub quoted_targets: Vec<PathBuf>,
    /// Add an empty rule for each header
    #[arg(long = "MP")]
    pub phony: bool,
}

#[derive(Args, Debug)]
pub(crate) struct Reports {
    /// Print an analysis to standard output, and stop
    #[arg(long, value_name = "NAME", value_parser = topic_parser(), conflicts_with_all = ["preprocess", "emit", "run", "call", "interpret"])]
    pub print: Option<Topic>,
    /// Print it after this pass, after its Nth run with PASS:N, or at the input or the end
    #[arg(long, value_name = "PASS", requires = "print")]
    pub at: Option<Point>,
    /// Print each iteration of a dataflow analysis too
    #[arg(long, requires = "print")]
    pub iterations: bool,
    /// Write the compilation as a web page; stop, unless something else is asked for too
    #[arg(long, value_name = "FILE.html", value_hint = ValueHint::FilePath, conflicts_with = "preprocess")]
    pub explain: Option<PathBuf>,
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
    #[arg(long, aliases = ["colour", "fdiagnostics-color"], value_name = "WHEN", default_value = "auto")]
    pub color: clap::ColorChoice,
    /// Show no more errors than these
    #[arg(long = "fmax-errors", value_name = "N", default_value_t, hide_default_value = true)]
    pub most_errors: usize,
    /// Write completions for this shell
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<clap_complete::Shell>,
    /// Write the manual page, in roff
    #[arg(long)]
    pub man: bool,
    /// Print this help
    #[arg(short, long)]
    pub help: bool,
    /// Print the version
    #[arg(short = 'V', long)]
    pub version: bool,
    #[arg(short = 'v', hide = true)]
    pub verbose: bool,
    #[arg(long, hide = true)]
    pub dumpmachine: bool,
    #[arg(long, hide = true)]
    pub dumpversion: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Dot,
}

impl Arguments {
    pub fn rules() -> Command {
        last_one_wins(Arguments::command(), &["emit", "print", "at", "explain", "call"])
    }
}

impl Reports {
    /// What `--print` asks for.
    pub fn request(&self) -> Option<Request> {
        let format = match self.format {
            Format::Text => cpu0_explain::Format::Text,
            Format::Json => cpu0_explain::Format::Json,
            Format::Dot => cpu0_explain::Format::Dot,
        };
        let (topic, at) = (self.print?, self.at.clone());
        Some(Request { topic, at, format, iterations: self.iterations })
    }
}

fn topic_parser() -> impl TypedValueParser<Value = Topic> {
    let names = Topic::ALL.iter().map(|it| PossibleValue::new(it.name()).help(it.summary()));
    PossibleValuesParser::new(names).map(|name| {
        *Topic::ALL.iter().find(|topic| topic.name() == name).expect("it is a possible value")
    })
}
