//! The typed tree: what the checker makes of a program, and all that lowering sees of it.
//!
//! Nothing is left implicit. Names are resolved, conversions are nodes, pointer arithmetic counts
//! bytes, constants are folded, initialisers are flat, and `break`, `continue` and `case` are
//! ordinary labels and jumps. An expression may have several parents; it is evaluated for each.

use std::borrow::Cow;
use std::ops::Index;

use cpu0_ir::{self as ir, Table};
use cpu0_syntax::{Name, Span};

use crate::types::{BitField, Type, Types};

id_type!(ExprId);
id_type!(StmtId);
id_type!(LocalId);
id_type!(GlobalId);
id_type!(LabelId);
id_type!(GuardId);
id_type!(InitializerId);

/// A checked translation unit.
pub(crate) struct Program {
    pub types: Types,
    pub expressions: Table<ExprId, Expr>,
    /// The lists that [`Arguments`] refer to.
    pub arguments: Vec<ExprId>,
    pub statements: Table<StmtId, Stmt>,
    pub initializers: Table<InitializerId, Initializer>,
    pub locals: Table<LocalId, Local>,
    pub globals: Table<GlobalId, Global>,
    pub labels: Table<LabelId, Label>,
    pub guards: Table<GuardId, Guard>,
    pub assembly: Vec<String>,
}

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
    /// Stores the wrapped result of an operation on two integers of any types in an object,
    /// and tells whether it differs from the true one.
    Overflow {
        op: ir::BinaryOp,
        left: ExprId,
        right: ExprId,
        result: ExprId,
    },
    Unreachable,
}

/// A range of [`Program::arguments`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arguments {
    pub start: u32,
    pub end: u32,
}

/// The initial value of an object: disjoint parts by rising offset, and zeros elsewhere.
#[derive(Debug, Default)]
pub(crate) struct Initializer {
    /// Evaluated first, for their effects.
    pub prelude: Vec<ExprId>,
    pub parts: Vec<Part>,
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
    /// The operand is a label's number: see [`Definition::numbered_labels`].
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
    /// In the form of [`ir::Assembly::template`].
    pub template: String,
    pub operands: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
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
    /// The scope of any other name with a variably modified type (C11 6.8.6.1p1).
    VariableType,
    /// The scope of a variable with the `cleanup` attribute, and the call that ends it.
    Cleanup(ExprId),
    StatementExpression,
}

/// An automatic variable or a parameter.
#[derive(Debug)]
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
    /// From `register int x asm("$4")`.
    pub fixed_register: Option<Box<str>>,
    /// How often it is named, and how many of those times merely to assign to it.
    pub mentions: u32,
    pub assignments: u32,
    pub may_be_unused: bool,
}

/// A function, or an object of static storage duration.
#[derive(Debug)]
pub(crate) struct Global {
    pub name: String,
    /// Its name in the object file, where that differs.
    pub symbol: Option<String>,
    pub origin: Origin,
    /// The composite of all its declarations so far.
    pub ty: Type,
    pub span: Span,
    pub is_internal: bool,
    pub contents: Contents,
    /// Where its initialiser ends: beyond its type, if that sets a flexible array member.
    pub initialized_size: u32,
    pub attributes: crate::check::Attributes,
    pub is_used: bool,
    /// Some declaration says `inline`.
    pub is_inline: bool,
    /// The definition serves calls from this file only (6.7.4p7).
    pub is_inline_only: bool,
}

impl Global {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// A name with linkage.
    Linked,
    /// A call to a function that had not been declared.
    Implicit,
    StaticLocal,
    /// A string literal, or other read-only data of the compiler's making.
    Text,
    CompoundLiteral,
}

#[derive(Debug)]
pub(crate) enum Contents {
    /// Defined elsewhere, if at all.
    Unknown,
    /// Zeros, unless a later declaration says otherwise (6.9.2p2).
    Tentative,
    Data(Image),
    /// A function whose body is being checked.
    Pending,
    Code(Box<Definition>),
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

impl Program {
    pub fn new() -> Program {
        Program {
            types: Types::new(),
            expressions: Table::default(),
            arguments: Vec::new(),
            statements: Table::default(),
            initializers: Table::default(),
            locals: Table::default(),
            globals: Table::default(),
            labels: Table::default(),
            guards: Table::default(),
            assembly: Vec::new(),
        }
    }

    pub fn constant(&self, expr: ExprId) -> Option<u64> {
        let ExprKind::Constant(bits) = self[expr].kind else { return None };
        Some(bits)
    }

    /// The function or object whose address an expression is, conversions apart.
    pub fn addressed_global(&self, pointer: ExprId) -> Option<GlobalId> {
        match self[pointer].kind {
            ExprKind::Convert(inner) if self.types.is_pointer(self[inner].ty) => {
                self.addressed_global(inner)
            }
            ExprKind::Address(object) => match self[object].kind {
                ExprKind::Global(global) => Some(global),
                _ => None,
            },
            _ => None,
        }
    }

    /// The bytes of the narrow string literal that a pointer points to, with the final zero.
    pub fn string_of(&self, pointer: ExprId) -> Option<&[u8]> {
        let global = &self.globals[self.addressed_global(pointer)?];
        let is_string = global.origin == Origin::Text
            && self.types.is_character(self.types.innermost_element(global.ty));
        match &global.contents {
            Contents::Data(image) if is_string && let [(0, Datum::Bytes(bytes))] = &image[..] => {
                Some(bytes)
            }
            _ => None,
        }
    }

    /// The name of a function that may be the C library's: one that this file does not define.
    pub fn library_name(&self, function: GlobalId) -> Option<&str> {
        let global = &self.globals[function];
        let is_foreign = !global.is_internal
            && global.symbol.is_none()
            && matches!(global.contents, Contents::Unknown);
        is_foreign.then_some(&global.name)
    }

    /// The guards around a place, innermost first.
    pub fn guards_from(&self, innermost: Option<GuardId>) -> impl Iterator<Item = GuardId> {
        std::iter::successors(innermost, |&guard| self.guards[guard].parent)
    }
}

impl Index<ExprId> for Program {
    type Output = Expr;

    fn index(&self, expr: ExprId) -> &Expr {
        &self.expressions[expr]
    }
}

impl Index<Arguments> for Program {
    type Output = [ExprId];

    fn index(&self, list: Arguments) -> &[ExprId] {
        &self.arguments[list.start as usize..list.end as usize]
    }
}
