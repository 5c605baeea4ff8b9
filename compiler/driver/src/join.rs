//! The whole program as one module, wherever that means the same as linking separate objects.
//!
//! A function that nothing outside that module can name becomes internal, so that it may be inlined
//! away or given a convention of its own. Variables stay external: a grader may set or read them by
//! name.

use crate::Compiler;
use crate::parts::Parts;
use cpu0_elf::{Linkable, Object};
use cpu0_ir::{Linkage, Module, SymbolData};
use cpu0_opt::Level;
use itertools::Itertools;
use rustc_hash::FxHashSet;

impl Compiler {
    /// Makes one module of all, if that is wanted and possible.
    pub(crate) fn join(&self, parts: &mut Parts) -> bool {
        let options = &self.options;
        let is_wanted = options.optimiser.level != Level::O0 && !options.separate_compilation;
        if !is_wanted || parts.modules.is_empty() {
            return false;
        }
        let members_matter = parts.choice_of_members_shows();
        if parts.modules.len() > 1 {
            let may_join = !members_matter && !parts.order_of_modules_shows();
            let Some(joined) = may_join.then(|| joined(&parts.modules)).flatten() else {
                return false;
            };
            let name = match &parts.modules[..] {
                [first, second] => format!("{} or {}", first.0, second.0),
                all => format!("{} or another of the {} compiled files", all[0].0, all.len()),
            };
            parts.modules = vec![(name, joined)];
        }
        if !options.no_startup && !options.keep_unreachable && !members_matter {
            let outside = parts.binaries().flat_map(Object::external_names).map(str::to_owned);
            let outside = outside.collect();
            internalise(&mut parts.modules[0].1, outside);
        }
        true
    }
}

impl Parts {
    /// Whether the program could tell which members of archives are taken. That depends on where
    /// each reference stands, even one in dead code, and joining moves or removes references.
    fn choice_of_members_shows(&self) -> bool {
        let archives = self.files().filter(|file| matches!(file, Linkable::Archive(_)));
        let mut members = archives.flat_map(Linkable::objects).peekable();
        if members.peek().is_none() {
            return false;
        }
        // A weak reference counts as a rival, since it sees whether the name is defined.
        let compiled = self.symbols().filter(|&(symbol, is_defined)| {
            symbol.linkage == Linkage::Weak || is_defined && symbol.linkage != Linkage::Internal
        });
        let assembled = self.binaries().flat_map(|it| it.defined_names().chain(it.weak_names()));
        let claims = compiled.map(|(symbol, _)| &*symbol.name).chain(assembled).counts();
        let has_rival = |name| claims[name] > 1 || cpu0_runtime::source_defining(name).is_some();
        members.any(|member| member.adds_to_a_table() || member.defined_names().any(has_rival))
    }

    /// Whether it matters where each module stands: it adds to a section of the user's naming, or
    /// it competes with an object for a weak name.
    fn order_of_modules_shows(&self) -> bool {
        let weak: FxHashSet<_> = self.binaries().flat_map(Object::weak_names).collect();
        self.symbols().any(|(symbol, is_defined)| {
            let is_contested = symbol.linkage == Linkage::Weak && weak.contains(&*symbol.name);
            is_defined && (symbol.section.is_some() || is_contested)
        })
    }

    fn symbols(&self) -> impl Iterator<Item = (&SymbolData, bool)> {
        self.modules.iter().flat_map(|(_, module)| symbols(module))
    }
}

/// A module's symbols, each with whether the module defines it.
pub(crate) fn symbols(module: &Module) -> impl Iterator<Item = (&SymbolData, bool)> {
    module.symbols.values().zip(module.definitions())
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
    let apart = modules.flat_map(|module| module.symbols.values());
    let weak: FxHashSet<&str> =
        apart.filter(|data| data.linkage == Linkage::Weak).map(|data| &*data.name).collect();
    let has_turned_strong = symbols(&joined).any(|(data, is_defined)| {
        data.linkage == Linkage::External && !is_defined && weak.contains(&*data.name)
    });
    (!has_turned_strong).then_some(joined)
}

/// Hides the functions and constants that no object, assembly text or runtime file can name.
fn internalise(module: &mut Module, mut outside: FxHashSet<String>) {
    for text in module.assembly_texts() {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"_.$".contains(c));
        outside.extend(words.map(str::to_owned));
    }
    let bodies = module.bodies();
    for (symbol, body) in module.symbols.values_mut().zip(bodies) {
        let is_constant =
            symbol.as_variable().is_some_and(|it| it.constant && it.contents.is_some());
        // The runtime's calls reach the program's own `malloc`, and so may calls that the compiler
        // has yet to insert.
        let is_visible = outside.contains(&symbol.name)
            || symbol.name == "main"
            || symbol.name.starts_with("__")
            || cpu0_runtime::source_defining(&symbol.name).is_some();
        let is_pinned = symbol.keep || symbol.section.is_some();
        if (body.is_some() || is_constant) && !is_visible && !is_pinned {
            symbol.linkage = Linkage::Internal;
        }
    }
}
