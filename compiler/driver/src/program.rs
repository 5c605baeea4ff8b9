//! From all the inputs of a command line to an executable.
//!
//! When optimising, the C files are joined into one module first. A function that nothing outside
//! that module can name becomes internal, so that it may be inlined away or given a convention of
//! its own. Variables stay external: a grader may set or read them by name.

use crate::error::{Error, Result, elf_message, place_in_module};
use crate::runtime::Runtime;
use crate::{Compiler, Input, Language, Message, Place, Severity};
use cpu0_elf::{Archive, Culprit, Executable, Object};
use cpu0_ir::{Linkage, Module, Op, Value};
use cpu0_opt::Level;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A program's inputs, each as far as it goes on its own.
#[derive(Default)]
pub(crate) struct Parts {
    /// With the names of their files.
    pub modules: Vec<(String, Module)>,
    pub objects: Vec<Arc<Object>>,
    pub archives: Vec<Archive>,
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
        let of = |wanted: fn(&Input) -> bool| inputs.iter().filter(move |input| wanted(input));
        let mut parts = Parts::default();

        // Objects and IR have a byte order, which the other inputs then follow.
        parts.archives = self.in_parallel(of(is_archive), |_, input| {
            Ok(Archive::parse(&input.name(), &input.contents)?)
        })?;
        let is_object = |input: &Input| input.language == Language::Binary && !is_archive(input);
        parts.objects = self.in_parallel(of(is_object), |compiler, input| {
            compiler.to_object(input).map(Arc::new)
        })?;
        self.options.endian = self.options.endian.or(parts.binaries().next().map(Object::endian));
        let module =
            |compiler: &mut Compiler, input: &Input| Ok((input.name(), compiler.to_ir(input)?));
        // One after another, so that each is held to the order of the first.
        let ir = of(is_ir).map(|input| module(self, input));
        parts.modules = crate::error::gather(ir)?;

        let is_source = |input: &Input| input.language.has_ir() && !is_ir(input);
        let modules = self.in_parallel(of(is_source), module);
        let is_assembly =
            |input: &Input| !input.language.has_ir() && input.language != Language::Binary;
        let objects = self.in_parallel(of(is_assembly), |compiler, input| {
            compiler.to_object(input).map(Arc::new)
        });
        crate::error::gather([
            modules.map(|modules| parts.modules.extend(modules)),
            objects.map(|objects| parts.objects.extend(objects)),
        ])?;
        // Without a `_start`, the first code on the command line is the entry point.
        let positions: FxHashMap<_, _> = inputs.iter().map(Input::name).zip(0..).collect();
        parts.objects.sort_by_key(|object| positions[object.name()]);
        Ok(parts)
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
            compiler.assemble(name, &unit).map(Arc::new)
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
        compiled: Vec<Arc<Object>>,
        parts: &Parts,
    ) -> std::result::Result<Executable, cpu0_elf::Errors> {
        let objects = [parts.objects.clone(), compiled].concat();
        let (runtime, options) = (Runtime::new(self), self.options.for_linker());
        self.timed("linker and runtime", || {
            cpu0_elf::link(&objects, &parts.archives, &|names| runtime.objects(names), &options)
        })
    }

    /// Makes one module of all, if that is wanted and possible.
    pub(crate) fn join(&self, parts: &mut Parts) -> bool {
        let options = &self.options;
        if options.optimiser.level == Level::O0
            || options.separate_compilation
            || parts.modules.is_empty()
        {
            return false;
        }
        if parts.modules.len() > 1 {
            let Some(joined) = joined(&parts.modules) else { return false };
            let name = match &parts.modules[..] {
                [first, second] => format!("{} or {}", first.0, second.0),
                all => format!("{} or another of the {} compiled files", all[0].0, all.len()),
            };
            parts.modules = vec![(name, joined)];
        }
        if !options.no_startup && !options.keep_unreachable {
            let outside =
                parts.binaries().flat_map(Object::external_names).map(str::to_owned).collect();
            internalise(&mut parts.modules[0].1, outside);
        }
        true
    }
}

impl Parts {
    pub fn binaries(&self) -> impl Iterator<Item = &Object> {
        self.objects
            .iter()
            .map(Arc::as_ref)
            .chain(self.archives.iter().flat_map(|archive| &archive.members))
    }
}

/// The modules as one, if that means the same as linking their objects. Otherwise they are compiled
/// apart, and after a clash the linker has the better message.
fn joined(modules: &[(String, Module)]) -> Option<Module> {
    let modules = modules.iter().map(|part| &part.1);
    // Assembly has labels and a current section, and sees the static names of its file alone.
    if modules.clone().any(|module| module.assembly_texts().next().is_some()) {
        return None;
    }
    let joined = cpu0_ir::link(modules.clone().cloned().collect()).ok()?;
    // One file's weak reference must not turn strong because of another's dead code.
    let symbols = modules.flat_map(|module| module.symbols.values());
    let weak: FxHashSet<&str> =
        symbols.filter(|data| data.linkage == Linkage::Weak).map(|data| &*data.name).collect();
    let has_turned_strong = joined.symbols.values().zip(joined.bodies()).any(|(data, body)| {
        let has_contents = data.as_variable().is_some_and(|variable| variable.contents.is_some());
        data.linkage == Linkage::External
            && body.is_none()
            && !has_contents
            && weak.contains(&*data.name)
    });
    (!has_turned_strong).then_some(joined)
}

fn is_ir(input: &Input) -> bool {
    matches!(input.language, Language::Ir | Language::Llvm)
}

fn is_archive(input: &Input) -> bool {
    input.language == Language::Binary && Archive::recognises(&input.contents)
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

/// Hides the functions and constants that no object, assembly text or runtime file can name.
fn internalise(module: &mut Module, mut outside: FxHashSet<String>) {
    for text in module.assembly_texts() {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"_.$".contains(c));
        outside.extend(words.map(str::to_owned));
    }
    let bodies = module.bodies();
    for (symbol, body) in module.symbols.values_mut().zip(bodies) {
        let is_constant = symbol
            .as_variable()
            .is_some_and(|variable| variable.constant && variable.contents.is_some());
        // The runtime's calls reach the program's own `malloc`, and so may calls that the compiler
        // has yet to insert.
        let is_visible = outside.contains(&symbol.name)
            || symbol.name == "main"
            || symbol.name.starts_with("__")
            || cpu0_runtime::source_defining(&symbol.name).is_some();
        if (body.is_some() || is_constant)
            && !is_visible
            && !symbol.keep
            && symbol.section.is_none()
        {
            symbol.linkage = Linkage::Internal;
        }
    }
}
