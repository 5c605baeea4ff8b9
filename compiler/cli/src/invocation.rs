//! What a command line asks for, and which options make no sense together.

use crate::arguments::{Arguments, Form, Format, LANGUAGES};
use clap::ArgMatches;
use cpu0_driver::flags::{in_order, placed};
use cpu0_driver::{Language, Options};
use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};

/// The main product.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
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
    fn of(Arguments { product, rules, reports, flags, .. }: &Arguments) -> Mode {
        let has_no_output = product.output.is_none();
        let choices = [
            rules.are_all().then_some(Mode::Rules),
            product.preprocess.then_some(Mode::Preprocess),
            product.check.then_some(Mode::Check),
            reports.print.map(|_| Mode::Print),
            product.emit.map(Mode::Emit),
            product.assembly.then_some(Mode::Assembly),
            product.objects.then_some(Mode::Objects),
            product.interpret.then_some(Mode::Interpret),
            (product.run || flags.linker.call.is_some() && has_no_output).then_some(Mode::Run),
            (reports.explain.is_some() && has_no_output).then_some(Mode::Explain),
        ];
        choices.into_iter().flatten().next().unwrap_or(Mode::Link)
    }

    pub fn runs(self) -> bool {
        matches!(self, Mode::Run | Mode::Interpret)
    }

    pub fn links(self) -> bool {
        self.makes_executable() || self == Mode::Interpret
    }

    fn makes_executable(self) -> bool {
        matches!(self, Mode::Link | Mode::Run | Mode::Emit(Form::Hex | Form::Bin))
    }
}

/// An input, as the command line names it.
pub(crate) enum Source {
    /// With the language that `-x` gave it.
    File(PathBuf, Option<Language>),
    Library(String),
}

/// A command line that has been understood.
pub(crate) struct Invocation {
    pub arguments: Arguments,
    pub mode: Mode,
    /// In the order of the command line, which is that of the link.
    pub sources: Vec<Source>,
    ends_with_language: bool,
}

impl Invocation {
    pub fn new(arguments: Arguments, matches: &ArgMatches) -> Invocation {
        let mode = Mode::of(&arguments);
        let named = |name: &String| LANGUAGES.iter().find(|entry| entry.0 == name)?.1;
        let choices = placed(matches, "languages", arguments.languages.iter().map(named));
        let language = |position| choices.iter().rfind(|choice| choice.0 < position)?.1;
        let files = placed(matches, "files", arguments.files.iter().cloned());
        let is_last = |position| files.iter().all(|file| file.0 < position);
        let ends_with_language = matches!(choices.last(), Some(&(at, Some(_))) if is_last(at));
        let files = files.into_iter().map(|(at, path)| (at, Source::File(path, language(at))));
        let libraries = arguments.libraries.iter().filter(|_| mode.links()).cloned();
        let libraries = placed(matches, "libraries", libraries.map(Source::Library));
        let sources = in_order(files.collect(), libraries);
        Invocation { arguments, mode, sources, ends_with_language }
    }

    /// Refuses an option that this mode would pass over. Those that only steer a stage that does not
    /// run, such as `-L` with `-c`, change nothing, and Makefiles give them to every command.
    pub fn check(&self, options: &Options) -> Result<(), &'static str> {
        let Arguments { product, rules, reports, flags, program_arguments, .. } = &self.arguments;
        let mode = self.mode;
        let require = |holds: bool, complaint| if holds { Ok(()) } else { Err(complaint) };
        let calls = flags.linker.call.is_some();
        let only_preprocesses = matches!(mode, Mode::Rules | Mode::Preprocess);
        let prints_after = !flags.optimiser.print_after.is_empty();

        // The inputs.
        require(!self.sources.is_empty(), "no input files; see --help")?;
        require(
            !self.ends_with_language,
            "-x gives the language of the files after it, and there are none",
        )?;
        let is_unnamed = |it: &Source| matches!(it, Source::File(path, None) if path == "-");
        require(
            only_preprocesses || !self.sources.iter().any(is_unnamed),
            "standard input has no suffix, so put -x c or another language before the -",
        )?;

        // The products.
        let makes_several =
            matches!(mode, Mode::Objects | Mode::Assembly) && self.sources.len() > 1;
        require(
            !makes_several || product.output.is_none(),
            "-o names one file, but -c and -S make one for each input",
        )?;
        let shows_code = product.emit.is_some() || reports.print.is_some() || prints_after;
        let needs_code = shows_code || product.run || product.interpret;
        require(
            !needs_code || !only_preprocesses && mode != Mode::Check,
            "-E, -M and -fsyntax-only stop before there is anything to run, emit or print",
        )?;
        require(
            !product.check || !only_preprocesses,
            "-E and -M stop before -fsyntax-only could check anything",
        )?;
        require(
            !(product.objects || product.assembly) || !matches!(mode, Mode::Print | Mode::Emit(_)),
            "--emit and --print make their own output, and cannot be used with -c or -S",
        )?;
        require(
            options.map.is_none() || mode.makes_executable(),
            "-Map needs an executable or an image, which these options do not make",
        )?;
        let unnamed = matches!(mode, Mode::Emit(_)).then_some(Path::new("-"));
        let prints = product.output.as_deref().or(unnamed) == Some(Path::new("-"));
        require(
            !prints || options.map.as_deref() != Some("-"),
            "the map and the program cannot share standard output; name a file with -o or -Map",
        )?;
        require(
            !prints || mode != Mode::Emit(Form::Bin) || !stdout().is_terminal(),
            "--emit=bin would write raw bytes to the terminal; name a file with -o",
        )?;

        // The run.
        require(!calls || mode.links(), "--call needs a link, which these options leave out")?;
        if !program_arguments.is_empty() {
            require(!calls, "--call takes its arguments after commas, not after --")?;
            require(
                mode.runs(),
                "the arguments after -- are the program's, and need --run or --interpret",
            )?;
        }
        if !product.against.is_empty() {
            require(mode == Mode::Run, "--against compares two runs, and needs --run or --call")?;
        }
        if !product.simulator.is_empty() {
            require(mode.runs(), "-Wsim gives options to the simulator, and needs --run")?;
        }

        // The options that only shape what another one asks for.
        require(!product.list_macros || mode == Mode::Preprocess, "-dM needs -E")?;
        let has_targets = !rules.targets.is_empty() || !rules.quoted_targets.is_empty();
        if rules.file.is_some() || rules.phony || has_targets {
            let has_rules = rules.are_all() || rules.are_beside();
            require(has_rules, "-MF, -MT, -MQ and -MP need -M, -MM, -MD or -MMD")?;
        }
        let shows_functions = match mode {
            Mode::Print | Mode::Emit(Form::Ir | Form::Gsa | Form::Mir) => true,
            Mode::Emit(Form::Json | Form::Llvm) => false,
            _ => prints_after || reports.explain.is_some(),
        };
        require(
            shows_functions || flags.optimiser.function.is_empty(),
            "--function goes with --print, --print-after, --explain, and --emit=ir, gsa or mir",
        )?;
        let has_report = mode == Mode::Print || flags.optimiser.stats || reports.time_passes;
        match reports.format {
            Format::Text => Ok(()),
            Format::Json => {
                require(has_report, "--format=json needs --print, --stats or --time-passes")
            }
            Format::Dot => require(mode == Mode::Print, "--format=dot needs --print"),
        }
    }
}
