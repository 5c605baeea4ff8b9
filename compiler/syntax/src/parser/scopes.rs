//! Which identifiers are typedef names at the parser's place (C11 6.2.1, 6.7.8).
//!
//! One table holds the answer for every name, and a log holds the declarations that changed it. A
//! scope needs no opening: to leave one is to undo the changes made since its first token. That
//! suits an LR parser, which does not know what a `(` begins until it has read on.

use rustc_hash::FxHashMap;

use crate::Name;
use crate::ast::{Declarator, Id};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Variable,
    Type,
    /// One of C23's new words, which the program has not declared.
    Unclaimed,
}

pub struct Scopes {
    bindings: Vec<Binding>,
    /// Each name whose entry was changed, the entry before, and the index of a token of its declaration.
    log: Vec<(Name, Binding, usize)>,
    /// By the index of a parameter list's declarator: the meanings that held at its end, where they
    /// differ from those outside.
    prototypes: FxHashMap<usize, Vec<(Name, bool)>>,
}

impl Scopes {
    pub fn new(names: usize, new_words: impl Iterator<Item = Name>) -> Scopes {
        let mut bindings = vec![Binding::Variable; names];
        new_words.for_each(|name| bindings[name.index()] = Binding::Unclaimed);
        Scopes { bindings, log: Vec::new(), prototypes: FxHashMap::default() }
    }

    pub fn binding(&self, name: Name) -> Binding {
        self.bindings[name.index()]
    }

    pub fn is_type(&self, name: Name) -> bool {
        self.binding(name) == Binding::Type
    }

    pub fn declare(&mut self, name: Name, is_type: bool, token: usize) {
        let binding = if is_type { Binding::Type } else { Binding::Variable };
        let before = std::mem::replace(&mut self.bindings[name.index()], binding);
        if before != binding {
            self.log.push((name, before, token));
        }
    }

    /// Leaves the scope that starts at a token.
    pub fn leave(&mut self, start: usize) {
        while let Some((name, before, _)) = self.log.pop_if(|&mut (.., token)| token >= start) {
            self.bindings[name.index()] = before;
        }
    }

    /// Leaves a parameter list, but remembers it, since a function's body may follow.
    pub fn leave_prototype(&mut self, prototype: Id<Declarator>, start: usize) {
        let inside = self.log.iter().rev().take_while(|&&(.., token)| token >= start);
        let meanings: Vec<_> = inside.map(|&(name, ..)| (name, self.is_type(name))).collect();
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
