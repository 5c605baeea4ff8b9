//! Scopes (C11 6.2.1). Each name points at its innermost binding, and each binding at the one it
//! hides, so looking a name up takes one step however deep the scopes are.

use cpu0_syntax::{Name, Span};

use super::Checker;
use crate::tree::{GlobalId, LocalId};
use crate::types::Type;

/// What an ordinary identifier stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Local(LocalId),
    /// With the type that the declarations in sight give it (6.2.7p4). Others may say more.
    Global(GlobalId, Type),
    Typedef(Type),
    /// The value's bits, and its type.
    Enumerator(u64, Type),
    /// Nothing, and the user has been told.
    Undeclared,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Binding<T> {
    pub name: Name,
    pub meaning: T,
    pub span: Span,
    hidden: Option<u32>,
}

pub(super) struct Namespace<T> {
    /// By name: a position in `bindings`.
    innermost: Vec<Option<u32>>,
    bindings: Vec<Binding<T>>,
    /// Where each open scope but the file's starts in `bindings`.
    starts: Vec<usize>,
}

impl<T: Copy> Namespace<T> {
    pub fn new(name_count: usize) -> Self {
        Namespace { innermost: vec![None; name_count], bindings: Vec::new(), starts: Vec::new() }
    }

    pub fn find(&self, name: Name) -> Option<Binding<T>> {
        self.innermost[name.index()].map(|position| self.bindings[position as usize])
    }

    /// The binding of a name in the innermost scope itself.
    pub fn find_here(&self, name: Name) -> Option<Binding<T>> {
        let position = self.innermost[name.index()]? as usize;
        (position >= self.start()).then(|| self.bindings[position])
    }

    pub fn count(&self) -> usize {
        self.bindings.len()
    }

    /// Whether a name has been bound since there were `count` bindings.
    pub fn is_bound_since(&self, name: Name, count: usize) -> bool {
        self.innermost[name.index()].is_some_and(|position| position as usize >= count)
    }

    pub fn bind(&mut self, name: Name, meaning: T, span: Span) {
        let hidden = self.innermost[name.index()].replace(self.bindings.len() as u32);
        self.bindings.push(Binding { name, meaning, span, hidden });
    }

    /// Takes the innermost binding of a name out of sight.
    pub fn unbind(&mut self, name: Name) {
        self.innermost[name.index()] = self.find(name).and_then(|binding| binding.hidden);
    }

    /// The bindings of the innermost scope.
    pub fn current(&self) -> &[Binding<T>] {
        &self.bindings[self.start()..]
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.bindings.iter().map(|binding| binding.name)
    }

    /// What a name means, wherever it is bound.
    pub fn meaning(&self, name: Name) -> Option<T> {
        self.find(name).map(|binding| binding.meaning)
    }

    pub fn open(&mut self) {
        self.starts.push(self.bindings.len());
    }

    pub fn close(&mut self) {
        let start = self.starts.pop().expect("scopes open and close in pairs");
        for binding in self.bindings.drain(start..).rev() {
            self.innermost[binding.name.index()] = binding.hidden;
        }
    }

    fn start(&self) -> usize {
        self.starts.last().copied().unwrap_or(0)
    }
}

impl Checker<'_> {
    pub(super) fn at_file_scope(&self) -> bool {
        self.ordinary.starts.is_empty()
    }

    pub(super) fn open_scope(&mut self) {
        self.ordinary.open();
        self.tags.open();
    }

    pub(super) fn close_scope(&mut self) {
        self.ordinary.close();
        self.tags.close();
    }

    /// What an ordinary name means where the program uses it.
    pub(super) fn use_name(&mut self, name: Name, span: Span) -> Option<Meaning> {
        let binding = self.ordinary.find(name)?;
        // A global has its attributes from all its declarations, and is checked by them.
        if !matches!(binding.meaning, Meaning::Global(..)) {
            self.lint_deprecated(name, binding.span, span);
        }
        Some(binding.meaning)
    }

    /// Declares a name without linkage, which a scope may hold only once (6.7p3).
    pub(super) fn bind_unique(&mut self, name: Name, meaning: Meaning, span: Span) {
        if self.at_file_scope() {
            self.withdraw(name);
        }
        if let Some(earlier) = self.ordinary.find_here(name) {
            self.report_redeclaration(earlier, span);
        } else if !self.in_prototype {
            self.lint_shadow(name, span);
        }
        self.ordinary.bind(name, meaning, span);
    }

    pub(super) fn report_redeclaration(&mut self, earlier: Binding<Meaning>, span: Span) {
        let what = match earlier.meaning {
            Meaning::Undeclared => return,
            Meaning::Local(local) if self.program.locals[local].is_parameter => "a parameter",
            Meaning::Global(_, ty) if self.types().is_function(ty) => "a function",
            Meaning::Local(_) | Meaning::Global(..) => "a variable",
            Meaning::Typedef(_) => "a type",
            Meaning::Enumerator(..) => "an enumerator",
        };
        self.error(span, format!("redeclaration of '{}'", self.text(earlier.name)))
            .note(earlier.span, format!("it is already declared here, as {what}"));
    }
}
