//! What is known about the memory that a load or a store reaches.

use cpu0_ir::{Slot, Symbol, Value};

/// The object that an access stays within.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// Whatever a program can point to.
    Anything,
    /// Any memory at all, the compiler's own included.
    Everything,
    /// Whatever this pointer of the IR points to.
    Behind(Value),
    Global(Symbol),
    Local(Slot),
    /// Memory that nothing writes while the function runs.
    Unchanging,
    /// A spilled value. No pointer reaches this or the next two.
    Spill(u32),
    /// The register with this number, as the prologue saved it.
    Saved(u8),
    /// The arguments of the next call.
    Outgoing,
}

/// The facts that let accesses change places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub object: Object,
    /// See [`cpu0_ir::Access::class`].
    pub class: u8,
    pub volatile: bool,
    /// The address is fixed and good on every path, so that a load from it cannot fault.
    pub valid: bool,
}

impl Memory {
    pub fn of(object: Object) -> Memory {
        let valid = matches!(object, Object::Spill(_) | Object::Saved(_));
        Memory { object, class: 0, volatile: false, valid }
    }

    /// Whether the two may have a byte in common, whatever their addresses.
    pub fn may_overlap(self, other: Memory) -> bool {
        use Object::*;
        match (self.object, other.object) {
            (Unchanging, _) | (_, Unchanging) => false,
            (Everything, _) | (_, Everything) => true,
            (first, second) if first == second => true,
            (Spill(_) | Saved(_) | Outgoing, _) | (_, Spill(_) | Saved(_) | Outgoing) => false,
            (Global(_) | Local(_), Global(_) | Local(_)) => false,
            _ => self.class == 0 || other.class == 0 || self.class == other.class,
        }
    }

    /// What holds of an instruction that stands for both.
    pub fn merged(self, other: Memory) -> Memory {
        Memory {
            object: if self.object == other.object { self.object } else { Object::Everything },
            class: 0,
            volatile: self.volatile || other.volatile,
            valid: self.valid && other.valid,
        }
    }
}
