//! Chooses the members of archives.
//!
//! As in GNU ld, an archive is searched where it stands, for the names that are undefined there.
//! Where ld would then fail, because a name was asked for too late, all archives are searched again.

use super::layout::Boundary;
use super::resolve::{ENTRY, Program, Role};
use super::{Library, Linkable};
use crate::file::{Home, Object, Symbol};
use crate::{Binding, Errors, SymbolType};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

impl Program {
    pub fn load(&mut self, files: &[Linkable], library: Library<'_>) -> Result<(), Errors> {
        let (archives, objects): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| matches!(file, Linkable::Archive(_)));
        // The start-up code is not loaded yet, so ask on its behalf.
        let mut objects = objects.into_iter().flat_map(Linkable::objects);
        if !objects.any(|object| object.defined_names().any(|name| name == ENTRY)) {
            self.wanted.extend([ENTRY, "main"].map(str::to_owned));
        }
        for file in files {
            match file {
                Linkable::Object(object) => self.add(object.clone(), Role::Named),
                Linkable::Archive(archive) => self.search(&archive.members, |program, symbol| {
                    program.lacks(&symbol.name) || program.would_initialise_common(symbol)
                }),
            }
        }
        let is_built_in = |name: &str| {
            let defines = |object: &Arc<Object>| object.defined_names().any(|own| own == name);
            Boundary::named(name).is_some()
                || library(&[name]).is_ok_and(|objects| objects.iter().any(defines))
        };
        let members = Vec::from_iter(archives.into_iter().flat_map(Linkable::objects).cloned());
        self.search(&members, |program, symbol| {
            program.lacks(&symbol.name) && !is_built_in(&symbol.name)
        });
        self.allocate_commons();
        self.check()
    }

    /// Goes round and round the members, and takes each that has a needed definition.
    fn search(&mut self, members: &[Arc<Object>], is_needed: impl Fn(&Program, &Symbol) -> bool) {
        // Only a member that defines a name which has come up since is worth another look.
        let mut providers: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (number, member) in members.iter().enumerate() {
            member.defined_names().for_each(|name| providers.entry(name).or_default().push(number));
        }
        let (mut candidates, mut next) = (BTreeSet::from_iter(0..members.len()), 0);
        let mut is_taken = vec![false; members.len()];
        while let Some(&number) = candidates.range(next..).next().or(candidates.first()) {
            candidates.remove(&number);
            next = number + 1;
            let member = &members[number];
            if !is_taken[number] && member.definitions().any(|symbol| is_needed(self, symbol)) {
                is_taken[number] = true;
                self.add(member.clone(), Role::Member);
                let names = member.external_names();
                candidates.extend(names.filter_map(|name| providers.get(name)).flatten());
            }
        }
    }

    /// A weak reference takes no member, and a weak definition is as good as any.
    fn lacks(&self, name: &str) -> bool {
        self.wanted.contains(name) && self.lookup(name).is_none()
    }

    /// Whether this is a real variable for a name that is only common so far.
    fn would_initialise_common(&self, symbol: &Symbol) -> bool {
        self.is_common(&symbol.name)
            && symbol.home != Home::Common
            && symbol.binding == Binding::Global
            && symbol.kind != SymbolType::Function
    }
}
