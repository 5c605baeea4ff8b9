//! Finds the sections that the program reaches, by following relocations from the roots.
//!
//! The search goes in waves: when it runs dry, the library is asked for all the names that are
//! still undefined, so it compiles only what is needed and can do that in parallel.

use super::Library;
use super::layout::Boundary;
use super::resolve::{ENTRY, Program, Role, SectionId, SymbolId};
use crate::error::MOST_ERRORS;
use crate::file::{Home, Section, Symbol};
use crate::placement::{TABLES, VECTORS};
use crate::{Binding, Culprit, Error, Errors, Placement, SectionKind, SymbolType};
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// A mention of a symbol that has no definition yet.
struct Unresolved {
    symbol: SymbolId,
    section: SectionId,
    offset: u32,
}

#[derive(Default)]
struct Search {
    worklist: Vec<SectionId>,
    unresolved: Vec<Unresolved>,
    seen: FxHashSet<SymbolId>,
    /// The names that the library was asked for.
    handled: FxHashSet<String>,
}

impl Program {
    pub fn reach(&mut self, library: Library<'_>) -> Result<(), Errors> {
        let mut search = Search::default();
        if self.lookup(ENTRY).is_none() && !self.wholes.contains_key(VECTORS) {
            library(&[ENTRY])?.into_iter().for_each(|object| self.add(object, Role::BuiltIn));
        }
        if let Some(section) = self.first_section() {
            self.mark(section, &mut search);
        }
        let mut rooted = 0;
        loop {
            for object in std::mem::replace(&mut rooted, self.objects.len())..self.objects.len() {
                self.mark_roots(object, &mut search);
            }
            for mention in std::mem::take(&mut search.unresolved) {
                self.follow(mention, &mut search);
            }
            self.propagate(&mut search);
            let missing =
                self.missing(&search.unresolved).map(|(name, _)| name).sorted_unstable().dedup();
            let wanted = missing.filter(|name| !search.handled.contains(*name)).collect_vec();
            if wanted.is_empty() {
                break;
            }
            search.handled.extend(wanted.iter().map(|&name| name.to_owned()));
            library(&wanted)?.into_iter().for_each(|object| self.add(object, Role::BuiltIn));
        }
        let missing =
            self.missing(&search.unresolved).unique_by(|&(name, _)| name).take(MOST_ERRORS);
        let errors = missing.map(|(name, mention)| self.undefined(name, mention)).collect_vec();
        self.errors.extend(errors);
        self.refuse_unrun_code();
        self.keep_notes();
        self.check()
    }

    /// The section that holds the entry point or, without one, the first code.
    pub fn first_section(&self) -> Option<SectionId> {
        let is_code = |section: &Section| section.kind == SectionKind::Code && section.size > 0;
        let entry = self.lookup(ENTRY).and_then(|entry| self.home(entry));
        entry.or_else(|| self.sections().find(|&id| is_code(self.section(id))))
    }

    /// Besides the vectors and the constructors, the variables that the user's objects export are
    /// kept, because a debugger or a grader may name them.
    fn mark_roots(&mut self, number: usize, search: &mut Search) {
        let (object, role) = (self.objects[number].clone(), self.roles[number]);
        let exported = object.externals().filter(|symbol| symbol.kind != SymbolType::Function);
        let variables = exported.filter_map(|symbol| self.variable_section(number, symbol));
        let variables = variables.filter(|_| role == Role::Named);
        let is_kept = self.options.keep_everything && role != Role::BuiltIn;
        let fixed = self.sections_of(number).filter(|&id| {
            let output = Placement::of(&self.section(id).name).output;
            is_kept || output == VECTORS || TABLES.contains(&output)
        });
        for id in fixed.chain(variables).filter(|&id| !self.is_duplicate(id)).collect_vec() {
            self.mark(id, search);
        }
    }

    /// The section of a symbol that lies in writable memory.
    fn variable_section(&self, object: usize, symbol: &Symbol) -> Option<SectionId> {
        let Home::Section(index) = symbol.home else { return None };
        let id = SectionId { object, index };
        matches!(self.section(id).kind, SectionKind::Data | SectionKind::Zeros).then_some(id)
    }

    fn mark(&mut self, id: SectionId, search: &mut Search) {
        if self.section(id).kind != SectionKind::Note && !self.live[id.object][id.index] {
            self.live[id.object][id.index] = true;
            search.worklist.push(id);
        }
    }

    /// A program may walk a section of its own naming from a label in one file to a label in
    /// another, so all of it stays if any does.
    fn mark_whole(&mut self, output: &str, search: &mut Search) {
        let parts = self.wholes.get_mut(output).map(std::mem::take);
        parts.into_iter().flatten().for_each(|id| self.mark(id, search));
    }

    fn propagate(&mut self, search: &mut Search) {
        while let Some(section) = search.worklist.pop() {
            let object = self.objects[section.object].clone();
            self.mark_whole(Placement::of(&object.sections[section.index].name).output, search);
            for relocation in &object.sections[section.index].relocations {
                let symbol = SymbolId { object: section.object, index: relocation.symbol };
                if relocation.kind.is_thread_local() {
                    let place = self.describe(section, relocation.offset);
                    let cause = "is in thread-local storage, which is not supported";
                    self.report(format!("{place}: `{}` {cause}", self.symbol(symbol).name));
                    break;
                } else if search.seen.insert(symbol) {
                    self.follow(Unresolved { symbol, section, offset: relocation.offset }, search);
                }
            }
        }
    }

    fn follow(&mut self, mention: Unresolved, search: &mut Search) {
        let definition = self.bind(mention.symbol.object, mention.symbol.index);
        if let Some(section) = self.home(definition) {
            return self.mark(section, search);
        }
        let symbol = self.symbol(definition);
        if symbol.home != Home::Undefined {
            return;
        }
        let name = symbol.name.clone();
        match Boundary::named(&name) {
            Some(Boundary::Start(output) | Boundary::Stop(output)) if !TABLES.contains(&output) => {
                if !self.wholes.contains_key(output) {
                    search.unresolved.push(mention);
                }
                self.mark_whole(output, search);
            }
            Some(_) => {}
            None => search.unresolved.push(mention),
        }
    }

    /// The undefined symbols that must be defined. A weak one may stay 0.
    fn missing<'a>(&self, all: &'a [Unresolved]) -> impl Iterator<Item = (&str, &'a Unresolved)> {
        let mentions = all.iter().map(|it| (self.symbol(it.symbol), it));
        let strong = mentions.filter(|(symbol, _)| symbol.binding != Binding::Weak);
        strong.map(|(symbol, mention)| (&*symbol.name, mention))
    }

    fn undefined(&self, name: &str, mention: &Unresolved) -> Error {
        let hint = self.hint(name);
        if name == "main" && hint.is_empty() {
            return Error::new(crate::NO_MAIN);
        }
        let place = self.describe(mention.section, mention.offset);
        let user = &self.objects[mention.section.object];
        let error = (user.undefined_in_text(name, &hint))
            .unwrap_or_else(|| Error::new(format!("{place}: undefined symbol `{name}`{hint}")));
        Error { culprit: Some(Box::new(Culprit::Undefined { name: name.into(), hint })), ..error }
    }

    fn hint(&self, name: &str) -> String {
        let is_it = |symbol: &Symbol| symbol.binding == Binding::Local && symbol.name == name;
        let mut users = self.objects.iter().zip(&self.roles).filter(|it| *it.1 != Role::BuiltIn);
        let owner = users.find(|(object, _)| object.symbols.iter().any(is_it));
        let hint = owner
            .map(|it| format!("; {} has one, but it is `static` or lacks `.globl`", it.0.name));
        hint.unwrap_or_default()
    }

    /// Other systems' start-up code runs the sections `.init` and `.fini`, but ours does not.
    fn refuse_unrun_code(&mut self) {
        if self.lookup(ENTRY).is_none_or(|entry| self.roles[entry.object] != Role::BuiltIn) {
            return;
        }
        for name in [".init", ".fini"] {
            let mut parts = self.wholes.get(name).into_iter().flatten();
            if let Some(id) = parts.find(|&&id| self.section(id).size > 0) {
                let file = &self.objects[id.object].name;
                let advice = format!("put a function's address in {name}_array");
                self.report(format!("{file}: nothing runs section {name}; {advice}"));
            }
        }
    }

    /// Sections that are not loaded stay if anything else of their object does.
    fn keep_notes(&mut self) {
        for (object, live) in self.objects.iter().zip(&mut self.live) {
            let is_used = live.contains(&true);
            for (section, live) in object.sections.iter().zip(live) {
                let is_stripped = self.options.strip && section.name.starts_with(".debug");
                let is_note = section.kind == SectionKind::Note && section.size > 0;
                *live |= is_used && is_note && !is_stripped;
            }
        }
    }
}
