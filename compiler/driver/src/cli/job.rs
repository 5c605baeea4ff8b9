//! Carries out one command line: reads its files, runs the compiler and writes the products.

use super::arguments::{Arguments, Form};
use super::{Invocation, Mode, STANDARD_INPUT, inspect, settings, streams};
use crate::error::{Result, cause, gather};
use crate::{Compiler, Input, Language, files};
use cpu0_sim_cli::{Simulation, Switch};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The libraries that are part of the runtime, or that have no meaning without an operating system.
const BUILT_IN_LIBRARIES: [&str; 6] = ["c", "m", "gcc", "dl", "rt", "pthread"];

/// What is left to do once the compiler has said all that it has to say.
pub(super) enum Finale {
    Nothing,
    Simulate(Vec<u8>),
    Interpret(cpu0_ir::Module),
}

impl Invocation {
    pub(super) fn compile(&self, compiler: &mut Compiler) -> Result<Finale> {
        let inputs = self.read_inputs(compiler)?;
        let inputs = self.without_headers(compiler, inputs)?;
        if inputs.is_empty()
            && !self.files.is_empty()
            && !matches!(self.mode, Mode::Run | Mode::Interpret)
        {
            return Ok(Finale::Nothing);
        }
        let output = self.arguments.product.output.as_deref();
        self.explain(compiler, &inputs)?;
        match self.mode {
            Mode::Explain => {}
            Mode::Print => {
                let request = self.arguments.reports.request().expect("the mode says so");
                let text = inspect::print(compiler, &inputs, request)?;
                self.write(compiler, output, text.as_bytes())?;
            }
            Mode::Rules | Mode::Preprocess => self.preprocess(compiler, &inputs)?,
            Mode::Check => {
                let sources = usable(compiler, &inputs, Language::has_ir);
                compiler.in_parallel(sources, |compiler, input| compiler.to_ir(input).map(drop))?;
            }
            Mode::Assembly | Mode::Objects => {
                return self.compile_each(compiler, &inputs).map(|()| Finale::Nothing);
            }
            Mode::Emit(form @ (Form::Ir | Form::Gsa | Form::Llvm)) => {
                let text = ir_in_form(compiler, &inputs, form)?;
                self.write(compiler, output, text.as_bytes())?;
            }
            Mode::Emit(Form::Mir) => {
                let module = joined_ir(compiler, &inputs)?;
                let options =
                    cpu0_codegen::Options { listings: true, ..compiler.options.for_back_end() };
                let listing = compiler.generate(&module, &options)?.machine_ir();
                self.write(compiler, output, listing.as_bytes())?;
            }
            Mode::Emit(Form::Hex) => self.write_hex(compiler, &inputs)?,
            Mode::Link => {
                let executable = compiler.link(&inputs)?.to_elf();
                self.write(compiler, output.or(Some(Path::new("a.out"))), &executable)?;
            }
            Mode::Run => {
                let executable = compiler.link(&inputs)?.to_elf();
                output.map(|path| self.write(compiler, Some(path), &executable)).transpose()?;
                return self.write_rules(compiler, output).map(|()| Finale::Simulate(executable));
            }
            Mode::Interpret => return compiler.link_ir(&inputs).map(Finale::Interpret),
        }
        self.write_rules(compiler, output).map(|()| Finale::Nothing)
    }

    /// Runs the program, if that was asked.
    pub(super) fn conclude(
        &self,
        finale: Finale,
        compiler: &Compiler,
        simulation: Option<Simulation>,
    ) -> ExitCode {
        let Arguments { product, program_arguments, .. } = &self.arguments;
        let name = product.output.as_deref().unwrap_or(Path::new("a.out"));
        let options = settings::simulator_options(&product.simulator);
        match finale {
            Finale::Nothing => ExitCode::SUCCESS,
            Finale::Simulate(executable) => {
                let mut simulation = simulation.expect("the mode is to run");
                let (target, options) = (&self.arguments.target, &mut simulation.options);
                let has_no_slots = target.delay_slots.as_deref() == Some("off");
                options.opcodes = options.opcodes.or(target.opcodes);
                options.delay_slots = options.delay_slots.or(has_no_slots.then_some(Switch::Off));
                simulation.run(name, executable, program_arguments)
            }
            Finale::Interpret(module) => {
                let arguments = [&[name.into()], &program_arguments[..]].concat();
                let limits =
                    streams::limits(&options).expect("they were checked with the command line");
                ExitCode::from(streams::run(&module, &arguments, limits).unwrap_or_else(
                    |(status, stop)| {
                        super::say(&compiler.error(stop).text);
                        status
                    },
                ))
            }
        }
    }

    /// Writes the page of `--explain`, if that was asked.
    fn explain(&self, compiler: &mut Compiler, inputs: &[Input]) -> Result<()> {
        let Some(path) = &self.arguments.reports.explain else { return Ok(()) };
        let page = if self.mode == Mode::Explain {
            inspect::page(compiler, inputs)?
        } else {
            // The rest of the job compiles the sources again, and has the warnings to give.
            let sources = inputs.iter().filter(|input| input.language.has_ir()).cloned();
            inspect::page(&mut Compiler::new(compiler.options.clone()), &Vec::from_iter(sources))?
        };
        self.write(compiler, Some(path), page.as_bytes())
    }

    fn read_inputs(&self, compiler: &Compiler) -> Result<Vec<Input>> {
        let read = |(path, language): &(PathBuf, Option<Language>)| {
            let input = if path == Path::new("-") {
                let contents = files::read_to_end(io::stdin().lock());
                let contents = contents.map_err(|error| {
                    compiler.error(format_args!("cannot read standard input: {}", cause(&error)))
                })?;
                Input { path: STANDARD_INPUT.into(), language: Language::C, contents }
            } else {
                Input::read_with(path.clone(), compiler.painter())?
            };
            let suffix = path.extension().unwrap_or_default();
            if language.is_none() && ["cpp", "cc", "cxx"].iter().any(|known| suffix == *known) {
                return Err(compiler.error(format_args!(
                    "{}: C++ is not supported; if this is plain C, put -x c before it",
                    input.name()
                )));
            }
            Ok(Input { language: language.unwrap_or(input.language), ..input })
        };
        let libraries = self.arguments.linker.libraries.iter().filter(|_| self.mode.links());
        gather(
            self.files
                .iter()
                .map(read)
                .chain(libraries.filter_map(|name| self.read_library(name, compiler))),
        )
    }

    /// Where code is to be made, a header is only checked, unless `-x` names its language.
    fn without_headers(&self, compiler: &mut Compiler, inputs: Vec<Input>) -> Result<Vec<Input>> {
        if !self.mode.links()
            && !matches!(self.mode, Mode::Objects | Mode::Assembly | Mode::Interpret)
        {
            return Ok(inputs);
        }
        let (headers, others): (Vec<_>, _) = inputs.into_iter().partition(|input| {
            input.is_header() && self.files.contains(&(input.path.clone(), None))
        });
        compiler.in_parallel(&headers, |compiler, header| compiler.to_ir(header).map(drop))?;
        Ok(others)
    }

    fn read_library(&self, name: &str, compiler: &Compiler) -> Option<Result<Input>> {
        let file = name.strip_prefix(':').map_or_else(|| format!("lib{name}.a"), str::to_owned);
        let mut paths =
            self.arguments.linker.library_folders.iter().map(|folder| folder.join(&file));
        match paths.find(|path| path.is_file()) {
            Some(path) => Some(Input::read_with(path, compiler.painter())),
            None if BUILT_IN_LIBRARIES.contains(&name) => None,
            None => Some(Err(compiler.error(format_args!(
                "cannot find -l{name}: no folder given with -L holds {file}"
            )))),
        }
    }

    fn preprocess(&self, compiler: &mut Compiler, inputs: &[Input]) -> Result<()> {
        let Arguments { preprocessor, product, .. } = &self.arguments;
        // `-E` is also how people preprocess files of any other suffix.
        let texts = compiler.in_parallel(inputs, |compiler, input| {
            let language = if input.language == Language::Assembly {
                Language::AssemblyWithMacros
            } else {
                input.language
            };
            compiler.preprocess_to(&Input { language, ..input.clone() }, |tokens| match self.mode {
                Mode::Rules => Vec::new(),
                _ if preprocessor.list_macros => tokens.macro_definitions(),
                _ => tokens.to_text(!preprocessor.no_line_markers),
            })
        })?;
        if self.mode == Mode::Preprocess {
            return self.write(compiler, product.output.as_deref(), &texts.concat());
        }
        let rules = compiler
            .dependencies
            .iter()
            .map(|(source, headers)| preprocessor.rule_for(&here(source, "o"), source, headers));
        self.write(
            compiler,
            preprocessor.rule_file.as_deref().or(product.output.as_deref()),
            String::from_iter(rules).as_bytes(),
        )
    }

    /// `-S` and `-c`. As with gcc, one file's errors do not cost the others their products.
    fn compile_each(&self, compiler: &mut Compiler, inputs: &[Input]) -> Result<()> {
        let is_object = self.mode == Mode::Objects;
        let sources = usable(compiler, inputs, |language| {
            if is_object { language != Language::Binary } else { language.has_ir() }
        });
        compiler.in_parallel(sources, |compiler, input| {
            let product = if is_object {
                compiler.to_object(input)?.to_elf()
            } else {
                let module = compiler.to_optimised_ir(input)?;
                compiler.to_assembly(&module)?.to_string().into_bytes()
            };
            let default = here(&input.path, if is_object { "o" } else { "s" });
            let output = self.arguments.product.output.as_deref();
            self.write(compiler, output.or(Some(&default)), &product)?;
            self.write_rules(compiler, output)
        })?;
        Ok(())
    }

    fn write_hex(&self, compiler: &mut Compiler, inputs: &[Input]) -> Result<()> {
        let executable = compiler.link(inputs)?;
        let image = executable.to_hex().map_err(|error| compiler.error(error))?;
        if compiler.options.opcodes == cpu0_isa::Opcodes::Legacy
            && executable.address_of("__cpu0_halt").is_some()
        {
            compiler.messages += &compiler.painter().warning("the runtime needs 16 MiB and the console at 0xff000000, which the core before 2022 lacks; run this image with `cpu0sim --opcodes=legacy --memory=16M`");
        }
        let output = self.arguments.product.output.as_deref();
        self.write(compiler, output, image.as_bytes())?;
        match output.filter(|&path| path != Path::new("-") && !files::is_stream(path)) {
            Some(path) => self.write(
                compiler,
                Some(&path.with_file_name("cpu0.config")),
                executable.hex_config().as_bytes(),
            )?,
            None if executable.endian() == cpu0_isa::Endian::Little => {
                compiler.messages += &compiler.painter().warning("a little-endian image needs its cpu0.config, which is written only beside an -o file");
            }
            None => {}
        }
        Ok(())
    }

    /// Writes the `.d` files of `-MD`, for all that this compiler has preprocessed.
    fn write_rules(&self, compiler: &Compiler, output: Option<&Path>) -> Result<()> {
        let preprocessor = &self.arguments.preprocessor;
        if !preprocessor.wants_rules_beside() || self.mode == Mode::Rules {
            return Ok(());
        }
        let mut rules = std::collections::BTreeMap::<_, String>::new();
        for (source, headers) in &compiler.dependencies {
            let target = output.map_or_else(|| here(source, "o"), Path::to_owned);
            let file = preprocessor.rule_file.clone().unwrap_or_else(|| target.with_extension("d"));
            *rules.entry(file).or_default() += &preprocessor.rule_for(&target, source, headers);
        }
        rules.iter().try_for_each(|(file, text)| self.write(compiler, Some(file), text.as_bytes()))
    }

    /// Writes a product to a file, or else to standard output.
    pub(super) fn write(
        &self,
        compiler: &Compiler,
        path: Option<&Path>,
        bytes: &[u8],
    ) -> Result<()> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else {
            let mut output = io::stdout().lock();
            return match output.write_all(bytes).and_then(|()| output.flush()) {
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(compiler
                    .error(format_args!("cannot write to standard output: {}", cause(&error)))),
                _ => Ok(()),
            };
        };
        if let (Ok(output), false) = (path.canonicalize(), files::is_stream(path))
            && self
                .files
                .iter()
                .any(|(input, _)| input.canonicalize().is_ok_and(|input| input == output))
        {
            return Err(compiler
                .error(format_args!("{} is an input, and would be overwritten", path.display())));
        }
        files::write(path, bytes).map_err(|error| {
            compiler.error(format_args!("cannot write {}: {}", path.display(), cause(&error)))
        })
    }
}

/// The inputs that a stage has use for. The others draw a warning.
fn usable<'a>(
    compiler: &mut Compiler,
    inputs: &'a [Input],
    is_usable: impl Fn(Language) -> bool,
) -> Vec<&'a Input> {
    let (usable, unused): (Vec<_>, _) = inputs.iter().partition(|input| is_usable(input.language));
    for input in unused {
        compiler.messages += &compiler
            .painter()
            .warning(format_args!("{} is not used, because nothing is linked", input.name()));
    }
    usable
}

/// The text of the IR as it stands before legalisation.
fn ir_in_form(compiler: &mut Compiler, inputs: &[Input], form: Form) -> Result<String> {
    let optimiser = &mut compiler.options.optimiser;
    optimiser.stop_before_legalise = true;
    if matches!(form, Form::Gsa) && optimiser.level == cpu0_opt::Level::O0 {
        // While variables live in slots there is no phi to gate.
        optimiser.passes.get_or_insert_with(|| vec!["promote".to_owned()]);
    }
    let module = joined_ir(compiler, inputs)?;
    Ok(match form {
        Form::Gsa => cpu0_gated::print(&module),
        Form::Llvm => cpu0_llvm::write(&module),
        _ if compiler.options.debug => cpu0_ir::text::print_with_locations(&module),
        _ => cpu0_ir::text::print(&module),
    })
}

/// The optimised IR of all the inputs, as one module.
fn joined_ir(compiler: &mut Compiler, inputs: &[Input]) -> Result<cpu0_ir::Module> {
    let mut module = joined_input(compiler, inputs)?;
    if inputs.len() > 1 && module.assembly_texts().next().is_some() {
        return Err(compiler.error("a file with 'asm' cannot share a module; give it alone"));
    }
    compiler.optimise(&mut module).map(|()| module)
}

/// The same, before any pass.
pub(super) fn joined_input(compiler: &mut Compiler, inputs: &[Input]) -> Result<cpu0_ir::Module> {
    let mut modules = compiler.in_parallel(inputs, Compiler::to_ir)?;
    match modules.len() {
        1 => Ok(modules.remove(0)),
        _ => cpu0_ir::link(modules).map_err(|error| compiler.error(error)),
    }
}

/// The product of `source` in the current folder.
fn here(source: &Path, suffix: &str) -> PathBuf {
    let name = if source == Path::new(STANDARD_INPUT) { Path::new("-") } else { source };
    Path::new(name.file_name().unwrap_or_default()).with_extension(suffix)
}
