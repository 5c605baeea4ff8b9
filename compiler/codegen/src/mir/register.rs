//! Physical and virtual registers.

use std::fmt;

use cpu0_ids::Id;
use cpu0_isa::{Reg, RegSet};

cpu0_ids::ids! {
    /// One of the sixteen general registers, the pair HI and LO, or a virtual register.
    pub struct Register;
}

impl Register {
    pub const ZERO: Register = Register::of(Reg::ZERO);
    pub const AT: Register = Register::of(Reg::AT);
    pub const T9: Register = Register::of(Reg::T9);
    pub const GP: Register = Register::of(Reg::GP);
    pub const FP: Register = Register::of(Reg::FP);
    pub const SP: Register = Register::of(Reg::SP);
    pub const LR: Register = Register::of(Reg::LR);
    /// The flags in `$sw`. Only comparisons write them.
    pub const FLAGS: Register = Register::of(Reg::SW);
    /// HI and LO, which are always written together.
    pub const HI_LO: Register = Register(16);
    /// The index of the first virtual register.
    pub const PHYSICAL: usize = 17;

    /// The *n* of `v`*n*.
    pub fn virtual_number(self) -> Option<u32> {
        self.0.checked_sub(Self::PHYSICAL as u32)
    }

    pub const fn of(reg: Reg) -> Register {
        Register(reg.number() as u32)
    }

    pub fn is_virtual(self) -> bool {
        self.index() >= Register::PHYSICAL
    }

    /// The set of just this register, which is empty for `$zero` and for a virtual one. HI stands
    /// for both HI and LO.
    pub const fn set(self) -> RegSet {
        match self.0 {
            number @ 0..16 => RegSet::of(Reg::new(number as u8)),
            16 => RegSet::HI,
            _ => RegSet::EMPTY,
        }
    }

    pub fn is_in(self, set: RegSet) -> bool {
        set.intersects(self.set())
    }

    /// What an instruction's field holds for a physical register. None names HI or LO.
    pub fn field(self) -> Reg {
        if self == Register::HI_LO { Reg::ZERO } else { Reg::new(self.0 as u8) }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Register::HI_LO => f.write_str("hi:lo"),
            _ if self.is_virtual() => write!(f, "v{}", self.index() - Register::PHYSICAL),
            register => f.write_str(register.field().name()),
        }
    }
}
