//! Has the engine make what one command line asks for. Nothing is written here.

use crate::arguments::{Form, STANDARD_INPUT};
use crate::invocation::{Invocation, Mode};
use crate::products::{self, Product};
use crate::{clang, tools};
use cpu0_driver::{
    Compiler, Error, Input, Language, Message, Notation, Preprocess, Reference, Result, Severity,
    gather,
};
use cpu0_elf::Executable;
use cpu0_isa::{Endian, Opcodes};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What is left to do once the products are written.
pub(crate) enum Finale {
    Nothing,
    Simulate(Vec<u8>, Option<Box<Reference>>),
    Interpret(cpu0_ir::Module),
}

pub(crate) struct Job<'a> {
    pub invocation: &'a Invocation,
    pub compiler: Compiler,
    /// These are to be written even if the job then fails.
    pub products: Vec<Product>,
}

impl Job<'_> {
    pub fn run(&mut self, inputs: Vec<Input>) -> Result<Finale> {
        let Invocation { arguments, mode, .. } = self.invocation;
        let output = arguments.product.output.as_deref();
        let (inputs, had_headers) = self.without_headers(inputs)?;
        if inputs.is_empty() && had_headers && !mode.runs() {
            return Ok(Finale::Nothing);
        }
        // `-S` and `-c` translate each file on its own, and `-E` wants the source.
        let is_apart = matches!(mode, Mode::Assembly | Mode::Objects) || mode.only_preprocesses();
        let inputs = if is_apart {
            inputs
        } else {
            translate_all(self.invocation, &mut self.compiler, inputs)?
        };
        self.explain(&inputs)?;
        let mut finale = Finale::Nothing;
        match mode {
            Mode::Assembly | Mode::Objects => return self.compile_each(&inputs).map(|()| finale),
            Mode::Rules | Mode::Preprocess => self.preprocess(&inputs)?,
            Mode::Check => {
                let sources = self.usable(&inputs, Language::has_ir)?;
                self.compiler.in_parallel(sources, |it, input| it.to_ir(input).map(drop))?;
            }
            Mode::Explain => self.count(&inputs)?,
            Mode::Print => {
                let request = arguments.reports.request().expect("the mode says so");
                self.products.push(Product::new(output, self.compiler.print(&inputs, request)?));
                self.count(&inputs)?;
            }
            Mode::Emit(form) => self.emit(&inputs, *form)?,
            Mode::Link => {
                let executable = self.link(&inputs)?.to_elf();
                self.products.push(Product::new(output.or(Some(Path::new("a.out"))), executable));
            }
            Mode::Run => {
                let (executable, reference) = match &self.references(&inputs)?[..] {
                    [] => (self.compiler.link(&inputs)?, None),
                    sources => {
                        let (executable, reference) =
                            self.compiler.link_against(&inputs, sources)?;
                        (executable, Some(Box::new(reference)))
                    }
                };
                self.add_map(&executable);
                let executable = executable.to_elf();
                self.products.extend(output.map(|_| Product::new(output, executable.clone())));
                finale = Finale::Simulate(executable, reference);
            }
            Mode::Interpret => finale = Finale::Interpret(self.compiler.link_ir(&inputs)?),
        }
        self.products.extend(rules_beside(self.invocation, &self.compiler));
        Ok(finale)
    }

    /// The sources of `--against`. C++ among them follows the byte order of the `inputs`.
    fn references(&mut self, inputs: &[Input]) -> Result<Vec<Input>> {
        let sources = self.invocation.read_references()?;
        if sources.iter().any(|source| source.language == Language::Cxx) {
            self.compiler.options.endian = self.compiler.byte_order_of(inputs);
        }
        translate_all(self.invocation, &mut self.compiler, sources)
    }

    /// Where code is to be made, a header is only checked. Also says whether there was one.
    fn without_headers(&mut self, inputs: Vec<Input>) -> Result<(Vec<Input>, bool)> {
        let mode = self.invocation.mode;
        let makes_code = mode.links() || matches!(mode, Mode::Objects | Mode::Assembly);
        let (headers, others): (Vec<_>, _) =
            inputs.into_iter().partition(|input| makes_code && self.invocation.is_header(input));
        self.compiler.in_parallel(&headers, |compiler, header| compiler.to_ir(header).map(drop))?;
        Ok((others, !headers.is_empty()))
    }

    /// Makes the page of `--explain`, if that was asked.
    fn explain(&mut self, inputs: &[Input]) -> Result<()> {
        let Some(path) = &self.invocation.arguments.reports.explain else { return Ok(()) };
        let sources = Vec::from_iter(inputs.iter().filter(|it| it.language.has_ir()).cloned());
        let page = if self.invocation.mode == Mode::Explain || sources.is_empty() {
            self.compiler.explain(inputs)?
        } else {
            // The rest of the job compiles the sources again, and has the warnings to give.
            let mut compiler = self.compiler.fresh(self.compiler.options.clone());
            let sources = translate_all(self.invocation, &mut compiler, sources)?;
            compiler.explain(&sources)?
        };
        self.products.push(Product::new(Some(path), page));
        Ok(())
    }

    /// `--print` and `--explain` watch a compilation of their own, so what other reports ask for
    /// comes from a plain one.
    fn count(&mut self, inputs: &[Input]) -> Result<()> {
        let (arguments, options) = (&self.invocation.arguments, &self.compiler.options);
        let is_counted = arguments.flags.optimiser.stats || arguments.reports.time_passes;
        if is_counted || !options.print_after.is_empty() {
            let mut plain = self.compiler.fresh(options.clone());
            let mut module = plain.to_joined_ir(inputs)?;
            plain.optimise(&mut module)?;
            plain.to_assembly(&module)?;
            (self.compiler.statistics, self.compiler.listings) = (plain.statistics, plain.listings);
        }
        Ok(())
    }

    fn preprocess(&mut self, inputs: &[Input]) -> Result<()> {
        let invocation @ Invocation { arguments, mode, .. } = self.invocation;
        let (product, rules) = (&arguments.product, &arguments.rules);
        let wanted = match (product.list_macros, product.no_line_markers) {
            (true, _) => Preprocess::ListMacros,
            (false, true) => Preprocess::Plain,
            (false, false) => Preprocess::WithLineMarkers,
        };
        let texts = self.compiler.in_parallel(inputs, |it, input| match input.language {
            Language::Cxx => clang::run(invocation, it, input, clang::Goal::Preprocessed),
            _ => it.preprocess(input, wanted),
        })?;
        let output = product.output.as_deref();
        if *mode == Mode::Rules {
            let all = self.compiler.dependencies.iter();
            let text = all.flat_map(|(it, headers)| rules.rule_for(&here(it, "o"), it, headers));
            self.products
                .push(Product::new(rules.file.as_deref().or(output), Vec::from_iter(text)));
        } else {
            let is_assembly = inputs.iter().all(|it| it.language == Language::AssemblyWithMacros);
            let kinds: &[_] = if is_assembly { &["s", "i"] } else { &["i"] };
            self.products.push(Product::new(output, texts.concat()).of_kind(kinds));
        }
        Ok(())
    }

    /// `-S` and `-c`. As with gcc, one file's errors do not cost the others their products.
    fn compile_each(&mut self, inputs: &[Input]) -> Result<()> {
        let invocation = self.invocation;
        let is_object = invocation.mode == Mode::Objects && !invocation.arguments.product.emit_llvm;
        let is_usable = |it: Language| if is_object { it != Language::Binary } else { it.has_ir() };
        let sources = self.usable(inputs, is_usable)?;
        let compile = |compiler: &mut _, input| Ok(compile_one(invocation, compiler, input));
        let results = self.compiler.in_parallel(sources, compile)?.into_iter();
        gather(results.map(|result| result.map(|made| self.products.extend(made)))).map(drop)
    }

    fn emit(&mut self, inputs: &[Input], form: Form) -> Result<()> {
        let (notation, kinds): (_, &[_]) = match form {
            Form::Ir => (Notation::Ir, &["ir"]),
            Form::Json => (Notation::Json, &[]),
            Form::Gsa => (Notation::GatedSsa, &[]),
            Form::Llvm => (Notation::Llvm, &["ll"]),
            Form::Mir => (Notation::MachineIr, &[]),
            Form::Hex => return self.emit_hex(inputs),
            Form::Bin => return self.emit_binary(inputs),
        };
        let output = self.invocation.arguments.product.output.as_deref();
        self.products
            .push(Product::new(output, self.compiler.emit(inputs, notation)?).of_kind(kinds));
        Ok(())
    }

    /// Links, and makes the map if that was asked. It shows why an image does not fit, so it is
    /// written even then.
    fn link(&mut self, inputs: &[Input]) -> Result<Executable> {
        self.compiler.link(inputs).inspect(|executable| self.add_map(executable))
    }

    fn add_map(&mut self, executable: &Executable) {
        let output = self.invocation.arguments.product.output.as_deref();
        let path = products::map_path(&self.compiler.options, output);
        self.products.extend(executable.map().map(|map| Product::new(path.as_deref(), map)));
    }

    fn emit_binary(&mut self, inputs: &[Input]) -> Result<()> {
        let executable = self.link(inputs)?;
        let image = executable.to_binary().map_err(Error::new)?;
        let (start, entry) = (executable.lowest_address(), executable.entry());
        if start != entry {
            self.warn(&format!(
                "the image starts at {start:#x}, but its entry point is {entry:#x}"
            ));
        }
        self.products
            .push(Product::new(self.invocation.arguments.product.output.as_deref(), image));
        Ok(())
    }

    fn emit_hex(&mut self, inputs: &[Input]) -> Result<()> {
        let executable = self.link(inputs)?;
        let image = executable.to_hex().map_err(Error::new)?;
        if let entry @ 1.. = executable.entry() {
            self.warn(&format!("this image needs a core that starts at {entry:#x}; the Verilog core and cpu0sim start an image at 0"));
        }
        if self.compiler.options.opcodes == Opcodes::Legacy
            && executable.address_of("__cpu0_halt").is_some()
        {
            self.warn("the runtime needs 16 MiB and the console at 0xff000000, which the core before 2022 lacks; run this image with `cpu0sim --opcodes=legacy --memory=16M`");
        }
        let output = self.invocation.arguments.product.output.as_deref();
        match output.filter(|path| !cpu0_files::is_stream(path)) {
            Some(path) => self.products.extend(products::hex_config(path, executable.endian())?),
            None if executable.endian() == Endian::Little => {
                self.warn("a little-endian image needs its cpu0.config, which is written only beside an -o file");
            }
            None => {}
        }
        self.products.push(Product::new(output, image));
        Ok(())
    }

    /// The inputs that a stage has use for, of which there must be one. The others draw a warning,
    /// unless not even the linker would know them.
    fn usable<'a>(
        &mut self,
        inputs: &'a [Input],
        suits: impl Fn(Language) -> bool,
    ) -> Result<Vec<&'a Input>> {
        let (usable, unused): (Vec<_>, _) = inputs.iter().partition(|it| suits(it.language));
        gather(unused.into_iter().map(|input| {
            let (name, bytes) = (input.name(), &input.contents);
            let is_binary = input.language == Language::Binary;
            if is_binary && !cpu0_image::is_elf(bytes) && !cpu0_elf::Archive::recognises(bytes) {
                return Err(Error::new(format!(
                    "the suffix of {name} names no language; put -x c or another before it"
                )));
            } else if usable.is_empty() {
                let form = if is_binary { "machine code" } else { "assembly" };
                return Err(Error::new(format!(
                    "{name} is {form} already, so there is nothing to do"
                )));
            }
            self.warn(&format!("{name} is not used, because nothing is linked"));
            Ok(())
        }))?;
        Ok(usable)
    }

    fn warn(&mut self, text: &str) {
        self.compiler.warnings.push(Message::new(Severity::Warning, None, text));
    }
}

/// The inputs in languages that the engine reads.
fn translate_all(
    invocation: &Invocation,
    compiler: &mut Compiler,
    mut inputs: Vec<Input>,
) -> Result<Vec<Input>> {
    for language in [Language::Bitcode, Language::Cxx] {
        if !inputs.iter().any(|input| input.language == language) {
            continue;
        } else if language == Language::Cxx && compiler.options.endian.is_none() {
            // Like C, it follows the byte order of the objects and the IR beside it.
            compiler.options.endian = compiler.byte_order_of(&inputs);
        }
        inputs =
            compiler.in_parallel(inputs, |compiler, input| match input.language == language {
                true => tools::translate(invocation, compiler, &input).map(Cow::into_owned),
                false => Ok(input),
            })?;
    }
    Ok(inputs)
}

/// The object, the assembly or the LLVM IR of one input, and its rule for make.
fn compile_one(
    invocation: &Invocation,
    compiler: &mut Compiler,
    input: &Input,
) -> Result<Vec<Product>> {
    let (wanted, is_binary) = (&invocation.arguments.product, invocation.mode == Mode::Objects);
    let (bytes, kinds): (_, &[_]) = if wanted.emit_llvm {
        let bytes = tools::emit_llvm(invocation, compiler, input, is_binary)?;
        (bytes, if is_binary { &["bc"] } else { &["ll"] })
    } else {
        let input = tools::translate(invocation, compiler, input)?;
        if is_binary {
            (compiler.to_object(&input)?.to_elf(), &["o"])
        } else {
            let module = compiler.to_optimised_ir(&input)?;
            (compiler.to_assembly(&module)?.to_string().into(), &["s", "sx", "asm"])
        }
    };
    let default = match invocation.is_llc {
        true if input.name() == STANDARD_INPUT => "-".into(),
        true => input.path.with_extension(kinds[0]),
        false => here(&input.path, kinds[0]),
    };
    let product = Product::new(wanted.output.as_deref().or(Some(&default)), bytes).of_kind(kinds);
    if wanted.output.is_none() && !is_binary {
        products::refuse_handwritten(&product)?;
    }
    Ok(std::iter::once(product).chain(rules_beside(invocation, compiler)).collect())
}

/// The `.d` files of `-MD`, for all that this compiler has preprocessed.
fn rules_beside(invocation: &Invocation, compiler: &Compiler) -> Vec<Product> {
    let (rules, output) = (&invocation.arguments.rules, &invocation.arguments.product.output);
    let mut files = BTreeMap::<_, Vec<u8>>::new();
    let are_wanted = rules.are_beside() && invocation.mode != Mode::Rules;
    for (source, headers) in compiler.dependencies.iter().filter(|_| are_wanted) {
        let named = output.clone().filter(|path| !cpu0_files::is_stream(path));
        let target = named.unwrap_or_else(|| here(source, "o"));
        let file = rules.file.clone().unwrap_or_else(|| target.with_extension("d"));
        files.entry(file).or_default().extend(rules.rule_for(&target, source, headers));
    }
    files.into_iter().map(|(file, text)| Product::new(Some(&file), text)).collect()
}

/// The product of `source` in the current folder.
fn here(source: &Path, suffix: &str) -> PathBuf {
    let name = if source == Path::new(STANDARD_INPUT) { Path::new("-") } else { source };
    Path::new(name.file_name().unwrap_or_default()).with_extension(suffix)
}
