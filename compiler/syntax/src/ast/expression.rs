//! Expressions (C11 6.5) and decoded literals (6.4.4, 6.4.5).

use super::{BinaryOp, Designator, Id, InitializerList, List, Stmt, TypeName};
use crate::{Name, Position, Span};

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// The field `at` is the place of an operator or of a member's name, for diagnostics.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// Also `__func__`, `true`, `false`, `nullptr`, and the built-in functions that take only values.
    Name(Name),
    /// `longs` counts the `l`s of the suffix. The type is the first of its list that fits (6.4.4.1).
    Integer {
        value: u64,
        decimal: bool,
        unsigned: bool,
        longs: u8,
    },
    /// The value is already rounded, once, to the type.
    Float {
        value: f64,
        suffix: FloatSuffix,
    },
    /// The value is final: `'\xff'` is -1, `'ab'` is 0x6162 and `U'\xffffffff'` is positive.
    Character {
        value: i64,
        encoding: Encoding,
    },
    String(Id<StringLiteral>),
    /// A list of numbers from `#embed`: the bytes of the name. A comma is on each side of it.
    Embedded(Name),
    Unary {
        op: UnaryOp,
        operand: Id<Expr>,
    },
    Binary {
        op: BinaryOp,
        left: Id<Expr>,
        right: Id<Expr>,
        at: Position,
    },
    /// `target = value`, or with an operator `target op= value`.
    Assign {
        op: Option<BinaryOp>,
        target: Id<Expr>,
        value: Id<Expr>,
        at: Position,
    },
    Comma {
        left: Id<Expr>,
        right: Id<Expr>,
    },
    /// GNU's `a ?: b` has no `then`.
    Conditional {
        condition: Id<Expr>,
        then: Option<Id<Expr>>,
        otherwise: Id<Expr>,
    },
    Cast {
        ty: Id<TypeName>,
        operand: Id<Expr>,
    },
    Call {
        callee: Id<Expr>,
        arguments: List<Id<Expr>>,
    },
    Index {
        base: Id<Expr>,
        index: Id<Expr>,
    },
    Member {
        base: Id<Expr>,
        member: Name,
        arrow: bool,
        at: Position,
    },
    CompoundLiteral {
        ty: Id<TypeName>,
        initializer: Id<InitializerList>,
    },
    Sizeof(TypeOrExpr),
    Alignof(TypeOrExpr),
    Generic {
        control: Id<Expr>,
        associations: List<Association>,
    },
    /// GNU's `({ ... })`. The statement is a block.
    Statement(Id<Stmt>),
    /// GNU's `&&label`.
    LabelAddress(Name),
    /// `__builtin_va_arg(list, ty)`.
    VaArg {
        list: Id<Expr>,
        ty: Id<TypeName>,
    },
    /// `__builtin_convertvector(operand, ty)`.
    ConvertVector {
        operand: Id<Expr>,
        ty: Id<TypeName>,
    },
    /// `__builtin_offsetof(ty, path)`. The path starts with a member and holds no range.
    Offsetof {
        ty: Id<TypeName>,
        path: List<Designator>,
    },
    /// `__builtin_types_compatible_p(first, second)`.
    TypesCompatible(Id<TypeName>, Id<TypeName>),
}

/// The operand of `sizeof`, `_Alignof`, `_Alignas` or `typeof`.
#[derive(Clone, Copy, Debug)]
pub enum TypeOrExpr {
    Type(Id<TypeName>),
    Expr(Id<Expr>),
}

/// One arm of `_Generic`. The `default` arm has no type.
#[derive(Clone, Copy, Debug)]
pub struct Association {
    pub ty: Option<Id<TypeName>>,
    pub value: Id<Expr>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Negate,
    /// `~`
    Complement,
    /// `!`
    Not,
    AddressOf,
    Dereference,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
    /// GNU's `__real__`
    RealPart,
    /// GNU's `__imag__`
    ImaginaryPart,
    /// The suffix `i` of a constant, which is the operand.
    Imaginary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSuffix {
    None,
    Float,
    LongDouble,
}

/// The prefix of a character constant or a string literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    /// `u8`: `unsigned char`, but `char` for a string before C23.
    Utf8,
    /// `u`: `char16_t`, which is `unsigned short`.
    Utf16,
    /// `U`: `char32_t`, which is `unsigned int`.
    Utf32,
    /// `L`: `wchar_t`, which is `int`.
    Wide,
}

impl Encoding {
    /// The size of a code unit in bytes.
    pub fn unit_size(self) -> u32 {
        match self {
            Self::Plain | Self::Utf8 => 1,
            Self::Utf16 => 2,
            Self::Utf32 | Self::Wide => 4,
        }
    }
}

/// Adjacent string literals, joined and decoded.
#[derive(Clone, Copy, Debug)]
pub struct StringLiteral {
    pub encoding: Encoding,
    /// The elements of the array, each with its most significant byte first, without the terminating zero.
    pub bytes: List<u8>,
    pub span: Span,
}
