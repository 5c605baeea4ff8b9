//! A program's inputs, each as far as it goes on its own.
//!
//! Every input keeps its place, since the linker's choices depend on the order.

use cpu0_elf::{Linkable, Object};
use cpu0_ir::Module;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Parts {
    /// With the names of their files.
    pub modules: Vec<(String, Module)>,
    /// The command line, with a gap for each module.
    pub places: Vec<Option<Linkable>>,
}

impl Parts {
    /// The objects and archives.
    pub fn files(&self) -> impl Iterator<Item = &Linkable> {
        self.places.iter().flatten()
    }

    pub fn binaries(&self) -> impl Iterator<Item = &Object> {
        self.files().flat_map(Linkable::objects).map(Arc::as_ref)
    }

    /// The command line, with the modules' objects in their places. One for the whole program
    /// takes the first place. The caller that `--call` adds goes in front, like start-up code.
    pub fn with(&self, mut compiled: Vec<Object>) -> Vec<Linkable> {
        let gaps = self.places.iter().filter(|place| place.is_none()).count();
        let added = compiled.split_off(gaps.min(compiled.len()));
        let mut compiled = compiled.into_iter().map(Linkable::from);
        let placed =
            self.places.iter().filter_map(|place| place.clone().or_else(|| compiled.next()));
        added.into_iter().map(Linkable::from).chain(placed).collect()
    }
}
