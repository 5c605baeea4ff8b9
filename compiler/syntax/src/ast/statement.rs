//! Statements (C11 6.8).

use super::{Attribute, Declaration, Expr, Id, Identifier, List, StaticAssert, StringLiteral};
use crate::Span;

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// As in C23, a label is an item of its block and does not own the statement after it, so a run of
/// `case`s adds no depth. A labelled body, as in `if (c) done: return;`, is wrapped in a block.
#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    Empty,
    Expr(Id<Expr>),
    Declaration(Id<Declaration>),
    StaticAssert(Id<StaticAssert>),
    Block(List<Id<Stmt>>),
    If {
        condition: Id<Expr>,
        then: Id<Stmt>,
        otherwise: Option<Id<Stmt>>,
    },
    Switch {
        value: Id<Expr>,
        body: Id<Stmt>,
    },
    While {
        condition: Id<Expr>,
        body: Id<Stmt>,
    },
    DoWhile {
        body: Id<Stmt>,
        condition: Id<Expr>,
    },
    /// `init` is an `Empty`, `Expr`, `Declaration` or `StaticAssert` statement.
    For {
        init: Id<Stmt>,
        condition: Option<Id<Expr>>,
        step: Option<Id<Expr>>,
        body: Id<Stmt>,
    },
    Label(Identifier),
    /// GNU's `case value ... last:` has a `last`.
    Case {
        value: Id<Expr>,
        last: Option<Id<Expr>>,
    },
    Default,
    /// Attributes before a statement: `fallthrough`, or those of the label just before them.
    Attributes(List<Attribute>),
    /// GNU's `__label__ a, b;`: these labels are local to the enclosing block.
    LocalLabels(List<Identifier>),
    Goto(Identifier),
    /// GNU's `goto *address;`.
    ComputedGoto(Id<Expr>),
    Continue,
    Break,
    Return(Option<Id<Expr>>),
    Asm(Id<Asm>),
}

/// `asm volatile (template : outputs : inputs : clobbers : labels)`.
#[derive(Clone, Copy, Debug)]
pub struct Asm {
    pub template: Id<StringLiteral>,
    /// Whether a colon follows the template. Without one, `%` in it has no special meaning.
    pub extended: bool,
    pub outputs: List<AsmOperand>,
    pub inputs: List<AsmOperand>,
    pub clobbers: List<Id<StringLiteral>>,
    /// The targets of `asm goto`.
    pub labels: List<Identifier>,
}

/// `[name] "constraint" (value)`.
#[derive(Clone, Copy, Debug)]
pub struct AsmOperand {
    pub name: Option<Identifier>,
    pub constraint: Id<StringLiteral>,
    pub value: Id<Expr>,
}
