//! What a value is: a leaf, an instruction, or the terminator of a block.

use smallvec::SmallVec;

use crate::{
    BinaryOp, Block, CastOp, FramePart, Parameter, Predicate, Slot, Symbol, Type, UnaryOp, Value,
};

/// The definition of a [`Value`].
///
/// The first five are *leaves*: they stand in no block, are available everywhere, and exist once
/// in a function, so equal constants are the same `Value`. The last five are *terminators*: each
/// block ends with one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of an integer, float or pointer, zero-extended.
    Const(u64),
    /// An uninitialised value. A pass may put any value of the type in its place.
    Undef,
    /// The function's parameter at this position.
    Param(u32),
    /// The address of a function or a global variable.
    Global(Symbol),
    /// The address of a stack slot.
    Slot(Slot),

    /// One value for each *distinct* predecessor. Phis open their block, and act all at once.
    Phi(Vec<(Block, Value)>),
    /// Arithmetic.
    Binary(BinaryOp, Value, Value),
    /// Arithmetic on one operand.
    Unary(UnaryOp, Value),
    /// Compares two values of one type, giving an `i1`.
    Compare(Predicate, Value, Value),
    /// Converts a value to the instruction's type.
    Cast(CastOp, Value),
    /// The `i64` with this low and this high `i32`.
    Join(Value, Value),
    /// The second operand if the first, an `i1`, is true, else the third.
    Select(Value, Value, Value),
    /// A pointer plus an `i32` count of bytes. The result may be used only to reach the object
    /// that the pointer was derived from, although it may stray outside it on the way.
    PtrAdd(Value, Value),

    /// Reads a value of the instruction's type.
    Load { address: Value, access: Access },
    /// Writes a value.
    Store { address: Value, value: Value, access: Access },
    /// Copies `size` bytes, an `i32`. The two ranges are the same or disjoint.
    Copy { destination: Value, source: Value, size: Value, access: Access },
    /// Sets `size` bytes, an `i32`, to `byte`, an `i8`.
    Fill { destination: Value, byte: Value, size: Value, access: Access },
    /// Calls a function. The instruction's type is that of the result.
    Call(Box<Call>),
    /// The address of the first variadic argument, in the block that [`crate::argument_offsets`]
    /// lays out.
    VariadicStart,
    /// Takes `size` bytes, an `i32`, from the stack, until the return or a `StackRestore`.
    Allocate { size: Value, align: u32 },
    /// Marks the top of the stack, as a `ptr`.
    StackSave,
    /// Gives back all that was allocated since that mark.
    StackRestore(Value),
    /// An address of the running call, as a `ptr`.
    Frame(FramePart),
    /// Inline assembly. It may read and write any memory that has escaped, and is never deleted.
    Assembly(Box<Assembly>),

    /// Goes to a block.
    Jump(Block),
    /// Goes to one of two blocks, which may be the same, by an `i1`.
    Branch { condition: Value, if_true: Block, if_false: Block },
    /// Goes to one of many blocks by an integer.
    Switch(Box<Switch>),
    /// Leaves the function.
    Return(Option<Value>),
    /// Is never reached by a correct program.
    Unreachable,
}

/// What is known about an access to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The address is a multiple of this power of two, which may be less than the size accessed.
    pub align: u16,
    /// A volatile access is never deleted, repeated or moved past another.
    pub volatile: bool,
    /// A load does not read what a store of another class wrote, if neither class is 0 and their
    /// addresses do not show otherwise. This is how a front end states type-based aliasing. It
    /// never lets a store pass an earlier access: a store may give the same bytes a new type.
    pub class: u8,
}

impl Access {
    /// An ordinary access with this alignment, which may alias any other.
    pub fn aligned(align: u32) -> Access {
        Access { align: align.clamp(1, 1 << 15) as u16, volatile: false, class: 0 }
    }

    /// An ordinary access with the type's own alignment.
    pub fn natural(ty: Type) -> Access {
        Access::aligned(ty.bytes())
    }

    /// The same access, to a part that starts `offset` bytes further on.
    pub fn at_offset(self, offset: u32) -> Access {
        Access { align: 1 << (u32::from(self.align) | offset).trailing_zeros(), ..self }
    }
}

/// The operands of a call. It carries its own signature, which in old C may not be the callee's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// A `ptr`; in a direct call, an [`Op::Global`].
    pub callee: Value,
    /// Each argument, and how it is passed.
    pub arguments: Vec<(Parameter, Value)>,
    /// If the callee is variadic, how many arguments are its named ones.
    pub named_arguments: Option<u32>,
}

/// The operands of a switch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Switch {
    /// The integer that decides.
    pub value: Value,
    /// Distinct values, zero-extended as in [`Op::Const`], in any order.
    pub cases: Vec<(u64, Block)>,
    /// Where all other values go.
    pub default: Block,
}

/// An `asm` statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assembly {
    /// The text. `%0`, `%1`… stand for the operands, `%=` for a unique number, and `%%` for `%`.
    pub template: String,
    /// The operands, in the template's numbering.
    pub operands: Vec<AssemblyOperand>,
    /// The names of the registers that it destroys.
    pub clobbers: Vec<String>,
}

/// One operand of an `asm` statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AssemblyOperand {
    /// A register, shared with no other operand.
    Register {
        /// The `i32` or `ptr` that it holds beforehand.
        input: Option<Value>,
        /// The address of an aligned word to which it is stored afterwards.
        output: Option<Value>,
        /// The register's name, where the program chose it.
        fixed: Option<String>,
    },
    /// A constant, or the address of a symbol.
    Immediate(Value),
    /// The memory at an address.
    Memory(Value),
}

/// The one list of each instruction's operands, for shared and for mutable references alike.
macro_rules! visit_operands {
    ($op:expr, $visit:ident, $($reference:tt)+) => {
        match $op {
            Op::Const(_) | Op::Undef | Op::Param(_) | Op::Global(_) | Op::Slot(_) => {}
            Op::VariadicStart | Op::StackSave | Op::Frame(_) => {}
            Op::Jump(_) | Op::Unreachable | Op::Return(None) => {}
            Op::Unary(_, a)
            | Op::Cast(_, a)
            | Op::Load { address: a, .. }
            | Op::Allocate { size: a, .. }
            | Op::StackRestore(a)
            | Op::Branch { condition: a, .. }
            | Op::Return(Some(a)) => $visit(a),
            Op::Binary(_, a, b)
            | Op::Compare(_, a, b)
            | Op::Join(a, b)
            | Op::PtrAdd(a, b)
            | Op::Store { address: a, value: b, .. } => {
                $visit(a);
                $visit(b);
            }
            Op::Select(a, b, c)
            | Op::Copy { destination: a, source: b, size: c, .. }
            | Op::Fill { destination: a, byte: b, size: c, .. } => {
                $visit(a);
                $visit(b);
                $visit(c);
            }
            Op::Phi(incoming) => {
                for (_, value) in incoming {
                    $visit(value);
                }
            }
            Op::Call(call) => {
                $visit($($reference)+ call.callee);
                for (_, value) in $($reference)+ call.arguments {
                    $visit(value);
                }
            }
            Op::Switch(switch) => $visit($($reference)+ switch.value),
            Op::Assembly(assembly) => {
                for operand in $($reference)+ assembly.operands {
                    match operand {
                        AssemblyOperand::Register { input, output, .. } => {
                            [input, output].into_iter().flatten().for_each(&mut $visit)
                        }
                        AssemblyOperand::Immediate(value) | AssemblyOperand::Memory(value) => $visit(value),
                    }
                }
            }
        }
    };
}

impl Op {
    /// Visits the operands in order.
    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let mut read = |operand: &Value| visit(*operand);
        visit_operands!(self, read, &);
    }

    /// Replaces each operand by what `map` makes of it.
    #[inline]
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut write = |operand: &mut Value| *operand = map(*operand);
        visit_operands!(self, write, &mut);
    }

    /// The operands in order.
    pub fn operands(&self) -> SmallVec<[Value; 4]> {
        let mut operands = SmallVec::new();
        self.for_each_operand(|operand| operands.push(operand));
        operands
    }

    /// What is known about a load, a store, a copy or a fill, to be changed.
    pub fn access_mut(&mut self) -> Option<&mut Access> {
        use Op::{Copy, Fill, Load, Store};
        match self {
            Load { access, .. } | Store { access, .. } => Some(access),
            Copy { access, .. } | Fill { access, .. } => Some(access),
            _ => None,
        }
    }

    /// The blocks that a terminator names, with repeats. A switch's default comes last.
    pub fn targets(&self) -> SmallVec<[Block; 4]> {
        match self {
            Op::Jump(target) => SmallVec::from_slice(&[*target]),
            Op::Branch { if_true, if_false, .. } => SmallVec::from_slice(&[*if_true, *if_false]),
            Op::Switch(switch) => {
                switch.cases.iter().map(|case| case.1).chain([switch.default]).collect()
            }
            _ => SmallVec::new(),
        }
    }

    /// Replaces each block that a terminator or a phi names by what `map` makes of it.
    pub fn map_blocks(&mut self, mut map: impl FnMut(Block) -> Block) {
        match self {
            Op::Jump(target) => *target = map(*target),
            Op::Branch { if_true, if_false, .. } => {
                (*if_true, *if_false) = (map(*if_true), map(*if_false))
            }
            Op::Switch(switch) => {
                switch.cases.iter_mut().for_each(|case| case.1 = map(case.1));
                switch.default = map(switch.default);
            }
            Op::Phi(incoming) => incoming.iter_mut().for_each(|entry| entry.0 = map(entry.0)),
            _ => {}
        }
    }

    /// Whether it stands in no block.
    #[inline]
    pub fn is_leaf(&self) -> bool {
        matches!(self, Op::Const(_) | Op::Undef | Op::Param(_) | Op::Global(_) | Op::Slot(_))
    }

    /// Whether it is a phi.
    #[inline]
    pub fn is_phi(&self) -> bool {
        matches!(self, Op::Phi(_))
    }

    /// Whether it ends a block.
    #[inline]
    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Op::Jump(_) | Op::Branch { .. } | Op::Switch(_) | Op::Return(_) | Op::Unreachable
        )
    }

    /// Whether its result depends on its operands alone. A division is such an expression, yet
    /// may fault.
    #[inline]
    pub fn is_expression(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Binary(..) | Unary(..) | Compare(..) | Cast(..) | Join(..) | Select(..) | PtrAdd(..)
        )
    }
}
