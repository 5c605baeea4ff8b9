//! From all the inputs of a command line to an executable.

use crate::error::{Result, link_error};
use crate::parts::Parts;
use crate::runtime::Runtime;
use crate::{Compiler, Input, Language};
use crate::{formats, wide_results};
use cpu0_elf::{Archive, Executable, Linkable, Object};
use cpu0_ir::Module;
use cpu0_isa::Abi;
use std::cell::RefCell;

enum Part {
    Module(Module),
    File(Linkable),
}

impl Compiler {
    /// Compiles the inputs and links them with the runtime.
    pub fn link(&mut self, inputs: &[Input]) -> Result<Executable> {
        let mut parts = self.read_parts(inputs)?;
        self.add_caller(&mut parts)?;
        self.link_parts(parts)
    }

    /// Optimises and compiles a module, and links it with the runtime.
    pub fn link_module(&mut self, module: Module) -> Result<Executable> {
        self.options.endian = Some(crate::compiler::byte_order(&module));
        let modules = vec![("the module".to_owned(), module)];
        let mut parts = Parts { modules, ..Parts::default() };
        self.add_caller(&mut parts)?;
        self.link_parts(parts)
    }

    /// The byte order of the first object among the inputs, or else of the first IR.
    pub fn byte_order_of(&self, inputs: &[Input]) -> Option<cpu0_isa::Endian> {
        let fixed =
            inputs.iter().filter(|input| input.language == Language::Binary || is_ir(input));
        let mut compiler = self.fresh(self.options.clone());
        // The link will report any error.
        _ = compiler.read_parts(&Vec::from_iter(fixed.cloned()));
        compiler.options.endian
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
            None => {
                // This object is never written, so it may have lines that `-c` would not give it.
                compiler.options.debug |= !compiler.options.strip;
                Ok(Part::File(compiler.to_object(input)?.into()))
            }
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
        self.adopt_convention(&parts);
        Ok(parts)
    }

    /// Without an option, an object that declares s32 decides for the program. The user is told,
    /// since other objects of that compiler may not declare it.
    fn adopt_convention(&mut self, parts: &Parts) {
        let mut named = parts
            .files()
            .filter(|file| matches!(file, Linkable::Object(_)))
            .flat_map(Linkable::objects);
        if self.options.abi.is_none()
            && let Some(object) = named.find(|object| object.abi() == Some(Abi::S32))
        {
            self.options.abi = Some(Abi::S32);
            let text = format!(
                "{} has all arguments on the stack, so -mabi=s32 is assumed",
                object.name()
            );
            self.warn(None, text);
        }
    }

    fn read_binary(&mut self, input: &Input) -> Result<Linkable> {
        if !Archive::recognises(&input.contents) {
            return Ok(self.to_object(input)?.into());
        }
        Ok(Linkable::Archive(Archive::parse(&input.name(), &input.contents)?))
    }

    pub(crate) fn link_parts(&mut self, mut parts: Parts) -> Result<Executable> {
        let is_whole = self.join(&mut parts);
        let modules = std::mem::take(&mut parts.modules);
        let mut modules = self.in_parallel(modules, |compiler, (name, mut module)| {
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
        let modules = Vec::from_iter(modules.iter().map(|part| &part.1));
        self.link_objects(objects, &parts).map_err(|errors| link_error(errors, &modules))
    }

    /// Links the objects of the modules with the other parts.
    pub(crate) fn link_objects(
        &mut self,
        compiled: Vec<Object>,
        parts: &Parts,
    ) -> Result<Executable, cpu0_elf::Errors> {
        let files = parts.with(compiled);
        let (mut runtime, options) = (Runtime::new(self), self.options.for_linker());
        let mut names = files.iter().flat_map(|it| it.objects()).flat_map(|it| it.external_names());
        runtime.takes_any_format = names.any(|name| name == formats::ANY_FORMAT)
            || parts.binaries().any(formats::may_hold_rare_format);
        let taken = RefCell::new(Vec::new());
        let library = |names: &[&str]| {
            runtime.objects(names).inspect(|it| taken.borrow_mut().extend_from_slice(it))
        };
        let linked =
            self.timed("linker and runtime", || cpu0_elf::link(&files, &library, &options))?;
        let taken = taken.into_inner();
        let objects = files.iter().flat_map(|it| it.objects()).chain(&taken).map(|it| &**it);
        for text in wide_results::clashes(&Vec::from_iter(objects)) {
            // A program may be linked more than once.
            if !self.warnings.iter().any(|earlier| earlier.text == text) {
                self.warn(None, text);
            }
        }
        Ok(linked)
    }
}

fn is_ir(input: &Input) -> bool {
    matches!(input.language, Language::Ir | Language::Json | Language::Llvm | Language::Translated)
}
