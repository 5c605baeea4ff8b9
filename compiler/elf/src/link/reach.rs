//! Finds the sections that the program reaches, by following relocations from the roots.
//!
//! The search goes in waves: when it runs dry, the library is asked for all the names that are
//! still undefined, so it compiles only what is needed and can do that in parallel.

use super::Library;
use super::layout::Boundary;
use super::resolve::{ENTRY, Program, Role, SectionId, SymbolId};
use crate::error::MOST_ERRORS;
use crate::file::Home;
use crate::placement::{TABLES, VECTORS};
use crate::{Binding, Culprit, Error, Errors, Placement, SectionKind, SymbolType};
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
            let mut wanted: Vec<_> =
                self.missing(&search.unresolved).map(|(name, _)| name).collect();
            wanted.sort_unstable();
            wanted.dedup();
            wanted.retain(|name| !search.handled.contains(*name));
            if wanted.is_empty() {
                break;
            }
            search.handled.extend(wanted.iter().map(|&name| name.to_owned()));
            library(&wanted)?.into_iter().for_each(|object| self.add(object, Role::BuiltIn));
        }
        self.report_undefined(&search);
        self.refuse_unrun_code();
        self.keep_notes();
        self.check()
    }

    /// The section that holds the entry point or, without one, the first code.
    pub fn first_section(&self) -> Option<SectionId> {
        self.lookup(ENTRY).and_then(|entry| self.home(entry)).or_else(|| {
            let mut sections = (0..self.objects.len()).flat_map(|object| self.sections_of(object));
            sections
                .find(|&id| self.section(id).kind == SectionKind::Code && self.section(id).size > 0)
        })
    }

    /// Besides the vectors and the constructors, the variables that the user's objects export are
    /// kept, because a debugger or a grader may name them.
    fn mark_roots(&mut self, number: usize, search: &mut Search) {
        let object = self.objects[number].clone();
        for id in self.sections_of(number) {
            let output = Placement::of(&self.section(id).name).output;
            let is_kept = self.options.keep_everything && self.roles[number] != Role::BuiltIn;
            if (output == VECTORS || TABLES.contains(&output) || is_kept) && !self.is_duplicate(id)
            {
                self.mark(id, search);
            }
        }
        let is_users = self.roles[number] == Role::Named;
        for symbol in
            object.externals().filter(|symbol| is_users && symbol.kind != SymbolType::Function)
        {
            if let Home::Section(index) = symbol.home
                && matches!(object.sections[index].kind, SectionKind::Data | SectionKind::Zeros)
                && !self.is_duplicate(SectionId { object: number, index })
            {
                self.mark(SectionId { object: number, index }, search);
            }
        }
    }

    fn mark(&mut self, id: SectionId, search: &mut Search) {
        if self.section(id).kind != SectionKind::Note && !self.is_live(id) {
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
                    let (place, name) =
                        (self.describe(section, relocation.offset), &self.symbol(symbol).name);
                    self.report(format!(
                        "{place}: `{name}` is in thread-local storage, which is not supported"
                    ));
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
                if self.wholes.contains_key(output) {
                    self.mark_whole(output, search);
                } else {
                    search.unresolved.push(mention);
                }
            }
            Some(_) => {}
            None => search.unresolved.push(mention),
        }
    }

    /// The undefined symbols that must be defined. A weak one may stay 0.
    fn missing<'a>(
        &'a self,
        unresolved: &'a [Unresolved],
    ) -> impl Iterator<Item = (&'a str, &'a Unresolved)> {
        let mentions = unresolved.iter().map(|mention| (self.symbol(mention.symbol), mention));
        mentions
            .filter(|(symbol, _)| symbol.binding != Binding::Weak)
            .map(|(symbol, mention)| (&*symbol.name, mention))
    }

    fn report_undefined(&mut self, search: &Search) {
        let mut reported = FxHashSet::default();
        let fresh = self.missing(&search.unresolved).filter(|&(name, _)| reported.insert(name));
        let errors: Vec<_> =
            fresh.take(MOST_ERRORS).map(|(name, mention)| self.undefined(name, mention)).collect();
        self.errors.extend(errors);
    }

    fn undefined(&self, name: &str, mention: &Unresolved) -> Error {
        let hint = self.hint(name);
        if name == "main" && hint.is_empty() {
            return Error::new(
                "undefined symbol `main`: a program needs one, or `--call` to start elsewhere",
            );
        }
        let message = format!(
            "{}: undefined symbol `{name}`{hint}",
            self.describe(mention.section, mention.offset)
        );
        Error {
            culprit: Some(Box::new(Culprit::Undefined { name: name.to_owned(), hint })),
            ..Error::new(message)
        }
    }

    fn hint(&self, name: &str) -> String {
        let defines = |object: &&std::sync::Arc<crate::Object>| {
            object
                .symbols
                .iter()
                .any(|symbol| symbol.binding == Binding::Local && symbol.name == name)
        };
        match self
            .objects
            .iter()
            .zip(&self.roles)
            .filter(|part| *part.1 != Role::BuiltIn)
            .map(|part| part.0)
            .find(defines)
        {
            Some(object) => {
                format!("; {} has one, but it is `static` or lacks `.globl`", object.name)
            }
            None => String::new(),
        }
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
                self.report(format!(
                    "{file}: nothing runs section {name}; put a function's address in {name}_array"
                ));
            }
        }
    }

    /// Sections that are not loaded stay if anything else of their object does.
    fn keep_notes(&mut self) {
        for (object, live) in self.objects.iter().zip(&mut self.live) {
            let is_used = live.contains(&true);
            for (section, live) in object.sections.iter().zip(live) {
                let is_stripped = self.options.strip && section.name.starts_with(".debug");
                *live |= is_used
                    && section.kind == SectionKind::Note
                    && section.size > 0
                    && !is_stripped;
            }
        }
    }
}
