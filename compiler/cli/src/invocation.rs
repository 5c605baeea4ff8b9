//! What a command line asks for, and which options make no sense together.

use crate::arguments::{Arguments, Form, Format, LANGUAGES};
use clap::ArgMatches;
use cpu0_driver::Language;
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

    pub fn links(self) -> bool {
        matches!(self, Mode::Link | Mode::Run | Mode::Interpret | Mode::Emit(Form::Hex))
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
        let positions = |id| matches.indices_of(id).into_iter().flatten();
        let named = |name: &String| LANGUAGES.iter().find(|entry| entry.0 == name)?.1;
        let choices =
            Vec::from_iter(positions("languages").zip(arguments.languages.iter().map(named)));
        let language = |position| choices.iter().rfind(|choice| choice.0 < position)?.1;
        let files = positions("files").zip(&arguments.files);
        let files = files.map(|(at, path)| (at, Source::File(path.clone(), language(at))));
        let libraries = positions("libraries").zip(&arguments.libraries).filter(|_| mode.links());
        let libraries = libraries.map(|(at, name)| (at, Source::Library(name.clone())));
        let mut sources = Vec::from_iter(files.chain(libraries));
        sources.sort_by_key(|source| source.0);
        let ends_with_language = matches!(choices.last(), Some(&(at, Some(_))) if positions("files").all(|file| file < at));
        let sources = sources.into_iter().map(|source| source.1).collect();
        Invocation { arguments, mode, sources, ends_with_language }
    }

    /// Refuses an option that this mode would pass over. Those that only steer a stage that does not
    /// run, such as `-L` with `-c`, change nothing, and Makefiles give them to every command.
    pub fn check(&self) -> Result<(), &'static str> {
        let Arguments { product, rules, reports, flags, program_arguments, .. } = &self.arguments;
        let mode = self.mode;
        let runs = matches!(mode, Mode::Run | Mode::Interpret);
        let only_preprocesses = matches!(mode, Mode::Rules | Mode::Preprocess);
        let stops_early = only_preprocesses || mode == Mode::Check;
        let makes_one_each = product.objects || product.assembly;
        let (calls, prints_after) =
            (flags.linker.call.is_some(), !flags.optimiser.print_after.is_empty());
        let is_unnamed =
            |it: &Source| matches!(it, Source::File(path, None) if path == Path::new("-"));
        let shows_functions = prints_after
            || reports.explain.is_some()
            || matches!(mode, Mode::Print | Mode::Emit(Form::Ir | Form::Gsa | Form::Mir));
        let has_report = mode == Mode::Print || flags.optimiser.stats || reports.time_passes;
        let shapes_rules = rules.file.is_some()
            || rules.phony
            || !rules.targets.is_empty()
            || !rules.quoted_targets.is_empty();
        let complaints = [
            (self.sources.is_empty(), "no input files; see --help"),
            (
                self.ends_with_language,
                "-x gives the language of the files after it, and there are none",
            ),
            (
                !only_preprocesses && self.sources.iter().any(is_unnamed),
                "standard input has no suffix, so put -x c or another language before the -",
            ),
            (
                matches!(mode, Mode::Objects | Mode::Assembly)
                    && product.output.is_some()
                    && self.sources.len() > 1,
                "-o names one file, but -c and -S make one for each input",
            ),
            (
                stops_early
                    && (product.run
                        || product.interpret
                        || product.emit.is_some()
                        || reports.print.is_some()
                        || prints_after),
                "-E, -M and -fsyntax-only stop before there is anything to run, emit or print",
            ),
            (
                product.check && only_preprocesses,
                "-E and -M stop before -fsyntax-only could check anything",
            ),
            (
                makes_one_each && matches!(mode, Mode::Print | Mode::Emit(_)),
                "--emit and --print make their own output, and cannot be used with -c or -S",
            ),
            (calls && !mode.links(), "--call needs a link, which these options leave out"),
            (
                calls && !program_arguments.is_empty(),
                "--call takes its arguments after commas, not after --",
            ),
            (
                !runs && !program_arguments.is_empty(),
                "the arguments after -- are the program's, and need --run or --interpret",
            ),
            (
                !runs && !product.simulator.is_empty(),
                "-Wsim gives options to the simulator, and needs --run",
            ),
            (product.list_macros && mode != Mode::Preprocess, "-dM needs -E"),
            (
                shapes_rules && !rules.are_all() && !rules.are_beside(),
                "-MF, -MT, -MQ and -MP need -M, -MM, -MD or -MMD",
            ),
            (
                !flags.optimiser.function.is_empty()
                    && (!shows_functions || mode == Mode::Emit(Form::Llvm)),
                "--function goes with --print, --print-after, --explain, and --emit=ir, gsa or mir",
            ),
            (
                reports.format == Format::Json && !has_report,
                "--format=json needs --print, --stats or --time-passes",
            ),
            (reports.format == Format::Dot && mode != Mode::Print, "--format=dot needs --print"),
        ];
        complaints.into_iter().find(|complaint| complaint.0).map_or(Ok(()), |it| Err(it.1))
    }
}
