//! The stages that one input goes through: text, IR, optimised IR, assembly, object.

use crate::error::{Error, Painter, Result, cause, gather};
use crate::files::{self, Disk};
use crate::{Input, Language, Options, Statistics};
use cpu0_elf::{AssemblerOptions, Object, Unit};
use cpu0_ir::Module;
use cpu0_isa::Endian;
use cpu0_opt::{Event, Moment};
use cpu0_syntax::{Dependency, Diagnostic, Preprocessed, SourceMap};
use rayon::prelude::*;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Instant;

/// The compiler, with what it has to say so far. Each method runs one stage or several.
#[derive(Debug)]
pub struct Compiler {
    pub options: Options,
    /// Warnings and requested listings, as whole lines. Errors are returned instead.
    pub messages: String,
    pub statistics: Statistics,
    /// Each preprocessed input, with the files on disk that it included.
    pub(crate) dependencies: Vec<(PathBuf, Vec<Dependency>)>,
}

impl Compiler {
    pub fn new(options: Options) -> Compiler {
        let (messages, statistics, dependencies) = Default::default();
        Compiler { options, messages, statistics, dependencies }
    }

    /// The IR of a C or IR file, before any optimisation.
    pub fn to_ir(&mut self, input: &Input) -> Result<Module> {
        match input.language {
            Language::C => self.translate(input),
            Language::Ir | Language::Llvm => self.read_ir(input),
            _ => Err(self.error(format_args!("{} is neither C nor IR", input.name()))),
        }
    }

    /// Runs the passes that the options ask for. Unless they say to stop before that, the module
    /// ends up legal for the back end.
    pub fn optimise(&mut self, module: &mut Module) -> Result<()> {
        let Compiler { options, messages, .. } = self;
        let outcome = if options.print_after.is_empty() {
            cpu0_opt::optimise(module, &options.optimiser)
        } else {
            cpu0_opt::optimise_observed(module, &options.optimiser, |event| {
                show(event, options, messages)
            })
        };
        let report = outcome.map_err(|error| self.error(error))?;
        let mut counters = report.counters;
        counters.insert(("optimiser", "rewrites"), report.rewrites);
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
            Language::Binary => {
                return Object::from_elf(&input.name(), &input.contents)
                    .map_err(|error| self.painter().elf_errors(error));
            }
            Language::Assembly => &input.contents,
            Language::AssemblyWithMacros => &self.preprocess_to(input, |tokens| {
                originals = if debug { tokens.sources.texts() } else { Vec::new() };
                tokens.to_text(true)
            })?,
            Language::C | Language::Ir | Language::Llvm => {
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
        let mut output =
            self.timed("back end", || cpu0_codegen::compile(module, options)).map_err(|error| {
                let cpu0_ir::Location { file, line, column } = error.location;
                let message = format!("in function '{}': {}", error.function, error.message);
                match module.files.get(usize::from(file)).filter(|_| line != 0) {
                    Some(file) => {
                        self.painter().error_at(&format!("{file}:{line}:{column}"), message)
                    }
                    None => self.error(message),
                }
            })?;
        if options.debug {
            let (detail, prefix_map) =
                (self.options.debug_detail(), self.options.debug_prefix_map.clone());
            self.timed("debugging information", || {
                cpu0_dwarf::describe(module, &mut output, detail, &prefix_map)
            });
        }
        let counters = output
            .statistics
            .entries()
            .into_iter()
            .map(|(name, count)| (("codegen", name), count))
            .collect();
        self.statistics.absorb(Statistics { counters, ..Statistics::default() });
        Ok(output)
    }

    pub(crate) fn assemble(&mut self, name: &str, unit: &Unit) -> Result<Object> {
        self.with_assembler(|options| cpu0_elf::assemble(name, unit, options))
    }

    fn with_assembler(
        &mut self,
        work: impl FnOnce(&AssemblerOptions<'_>) -> std::result::Result<Object, cpu0_elf::Errors>,
    ) -> Result<Object> {
        let folders = self.options.preprocessor.include_folders.clone();
        let (sender, warnings) = mpsc::channel();
        let options = AssemblerOptions {
            cpu: self.options.cpu,
            endian: self.options.byte_order(),
            opcodes: self.options.opcodes,
            position_independent: self.options.position_independent,
            debug: self.options.debug,
            files: Some(&|name, includer| find_included(name, includer, &folders)),
            warn: Some(&|warning| _ = sender.send(warning)),
            ..AssemblerOptions::default()
        };
        let (object, painter) = (self.timed("assembler", || work(&options)), self.painter());
        // The assembler warns only of delay slots.
        if !self.options.warnings.silent && !self.options.lacks_delay_slots {
            self.messages.extend(warnings.try_iter().map(|warning| painter.elf_warning(&warning)));
        }
        object.map_err(|errors| painter.elf_errors(errors))
    }

    /// Preprocesses the input, and makes something of its tokens.
    pub(crate) fn preprocess_to<T: Send>(
        &mut self,
        input: &Input,
        make: impl FnOnce(&Preprocessed) -> T + Send,
    ) -> Result<T> {
        let mut tokens = self.preprocess(input);
        self.report(std::mem::take(&mut tokens.diagnostics), &tokens.sources)?;
        Ok(make(&tokens))
    }

    fn preprocess(&mut self, input: &Input) -> Preprocessed {
        let options = self.options.for_preprocessor(input.language == Language::AssemblyWithMacros);
        let tokens = self.timed("preprocessor", || {
            cpu0_syntax::preprocess(&input.path, input.contents.clone(), &options, &Disk)
        });
        let on_disk = tokens
            .dependencies
            .iter()
            .filter(|file| !file.path.starts_with(files::BUILT_IN_FOLDER));
        self.dependencies.push((input.path.clone(), on_disk.cloned().collect()));
        tokens
    }

    fn translate(&mut self, input: &Input) -> Result<Module> {
        let tokens = self.preprocess(input);
        let mut parsed = self.timed("parser", || tokens.parse());
        let options = self.options.for_checker();
        let module = parsed.ast.as_ref().and_then(|ast| {
            let mut translation = self.timed("checking and lowering", || {
                cpu0_sema::translate(ast, &parsed.sources, &options)
            });
            parsed.diagnostics.append(&mut translation.diagnostics);
            translation.module
        });
        self.report(parsed.diagnostics, &parsed.sources)?;
        let module = module.expect("a stage that fails reports an error");
        if self.options.optimiser.verify_each {
            cpu0_ir::verify(&module).map_err(|error| {
                self.error(format_args!("the front end made malformed IR: {error}"))
            })?;
        }
        Ok(module)
    }

    /// Keeps the warnings that are wanted, or fails with them and the errors.
    fn report(&mut self, diagnostics: Vec<Diagnostic>, sources: &SourceMap) -> Result<()> {
        let diagnostics = self.options.warnings.filter(diagnostics, sources);
        let text: String = diagnostics
            .iter()
            .map(|diagnostic| diagnostic.render(sources, self.options.colour))
            .collect();
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Error { text });
        }
        self.messages += &text;
        Ok(())
    }

    fn read_ir(&mut self, input: &Input) -> Result<Module> {
        let little_endian = self.options.endian.map(|endian| endian == Endian::Little);
        let parse = || match input.language {
            Language::Llvm => cpu0_llvm::read(&input.contents, &input.name(), little_endian),
            _ => cpu0_ir::text::parse(&input.contents),
        };
        let module = self.timed("parser", parse).map_err(|error| {
            let line = input
                .contents
                .split(|&byte| byte == b'\n')
                .nth((error.line as usize).saturating_sub(1));
            let line = String::from_utf8_lossy(line.unwrap_or_default().trim_ascii_end());
            self.painter().error_in_line(
                &input.name(),
                [error.line, error.column],
                &line,
                &error.message,
            )
        })?;
        let endian = if module.little_endian { Endian::Little } else { Endian::Big };
        match self.options.endian.replace(endian) {
            Some(wanted) if wanted != endian => Err(self.error(format_args!(
                "{} is {endian}-endian, but the program is {wanted}-endian",
                input.name()
            ))),
            _ => Ok(module),
        }
    }

    /// Does the work for each item in parallel. Messages come in the order of the items.
    pub(crate) fn in_parallel<I: Send, T: Send>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        work: impl Fn(&mut Compiler, I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let job = |item| {
            let mut compiler = Compiler::new(self.options.clone());
            (work(&mut compiler, item), compiler)
        };
        let items = Vec::from_iter(items);
        let done: Vec<_> = match items.len() {
            0 | 1 => items.into_iter().map(job).collect(),
            _ => items.into_par_iter().with_max_len(1).map(job).collect(),
        };
        gather(done.into_iter().map(|(result, mut compiler)| {
            self.options.endian = self.options.endian.or(compiler.options.endian);
            self.messages += &compiler.messages;
            self.statistics.absorb(compiler.statistics);
            self.dependencies.append(&mut compiler.dependencies);
            result
        }))
    }

    pub(crate) fn timed<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        *self.statistics.timings.entry(stage).or_default() += start.elapsed();
        result
    }

    pub(crate) fn painter(&self) -> Painter {
        Painter { colour: self.options.colour }
    }

    pub(crate) fn error(&self, message: impl std::fmt::Display) -> Error {
        self.painter().error(message)
    }
}

/// Lists the IR if `--print-after` asks for it now.
fn show(event: Event<'_>, options: &Options, messages: &mut String) {
    let Event { pass, moment: Moment::After { changed }, module, function } = event else { return };
    if !options.print_after.iter().any(|name| name == pass.name || name == "all") {
        return;
    }
    let is_wanted = |function: &&cpu0_ir::Function| {
        options.functions.is_empty()
            || options.functions.iter().any(|name| name == module.name_of(function))
    };
    let print = |function| cpu0_ir::text::Printer::new(&module.symbols, function).function();
    let text: String = match function {
        None if options.functions.is_empty() => cpu0_ir::text::print(module),
        None => module.functions.iter().filter(is_wanted).map(print).collect(),
        Some(_) => function.into_iter().filter(is_wanted).map(print).collect(),
    };
    if !text.is_empty() {
        let note = if changed { "" } else { " (no change)" };
        _ = writeln!(messages, "; *** after {}{note} ***\n{}\n", pass.name, text.trim());
    }
}

/// The file of an `.include` or `.incbin`: beside the includer, here, or in a folder of `-I`.
fn find_included(
    name: &str,
    includer: &str,
    folders: &[PathBuf],
) -> std::result::Result<(String, Vec<u8>), String> {
    let nearby = [Path::new(includer).parent().unwrap_or(Path::new("")), Path::new("")];
    let mut paths = nearby
        .into_iter()
        .chain(folders.iter().map(PathBuf::as_path))
        .map(|folder| folder.join(name));
    let path = paths
        .find(|path| path.exists())
        .ok_or_else(|| format!("cannot find the file \"{name}\""))?;
    let contents = files::read_included(&path)
        .map_err(|error| format!("cannot read {}: {}", path.display(), cause(&error)))?;
    Ok((path.display().to_string(), contents))
}
