//! Binds each external name to one definition.
//!
//! A strong definition beats a common one, which beats a weak one. Two strong ones are an error,
//! and of two weak ones the first wins.

use super::LinkOptions;
use crate::error::MOST_ERRORS;
use crate::file::{Home, Object, Section, Symbol};
use crate::relocation::Relocation;
use crate::{Binding, Error, Errors, Placement, SectionKind, SymbolType};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) const ENTRY: &str = "_start";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct SectionId {
    pub object: usize,
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SymbolId {
    pub object: usize,
    pub index: usize,
}

/// How an object came into the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Named,
    Member,
    /// From the library or the linker itself. Names that are already defined stay as they are.
    BuiltIn,
}

/// The objects of a program, and what is known about them.
#[derive(Default)]
pub(super) struct Program {
    pub options: LinkOptions,
    pub objects: Vec<Arc<Object>>,
    pub roles: Vec<Role>,
    /// For each section of each object, whether the program reaches it.
    pub live: Vec<Vec<bool>>,
    pub definitions: FxHashMap<String, SymbolId>,
    /// The names that some object needs.
    pub wanted: FxHashSet<String>,
    /// For each COMDAT signature, the object whose group is linked.
    pub groups: FxHashMap<String, usize>,
    /// The parts of each output that is linked whole, until it is reached.
    pub wholes: FxHashMap<String, Vec<SectionId>>,
    pub errors: Errors,
}

impl Program {
    pub fn section(&self, id: SectionId) -> &Section {
        &self.objects[id.object].sections[id.index]
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.objects[id.object].symbols[id.index]
    }

    /// The section that holds a defined symbol.
    pub fn home(&self, id: SymbolId) -> Option<SectionId> {
        match self.symbol(id).home {
            Home::Section(index) => Some(SectionId { object: id.object, index }),
            _ => None,
        }
    }

    pub fn lookup(&self, name: &str) -> Option<SymbolId> {
        self.definitions.get(name).copied()
    }

    /// The definition that a mention of a symbol means, or else the mention itself.
    pub fn bind(&self, object: usize, index: usize) -> SymbolId {
        let mention = SymbolId { object, index };
        let symbol = self.symbol(mention);
        let is_external = symbol.binding != Binding::Local;
        is_external.then(|| self.lookup(&symbol.name)).flatten().unwrap_or(mention)
    }

    pub fn sections_of(&self, object: usize) -> impl Iterator<Item = SectionId> + use<> {
        (0..self.objects[object].sections.len()).map(move |index| SectionId { object, index })
    }

    pub fn sections(&self) -> impl Iterator<Item = SectionId> {
        (0..self.objects.len()).flat_map(|object| self.sections_of(object))
    }

    pub fn live_sections(&self) -> impl Iterator<Item = SectionId> {
        self.sections().filter(|id| self.live[id.object][id.index])
    }

    /// The relocations of the live sections.
    pub fn relocations(&self) -> impl Iterator<Item = (SectionId, &Relocation)> {
        let of = |id| self.section(id).relocations.iter().map(move |relocation| (id, relocation));
        self.live_sections().flat_map(of)
    }

    /// Whether a name is only common so far.
    pub fn is_common(&self, name: &str) -> bool {
        self.lookup(name).is_some_and(|known| self.symbol(known).home == Home::Common)
    }

    /// Names a place for an error: the object, and the function or variable there.
    pub fn describe(&self, id: SectionId, offset: u32) -> String {
        let object = &self.objects[id.object];
        let named =
            object.symbols.iter().filter(|it| !it.name.is_empty() && !it.name.starts_with('$'));
        let before = named.filter(|it| it.home == Home::Section(id.index) && it.value <= offset);
        match before.max_by_key(|symbol| symbol.value) {
            Some(it) => format!("{}: in `{}`+{:#x}", object.name, it.name, offset - it.value),
            None => format!("{}: in {}+{offset:#x}", object.name, self.section(id).name),
        }
    }

    pub fn report(&mut self, message: String) {
        if self.errors.len() < MOST_ERRORS {
            self.errors.push(Error::new(message));
        }
    }

    pub fn check(&mut self) -> Result<(), Errors> {
        if self.errors.is_empty() { Ok(()) } else { Err(std::mem::take(&mut self.errors)) }
    }

    /// Whether an earlier object has the same COMDAT group.
    pub fn is_duplicate(&self, id: SectionId) -> bool {
        signature(self.section(id)).is_some_and(|signature| self.groups[signature] != id.object)
    }

    pub fn add(&mut self, object: Arc<Object>, role: Role) {
        let (name, own, wanted) = (&object.name, object.endian, self.options.endian);
        if own != wanted {
            let clash = format!("{name} is {own}-endian, but the program is {wanted}-endian");
            self.report(clash + "; byte orders cannot be mixed");
        }
        if let Some(own) = object.abi().filter(|&own| own != self.options.abi) {
            let clash = format!(
                "{name} is for -mabi={own}, but the program is for -mabi={}",
                self.options.abi
            );
            self.report(clash + "; calling conventions cannot be mixed");
        }
        let number = self.objects.len();
        self.live.push(vec![false; object.sections.len()]);
        self.objects.push(object.clone());
        self.roles.push(role);
        for (id, section) in self.sections_of(number).zip(&object.sections) {
            if let Some(signature) = signature(section) {
                self.groups.entry(signature.to_owned()).or_insert(number);
            }
            if section.is_part_of_a_whole() && !self.is_duplicate(id) {
                let output = Placement::of(&section.name).output;
                self.wholes.entry(output.to_owned()).or_default().push(id);
            }
        }
        for (index, symbol) in object.symbols.iter().enumerate() {
            let id = SymbolId { object: number, index };
            match (symbol.binding, symbol.home) {
                (Binding::Local, _) | (Binding::Weak, Home::Undefined) => {}
                (_, Home::Undefined) if role == Role::BuiltIn => {}
                (_, Home::Undefined) => _ = self.wanted.insert(symbol.name.clone()),
                _ if self.home(id).is_some_and(|section| self.is_duplicate(section)) => {}
                _ => self.define(id, symbol),
            }
        }
    }

    fn define(&mut self, id: SymbolId, symbol: &Symbol) {
        match self.lookup(&symbol.name).map(|rival| (strength(self.symbol(rival)), rival.object)) {
            Some(_) if self.roles[id.object] == Role::BuiltIn => {}
            Some((Strength::Strong, first)) if strength(symbol) == Strength::Strong => {
                let [first, second] = [first, id.object].map(|object| &self.objects[object].name);
                let places = format!("defined in {first} and again in {second}");
                self.report(format!("duplicate symbol `{}`: {places}", symbol.name));
            }
            Some((known, _)) if known >= strength(symbol) => {}
            _ => _ = self.definitions.insert(symbol.name.clone(), id),
        }
    }

    /// Gives each common symbol that has no strong definition the largest room that was asked.
    pub fn allocate_commons(&mut self) {
        let mut commons = BTreeMap::new();
        for symbol in self.objects.iter().flat_map(|object| object.externals()) {
            if symbol.home == Home::Common && self.is_common(&symbol.name) {
                let (size, align) = commons.entry(symbol.name.clone()).or_insert((0, 1));
                (*size, *align) = (symbol.size.max(*size), symbol.value.max(*align));
            }
        }
        let mut object = Object::new("common symbols", self.options.endian, 0);
        for (name, (size, align)) in commons {
            let home = Home::Section(object.sections.len());
            let section = Section::new(format!(".bss.{name}"), SectionKind::Zeros);
            object.sections.push(Section { size, align, ..section });
            let symbol = Symbol::global(name, home, 0);
            object.symbols.push(Symbol { kind: SymbolType::Object, size, ..symbol });
        }
        self.add(Arc::new(object), Role::Named);
    }
}

/// Before there were groups, a section's name could say that one copy of it is enough.
fn signature(section: &Section) -> Option<&str> {
    section.group.as_deref().or(section.name.starts_with(".gnu.linkonce.").then_some(&section.name))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Weak,
    Common,
    Strong,
}

fn strength(symbol: &Symbol) -> Strength {
    match (symbol.home, symbol.binding) {
        (Home::Common, _) => Strength::Common,
        (_, Binding::Weak) => Strength::Weak,
        _ => Strength::Strong,
    }
}
