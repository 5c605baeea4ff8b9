//! The allocator's answer: a register for every operand, and the code to insert.

use std::ops::Range;

use crate::locations::Location;
use crate::moves::Move;
use crate::{Edge, Function, Instruction, Register, RegisterSet, Slot};

/// Code to insert. None of it needs a scratch register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Move {
        to: Register,
        from: Register,
    },
    /// Exchanges two different registers; three exclusive ors will do.
    Swap(Register, Register),
    Spill {
        to: Slot,
        from: Register,
    },
    Reload {
        to: Register,
        from: Slot,
    },
    /// Repeats an instruction of [`Function::push_constant`], with its result in `to`.
    Rematerialise {
        to: Register,
        constant: Instruction,
    },
}

impl Edit {
    /// What the edit does, as a parallel copy.
    pub(crate) fn transfers(self) -> impl Iterator<Item = Move> {
        let (to, from) = match self {
            Self::Move { to, from } | Self::Swap(to, from) => {
                (Location::Register(to), Location::Register(from))
            }
            Self::Spill { to, from } => (Location::Slot(to), Location::Register(from)),
            Self::Reload { to, from } => (Location::Register(to), Location::Slot(from)),
            Self::Rematerialise { to, constant } => {
                (Location::Register(to), Location::Constant(constant))
            }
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
#[derive(Clone, Debug, Default)]
pub struct Allocation {
    pub(crate) registers: Vec<Register>,
    pub(crate) deleted: Vec<bool>,
    pub(crate) edits: Vec<Edit>,
    /// Ranges of `edits`, by instruction and by edge.
    pub(crate) before: Vec<Range<u32>>,
    pub(crate) on_edge: Vec<Range<u32>>,
    pub(crate) slot_count: u32,
    pub(crate) written: RegisterSet,
}

impl Allocation {
    /// The registers of an instruction that is not deleted, one for each operand.
    pub fn registers(&self, function: &Function, instruction: Instruction) -> &[Register] {
        &self.registers[function.operand_range(instruction)]
    }

    /// True of every copy, and of constants that are computed elsewhere instead.
    pub fn is_deleted(&self, instruction: Instruction) -> bool {
        self.deleted[instruction.index()]
    }

    /// The code that runs just before an instruction, even a deleted one.
    pub fn before(&self, instruction: Instruction) -> &[Edit] {
        self.slice(&self.before[instruction.index()])
    }

    /// The code that belongs to an edge and fits in neither of its blocks.
    pub fn on_edge(&self, edge: Edge) -> &[Edit] {
        self.slice(&self.on_edge[edge.index()])
    }

    /// Slots are numbered below this.
    pub fn slot_count(&self) -> usize {
        self.slot_count as usize
    }

    /// Every register that an operand or an edit writes. Clobbers are not included.
    pub fn written_registers(&self) -> RegisterSet {
        self.written
    }

    fn slice(&self, range: &Range<u32>) -> &[Edit] {
        &self.edits[range.start as usize..range.end as usize]
    }
}
