//! Binds each external name to one definition.
//!
//! A strong definition beats a common one, which beats a weak one. Two strong ones are an error.

use super::LinkOptions;
use crate::error::MOST_ERRORS;
use crate::file::{Home, Object, Section, Symbol};
use crate::{Archive, Binding, Error, Errors, SectionKind, SymbolType};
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

/// The objects of a program, and what is known about them.
pub(super) struct Program {
    pub options: LinkOptions,
    pub objects: Vec<Arc<Object>>,
    /// How many of the objects were named by the user, and how many are not the library's.
    pub named: usize,
    pub own: usize,
    /// For each section of each object, whether the program reaches it.
    pub live: Vec<Vec<bool>>,
    definitions: FxHashMap<String, SymbolId>,
    pub errors: Errors,
}

impl Program {
    pub fn new(options: LinkOptions) -> Program {
        let (objects, live, definitions, errors) = Default::default();
        Program { options, objects, named: 0, own: 0, live, definitions, errors }
    }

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
        if symbol.binding == Binding::Local {
            mention
        } else {
            self.lookup(&symbol.name).unwrap_or(mention)
        }
    }

    pub fn sections_of(&self, object: usize) -> impl Iterator<Item = SectionId> + use<> {
        (0..self.objects[object].sections.len()).map(move |index| SectionId { object, index })
    }

    pub fn is_live(&self, id: SectionId) -> bool {
        self.live[id.object][id.index]
    }

    pub fn live_sections(&self) -> impl Iterator<Item = SectionId> {
        (0..self.objects.len())
            .flat_map(|object| self.sections_of(object))
            .filter(|&id| self.is_live(id))
    }

    /// Names a place for an error: the object, and the function or variable there.
    pub fn describe(&self, id: SectionId, offset: u32) -> String {
        let object = &self.objects[id.object];
        let before = object.symbols.iter().filter(|symbol| {
            symbol.home == Home::Section(id.index)
                && symbol.value <= offset
                && !symbol.name.is_empty()
                && !symbol.name.starts_with('$')
        });
        match before.max_by_key(|symbol| symbol.value) {
            Some(symbol) => {
                format!("{}: in `{}`+{:#x}", object.name, symbol.name, offset - symbol.value)
            }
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

    pub fn load(&mut self, objects: &[Arc<Object>], archives: &[Archive]) -> Result<(), Errors> {
        objects.iter().for_each(|object| self.add(object.clone(), false));
        self.named = self.objects.len();
        self.extract_members(archives);
        self.allocate_commons();
        self.own = self.objects.len();
        self.check()
    }

    /// Adds an object. If it `yields`, names that are already defined stay as they are.
    pub fn add(&mut self, object: Arc<Object>, yields: bool) {
        let wanted = self.options.endian;
        if object.endian != wanted {
            self.report(format!(
                "{} is {}-endian, but the program is {wanted}-endian; byte orders cannot be mixed",
                object.name, object.endian
            ));
        }
        let number = self.objects.len();
        self.live.push(vec![false; object.sections.len()]);
        self.objects.push(object.clone());
        for (index, symbol) in object.symbols.iter().enumerate() {
            if symbol.binding == Binding::Local || symbol.home == Home::Undefined {
                continue;
            }
            let rival = self.lookup(&symbol.name);
            match rival.map(|rival| (strength(self.symbol(rival)), rival.object)) {
                Some(_) if yields => {}
                Some((Strength::Strong, first)) if strength(symbol) == Strength::Strong => {
                    let first = &self.objects[first].name;
                    self.report(format!(
                        "duplicate symbol `{}`: defined in {first} and again in {}",
                        symbol.name, object.name
                    ));
                }
                Some((known, _)) if known >= strength(symbol) => {}
                _ => {
                    _ = self
                        .definitions
                        .insert(symbol.name.clone(), SymbolId { object: number, index })
                }
            }
        }
    }

    /// Adds the first member that defines each name which is wanted, until none is.
    fn extract_members(&mut self, archives: &[Archive]) {
        let members: Vec<_> = archives.iter().flat_map(|archive| &archive.members).collect();
        let mut providers = FxHashMap::default();
        for (number, member) in members.iter().enumerate() {
            member.defined_names().for_each(|name| _ = providers.entry(name).or_insert(number));
        }
        let mut taken = FxHashSet::default();
        let mut want = |program: &mut Program, name: &str| {
            if let (None, Some(&number)) = (program.lookup(name), providers.get(name))
                && taken.insert(number)
            {
                program.add(Arc::new(members[number].clone()), false);
            }
        };
        // The start-up code is not loaded yet, so ask on its behalf.
        want(self, ENTRY);
        want(self, "main");
        let mut next = 0;
        while let Some(object) = self.objects.get(next).cloned() {
            for symbol in object.externals() {
                if symbol.home == Home::Undefined && symbol.binding == Binding::Global {
                    want(self, &symbol.name);
                }
            }
            next += 1;
        }
    }

    /// Gives each common symbol that has no strong definition the largest room that was asked.
    fn allocate_commons(&mut self) {
        let mut commons = BTreeMap::new();
        for symbol in self.objects.iter().flat_map(|object| object.externals()) {
            let is_common = |symbol: &Symbol| symbol.home == Home::Common;
            if is_common(symbol)
                && self.lookup(&symbol.name).is_some_and(|id| is_common(self.symbol(id)))
            {
                let (size, align) = commons.entry(symbol.name.clone()).or_insert((0, 1));
                (*size, *align) = (symbol.size.max(*size), symbol.value.max(*align));
            }
        }
        let mut object = self.blank_object("common symbols");
        for (name, (size, align)) in commons {
            let home = Home::Section(object.sections.len());
            object.sections.push(Section {
                size,
                align,
                ..Section::new(format!(".bss.{name}"), SectionKind::Zeros)
            });
            object.symbols.push(Symbol {
                name,
                binding: Binding::Global,
                kind: SymbolType::Object,
                home,
                value: 0,
                size,
            });
        }
        self.add(Arc::new(object), false);
    }

    pub fn blank_object(&self, name: &str) -> Object {
        let (source, sections, symbols) = Default::default();
        Object {
            name: name.to_owned(),
            endian: self.options.endian,
            flags: 0,
            source,
            sections,
            symbols,
        }
    }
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
