//! From all the inputs of a command line to an executable.
//!
//! Every input keeps its place on the way, since the linker's choices depend on the order.

use crate::error::{Error, Result, elf_message, place_in_module};
use crate::runtime::Runtime;
use crate::{Compiler, Input, Language, Message, Place, Severity};
use cpu0_elf::{Archive, Culprit, Executable, Linkable, Object};
use cpu0_ir::{Linkage, Module, Op, Value};
use std::sync::Arc;

/// A program's inputs, each as far as it goes on its own.
#[derive(Default)]
pub(crate) struct Parts {
    /// With the names of their files.
    pub modules: Vec<(String, Module)>,
    /// The command line, with a gap for each module.
    places: Vec<Option<Linkable>>,
}

enum Part {
    Module(Module),
    File(Linkable),
}

impl Compiler {
    /// Compiles the inputs and links them with the runtime.
    pub fn link(&mut self, inputs: &[Input]) -> Result<Executable> {
        let parts = self.read_parts(inputs)?;
        self.link_parts(parts)
    }

    /// Optimises and compiles a module, and links it with the runtime.
    pub fn link_module(&mut self, module: Module) -> Result<Executable> {
        self.options.endian = Some(if module.little_endian {
            cpu0_isa::Endian::Little
        } else {
            cpu0_isa::Endian::Big
        });
        self.link_parts(Parts {
            modules: vec![("the module".to_owned(), module)],
            ..Parts::default()
        })
    }

    pub(crate) fn read_parts(&mut self, inputs: &[Input]) -> Result<Parts> {
        // Objects and IR have a byte order, which the other inputs then follow.
        let binaries = inputs.iter().filter(|input| input.language == Language::Binary);
        let binaries = self.in_parallel(binaries, Compiler::read_binary)?;
        let first = binaries.iter().flat_map(Linkable::objects).next();
        self.options.endian = self.options.endian.or(first.map(|object| object.endian()));
        // One after another, so that each is held to the order of the first.
        let ir = inputs.iter().filter(|input| is_ir(input)).map(|input| self.to_ir(input));
        let ir = crate::error::gather(ir)?;

        let (mut binaries, mut ir) = (binaries.into_iter(), ir.into_iter());
        let early = inputs.iter().map(|input| match input.language {
            Language::Binary => (input, binaries.next().map(Part::File)),
            _ if is_ir(input) => (input, ir.next().map(Part::Module)),
            _ => (input, None),
        });
        let read = self.in_parallel(early, |compiler, (input, part)| match part {
            Some(part) => Ok(part),
            None if input.language.has_ir() => compiler.to_ir(input).map(Part::Module),
            None => Ok(Part::File(compiler.to_object(input)?.into())),
        })?;
        let mut parts = Parts::default();
        for (input, part) in inputs.iter().zip(read) {
            match part {
                Part::File(file) => parts.places.push(Some(file)),
                Part::Module(module) => {
                    parts.modules.push((input.name(), module));
                    parts.places.push(None);
                }
            }
        }
        Ok(parts)
    }

    fn read_binary(&mut self, input: &Input) -> Result<Linkable> {
        if !Archive::recognises(&input.contents) {
            return Ok(self.to_object(input)?.into());
        }
        Ok(Linkable::Archive(Archive::parse(&input.name(), &input.contents)?))
    }

    fn link_parts(&mut self, mut parts: Parts) -> Result<Executable> {
        self.add_caller(&mut parts)?;
        let is_whole = self.join(&mut parts);
        let mut modules = self
            .in_parallel(std::mem::take(&mut parts.modules), |compiler, (name, mut module)| {
                compiler.optimise(&mut module).map(|()| (name, module))
            })?;
        if is_whole && !self.options.position_independent {
            let (name, module) = modules.pop().expect("a whole program is one module");
            return self.link_with_near_data(&name, &module, &parts);
        }
        let objects = self.in_parallel(&modules, |compiler, (name, module)| {
            let unit = compiler.to_assembly(module)?;
            compiler.assemble(name, &unit)
        })?;
        self.link_objects(objects, &parts)
            .map_err(|errors| self.link_error(errors, modules.iter().map(|part| &part.1)))
    }

    /// Renders the linker's errors. One about an undefined symbol points at a use in the source.
    pub(crate) fn link_error<'a>(
        &self,
        errors: cpu0_elf::Errors,
        modules: impl IntoIterator<Item = &'a Module>,
    ) -> Error {
        let modules = Vec::from_iter(modules);
        let render = |error: cpu0_elf::Error| {
            if let Some(Culprit::Undefined { name, hint }) = error.culprit.as_deref()
                && let Some(place) = modules.iter().find_map(|module| first_use(module, name))
            {
                let text = format!("undefined symbol `{name}`{hint}");
                return Message::new(Severity::Error, Some(place), text);
            }
            elf_message(Severity::Error, error)
        };
        Error { messages: errors.into_iter().map(render).collect() }
    }

    /// Links the objects of the modules with the other parts.
    pub(crate) fn link_objects(
        &mut self,
        compiled: Vec<Object>,
        parts: &Parts,
    ) -> std::result::Result<Executable, cpu0_elf::Errors> {
        let files = parts.with(compiled);
        let (runtime, options) = (Runtime::new(self), self.options.for_linker());
        self.timed("linker and runtime", || {
            cpu0_elf::link(&files, &|names| runtime.objects(names), &options)
        })
    }
}

impl Parts {
    /// The objects and archives.
    pub fn files(&self) -> impl Iterator<Item = &Linkable> {
        self.places.iter().flatten()
    }

    pub fn binaries(&self) -> impl Iterator<Item = &Object> {
        self.files().flat_map(Linkable::objects).map(Arc::as_ref)
    }

    /// The command line, with the modules' objects in their places. One for the whole program
    /// takes the first place. The caller that `--call` adds goes in front, like start-up code.
    fn with(&self, mut compiled: Vec<Object>) -> Vec<Linkable> {
        let gaps = self.places.iter().filter(|place| place.is_none()).count();
        let added = compiled.split_off(gaps.min(compiled.len()));
        let mut compiled = compiled.into_iter().map(Linkable::from);
        let placed =
            self.places.iter().filter_map(|place| place.clone().or_else(|| compiled.next()));
        added.into_iter().map(Linkable::from).chain(placed).collect()
    }
}

fn is_ir(input: &Input) -> bool {
    matches!(input.language, Language::Ir | Language::Llvm)
}

/// The file, line and column of an instruction that names the external symbol.
fn first_use(module: &Module, name: &str) -> Option<Place> {
    let symbol =
        module.find(name).filter(|&symbol| module.symbols[symbol].linkage != Linkage::Internal)?;
    module.functions.iter().find_map(|body| {
        let names_it = |&value: &Value| {
            body[value].operands().iter().any(|&operand| body[operand] == Op::Global(symbol))
        };
        let mut users = body.instructions().filter(names_it);
        users.find_map(|value| place_in_module(module, body.values[value].location))
    })
}
