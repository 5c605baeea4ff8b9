//! A whole program as IR, for the IR interpreter.

use crate::error::{Error, Result};
use crate::join::symbols;
use crate::runtime::{Runtime, START};
use crate::{Compiler, Input};
use cpu0_elf::Placement;
use cpu0_ir::{Helper, Linkage, Module, SymbolKind};
use rustc_hash::FxHashSet;

impl Compiler {
    /// The optimised IR of the inputs, joined with the unoptimised IR of the library files that it
    /// reaches: what [`cpu0_ir::interpret::Machine`] can run.
    ///
    /// At `-O0` the IR is not legalised either, so it is exactly what the front end made.
    pub fn link_ir(&mut self, inputs: &[Input]) -> Result<Module> {
        if let Some(input) = inputs.iter().find(|input| !input.language.has_ir()) {
            let cause = "is machine code, which the IR interpreter cannot run";
            return Err(Error::new(format_args!("{} {cause}", input.name())));
        }
        let mut parts = self.read_parts(inputs)?;
        self.add_caller(&mut parts)?;
        self.join(&mut parts);
        let mut modules = self.in_parallel(parts.modules, |compiler, (_, mut module)| {
            let options = &mut compiler.options.optimiser;
            options.stop_before_legalise |= options.level == cpu0_opt::Level::O0;
            compiler.optimise(&mut module).map(|()| module)
        })?;
        rank_sections(&mut modules);
        self.add_library(&mut modules)?;
        cpu0_ir::link(modules).map_err(Error::new)
    }

    pub(crate) fn add_library(&mut self, modules: &mut Vec<Module>) -> Result<()> {
        let mut runtime = Runtime::new(self);
        runtime.takes_any_format = modules.iter().any(crate::formats::module_needs_any);
        let mut defined = FxHashSet::default();
        let start = (!self.options.no_startup).then(|| START.to_owned());
        let mut wanted = Vec::from_iter(start);
        let mut seen = 0;
        while seen < modules.len() {
            for module in &modules[std::mem::replace(&mut seen, modules.len())..] {
                for (symbol, is_defined) in symbols(module) {
                    match (symbol.linkage, is_defined) {
                        (Linkage::Internal, _) | (Linkage::Weak, false) => {}
                        (_, true) => _ = defined.insert(symbol.name.clone()),
                        (_, false) => wanted.push(symbol.name.clone()),
                    }
                }
            }
            wanted.retain(|name| !defined.contains(name) && !is_built_in(name));
            let mut files = runtime.sources(&Vec::from_iter(wanted.iter().map(String::as_str)));
            files.retain(|file| file.path.ends_with(".c"));
            defined.extend(wanted.drain(..));
            let library = self.in_parallel(files, |_, file| runtime.module(file))?;
            modules.extend(library.into_iter().map(overridable));
        }
        let has_main = |it: &Module| it.functions.iter().any(|body| it.name_of(body) == "main");
        if self.options.call.is_none() && !modules.iter().any(has_main) {
            return Err(Error::new(cpu0_elf::NO_MAIN));
        }
        Ok(())
    }
}

/// The interpreter has its own, which are faster.
fn is_built_in(name: &str) -> bool {
    ["memcpy", "memmove", "memset"].contains(&name) || Helper::from_name(name).is_some()
}

/// Tells the interpreter the order in which the linker would lay out the variables of named
/// sections, by giving each the section `OUTPUT.RANK`.
pub(crate) fn rank_sections(modules: &mut [Module]) {
    let mut placed = Vec::new();
    for (file, module) in modules.iter_mut().enumerate() {
        for (index, symbol) in (0isize..).zip(module.symbols.values_mut()) {
            let Some(section) = &mut symbol.section else { continue };
            let SymbolKind::Variable(variable) = &mut symbol.kind else { continue };
            let Placement { output, rank: (priority, name), is_reversed } = Placement::of(section);
            if let Some(pieces) = variable.contents.as_mut().filter(|_| is_reversed) {
                pieces.reverse();
                pieces.iter_mut().for_each(|(at, piece)| *at = variable.size - *at - piece.size());
            }
            let rank = (priority, name.to_owned(), file, if is_reversed { -index } else { index });
            *section = output.to_owned();
            placed.push((rank, section));
        }
    }
    placed.sort();
    for (rank, (_, section)) in placed.into_iter().enumerate() {
        *section += &format!(".{rank}");
    }
}

/// Makes a library module's definitions weak, so that the program's own win.
fn overridable(mut module: Module) -> Module {
    let definitions = Vec::from_iter(symbols(&module).map(|(_, is_defined)| is_defined));
    for (symbol, is_defined) in module.symbols.values_mut().zip(definitions) {
        if is_defined && symbol.linkage == Linkage::External {
            symbol.linkage = Linkage::Weak;
        }
    }
    module
}
