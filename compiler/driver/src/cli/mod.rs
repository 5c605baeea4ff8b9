//! The command line of cpu0cc. Only this layer prints, and writes the user's files.

mod arguments;
mod inspect;
mod job;
mod manual;
mod rules;
mod settings;
mod spelling;
mod streams;

use crate::error::Painter;
use crate::{Compiler, Error, Language, Options};
use arguments::{Arguments, Form, Format};
use clap::{ArgMatches, ColorChoice, CommandFactory, FromArgMatches};
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const INPUT_ERROR: u8 = 1;
const WRONG_CALL: u8 = 2;

/// The name of the input `-`.
const STANDARD_INPUT: &str = "<stdin>";

/// What a command line asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Rules,
    Preprocess,
    Check,
    Assembly,
    Objects,
    Emit(Form),
    Print,
    /// Only the page of `--explain`, which any other mode writes too.
    Explain,
    Link,
    Run,
    Interpret,
}

impl Mode {
    /// As with gcc, the option that stops earliest wins.
    fn of(arguments: &Arguments) -> Mode {
        let product = &arguments.product;
        let choices = [
            arguments.preprocessor.wants_only_rules().then_some(Mode::Rules),
            product.preprocess.then_some(Mode::Preprocess),
            arguments
                .language
                .features
                .iter()
                .any(|feature| feature == "syntax-only")
                .then_some(Mode::Check),
            arguments.reports.print.map(|_| Mode::Print),
            product.emit.map(Mode::Emit),
            product.assembly.then_some(Mode::Assembly),
            product.objects.then_some(Mode::Objects),
            product.interpret.then_some(Mode::Interpret),
            (product.run || product.call.is_some() && product.output.is_none())
                .then_some(Mode::Run),
            (arguments.reports.explain.is_some() && product.output.is_none())
                .then_some(Mode::Explain),
        ];
        choices.into_iter().flatten().next().unwrap_or(Mode::Link)
    }

    fn links(self) -> bool {
        matches!(self, Mode::Link | Mode::Run | Mode::Emit(Form::Hex))
    }
}

/// A command line that has been understood.
struct Invocation {
    arguments: Arguments,
    mode: Mode,
    /// The inputs, each with the language that `-x` gave it.
    files: Vec<(PathBuf, Option<Language>)>,
}

/// Why a command line leads to no work.
enum Refusal {
    /// Help, the version, or one of clap's complaints.
    Clap(clap::Error),
    Wrong(String),
}

/// Runs `cpu0cc` with these arguments, the first of which is its own name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let (invocation, options) = match parse(arguments.into_iter().skip(1)) {
        Ok(parsed) => parsed,
        Err(refusal) => return refuse(refusal),
    };
    let mut compiler = Compiler::new(options);
    let mut simulation = None;
    let outcome = if let Some(text) = invocation.description(&compiler.options) {
        invocation.write(&compiler, None, &text).map(|()| job::Finale::Nothing)
    } else if let Err(message) = invocation.check() {
        return refuse(Refusal::Wrong(message));
    } else {
        if invocation.mode == Mode::Run {
            let words = settings::simulator_options(&invocation.arguments.product.simulator);
            let words = Vec::from_iter(words.into_iter().map(OsString::from));
            let mut outputs = cpu0_files::Outputs::default();
            invocation.files.iter().for_each(|(input, _)| outputs.protect(input));
            match cpu0_sim_cli::Simulation::new(&words, &mut outputs) {
                Ok(prepared) => simulation.insert(prepared).begin(),
                Err(complaint) => {
                    if complaint.use_stderr() {
                        cpu0_sim_cli::record_wrong_call(&words, &complaint.to_string());
                    }
                    return refuse(Refusal::Clap(complaint));
                }
            }
        }
        invocation.compile(&mut compiler)
    };
    say(&compiler.messages);
    match outcome {
        Ok(finale) => {
            invocation.report(&compiler);
            invocation.conclude(finale, &compiler, simulation)
        }
        Err(error) => {
            say(&error.text);
            simulation.inspect(|simulation| simulation.record_failed_build(&error.text));
            ExitCode::from(INPUT_ERROR)
        }
    }
}

impl Options {
    /// The options that these flags of `cpu0cc` give, such as `["-O2", "-EL"]`. Inputs and outputs
    /// among them have no effect.
    pub fn from_flags<T: Into<OsString>>(
        flags: impl IntoIterator<Item = T>,
    ) -> Result<Options, Error> {
        let flags =
            [OsString::from("--color=never")].into_iter().chain(flags.into_iter().map(Into::into));
        parse(flags).map(|parsed| parsed.1).map_err(|refusal| refusal.to_error(false))
    }
}

fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<(Invocation, Options), Refusal> {
    let normal = spelling::normalise(arguments).map_err(Refusal::Wrong)?;
    let matches = Arguments::command()
        .no_binary_name(true)
        .try_get_matches_from(normal)
        .map_err(Refusal::Clap)?;
    let arguments = Arguments::from_arg_matches(&matches).map_err(Refusal::Clap)?;
    let options = settings::options(&arguments, &matches).map_err(Refusal::Wrong)?;
    let (mode, files) = (Mode::of(&arguments), files(&arguments, &matches));
    Ok((Invocation { arguments, mode, files }, options))
}

fn files(arguments: &Arguments, matches: &ArgMatches) -> Vec<(PathBuf, Option<Language>)> {
    let positions = |id| matches.indices_of(id).into_iter().flatten();
    let choices: Vec<_> = positions("languages").zip(&arguments.language.languages).collect();
    let language = |position| {
        let (_, name) = choices.iter().rfind(|choice| choice.0 < position)?;
        settings::LANGUAGES.iter().find(|entry| entry.0 == *name)?.1
    };
    arguments.files.iter().cloned().zip(positions("files").map(language)).collect()
}

impl Invocation {
    /// The text, if the command line only asks about cpu0cc itself.
    fn description(&self, options: &Options) -> Option<Vec<u8>> {
        let reports = &self.arguments.reports;
        let text = match reports.completions {
            Some(shell) => return Some(manual::completions(shell)),
            None if reports.man => return Some(manual::page()),
            None if reports.list_passes => manual::passes(&options.optimiser),
            None if reports.dumpversion => format!("{}\n", env!("CARGO_PKG_VERSION")),
            None if reports.dumpmachine => {
                format!(
                    "cpu0{}-unknown-elf\n",
                    if self.arguments.target.little { "el" } else { "" }
                )
            }
            None if reports.verbose && self.files.is_empty() => {
                Arguments::command().render_version()
            }
            None => return None,
        };
        Some(text.into_bytes())
    }

    /// Refuses options that make no sense together.
    fn check(&self) -> Result<(), String> {
        let Arguments { product, program_arguments, linker, .. } = &self.arguments;
        let runs = matches!(self.mode, Mode::Run | Mode::Interpret);
        let is_unnamed = |(path, language): &(PathBuf, Option<Language>)| {
            path == Path::new("-") && language.is_none()
        };
        let complaint =
            if self.files.is_empty() && (linker.libraries.is_empty() || !self.mode.links()) {
                "no input files; see --help"
            } else if matches!(self.mode, Mode::Objects | Mode::Assembly)
                && product.output.is_some()
                && self.files.len() > 1
            {
                "-o names one file, but -c and -S make one for each input"
            } else if !matches!(self.mode, Mode::Preprocess | Mode::Rules)
                && self.files.iter().any(is_unnamed)
            {
                "standard input has no suffix, so put -x c or another language before the -"
            } else if !runs && !program_arguments.is_empty() {
                "the arguments after -- are the program's, and need --run or --interpret"
            } else if !runs && !product.simulator.is_empty() {
                "-Wsim gives options to the simulator, and needs --run"
            } else if self.mode == Mode::Interpret {
                return streams::limits(&settings::simulator_options(&product.simulator)).map(drop);
            } else {
                return Ok(());
            };
        Err(complaint.to_owned())
    }

    fn report(&self, compiler: &Compiler) {
        let (reports, statistics) = (&self.arguments.reports, &compiler.statistics);
        if reports.format == Format::Json && (reports.stats || reports.time_passes) {
            return say(&statistics.as_json(reports.stats, reports.time_passes));
        }
        if reports.stats {
            say(&statistics.counters_as_text());
        }
        if reports.time_passes {
            say(&statistics.timings_as_text());
        }
    }
}

impl Refusal {
    fn to_error(&self, colour: bool) -> Error {
        let painter = Painter { colour };
        match self {
            Refusal::Wrong(message) => painter.error(message),
            Refusal::Clap(error) => {
                let text = manual::respell(&error.render(), false);
                let complaint = text.strip_prefix("error: ").unwrap_or(&text);
                let end = ["\nUsage:", "\nFor more information"]
                    .iter()
                    .find_map(|trailer| complaint.find(trailer));
                painter.error(complaint[..end.unwrap_or(complaint.len())].trim_end())
            }
        }
    }
}

fn refuse(refusal: Refusal) -> ExitCode {
    match refusal {
        Refusal::Clap(help) if !help.use_stderr() => {
            let text = manual::respell(&help.render(), settings::suits_colour(&io::stdout()));
            _ = io::stdout().write_all(text.as_bytes());
            ExitCode::SUCCESS
        }
        _ => {
            say(&refusal.to_error(settings::wants_colour(ColorChoice::Auto)).text);
            ExitCode::from(WRONG_CALL)
        }
    }
}

/// Writes to standard error. If that fails, there is nowhere to say so.
fn say(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
