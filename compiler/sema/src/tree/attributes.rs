//! What GNU attributes and C11's specifiers say of a function, an object or a type.

use cpu0_ir::{Effects, Inlining};
use cpu0_syntax::ast::{self, Id};

use crate::types::Rank;

/// All that the attributes of a declaration say.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Attributes {
    /// Also from `_Alignas`.
    pub alignment: Option<u32>,
    pub section: Option<Id<ast::StringLiteral>>,
    pub weak: bool,
    pub alias: Option<Id<ast::StringLiteral>>,
    /// The priorities with which it runs before `main`, and after.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub naked: bool,
    /// The declaration is the library's, and gives way to one of the program's.
    pub yielding: bool,
    /// From `common` or `nocommon`.
    pub common: Option<bool>,
    pub used: bool,
    pub no_return: bool,
    pub returns_twice: bool,
    pub interrupt: bool,
    pub inlining: Inlining,
    pub effects: Effects,
    pub packed: bool,
    pub unused: bool,
    pub may_alias: bool,
    pub gnu_inline: bool,
    pub deprecated: bool,
    pub must_use: bool,
    /// Among them is one of C23's that no variable can have.
    pub needs_function: bool,
    pub format: Option<Format>,
    pub mode: Option<Rank>,
    pub vector_size: Option<i32>,
    pub cleanup: Option<Id<ast::Expr>>,
}

impl Attributes {
    /// One that it has of those that only a function may have.
    pub fn for_functions(&self) -> Option<&'static str> {
        let all = [
            ("constructor", self.constructor.is_some()),
            ("destructor", self.destructor.is_some()),
            ("naked", self.naked),
        ];
        all.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }

    /// Adds what another declaration of the same function or object says.
    pub fn merge(&mut self, other: &Attributes) {
        self.alignment = self.alignment.max(other.alignment);
        self.section = self.section.or(other.section);
        self.weak |= other.weak;
        self.alias = self.alias.or(other.alias);
        self.constructor = self.constructor.or(other.constructor);
        self.destructor = self.destructor.or(other.destructor);
        self.naked |= other.naked;
        self.common = self.common.or(other.common);
        self.used |= other.used;
        self.no_return |= other.no_return;
        self.returns_twice |= other.returns_twice;
        self.interrupt |= other.interrupt;
        if other.inlining != Inlining::Default {
            self.inlining = other.inlining;
        }
        self.effects = self.effects.min(other.effects);
        self.unused |= other.unused;
        self.gnu_inline |= other.gnu_inline;
        self.deprecated |= other.deprecated;
        self.must_use |= other.must_use;
        self.format = other.format.or(self.format);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Print,
    Scan,
}

/// Where a function's format and the arguments for it are, counting from 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    pub family: Family,
    pub string: u8,
    /// `None` if they come in a `va_list`.
    pub first_argument: Option<u8>,
}
