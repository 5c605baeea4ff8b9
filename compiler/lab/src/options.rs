//! The options, as `--help`, the manual page and the completions show them.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use cpu0_isa::{Cpu, Endian};

const BACK_END: &str = "Options of the lab backend";
const RIGHTS: &str = "A COMMAND runs with your own rights: it can read and change whatever you can.\n\
                      The status is 0 if the work passes, 1 if it does not, and 2 for a wrong call.";

/// Judges students' passes, allocators, back ends, processors and homework for the Cpu0
#[derive(Parser)]
#[command(name = "cpu0lab", version, after_help = RIGHTS)]
#[command(arg_required_else_help = true, args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    pub action: Option<Action>,

    /// Print completions for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,

    /// Print the manual page, in roff
    #[arg(long, exclusive = true)]
    pub man: bool,
}

#[derive(Subcommand)]
pub enum Action {
    /// List the labs
    List,
    /// Write a lab's handout and skeleton into a folder
    Start {
        /// A name from `cpu0lab list`, or a teacher's FILE.toml
        lab: PathBuf,
        /// The folder. No file in it is overwritten
        dir: PathBuf,
    },
    /// Judge one submission
    #[command(after_help = RIGHTS)]
    Check(Check),
    /// Judge a folder of submissions, in parallel
    #[command(after_help = RIGHTS)]
    Grade(Grade),
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub judging: Judging,

    /// Write the result as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,

    /// Write the smallest failing input into this folder
    #[arg(long, value_name = "DIR")]
    pub save: Option<PathBuf>,

    /// The folder in which the command runs
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub dir: PathBuf,

    /// The command to judge; for a teacher's lab, the submission's file or folder
    #[arg(last = true)]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct Grade {
    #[command(flatten)]
    pub judging: Judging,

    /// The folder that holds a folder for each submission, or for a teacher's lab a file
    pub submissions: PathBuf,

    /// Write a row for each submission; - is standard output
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,

    /// Write every case as JUnit XML; - is standard output
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,

    /// The command to run in each submission's folder; none for a teacher's lab
    #[arg(last = true)]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct Judging {
    /// A name from `cpu0lab list`, or a teacher's FILE.toml
    pub lab: PathBuf,

    /// The seed of the random cases [default: a new one each time]
    #[arg(long, value_name = "N")]
    pub seed: Option<u32>,

    /// Judge only this case, or this group of cases; may be repeated
    #[arg(long = "case", value_name = "NAME")]
    pub cases: Vec<String>,

    /// The real time that one case may take
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub timeout: Duration,

    /// How many cases run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,

    #[command(flatten)]
    pub back_end: BackEnd,
}

#[derive(Args, Clone, Default)]
pub struct BackEnd {
    /// Ask only for what the book's back end can do after this chapter, 3 to 13
    #[arg(long, help_heading = BACK_END, value_name = "N", value_parser = clap::value_parser!(u8).range(3..=13))]
    pub chapter: Option<u8>,

    /// The CPU that the command compiles for: cpu032I or cpu032II [default: cpu032II]
    #[arg(long, help_heading = BACK_END, alias = "cpu", value_name = "CPU")]
    pub mcpu: Option<Cpu>,

    /// Its byte order: big or little [default: big]
    #[arg(long, help_heading = BACK_END, value_name = "ORDER")]
    pub endian: Option<Endian>,

    /// An option of cpu0cc for the link, such as --opcodes=legacy; may be repeated
    #[arg(long = "flag", help_heading = BACK_END, value_name = "OPTION", allow_hyphen_values = true)]
    pub flags: Vec<String>,
}

impl BackEnd {
    /// Those that were given, as on a command line.
    pub fn arguments(&self) -> Vec<String> {
        let single = [
            self.chapter.map(|number| format!("--chapter={number}")),
            self.mcpu.map(|cpu| format!("--mcpu={cpu}")),
            self.endian.map(|order| format!("--endian={order}")),
        ];
        let flags = self.flags.iter().map(|flag| format!("--flag={flag}"));
        single.into_iter().flatten().chain(flags).collect()
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("it must be from 0.001 to 86400")
}
