//! Machine instructions, before and after register allocation.
//!
//! Every register that an instruction touches is one of its fields, the flags and HI/LO included,
//! so no pass needs to know what an opcode does in order to see what depends on what.

use cpu0_elf::Operator;
use cpu0_ir::{Location, Slot, Symbol};
use cpu0_isa::{Class, Costs, Form, Op, Reg, RegSet};

use super::memory::{Memory, Object};
use super::register::Register;

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    /// One real instruction. A load or store has its base first, and a store its value second. A
    /// conditional move has the new value, the condition, and the old value.
    Machine(Op),
    /// Puts the immediate into the result, in as many instructions as that takes.
    Constant(Sharing),
    /// Defines the parameters that arrive in registers. It opens the entry block.
    Entry(Site),
    /// Calls the immediate if that is a symbol, and otherwise `$t9`.
    Call(Site),
    /// An `asm` statement. The immediate is its position in [`super::Function::assemblies`].
    Assembly(Site),

    /// Goes to the only successor.
    Jump,
    /// A jump that has a delay slot, since it is a conditional branch that is sure to be taken.
    Always(Op),
    /// Goes to the first successor if this conditional branch is taken, else to the second.
    Branch(Op),
    /// Goes to the operand, which was loaded from the jump table with this number.
    Table(u32),
    Return(Site),
    /// Like a call, but the callee returns to our caller. Its operand, if any, is added to `$sp`.
    TailCall(Site),
    Unreachable,
}

/// Whether a constant's register may serve other users too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sharing {
    Shared,
    /// Its one user takes the register over, as an argument does, and would have to copy a shared one.
    Own,
}

/// A place where values must be in particular registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// Until allocation, its entry in [`super::Function::bindings`].
    pub bindings: u32,
    pub reads: RegSet,
    /// Results and clobbers alike.
    pub writes: RegSet,
}

/// Something whose address the linker decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Symbol(Symbol),
    Table(u32),
}

/// A part of the stack frame, whose offset is known only after allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Area {
    /// The argument block, in the caller's frame.
    Incoming,
    Local(Slot),
    Spill(u32),
    /// The newest `alloca`, just above the outgoing arguments.
    Dynamic,
}

/// The constant part of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Immediate {
    Number(i32),
    /// An address plus an addend, or the part of that which the operator selects.
    Address(Target, i32, Option<Operator>),
    /// The offset of an area from the frame's base register, plus an addend.
    Frame(Area, i32),
}

impl Immediate {
    pub const ZERO: Immediate = Immediate::Number(0);

    pub fn addend(self) -> i32 {
        let (Immediate::Number(n) | Immediate::Address(_, n, _) | Immediate::Frame(_, n)) = self;
        n
    }

    pub fn with_addend(mut self, addend: i32) -> Immediate {
        let (Immediate::Number(n) | Immediate::Address(_, n, _) | Immediate::Frame(_, n)) =
            &mut self;
        *n = addend;
        self
    }

    pub fn plus(self, number: i32) -> Immediate {
        self.with_addend(self.addend().wrapping_add(number))
    }

    /// As the offset of a load, a store or `addiu`: the one that is `distance` greater, if that is
    /// sure to work with the same base.
    pub fn displaced(self, distance: i32) -> Option<Immediate> {
        let addend = self.addend().checked_add(distance)?;
        let works = match self {
            Immediate::Number(_) | Immediate::Frame(..) => fits_signed(addend),
            Immediate::Address(_, _, Some(Operator::Near)) => distance.unsigned_abs() <= NEAR_SLACK,
            Immediate::Address(..) => false,
        };
        (works || distance == 0).then(|| self.with_addend(addend))
    }

    /// How many instructions put it into a register.
    pub fn cost(self) -> u32 {
        match self {
            Immediate::Number(n) if fits_signed(n) || fits_unsigned(n) || n & 0xffff == 0 => 1,
            Immediate::Number(_) | Immediate::Address(_, _, None) => 2,
            Immediate::Address(..) | Immediate::Frame(..) => 1,
        }
    }
}

/// How far a pass may move an offset from a near symbol. Should that overflow, the linker tells.
const NEAR_SLACK: u32 = 256;

pub fn fits_signed(number: i32) -> bool {
    i16::try_from(number).is_ok()
}

pub fn fits_unsigned(number: i32) -> bool {
    u16::try_from(number).is_ok()
}

/// An instruction or a terminator. Register fields that it lacks hold `$zero`.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub result: Register,
    pub operands: [Register; 3],
    pub immediate: Immediate,
    /// What a load or a store reaches.
    pub memory: Memory,
    pub location: Location,
    /// It follows a call, in that call's delay slot.
    pub in_slot: bool,
}

impl Instruction {
    pub fn new(opcode: Opcode) -> Instruction {
        Instruction {
            opcode,
            result: Register::ZERO,
            operands: [Register::ZERO; 3],
            immediate: Immediate::ZERO,
            memory: Memory::of(Object::Anything),
            location: Location::default(),
            in_slot: false,
        }
    }

    /// `op result, left, right`
    pub fn binary(op: Op, result: Register, left: Register, right: Register) -> Instruction {
        let operands = [left, right, Register::ZERO];
        Instruction { result, operands, ..Instruction::new(Opcode::Machine(op)) }
    }

    /// `op result, operand, immediate`
    pub fn unary(op: Op, result: Register, operand: Register, immediate: Immediate) -> Instruction {
        Instruction { immediate, ..Instruction::binary(op, result, operand, Register::ZERO) }
    }

    pub fn copy(to: Register, from: Register) -> Instruction {
        Instruction::binary(Op::Addu, to, from, Register::ZERO)
    }

    pub fn load_word(to: Register, base: Register, offset: Immediate, object: Object) -> Self {
        Instruction { memory: Memory::of(object), ..Instruction::unary(Op::Ld, to, base, offset) }
    }

    pub fn store_word(from: Register, base: Register, offset: Immediate, object: Object) -> Self {
        let store = Instruction::binary(Op::St, Register::ZERO, base, from);
        Instruction { immediate: offset, memory: Memory::of(object), ..store }
    }

    /// The one or two real instructions that put a number into a register.
    pub fn load_number(to: Register, number: i32) -> impl Iterator<Item = Instruction> {
        let step = |op, from, n| Some(Instruction::unary(op, to, from, Immediate::Number(n)));
        let (high, low) = ((number as u32 >> 16) as i32, number & 0xffff);
        let steps = match (high, low) {
            _ if fits_signed(number) => [step(Op::Addiu, Register::ZERO, number), None],
            (0, _) => [step(Op::Ori, Register::ZERO, low), None],
            (_, 0) => [step(Op::Lui, Register::ZERO, high), None],
            _ => [step(Op::Lui, Register::ZERO, high), step(Op::Ori, to, low)],
        };
        steps.into_iter().flatten()
    }

    pub fn at(self, location: Location) -> Instruction {
        Instruction { location, ..self }
    }

    /// The real operation, if it is one and no terminator.
    pub fn op(&self) -> Option<Op> {
        if let Opcode::Machine(op) = self.opcode { Some(op) } else { None }
    }

    pub fn site(&self) -> Option<Site> {
        use Opcode::*;
        match self.opcode {
            Entry(site) | Call(site) | Assembly(site) | Return(site) | TailCall(site) => Some(site),
            _ => None,
        }
    }

    pub fn site_mut(&mut self) -> Option<&mut Site> {
        use Opcode::*;
        match &mut self.opcode {
            Entry(site) | Call(site) | Assembly(site) | Return(site) | TailCall(site) => Some(site),
            _ => None,
        }
    }

    /// The register that it copies, if that is all it does.
    pub fn copied(&self) -> Option<Register> {
        let [first, second, _] = self.operands;
        (self.op() == Some(Op::Addu) && second == Register::ZERO).then_some(first)
    }

    /// The number that it adds to its operand, if that is all it does.
    pub fn increment(&self) -> Option<i32> {
        match (self.opcode, self.immediate) {
            (Opcode::Machine(Op::Addiu), Immediate::Number(step)) => Some(step),
            _ => None,
        }
    }

    fn class(&self) -> Option<Class> {
        self.op().map(Op::class)
    }

    pub fn is_load(&self) -> bool {
        self.class() == Some(Class::Load)
    }

    pub fn is_store(&self) -> bool {
        self.class() == Some(Class::Store)
    }

    pub fn accesses_memory(&self) -> bool {
        matches!(self.class(), Some(Class::Load | Class::Store))
    }

    /// Whether it occupies the one unit that multiplies and divides.
    pub fn uses_multiplier(&self) -> bool {
        matches!(self.class(), Some(Class::Multiply | Class::Divide))
    }

    /// Of a call, whether it goes through `$t9`.
    pub fn is_indirect(&self) -> bool {
        !matches!(self.immediate, Immediate::Address(..))
    }

    pub fn is_got_load(&self) -> bool {
        matches!(self.immediate, Immediate::Address(_, _, Some(Operator::Got | Operator::Call)))
    }

    pub fn is_conditional_move(&self) -> bool {
        matches!(self.op(), Some(Op::Movz | Op::Movn))
    }

    /// Whether it must stay even if nothing reads its result.
    pub fn has_effects(&self) -> bool {
        match self.opcode {
            Opcode::Constant(_) => false,
            Opcode::Machine(_) => {
                self.is_store() || self.memory.volatile || self.result == Register::SP
            }
            _ => true,
        }
    }

    /// Whether it may run on a path that has no use for it, at the price of one cycle.
    pub fn is_speculatable(&self) -> bool {
        !self.has_effects() && !self.uses_multiplier() && (!self.is_load() || self.memory.valid)
    }

    /// The cycles until its result can be read.
    pub fn latency(&self) -> u32 {
        self.op().map_or(1, |op| Costs::PIPELINE.latency(op))
    }

    /// The registers that it cannot start without. A callee may wait for its arguments itself.
    pub fn awaited(&self) -> [Register; 3] {
        match self.opcode {
            Opcode::Return(_) => [Register::LR; 3],
            Opcode::Call(_) | Opcode::TailCall(_) if self.is_indirect() => [Register::T9; 3],
            _ => self.operands,
        }
    }

    /// The physical registers that it reads.
    pub fn reads(&self) -> RegSet {
        let [first, second, third] = self.operands.map(Register::set);
        first | second | third | self.site().map_or(RegSet::EMPTY, |site| site.reads)
    }

    /// The physical registers that it may change.
    pub fn writes(&self) -> RegSet {
        self.result.set() | self.site().map_or(RegSet::EMPTY, |site| site.writes)
    }

    /// All that decides how it assembles.
    pub fn code(&self) -> (Opcode, Register, [Register; 3], Immediate) {
        (self.opcode, self.result, self.operands, self.immediate)
    }

    /// Whether the order of the two matters, going by physical registers and by what memory they
    /// may reach. A change of `$sp` counts as a store: nothing below it is safe.
    pub fn conflicts_with(&self, other: &Instruction) -> bool {
        self.writes().intersects(other.reads() | other.writes())
            || self.reads().intersects(other.writes())
            || self.holds_back(other)
            || other.holds_back(self)
    }

    /// Whether memory forbids `later` to run before this instruction. Type classes can free only a
    /// load, since a store may give the same bytes a new type.
    pub fn holds_back(&self, later: &Instruction) -> bool {
        match (self.accesses_memory(), later.accesses_memory()) {
            (true, true) if self.memory.volatile && later.memory.volatile => true,
            (true, true) if later.is_store() => {
                self.memory.may_overlap(Memory { class: 0, ..later.memory })
            }
            (true, true) => self.is_store() && self.memory.may_overlap(later.memory),
            (true, false) => later.result == Register::SP,
            (false, true) => self.result == Register::SP,
            (false, false) => false,
        }
    }

    /// The number that it adds to a register in place, if that is all it does and the register is
    /// not `$sp`. A load or store through that register can pass it, with another offset.
    pub fn step(&self) -> Option<i32> {
        self.increment().filter(|_| self.result == self.operands[0] && self.result != Register::SP)
    }

    /// Whether it is a load or a store that has `register` as its base and as nothing else.
    pub fn is_based_on(&self, register: Register) -> bool {
        self.accesses_memory()
            && self.operands[0] == register
            && self.operands[1] != register
            && self.result != register
    }

    /// The fields of a real instruction whose registers are physical, but for the immediate.
    pub fn encoding(&self, op: Op) -> cpu0_isa::Instruction {
        let [first, second, _] = self.operands.map(Register::field);
        let result = self.result.field();
        // `ra` is the first register written in assembly, which is the result if a field holds that.
        let (ra, rb, rc) = match (op.form(), op.class()) {
            (Form::FlagJump, _) => return cpu0_isa::Instruction::new(op),
            (_, Class::Store) => (second, first, Reg::ZERO),
            (Form::Branch, _) | (Form::Two, Class::Multiply | Class::Divide) => {
                (first, second, Reg::ZERO)
            }
            _ => (result, first, second),
        };
        cpu0_isa::Instruction { ra, rb, rc, ..cpu0_isa::Instruction::new(op) }
    }
}

/// The physical registers that any of the instructions may change.
pub fn written_by<'a>(code: impl IntoIterator<Item = &'a Instruction>) -> RegSet {
    code.into_iter().fold(RegSet::EMPTY, |written, instruction| written | instruction.writes())
}

/// The conditional branch that is taken exactly when `op` is not.
pub fn opposite_branch(op: Op) -> Op {
    const PAIRS: [(Op, Op); 4] =
        [(Op::Beq, Op::Bne), (Op::Jeq, Op::Jne), (Op::Jlt, Op::Jge), (Op::Jgt, Op::Jle)];
    let pair = PAIRS.iter().find(|pair| pair.0 == op || pair.1 == op).expect("a branch");
    if pair.0 == op { pair.1 } else { pair.0 }
}
