//! Expressions and initialisers.

use cpu0_ir as ir;
use cpu0_syntax::Span;

use super::{ExprId, GlobalId, InitializerId, LocalId, StmtId};
use crate::types::{BitField, Type};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ExprKind {
    /// Something that has been reported.
    Error,
    /// The bits of a scalar, as in [`ir::Op::Const`].
    Constant(u64),

    // These designate an object or a function.
    Local(LocalId),
    Global(GlobalId),
    Dereference(ExprId),
    /// The base may also be a value, such as the result of a call.
    Member {
        base: ExprId,
        offset: u32,
        bits: Option<BitField>,
    },
    CompoundLiteral(LocalId, InitializerId),

    // These compute a value.
    Load(ExprId),
    /// Also the decay of an array or a function.
    Address(ExprId),
    /// A complex number or a vector, with a part for each lane.
    Lanes(InitializerId),
    /// Between scalar types, or to `void`.
    Convert(ExprId),
    /// The same bits, between an integer and a floating type.
    Reinterpret(ExprId),
    Unary(ir::UnaryOp, ExprId),
    Binary(ir::BinaryOp, ExprId, ExprId),
    Compare(ir::Predicate, ExprId, ExprId),
    Not(ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    /// A pointer plus a number of bytes.
    Offset(ExprId, ExprId),
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Comma(ExprId, ExprId),
    Assign {
        target: ExprId,
        value: ExprId,
    },
    /// A compound assignment, `++` or `--`. It evaluates `operand` and `target` once each, and
    /// stores `result`, in which they appear as `Operand` and `OldValue`.
    Update {
        target: ExprId,
        operand: ExprId,
        result: ExprId,
        yields_old: bool,
    },
    Operand,
    OldValue,
    Call {
        callee: ExprId,
        arguments: Arguments,
    },
    /// The block of a statement expression, which leaves its value in a hidden local.
    Statement(StmtId),
    /// The address of the first variadic argument.
    VariadicStart,
    /// Takes the next argument from the `va_list` that the operand designates.
    VariadicNext(ExprId),
    Allocate(ExprId),
    Frame(ir::FramePart),
    /// Stores the wrapped result of an operation on two integers of any types in an object,
    /// and tells whether it differs from the true one.
    Overflow {
        op: ir::BinaryOp,
        operands: [ExprId; 2],
        result: ExprId,
    },
    /// No access to memory may be moved across it.
    Fence,
    Unreachable,
}

/// A range of [`super::Program::arguments`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arguments {
    pub start: u32,
    pub end: u32,
}

/// The initial value of an object: disjoint parts by rising offset, and zeros elsewhere.
#[derive(Debug, Default)]
pub(crate) struct Initializer {
    /// By rising offset.
    pub setups: Vec<Setup>,
    pub parts: Vec<Part>,
}

/// Computes a length, or a value that several parts share, after the parts below `offset` and before the rest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setup {
    pub offset: u32,
    pub effect: ExprId,
}

impl Initializer {
    /// The offset of the byte after its last part.
    pub fn end(&self) -> u32 {
        self.parts.last().map_or(0, |last| last.extent().end.div_ceil(8) as u32)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub offset: u32,
    /// Less than the value's size only where an array has no room for all of a string.
    pub size: u32,
    pub bits: Option<BitField>,
    /// Already of the type of the subobject.
    pub value: ExprId,
}

impl Part {
    /// The bits that it covers, numbered in allocation order.
    pub fn extent(&self) -> std::ops::Range<u64> {
        let start = u64::from(self.offset) * 8 + self.bits.map_or(0, |bits| bits.first_bit.into());
        start..start + self.bits.map_or(u64::from(self.size) * 8, |bits| bits.width.into())
    }
}
