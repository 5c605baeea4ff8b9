//! Statements, and the labels and guards that jumps deal with.

use std::borrow::Cow;

use cpu0_syntax::Span;

use super::{ExprId, GlobalId, GuardId, InitializerId, LabelId, LocalId, StmtId};

#[derive(Debug)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum StmtKind {
    /// Its end leaves the guards that were entered in it.
    Block(Vec<StmtId>),
    Expr(ExprId),
    Declare(LocalId, Option<InitializerId>),
    /// Takes this many bytes from the stack for a variable-length array.
    DeclareArray(LocalId, ExprId),
    /// A static local comes into scope.
    DeclareStatic(GlobalId),
    Enter(GuardId),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    Loop(Loop),
    Switch(Switch),
    Label(LabelId),
    Goto(LabelId),
    /// The operand is a label's number: see [`super::Definition::numbered_labels`].
    ComputedGoto(ExprId),
    Return(Option<ExprId>),
    Asm(Box<Asm>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopKind {
    While,
    Do,
    For,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub kind: LoopKind,
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: StmtId,
    /// Where `continue` goes.
    pub next: LabelId,
    /// Where `break` goes.
    pub end: LabelId,
}

#[derive(Debug)]
pub(crate) struct Switch {
    pub value: ExprId,
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
    pub body: StmtId,
    pub end: LabelId,
}

/// The values from `first` to `first + span`, as bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub first: u64,
    pub span: u64,
    pub label: LabelId,
}

#[derive(Debug)]
pub(crate) struct Asm {
    /// In the form of [`cpu0_ir::Assembly::template`].
    pub template: String,
    pub operands: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
    /// Where an `asm goto` may go.
    pub labels: Vec<LabelId>,
}

#[derive(Debug)]
pub(crate) enum AsmOperand {
    /// `output` is an lvalue, whose old value is the input if the operand `is_updated`.
    Register {
        input: Option<ExprId>,
        output: Option<ExprId>,
        is_updated: bool,
        fixed: Option<String>,
    },
    Immediate(ExprId),
    Memory(ExprId),
}

#[derive(Debug)]
pub(crate) struct Label {
    /// What to call its block.
    pub name: Cow<'static, str>,
    /// The innermost guard around it.
    pub guard: Option<GuardId>,
}

/// A stretch of a function that no jump may enter, and that may need tidying when it is left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guard {
    pub kind: GuardKind,
    pub parent: Option<GuardId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum GuardKind {
    /// The scope of a variable-length array. The local remembers the top of the stack before it.
    Stack(LocalId),
    /// The scope of any other name with a variably modified type (C11 6.8.6.1p1), or of an array
    /// that `alloca` keeps on the stack.
    VariableType,
    /// The scope of a variable with the `cleanup` attribute, and the call that ends it.
    Cleanup(ExprId),
    StatementExpression,
}
