//! Runs random programs through `cpu0cc` and the simulator on every core, and keeps those that fail.
//!
//! `cargo run --release --example campaign -- --help`

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs, io};

use clap::{Parser, ValueEnum};
use cpu0_testsuite::campaign::csmith::Csmith;
use cpu0_testsuite::campaign::generated::{self, Judge, Language};
use cpu0_testsuite::campaign::{Failure, Verdict};
use cpu0_testsuite::outline::Outline;
use cpu0_testsuite::tools::{Compiler, Options};
use indicatif::{ProgressBar, ProgressStyle};
use proptest::strategy::ValueTree;
use rayon::prelude::*;

/// With this first argument, the program is the compiler that it was built with.
const AS_COMPILER: &str = "cpu0cc";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Generator {
    /// Csmith's programs, judged by gcc for MIPS
    Csmith,
    /// Our own C programs, judged by the IR interpreter
    C,
    /// Our own C programs, judged by gcc for MIPS
    CGcc,
    /// Our own IR, judged by the IR interpreter; half of it goes through passes in a random order
    Ir,
}

/// Runs random programs through cpu0cc and the simulator, and keeps those that fail
#[derive(Parser)]
struct Campaign {
    generator: Generator,
    /// The first and the last seed
    #[arg(long, value_name = "FIRST..LAST", default_value = "1..100", value_parser = seeds)]
    seeds: RangeInclusive<u64>,
    /// The optimisation levels, which the seeds take in turn
    #[arg(long, value_delimiter = ',', default_value = "0,1,2,3,s", value_parser = ["0", "1", "2", "3", "s"])]
    levels: Vec<String>,
    /// The CPUs, which the seeds take in turn
    #[arg(long, value_delimiter = ',', default_value = "cpu032I,cpu032II", value_parser = ["cpu032I", "cpu032II"])]
    cpus: Vec<String>,
    /// Try each seed at every level on every target
    #[arg(long)]
    all: bool,
    /// Run each program --against its source too, which must find that they agree
    #[arg(long)]
    against: bool,
    /// Only print the programs of our own generator
    #[arg(long)]
    print: bool,
    /// Keep Csmith's programs and the oracle's results here, and reuse them
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Where failing programs go
    #[arg(long, value_name = "DIR", default_value = "target/failures")]
    keep: PathBuf,
    /// The folder of csmith.h
    #[arg(long, value_name = "DIR", default_value = "/usr/include/csmith")]
    csmith_headers: PathBuf,
    /// Test this cpu0cc, not the one built into the campaign
    #[arg(long, value_name = "FILE")]
    compiler: Option<PathBuf>,
    /// How many programs to try at once [default: one for each core]
    #[arg(long, short)]
    jobs: Option<usize>,
    /// Further options for cpu0cc
    #[arg(last = true)]
    options: Vec<String>,
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match (first.parse(), last.parse()) {
        (Ok(first), Ok(last)) if first <= last && last - first < u64::MAX => Ok(first..=last),
        _ => Err("expected a seed, or a rising range such as 1..5000".to_owned()),
    }
}

fn main() -> ExitCode {
    if env::args_os().nth(1).is_some_and(|first| first == AS_COMPILER) {
        return cpu0_cli::main(env::args_os().skip(1));
    }
    match Campaign::parse().run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

impl Campaign {
    /// Returns whether all went well.
    fn run(&self) -> io::Result<bool> {
        if self.print {
            return self.print().map(|()| true);
        }
        let mut compiler = match &self.compiler {
            Some(program) => Compiler::new(program),
            None => {
                Compiler { leading: vec![AS_COMPILER.into()], ..Compiler::new(env::current_exe()?) }
            }
        };
        compiler.compares = self.against;
        let scratch = tempfile::tempdir()?;
        let cache = self.cache.clone().unwrap_or_else(|| scratch.path().to_owned());
        fs::create_dir_all(&cache)?;
        let csmith = Csmith { cache, headers: self.csmith_headers.clone() };
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs.unwrap_or(0))
            .build_global()
            .map_err(io::Error::other)?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")
            .map_err(io::Error::other)?;
        let progress =
            ProgressBar::new(self.seeds.end() - self.seeds.start() + 1).with_style(style);

        let count = |seed: u64| -> io::Result<[u64; 3]> {
            let settings = self.settings(seed);
            let verdict = match self.generator {
                Generator::Csmith => csmith.trial(&compiler, seed, &settings),
                Generator::C => {
                    generated::trial(&compiler, Language::C, Judge::Interpreter, seed, &settings)
                }
                Generator::CGcc => {
                    generated::trial(&compiler, Language::C, Judge::Gcc, seed, &settings)
                }
                Generator::Ir => {
                    generated::trial(&compiler, Language::Ir, Judge::Interpreter, seed, &settings)
                }
            };
            progress.inc(1);
            match verdict {
                Verdict::Passed => Ok([1, 0, 0]),
                Verdict::Slow => Ok([0, 0, 1]),
                Verdict::Unjudged(problem) => {
                    Err(io::Error::other(format!("seed {seed}: {problem}")))
                }
                Verdict::Failed(failure) => {
                    let path = self.keep(seed, &failure)?;
                    progress.suspend(|| println!("{} {failure}", path.display()));
                    Ok([0, 1, 0])
                }
            }
        };
        let add = |sum: [u64; 3], more: [u64; 3]| {
            Ok(std::array::from_fn(|index| sum[index] + more[index]))
        };
        let [passed, failed, slow] =
            self.seeds.clone().par_bridge().map(count).try_reduce(|| [0; 3], add)?;
        progress.finish_and_clear();
        println!(
            "{passed} passed, {failed} failed, {slow} skipped because the oracle took over a second"
        );
        Ok(failed == 0 && passed > 0)
    }

    fn print(&self) -> io::Result<()> {
        let language = match self.generator {
            Generator::Csmith => {
                return Err(io::Error::other("`csmith --seed N` prints Csmith's programs"));
            }
            Generator::C | Generator::CGcc => Language::C,
            Generator::Ir => Language::Ir,
        };
        let program =
            |seed| language.program(&Outline::tree(seed).current(), &self.settings(seed)[0]);
        self.seeds.clone().try_for_each(|seed| io::stdout().write_all(program(seed).as_bytes()))
    }

    /// The options under which a seed is tried.
    fn settings(&self, seed: u64) -> Vec<Options> {
        // The oracle is big-endian.
        let orders: &[&str] = if matches!(self.generator, Generator::Csmith | Generator::CGcc) {
            &["-EB"]
        } else {
            &["-EB", "-EL"]
        };
        let mut settings = Vec::new();
        for order in orders {
            for cpu in &self.cpus {
                settings.extend(self.levels.iter().map(|level| {
                    vec![format!("-O{level}"), format!("-mcpu={cpu}"), order.to_string()]
                }));
            }
        }
        if !self.all {
            settings = vec![settings.swap_remove((seed % settings.len() as u64) as usize)];
        }
        for options in &mut settings {
            if self.generator != Generator::Csmith {
                options.extend(generated::unusual_options(seed));
            }
            if self.generator == Generator::Ir && seed.count_ones().is_multiple_of(2) {
                options.push(format!("--passes={}", generated::random_passes(seed).join(",")));
            }
            options.extend(self.options.iter().cloned());
        }
        settings
    }

    /// Writes the program, and beside it what went wrong.
    fn keep(&self, seed: u64, failure: &Failure) -> io::Result<PathBuf> {
        let generator = self.generator.to_possible_value().expect("no generator is hidden");
        let path = self.keep.join(format!("{}-{seed}.{}", generator.get_name(), failure.extension));
        fs::create_dir_all(&self.keep)?;
        fs::write(&path, &failure.source)?;
        fs::write(path.with_extension("txt"), format!("{failure}\n"))?;
        Ok(path)
    }
}
