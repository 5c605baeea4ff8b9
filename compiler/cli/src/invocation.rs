//! What a command line asks for, and which options make no sense together.

use crate::arguments::{Arguments, Form, Format, LANGUAGES};
use clap::ArgMatches;
use cpu0_driver::flags::{in_order, placed};
use cpu0_driver::{Language, Options};
use std::io::{IsTerminal, stdin, stdout};
use std::path::{Path, PathBuf};

pub(crate) const NEEDS_LANGUAGE: &str =
    "standard input has no suffix, so put -x c or another language before the -";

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
    fn of(Arguments { product, rules, reports, flags, .. }: &Arguments, is_llc: bool) -> Mode {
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
            is_llc.then_some(Mode::Assembly),
        ];
        choices.into_iter().flatten().next().unwrap_or(Mode::Link)
    }

    pub fn only_preprocesses(self) -> bool {
        matches!(self, Mode::Rules | Mode::Preprocess)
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

impl Source {
    fn language(&self) -> Language {
        match self {
            Source::File(path, language) => language.unwrap_or(Language::of(path)),
            Source::Library(_) => Language::Binary,
        }
    }
}

/// A command line that has been understood.
pub(crate) struct Invocation {
    pub arguments: Arguments,
    pub mode: Mode,
    /// In the order of the command line, which is that of the link.
    pub sources: Vec<Source>,
    /// We stand in llc's place: one of its options is given, and one file of LLVM IR.
    pub is_llc: bool,
    /// The `-W` options, for clang.
    pub warnings: Vec<String>,
    ends_with_language: bool,
}

impl Invocation {
    pub fn new(mut arguments: Arguments, matches: &ArgMatches) -> Invocation {
        let named = |name: &String| LANGUAGES.iter().find(|entry| entry.0 == name)?.1;
        let choices = placed(matches, "languages", arguments.languages.iter().map(named));
        let language = |position| choices.iter().rfind(|choice| choice.0 < position)?.1;
        let files = placed(matches, "files", arguments.files.iter().cloned());
        let is_last = |position| files.iter().all(|file| file.0 < position);
        let ends_with_language = matches!(choices.last(), Some(&(at, Some(_))) if is_last(at));
        let files = files.into_iter().map(|(at, path)| (at, Source::File(path, language(at))));
        let mut files = Vec::from_iter(files);
        let is_llc = arguments.flags.target.llc && takes_llvm(&mut files);
        let mode = Mode::of(&arguments, is_llc);
        let libraries = arguments.libraries.iter().filter(|_| mode.links()).cloned();
        let libraries = placed(matches, "libraries", libraries.map(Source::Library));
        let sources = in_order(files, libraries);
        let warnings = arguments.flags.language.warnings.clone();
        let mut languages =
            sources.iter().map(Source::language).filter(|&it| it != Language::Binary);
        if languages.next() == Some(Language::Cxx) && languages.all(|it| it == Language::Cxx) {
            // They are clang's alone then, and it knows warnings that we would say we lack.
            arguments.flags.language.warnings.clear();
        }
        Invocation { arguments, mode, sources, is_llc, warnings, ends_with_language }
    }

    /// Refuses a `-std` of C++ where there is only C to compile, and the other way round.
    pub fn check_standard(&self) -> Result<(), String> {
        let Some(name) = &self.arguments.flags.language.standard else { return Ok(()) };
        let has = |language| self.sources.iter().any(|source| source.language() == language);
        match (name.contains("++"), has(Language::C), has(Language::Cxx)) {
            (true, true, false) => Err(format!(
                "'-std={name}' is not supported for C; put -x c++ before a file of C++"
            )),
            (false, false, true) => {
                Err(format!("'-std={name}' is not supported for C++; put -x c before a file of C"))
            }
            _ => Ok(()),
        }
    }

    /// Refuses an option that this mode would pass over. Those that only steer a stage that does not
    /// run, such as `-L` with `-c`, change nothing, and Makefiles give them to every command.
    pub fn check(&self, options: &Options) -> Result<(), &'static str> {
        let Arguments { product, rules, reports, flags, program_arguments, .. } = &self.arguments;
        let mode = self.mode;
        let require = |holds: bool, complaint| if holds { Ok(()) } else { Err(complaint) };
        let calls = flags.linker.call.is_some();
        let only_preprocesses = mode.only_preprocesses();
        let prints_after = !flags.optimiser.print_after.is_empty();

        // The inputs.
        require(!self.sources.is_empty(), "no input files; see --help")?;
        require(
            !self.ends_with_language,
            "-x gives the language of the files after it, and there are none",
        )?;
        let is_unnamed = |it: &Source| matches!(it, Source::File(path, None) if path == "-");
        let awaits_typing = self.sources.iter().any(is_unnamed) && stdin().is_terminal();
        require(only_preprocesses || !awaits_typing, NEEDS_LANGUAGE)?;

        // The products.
        require(
            !product.emit_llvm || product.assembly || product.objects || only_preprocesses,
            "-emit-llvm needs -S for text, or -c for bitcode",
        )?;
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

/// Whether the files are what llc takes: one of LLVM IR. Without any it reads standard input, where
/// it expects the same.
fn takes_llvm(files: &mut Vec<(usize, Source)>) -> bool {
    if files.is_empty() && !stdin().is_terminal() {
        files.push((0, Source::File("-".into(), None)));
    }
    let [(_, only)] = &mut files[..] else { return false };
    if let Source::File(path, language @ None) = only
        && path == "-"
    {
        *language = Some(Language::Llvm);
    }
    matches!(only.language(), Language::Llvm | Language::Bitcode)
}
