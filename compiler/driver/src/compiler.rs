//! The stages that one input goes through: text, IR, optimised IR, assembly, object.

use crate::error::{Error, Result, elf_message, gather, place_in_line, place_in_module};
use crate::formats;
use crate::host::{BUILT_IN_FOLDER, Host, WithHeaders};
use crate::{Input, Language, Options, Statistics};
use cpu0_dwarf::Audience;
use cpu0_elf::{AssemblerOptions, Object, Unit};
use cpu0_ir::Module;
use cpu0_ir::text::ParseError;
use cpu0_isa::Endian;
use cpu0_opt::{Event, Moment};
use cpu0_syntax::{Dependency, Diagnostic, Message, Preprocessed, Severity, SourceMap, warnings};
use itertools::Itertools;
use rayon::prelude::*;
use std::fmt::Write;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

/// The compiler, with what it has to say so far. Each method runs one stage or several.
pub struct Compiler {
    pub options: Options,
    /// Errors are returned instead.
    pub warnings: Vec<Message>,
    /// The IR that [`Options::print_after`] asks for.
    pub listings: String,
    pub statistics: Statistics,
    /// Each preprocessed input, with the host's files that it included.
    pub dependencies: Vec<(PathBuf, Vec<Dependency>)>,
    pub(crate) host: Arc<dyn Host>,
}

/// What to make of a preprocessed file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preprocess {
    WithLineMarkers,
    Plain,
    ListMacros,
}

impl Compiler {
    pub fn with_host(options: Options, host: Arc<dyn Host>) -> Compiler {
        let (warnings, listings, statistics, dependencies) = Default::default();
        Compiler { options, warnings, listings, statistics, dependencies, host }
    }

    /// A compiler on the same host that has nothing to say yet.
    pub fn fresh(&self, options: Options) -> Compiler {
        Compiler::with_host(options, self.host.clone())
    }

    /// The text of any input after the C preprocessor.
    pub fn preprocess(&mut self, input: &Input, product: Preprocess) -> Result<Vec<u8>> {
        if input.language == Language::Bitcode {
            return Err(Error::new(format_args!(
                "{} is bitcode, and has no text to preprocess",
                input.name()
            )));
        }
        let tokens = self.checked_tokens(input)?;
        Ok(match product {
            Preprocess::ListMacros => tokens.macro_definitions(),
            _ => tokens.to_text(product == Preprocess::WithLineMarkers),
        })
    }

    /// The IR of a C or IR file, before any optimisation.
    pub fn to_ir(&mut self, input: &Input) -> Result<Module> {
        match input.language {
            Language::C => self.translate(input),
            Language::Ir | Language::Json | Language::Llvm | Language::Translated => {
                self.read_ir(input)
            }
            Language::Cxx => Err(needs_tool(input, "C++", "clang++ -S -emit-llvm")),
            Language::Bitcode => Err(needs_tool(input, "LLVM bitcode", "llvm-dis")),
            _ => Err(Error::new(format_args!("{} is neither C nor IR", input.name()))),
        }
    }

    /// Runs the passes that the options ask for. Unless they say to stop before that, the module
    /// ends up legal for the back end.
    pub fn optimise(&mut self, module: &mut Module) -> Result<()> {
        self.run_passes(module, &self.options.optimiser.clone())
    }

    pub(crate) fn run_passes(
        &mut self,
        module: &mut Module,
        how: &cpu0_opt::Options,
    ) -> Result<()> {
        let Compiler { options, listings, .. } = self;
        let outcome = if options.print_after.is_empty() {
            cpu0_opt::optimise(module, how)
        } else {
            cpu0_opt::optimise_observed(module, how, |event| show(event, options, listings))
        };
        let report = outcome.map_err(Error::new)?;
        let mut counters = report.counters;
        counters.insert(("optimiser".into(), "rewrites"), report.rewrites);
        self.statistics.absorb(Statistics { counters, timings: report.timings });
        Ok(())
    }

    /// The assembly of an optimised module.
    pub fn to_assembly(&mut self, module: &Module) -> Result<Unit> {
        Ok(self.generate(module, &self.options.for_back_end())?.unit)
    }

    /// The object of any input but an archive.
    pub fn to_object(&mut self, input: &Input) -> Result<Object> {
        let (debug, mut originals) = (self.options.debug, Vec::new());
        let text = match input.language {
            Language::Binary => return Ok(Object::from_elf(&input.name(), &input.contents)?),
            Language::Assembly => &input.contents,
            Language::AssemblyWithMacros => {
                let tokens = self.checked_tokens(input)?;
                originals = if debug { tokens.sources.texts() } else { Vec::new() };
                &tokens.to_text(true)
            }
            _ => {
                let module = self.to_optimised_ir(input)?;
                let unit = self.to_assembly(&module)?;
                return self.assemble(&input.name(), &unit);
            }
        };
        let prefix_map = &self.options.debug_prefix_map.clone();
        self.with_assembler(|&options| {
            let options = AssemblerOptions { originals: &originals, prefix_map, ..options };
            cpu0_elf::assemble_text(&input.name(), text, &options)
        })
    }

    /// [`Compiler::to_ir`], then [`Compiler::optimise`].
    pub fn to_optimised_ir(&mut self, input: &Input) -> Result<Module> {
        let mut module = self.to_ir(input)?;
        self.optimise(&mut module)?;
        Ok(module)
    }

    pub(crate) fn generate(
        &mut self,
        module: &Module,
        options: &cpu0_codegen::Options,
    ) -> Result<cpu0_codegen::Output> {
        let output = self.timed("back end", || cpu0_codegen::compile(module, options));
        let mut output = output.map_err(|error| {
            let text = format!("in function '{}': {}", error.function, error.message);
            Error::at(place_in_module(module, error.location), text)
        })?;
        if formats::module_needs_any(module) {
            let symbol = output.unit.names.intern(formats::ANY_FORMAT);
            output.unit.items.push(cpu0_elf::Item::Bind(symbol, cpu0_elf::Binding::Global));
        }
        if options.debug {
            let (detail, map) =
                (self.options.debug_detail(module), self.options.debug_prefix_map.clone());
            let describe = || cpu0_dwarf::describe(module, &mut output, detail, &map);
            self.timed("debugging information", describe);
        }
        let audience = if self.options.strip { Audience::Exported } else { Audience::All };
        cpu0_dwarf::record_types(module, &mut output.unit, audience);
        for (name, count) in output.statistics.entries() {
            *self.statistics.counters.entry(("codegen".into(), name)).or_default() += count;
        }
        Ok(output)
    }

    pub(crate) fn assemble(&mut self, name: &str, unit: &Unit) -> Result<Object> {
        self.with_assembler(|options| cpu0_elf::assemble(name, unit, options))
    }

    fn with_assembler(
        &mut self,
        work: impl FnOnce(&AssemblerOptions<'_>) -> Result<Object, cpu0_elf::Errors>,
    ) -> Result<Object> {
        let (host, folders) =
            (self.host.clone(), self.options.preprocessor.include_folders.clone());
        let (sender, warnings) = mpsc::channel();
        let options = AssemblerOptions {
            cpu: self.options.cpu,
            missing: self.options.optimiser.missing,
            endian: self.options.byte_order(),
            opcodes: self.options.opcodes,
            position_independent: self.options.position_independent,
            debug: self.options.debug,
            files: Some(&|name, includer| find_included(&*host, name, includer, &folders)),
            warn: Some(&|warning| _ = sender.send(warning)),
            ..AssemblerOptions::default()
        };
        let object = self.timed("assembler", || work(&options));
        // The assembler warns only of what matters in delay slots.
        let severity = self.options.warnings.severity(warnings::DELAY_SLOT);
        let severity = severity.filter(|_| !self.options.lacks_delay_slots);
        let messages =
            warnings.try_iter().filter_map(|it| Some(elf_message(severity?, it))).collect_vec();
        if severity == Some(Severity::Error) && !messages.is_empty() && object.is_ok() {
            return Err(Error { messages });
        }
        self.warnings.extend(messages);
        Ok(object?)
    }

    fn checked_tokens(&mut self, input: &Input) -> Result<Preprocessed> {
        let mut tokens = self.tokens(input);
        self.report(std::mem::take(&mut tokens.diagnostics), &tokens.sources).map(|()| tokens)
    }

    fn tokens(&mut self, input: &Input) -> Preprocessed {
        let is_assembly =
            matches!(input.language, Language::Assembly | Language::AssemblyWithMacros);
        let (host, mut options) = (self.host.clone(), self.options.for_preprocessor(is_assembly));
        options.timestamp = host.seconds_since_1970();
        let (text, files) = (input.contents.clone(), WithHeaders(&*host));
        let preprocess = || cpu0_syntax::preprocess(&input.path, text, &options, &files);
        let tokens = self.timed("preprocessor", preprocess);
        let of_host = tokens.dependencies.iter().filter(|it| !it.path.starts_with(BUILT_IN_FOLDER));
        self.dependencies.push((input.path.clone(), of_host.cloned().collect()));
        tokens
    }

    fn translate(&mut self, input: &Input) -> Result<Module> {
        let tokens = self.tokens(input);
        let mut parsed = self.timed("parser", || tokens.parse());
        let options = self.options.for_checker();
        let module = parsed.ast.as_ref().and_then(|ast| {
            let translate = || cpu0_sema::translate(ast, &parsed.sources, &options);
            let mut translation = self.timed("checking and lowering", translate);
            parsed.diagnostics.append(&mut translation.diagnostics);
            translation.module
        });
        self.report(parsed.diagnostics, &parsed.sources)?;
        let module = module.expect("a stage that fails reports an error");
        if self.options.optimiser.verify_each
            && let Err(error) = cpu0_ir::verify(&module)
        {
            return Err(Error::new(format_args!("the front end made malformed IR: {error}")));
        }
        Ok(module)
    }

    /// Keeps the warnings that are wanted, or fails with them and the errors.
    fn report(&mut self, diagnostics: Vec<Diagnostic>, sources: &SourceMap) -> Result<()> {
        let diagnostics = self.options.warnings.filter(diagnostics, sources);
        let messages = Vec::from_iter(diagnostics.iter().map(|it| it.resolve(sources)));
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Error { messages });
        }
        self.warnings.extend(messages);
        Ok(())
    }

    fn read_ir(&mut self, input: &Input) -> Result<Module> {
        let little_endian = self.options.endian.map(|endian| endian == Endian::Little);
        let retargeted = self.retargeted(input);
        let input = retargeted.as_ref().unwrap_or(input);
        let in_text =
            |error: ParseError| complaint(input, Some([error.line, error.column]), error.message);
        let parse = || match input.language {
            Language::Llvm => {
                cpu0_llvm::read(&input.contents, &input.name(), little_endian).map_err(in_text)
            }
            Language::Translated => {
                let read = cpu0_llvm::read(&input.contents, &input.name(), little_endian);
                let mut module = read.map_err(in_text)?;
                cpu0_llvm::locate_in_source(&mut module, &input.contents);
                Ok(module)
            }
            Language::Json => cpu0_json::module_from_json(&input.contents)
                .map_err(|error| complaint(input, error.position, error.message)),
            _ => cpu0_ir::text::parse(&input.contents).map_err(in_text),
        };
        let module = self.timed("parser", parse)?;
        let (name, endian) = (input.name(), byte_order(&module));
        let wanted = self.options.endian.replace(endian).unwrap_or(endian);
        let clash = || format!("{name} is {endian}-endian, but the program is {wanted}-endian");
        if wanted == endian { Ok(module) } else { Err(Error::new(clash())) }
    }

    /// A file of LLVM IR in the byte order that overrules its own, if one does.
    fn retargeted(&mut self, input: &Input) -> Option<Input> {
        let is_llvm = matches!(input.language, Language::Llvm | Language::Translated);
        let endian = self.options.endian.filter(|_| is_llvm && self.options.retargets)?;
        let contents = cpu0_llvm::retarget(&input.contents, endian == Endian::Little)?;
        let text = format!(
            "{} is not {endian}-endian; as with llc, what clang has already laid out in bytes, \
             such as an initialised bit-field, keeps the other order",
            input.name()
        );
        let is_wanted = !self.options.warnings.silent;
        self.warnings.extend(is_wanted.then(|| Message::new(Severity::Warning, None, text)));
        Some(Input { path: input.path.clone(), language: input.language, contents })
    }

    /// Does the work for each item in parallel. Messages come in the order of the items.
    pub fn in_parallel<I: Send, T: Send>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        work: impl Fn(&mut Compiler, I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let job = |item| {
            let mut compiler = self.fresh(self.options.clone());
            (work(&mut compiler, item), compiler)
        };
        let items = Vec::from_iter(items);
        let done: Vec<_> = match items.len() {
            0 | 1 => items.into_iter().map(job).collect(),
            _ => items.into_par_iter().with_max_len(1).map(job).collect(),
        };
        gather(done.into_iter().map(|(result, mut compiler)| {
            self.options.endian = self.options.endian.or(compiler.options.endian);
            self.warnings.append(&mut compiler.warnings);
            self.listings += &compiler.listings;
            self.statistics.absorb(compiler.statistics);
            self.dependencies.append(&mut compiler.dependencies);
            result
        }))
    }

    pub(crate) fn timed<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let Some(now) = self.options.optimiser.clock else { return work() };
        let (start, result) = (now(), work());
        *self.statistics.timings.entry(stage.into()).or_default() += now().saturating_sub(start);
        result
    }
}

/// An error in a file of IR, at a line and column if they are known.
fn complaint(input: &Input, position: Option<[u32; 2]>, message: String) -> Error {
    let Some(position) = position else {
        return Error::new(format!("{}: {message}", input.name()));
    };
    let text = cpu0_text::decode_lossy(&input.contents);
    let line = text.lines().nth((position[0] as usize).saturating_sub(1)).unwrap_or("");
    let form = if input.language == Language::Translated { " (as LLVM IR)" } else { "" };
    Error::at(Some(place_in_line(input.name() + form, position, line.trim_end())), message)
}

fn needs_tool(input: &Input, language: &str, tool: &str) -> Error {
    let advice =
        format!("only the command line runs other programs; give the .ll file that {tool} makes");
    Error::new(format_args!("{} is {language}, and {advice}", input.name()))
}

pub(crate) fn byte_order(module: &Module) -> Endian {
    if module.little_endian { Endian::Little } else { Endian::Big }
}

/// Lists the IR if `--print-after` asks for it now.
fn show(event: Event<'_>, options: &Options, listings: &mut String) {
    let Event { pass, moment: Moment::After { changed }, module, function, .. } = event else {
        return;
    };
    if !options.print_after.iter().any(|name| *name == pass.name || name == "all") {
        return;
    }
    let text = match function {
        None if options.functions.is_empty() => cpu0_ir::text::print(module),
        None => options.chosen_functions(module, &module.functions),
        Some(function) => options.chosen_functions(module, std::slice::from_ref(function)),
    };
    if !text.is_empty() {
        let note = if changed { "" } else { " (no change)" };
        _ = writeln!(listings, "; *** after {}{note} ***\n{}\n", pass.name, text.trim());
    }
}

/// The file of an `.include` or `.incbin`: beside the includer, here, or in a folder of `-I`.
fn find_included(
    host: &dyn Host,
    name: &str,
    includer: &str,
    folders: &[PathBuf],
) -> Result<(String, Vec<u8>), String> {
    let nearby = [Path::new(includer).parent().unwrap_or(Path::new("")), Path::new("")];
    for folder in nearby.into_iter().chain(folders.iter().map(PathBuf::as_path)) {
        let path = folder.join(name);
        match host.read(&path) {
            Ok(contents) => return Ok((path.display().to_string(), contents)),
            Err(it) if matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(error) => return Err(format!("cannot read {}: {error}", path.display())),
        }
    }
    Err(format!("cannot find the file \"{name}\""))
}
