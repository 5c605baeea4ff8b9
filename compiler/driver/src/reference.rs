//! A program together with the source that another compiler made it from.

use crate::error::{Error, Result};
use crate::interpret::rank_sections;
use crate::join::symbols;
use crate::parts::Parts;
use crate::{Compiler, Input, Language};
use cpu0_elf::Executable;
use cpu0_ir::{Linkage, Module};
use rustc_hash::FxHashSet;

/// What a program should do: its source as it was written, with the library, for the IR interpreter.
#[derive(Clone, Debug)]
pub struct Reference {
    pub module: Module,
    /// If any source is C: the same, with the opposite order of evaluation and other padding.
    pub reordered: Option<Module>,
    /// How many of the functions, from the first, are not the library's.
    pub own_functions: usize,
    /// Likewise of the symbols.
    pub own_symbols: usize,
    /// How many of those functions, from the first, come from the sources that were given.
    pub tested_functions: usize,
    /// The files that it was read from.
    pub sources: Vec<Input>,
}

impl Reference {
    /// Whether any source was written in C or C++, and so says nothing of padding.
    pub fn has_c(&self) -> bool {
        let is_c =
            |it: &Input| it.language == Language::C || Language::of(&it.path) == Language::Cxx;
        self.sources.iter().any(is_c)
    }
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
            return Err(refusal(format!(
                "{} is not a .ll, .bc, .ir, .json, .c or .cpp file",
                source.name()
            )));
        }
        let mut reader = self.fresh(self.options.clone());
        for source in sources.iter().filter(|source| source.language != Language::C) {
            reader.to_ir(source)?;
        }
        self.options.endian = reader.options.endian;
        let mut program = self.read_parts(inputs)?;
        (reader.options.endian, reader.options.abi) = (self.options.endian, self.options.abi);

        let given = reader.read_parts(sources)?;
        self.dependencies.append(&mut reader.dependencies);
        let exported = FxHashSet::from_iter(given.modules.iter().flat_map(|it| exports(&it.1)));
        let compiled = inputs.iter().filter(|input| input.language.has_ir()).zip(&program.modules);
        let others = compiled.filter(|(_, it)| !exports(&it.1).any(|name| exported.contains(name)));
        let sources = sources.iter().chain(others.map(|other| other.0)).cloned().collect();
        let given = Vec::from_iter(given.modules.iter().map(|part| part.1.clone()));
        let tested_functions = cpu0_ir::link(given).map_err(refusal)?.functions.len();
        let (reference, caller) = reader.reference(sources, tested_functions)?;

        let is_compiled = |name: &str| {
            let defines = |it: &Module| it.functions.iter().any(|body| it.name_of(body) == name);
            program.modules.iter().any(|part| defines(&part.1))
        };
        match self.options.call.as_ref().is_some_and(|call| is_compiled(&call.name)) {
            true => self.add_caller(&mut program)?,
            false => program.modules.extend(caller),
        }
        Ok((self.link_parts(program)?, reference))
    }

    /// Also gives the module that `--call` adds.
    fn reference(
        &mut self,
        sources: Vec<Input>,
        tested_functions: usize,
    ) -> Result<(Reference, Option<(String, Module)>)> {
        let (own, caller) = self.join_sources(&sources)?;
        if caller.is_none() && !own.functions.iter().any(|body| own.name_of(body) == "main") {
            return Err(refusal("no source defines 'main'; give its source too, or use --call"));
        }
        let (own_functions, own_symbols) = (own.functions.len(), own.symbols.len());
        let mut modules = Vec::from_iter([own].into_iter().chain(caller.clone().map(|it| it.1)));
        self.add_library(&mut modules)?;
        let mut reordered = None;
        if sources.iter().any(|source| source.language == Language::C) {
            self.options.language.contrary = true;
            let own = [self.join_sources(&sources)?.0];
            reordered = Some(cpu0_ir::link([&own, &modules[1..]].concat()).map_err(refusal)?);
        }
        let module = cpu0_ir::link(modules).map_err(refusal)?;
        let tested_functions = tested_functions.min(own_functions);
        let reference =
            Reference { module, reordered, own_functions, own_symbols, tested_functions, sources };
        Ok((reference, caller))
    }

    fn join_sources(&mut self, sources: &[Input]) -> Result<(Module, Option<(String, Module)>)> {
        let mut parts: Parts = self.read_parts(sources)?;
        self.add_caller(&mut parts)?;
        let caller = parts.modules.pop_if(|_| self.options.call.is_some());
        let mut modules = Vec::from_iter(parts.modules.into_iter().map(|part| part.1));
        rank_sections(&mut modules);
        Ok((cpu0_ir::link(modules).map_err(refusal)?, caller))
    }
}

fn exports(module: &Module) -> impl Iterator<Item = &str> {
    let defined = symbols(module).filter(|it| it.1 && it.0.linkage == Linkage::External);
    defined.map(|(symbol, _)| &*symbol.name)
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("--against: {cause}"))
}
