//! Variables and functions.

use cpu0_syntax::{Name, Span};

use super::{Attributes, GlobalId, LabelId, LocalId, StmtId};
use crate::types::Type;

/// An automatic variable or a parameter.
#[derive(Debug, Default)]
pub(crate) struct Local {
    /// `None` for one that the checker made up.
    pub name: Option<Name>,
    pub ty: Type,
    pub alignment: Option<u32>,
    pub span: Span,
    pub is_parameter: bool,
    /// A parameter that was written as an array.
    pub was_array: bool,
    pub is_register: bool,
    pub is_constexpr: bool,
    /// From `register int x asm("$4")`.
    pub fixed_register: Option<Box<str>>,
    /// How often it is named, and how many of those times merely to assign to it.
    pub mentions: u32,
    pub assignments: u32,
    pub may_be_unused: bool,
}

/// A function, or an object of static storage duration.
#[derive(Debug, Default)]
pub(crate) struct Global {
    pub name: String,
    /// Its name in the object file, where that differs.
    pub symbol: Option<String>,
    pub origin: Origin,
    /// The composite of all its declarations so far.
    pub ty: Type,
    pub span: Span,
    pub is_internal: bool,
    pub is_constexpr: bool,
    pub is_thread_local: bool,
    pub contents: Contents,
    /// Where its initialiser ends: beyond its type, if that sets a flexible array member.
    pub initialized_size: u32,
    pub attributes: Attributes,
    pub is_used: bool,
    /// Some declaration says `inline`.
    pub is_inline: bool,
    /// The definition serves calls from this file only (6.7.4p7).
    pub is_inline_only: bool,
}

impl Global {
    pub fn is_defined(&self) -> bool {
        !matches!(self.contents, Contents::Unknown)
    }

    pub fn definition(&self) -> Option<&Definition> {
        let Contents::Code(definition) = &self.contents else { return None };
        Some(definition)
    }

    /// Its name in the object file, unless the compiler is to make one up.
    pub fn linked_name(&self) -> Option<&str> {
        let has_linkage = matches!(self.origin, Origin::Linked | Origin::Implicit);
        self.symbol.as_deref().or(has_linkage.then_some(&self.name))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    /// A name with linkage.
    #[default]
    Linked,
    /// A call to a function that had not been declared.
    Implicit,
    StaticLocal,
    /// A string literal, or other read-only data of the compiler's making.
    Text,
    CompoundLiteral,
    /// A compound literal that says `static`, and so outlives any function around it.
    StaticLiteral,
}

#[derive(Debug, Default)]
pub(crate) enum Contents {
    /// Defined elsewhere, if at all.
    #[default]
    Unknown,
    /// Zeros, unless a later declaration says otherwise (6.9.2p2).
    Tentative,
    Data(Image),
    /// A function whose body is being checked.
    Pending,
    Code(Box<Definition>),
    /// It is another name for that one.
    Alias(GlobalId),
}

/// Static data: disjoint pieces by rising offset, and zeros elsewhere.
pub(crate) type Image = Vec<(u32, Datum)>;

#[derive(Clone, Debug)]
pub(crate) enum Datum {
    Bytes(Vec<u8>),
    Address(GlobalId, i32),
}

impl Datum {
    pub fn size(&self) -> u32 {
        match self {
            Datum::Bytes(bytes) => bytes.len() as u32,
            Datum::Address(..) => 4,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Definition {
    /// Each parameter, and the type in which it arrives: without a prototype, a promoted one.
    pub parameters: Vec<(LocalId, Type)>,
    pub body: StmtId,
    /// The labels whose address is taken. The "address" of each is its position plus one.
    pub numbered_labels: Vec<LabelId>,
    /// The closing brace.
    pub end: Span,
}
