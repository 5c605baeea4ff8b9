//! Finds the sections that the program reaches, by following relocations from the roots.
//!
//! The search goes in waves: when it runs dry, the library is asked for all the names that are
//! still undefined, so it compiles only what is needed and can do that in parallel.

use super::Library;
use super::layout::{Boundary, FINI_ARRAY, INIT_ARRAY, VECTORS, output_name};
use super::resolve::{ENTRY, Program, SectionId, SymbolId};
use crate::error::MOST_ERRORS;
use crate::file::Home;
use crate::{Binding, Culprit, Error, Errors, SectionKind, SymbolType};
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
    /// The names that the library was asked for, or whose sections were kept for their bounds.
    handled: FxHashSet<String>,
}

impl Program {
    pub fn reach(&mut self, library: Library<'_>) -> Result<(), Errors> {
        let mut search = Search::default();
        let mut sections = self.objects.iter().flat_map(|object| &object.sections);
        if self.lookup(ENTRY).is_none() && !sections.any(|section| section.name == VECTORS) {
            library(&[ENTRY])?.into_iter().for_each(|object| self.add(object, true));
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
            library(&wanted)?.into_iter().for_each(|object| self.add(object, true));
        }
        self.report_undefined(&search);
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
            let section = self.section(id);
            let is_root = [VECTORS, INIT_ARRAY, FINI_ARRAY].contains(&output_name(section));
            if is_root || self.options.keep_everything && number < self.own {
                self.mark(id, search);
            }
        }
        let is_users = number < self.named || number + 1 == self.own;
        for symbol in
            object.externals().filter(|symbol| is_users && symbol.kind != SymbolType::Function)
        {
            if let Home::Section(index) = symbol.home
                && matches!(object.sections[index].kind, SectionKind::Data | SectionKind::Zeros)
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

    fn propagate(&mut self, search: &mut Search) {
        while let Some(section) = search.worklist.pop() {
            let object = self.objects[section.object].clone();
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
            Some(Boundary::Start(output) | Boundary::Stop(output)) => {
                let all = (0..self.objects.len()).flat_map(|object| self.sections_of(object));
                let members: Vec<_> =
                    all.filter(|&id| output_name(self.section(id)) == output).collect();
                if members.is_empty() && !output.starts_with('.') {
                    search.unresolved.push(mention);
                } else if search.handled.insert(name.clone()) && !output.starts_with('.') {
                    members.into_iter().for_each(|id| self.mark(id, search));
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
        match self.objects[..self.own].iter().find(defines) {
            Some(object) => {
                format!("; {} has one, but it is `static` or lacks `.globl`", object.name)
            }
            None => String::new(),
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
