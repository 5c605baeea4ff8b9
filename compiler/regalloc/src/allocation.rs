//! The allocator's answer: a register for every operand, and the code to insert.

use cpu0_ids::{Lists, Table};
use cpu0_isa::Reg;

use crate::function::Function;
use crate::ids::{Edge, Instruction, Slot};

/// A place that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Register(Reg),
    Slot(Slot),
    /// The value is to be had by repeating this instruction.
    Constant(Instruction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Move {
    pub to: Location,
    pub from: Location,
}

/// Code to insert. None of it needs a scratch register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Copies one register to another.
    Move { to: Reg, from: Reg },
    /// Exchanges two different registers; three exclusive ors will do.
    Swap(Reg, Reg),
    /// Stores a register in the frame.
    Spill { to: Slot, from: Reg },
    /// Loads a register from the frame.
    Reload { to: Reg, from: Slot },
    /// Repeats an instruction of [`Function::push_constant`], with its result in `to`.
    Rematerialise { to: Reg, constant: Instruction },
}

impl Edit {
    /// What the edit does, as a parallel copy.
    pub(crate) fn transfers(self) -> impl Iterator<Item = Move> {
        use Location::{Constant, Register, Slot};
        let (to, from) = match self {
            Self::Move { to, from } | Self::Swap(to, from) => (Register(to), Register(from)),
            Self::Spill { to, from } => (Slot(to), Register(from)),
            Self::Reload { to, from } => (Register(to), Slot(from)),
            Self::Rematerialise { to, constant } => (Register(to), Constant(constant)),
        };
        let back = matches!(self, Self::Swap(..)).then_some(Move { to: from, from: to });
        std::iter::once(Move { to, from }).chain(back)
    }
}

/// The allocation of one function.
///
/// For each instruction, emit [`before`](Self::before) and then, unless it
/// [`is_deleted`](Self::is_deleted), the instruction with its [`registers`](Self::registers).
/// Where [`on_edge`](Self::on_edge) is not empty, give the edge a block of its own.
#[derive(Clone, Debug)]
pub struct Allocation {
    pub(crate) registers: Vec<Reg>,
    pub(crate) deleted: Table<Instruction, bool>,
    pub(crate) before: Lists<Instruction, Edit>,
    pub(crate) on_edge: Lists<Edge, Edit>,
    pub(crate) slot_count: u32,
}

impl Allocation {
    /// The registers of an instruction that is not deleted, one for each operand.
    pub fn registers(&self, function: &Function, instruction: Instruction) -> &[Reg] {
        &self.registers[function.operand_range(instruction)]
    }

    /// True of constants that are computed elsewhere instead.
    pub fn is_deleted(&self, instruction: Instruction) -> bool {
        self.deleted[instruction]
    }

    /// The code that runs just before an instruction, even a deleted one.
    pub fn before(&self, instruction: Instruction) -> &[Edit] {
        self.before.get(instruction)
    }

    /// The code that belongs to an edge and fits in neither of its blocks.
    pub fn on_edge(&self, edge: Edge) -> &[Edit] {
        self.on_edge.get(edge)
    }

    /// Slots are numbered below this.
    pub fn slot_count(&self) -> usize {
        self.slot_count as usize
    }
}
