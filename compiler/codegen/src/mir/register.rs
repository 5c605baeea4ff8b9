//! Physical and virtual registers, and sets of physical ones.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use cpu0_isa::Reg;

/// One of the sixteen general registers, the pair HI and LO, or a virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(u32);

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

    pub const fn of(reg: Reg) -> Register {
        Register(reg.number() as u32)
    }

    pub const fn new(index: usize) -> Register {
        Register(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_virtual(self) -> bool {
        self.index() >= Register::PHYSICAL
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
            register if register.is_virtual() => {
                write!(f, "v{}", register.index() - Register::PHYSICAL)
            }
            register => f.write_str(register.field().name()),
        }
    }
}

/// A set of physical registers. `$zero` is never a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Registers(u32);

impl Registers {
    pub const NONE: Registers = Registers(0);

    /// The set of one register, or the empty set for `$zero` and for a virtual one.
    pub const fn of(register: Register) -> Registers {
        let is_physical = register.0 < Register::PHYSICAL as u32;
        Registers(if is_physical { 1 << register.0 & !1 } else { 0 })
    }

    pub const fn from_list(mut list: &[Register]) -> Registers {
        let mut bits = 0;
        while let [first, rest @ ..] = list {
            bits |= Registers::of(*first).0;
            list = rest;
        }
        Registers(bits)
    }

    /// Bit *n* stands for general register *n*. The flags, HI and LO are left out.
    pub fn general(self) -> u16 {
        self.0 as u16 & 0x7fff
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, register: Register) -> bool {
        self.intersects(Registers::of(register))
    }

    pub fn intersects(self, other: Registers) -> bool {
        self.0 & other.0 != 0
    }

    /// The members, lowest first.
    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || {
            let lowest = (self.0 != 0).then(|| Register(self.0.trailing_zeros()))?;
            self.0 &= self.0 - 1;
            Some(lowest)
        })
    }
}

impl FromIterator<Register> for Registers {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> Registers {
        registers.into_iter().map(Registers::of).fold(Registers::NONE, BitOr::bitor)
    }
}

impl BitOr for Registers {
    type Output = Registers;
    fn bitor(self, other: Registers) -> Registers {
        Registers(self.0 | other.0)
    }
}

impl BitOrAssign for Registers {
    fn bitor_assign(&mut self, other: Registers) {
        self.0 |= other.0;
    }
}

impl BitAnd for Registers {
    type Output = Registers;
    fn bitand(self, other: Registers) -> Registers {
        Registers(self.0 & other.0)
    }
}

impl Sub for Registers {
    type Output = Registers;
    fn sub(self, other: Registers) -> Registers {
        Registers(self.0 & !other.0)
    }
}
