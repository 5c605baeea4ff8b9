//! Which identifiers are typedef names at the parser's place (C11 6.2.1, 6.7.8).
//!
//! One table holds the answer for every name, and a log holds the declarations that changed it. A
//! scope needs no opening: to leave one is to undo the changes made since its first token. That
//! suits an LR parser, which does not know what a `(` begins until it has read on.

use rustc_hash::FxHashMap;

use crate::Name;
use crate::ast::{Declarator, Id};

pub struct Scopes {
    is_type: Vec<bool>,
    /// Each name whose entry was flipped, with the index of a token of its declaration.
    log: Vec<(Name, usize)>,
    /// By the index of a parameter list's declarator: the meanings that held at its end, where they
    /// differ from those outside.
    prototypes: FxHashMap<usize, Vec<(Name, bool)>>,
}

impl Scopes {
    pub fn new(names: usize) -> Scopes {
        Scopes { is_type: vec![false; names], log: Vec::new(), prototypes: FxHashMap::default() }
    }

    pub fn is_type(&self, name: Name) -> bool {
        self.is_type[name.index()]
    }

    pub fn declare(&mut self, name: Name, is_type: bool, token: usize) {
        if std::mem::replace(&mut self.is_type[name.index()], is_type) != is_type {
            self.log.push((name, token));
        }
    }

    /// Leaves the scope that starts at a token.
    pub fn leave(&mut self, start: usize) {
        while let Some((name, _)) = self.log.pop_if(|&mut (_, token)| token >= start) {
            self.is_type[name.index()] ^= true;
        }
    }

    /// Leaves a parameter list, but remembers it, since a function's body may follow.
    pub fn leave_prototype(&mut self, prototype: Id<Declarator>, start: usize) {
        let inside = self.log.iter().rev().take_while(|&&(_, token)| token >= start);
        let meanings: Vec<_> = inside.map(|&(name, _)| (name, self.is_type(name))).collect();
        if !meanings.is_empty() {
            self.prototypes.insert(prototype.index(), meanings);
            self.leave(start);
        }
    }

    pub fn reenter_prototype(&mut self, prototype: Id<Declarator>, start: usize) {
        for (name, is_type) in self.prototypes.remove(&prototype.index()).unwrap_or_default() {
            self.declare(name, is_type, start);
        }
    }
}
