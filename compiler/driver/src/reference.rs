//! A program together with the source that another compiler made it from.

use crate::error::{Error, Result};
use crate::interpret::rank_sections;
use crate::join::symbols;
use crate::parts::Parts;
use crate::{Compiler, Input, Language};
use cpu0_elf::Executable;
use cpu0_ir::{Linkage, Module};

/// What a program should do: its source as it was written, with the library, for the IR interpreter.
#[derive(Clone, Debug)]
pub struct Reference {
    pub module: Module,
    /// How many of the module's functions, from the first, are not the library's.
    pub own_functions: usize,
    /// Likewise of its symbols.
    pub own_symbols: usize,
    /// The files that it was read from, the sources first.
    pub inputs: Vec<Input>,
}

impl Compiler {
    /// Links `inputs`, which were made from `sources`. An input in C or IR that no source stands
    /// for is its own source. The sources tell the byte order, and the type for `--call`.
    pub fn link_against(
        &mut self,
        inputs: &[Input],
        sources: &[Input],
    ) -> Result<(Executable, Reference)> {
        if let Some(source) = sources.iter().find(|source| !source.language.has_ir()) {
            let name = source.name();
            return Err(Error::new(format!(
                "--against: {name} is not a .ll, .ir, .json or .c file"
            )));
        }
        let mut reader = self.fresh(self.options.clone());
        for source in sources.iter().filter(|source| source.language != Language::C) {
            reader.to_ir(source)?;
        }
        self.options.endian = reader.options.endian;
        let mut program = self.read_parts(inputs)?;
        reader.options.endian = self.options.endian;
        let mut source = reader.read_parts(sources)?;
        self.dependencies.append(&mut reader.dependencies);

        let unmatched = program.modules.iter().filter(|part| !overlaps(&part.1, &source));
        source.modules.extend(Vec::from_iter(unmatched.cloned()));
        reader.add_caller(&mut source)?;
        if let Some(call) = &self.options.call {
            let defines =
                |it: &Module| it.functions.iter().any(|body| it.name_of(body) == call.name);
            match program.modules.iter().any(|part| defines(&part.1)) {
                true => self.add_caller(&mut program)?,
                false => program.modules.extend(source.modules.last().cloned()),
            }
        }
        let executable = self.link_parts(program)?;
        let texts = sources.iter().chain(inputs.iter().filter(|input| input.language.has_ir()));
        Ok((executable, reader.reference(source, texts.cloned().collect())?))
    }

    fn reference(&mut self, source: Parts, inputs: Vec<Input>) -> Result<Reference> {
        let complaint = |cause: &dyn std::fmt::Display| Error::new(format!("--against: {cause}"));
        let mut modules = Vec::from_iter(source.modules.into_iter().map(|part| part.1));
        rank_sections(&mut modules);
        let caller = self.options.call.as_ref().and_then(|_| modules.pop());
        let own = cpu0_ir::link(modules).map_err(|error| complaint(&error))?;
        if caller.is_none() && !own.functions.iter().any(|body| own.name_of(body) == "main") {
            return Err(complaint(&"no source defines 'main'; give its source too, or use --call"));
        }
        let (own_functions, own_symbols) = (own.functions.len(), own.symbols.len());
        let mut modules = Vec::from_iter([own].into_iter().chain(caller));
        self.add_library(&mut modules)?;
        let module = cpu0_ir::link(modules).map_err(|error| complaint(&error))?;
        Ok(Reference { module, own_functions, own_symbols, inputs })
    }
}

/// Whether a module defines a name that one of the sources defines too.
fn overlaps(module: &Module, source: &Parts) -> bool {
    fn exports(module: &Module) -> impl Iterator<Item = &str> {
        let defined = symbols(module).filter(|it| it.1 && it.0.linkage == Linkage::External);
        defined.map(|(symbol, _)| &*symbol.name)
    }
    let own = rustc_hash::FxHashSet::from_iter(exports(module));
    source.modules.iter().flat_map(|part| exports(&part.1)).any(|name| own.contains(name))
}
