//! Registers, their names, and sets of them.

use std::ops::Sub;

use derive_more::{BitAnd, BitOr, BitOrAssign, Debug, Display};
use serde::Serialize;

/// One of the sixteen general registers.
#[derive(Clone, Copy, Debug, Default, Display, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[debug("{self}")]
#[display("{}", self.name())]
pub struct Reg(u8);

/// How LLVM prints each register.
const PRINTED: [&str; 16] = [
    "$zero", "$1", "$2", "$3", "$4", "$5", "$t9", "$7", "$8", "$9", "$10", "$gp", "$fp", "$sp",
    "$lr", "$sw",
];

const ROLES: [&str; 16] = [
    "zero", "at", "v0", "v1", "a0", "a1", "t9", "t0", "t1", "s0", "s1", "gp", "fp", "sp", "lr",
    "sw",
];

impl Reg {
    pub const ZERO: Reg = Reg(0);
    pub const AT: Reg = Reg(1);
    pub const V0: Reg = Reg(2);
    pub const V1: Reg = Reg(3);
    pub const A0: Reg = Reg(4);
    pub const A1: Reg = Reg(5);
    pub const T9: Reg = Reg(6);
    pub const T0: Reg = Reg(7);
    pub const T1: Reg = Reg(8);
    pub const S0: Reg = Reg(9);
    pub const S1: Reg = Reg(10);
    pub const GP: Reg = Reg(11);
    pub const FP: Reg = Reg(12);
    pub const SP: Reg = Reg(13);
    pub const LR: Reg = Reg(14);
    pub const SW: Reg = Reg(15);

    /// The register with this number, which must be below 16.
    #[inline]
    pub const fn new(number: u8) -> Reg {
        assert!(number < 16, "Cpu0 has sixteen registers");
        Reg(number)
    }

    /// All sixteen, in order.
    pub fn all() -> impl Iterator<Item = Reg> {
        (0..16).map(Reg)
    }

    /// Reads a number or a role such as `sp`, in either letter case, with or without its `$`.
    /// `$ra` is MIPS's name for `$lr`.
    pub fn from_name(name: &str) -> Option<Reg> {
        if name.eq_ignore_ascii_case("$ra") {
            return Some(Reg::LR);
        }
        let name = name.strip_prefix('$').unwrap_or(name);
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            return name.parse().ok().filter(|&number| number < 16).map(Reg);
        }
        Reg::all().find(|reg| ROLES[reg.index()].eq_ignore_ascii_case(name))
    }

    #[inline]
    pub const fn number(self) -> u8 {
        self.0
    }

    /// The number, as an index. The mask lets the optimiser drop bounds checks on register files.
    #[inline]
    pub const fn index(self) -> usize {
        (self.0 & 15) as usize
    }

    /// The name of its role, such as `a0`.
    pub const fn role(self) -> &'static str {
        ROLES[self.index()]
    }

    /// The printed name, with its `$`.
    pub const fn name(self) -> &'static str {
        PRINTED[self.index()]
    }
}

/// A coprocessor register. An instruction holds it in an ordinary register field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
pub enum CoReg {
    Pc = 0,
    Epc = 1,
}

impl CoReg {
    /// Reads `pc` or `epc`, in either letter case, with or without its `$`.
    pub fn from_name(name: &str) -> Option<CoReg> {
        let name = name.strip_prefix('$').unwrap_or(name);
        [CoReg::Pc, CoReg::Epc].into_iter().find(|reg| reg.name()[1..].eq_ignore_ascii_case(name))
    }

    /// The coprocessor register that a register field selects.
    #[inline]
    pub const fn from_field(field: Reg) -> Option<CoReg> {
        CoReg::from_repr(field.index())
    }

    /// The content of a register field that selects this register.
    #[inline]
    pub const fn field(self) -> Reg {
        Reg(self as u8)
    }

    /// The printed name, with its `$`.
    pub const fn name(self) -> &'static str {
        match self {
            CoReg::Pc => "$pc",
            CoReg::Epc => "$epc",
        }
    }
}

/// A set of the places that carry a value from one instruction to another.
///
/// Members 0 to 15 are the general registers; HI, LO and `$epc` follow. `$zero` carries nothing,
/// so it is never a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BitAnd, BitOr, BitOrAssign)]
pub struct RegSet(u32);

impl RegSet {
    /// One more than the largest member.
    pub const CAPACITY: usize = 19;
    pub const EMPTY: RegSet = RegSet(0);
    pub const HI: RegSet = RegSet(1 << 16);
    pub const LO: RegSet = RegSet(1 << 17);
    pub const EPC: RegSet = RegSet(1 << 18);

    /// The set that holds only `reg`, or nothing for `$zero`.
    #[inline]
    pub const fn of(reg: Reg) -> RegSet {
        RegSet((1 << reg.0) & !1)
    }

    /// Bit *n* stands for member *n*.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn contains(self, reg: Reg) -> bool {
        self.intersects(RegSet::of(reg))
    }

    #[inline]
    pub const fn intersects(self, other: RegSet) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub const fn with(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    #[inline]
    pub const fn without(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }

    /// The members in rising order, each below [`RegSet::CAPACITY`].
    #[inline]
    pub fn indices(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(lowest)
        })
    }

    /// The general registers among the members, in rising order.
    pub fn registers(self) -> impl Iterator<Item = Reg> {
        self.indices().take_while(|&index| index < 16).map(|index| Reg(index as u8))
    }

    /// The printed name of member `index`.
    pub const fn member_name(index: usize) -> &'static str {
        match index {
            16 => "hi",
            17 => "lo",
            18 => "$epc",
            _ => PRINTED[index],
        }
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(registers: I) -> RegSet {
        registers.into_iter().map(RegSet::of).fold(RegSet::EMPTY, RegSet::with)
    }
}

impl Sub for RegSet {
    type Output = RegSet;

    #[inline]
    fn sub(self, other: RegSet) -> RegSet {
        self.without(other)
    }
}

/// The bits of the status word, `$sw`.
pub mod status {
    pub const NEGATIVE: u32 = 1 << 0;
    pub const ZERO: u32 = 1 << 1;
    pub const OVERFLOW: u32 = 1 << 3;
    pub const TRACE: u32 = 1 << 5;
    pub const MODE: u32 = 7 << 6;
    /// The value of the mode field while an interrupt is served.
    pub const INTERRUPT_MODE: u32 = 3 << 6;
    pub const INTERRUPTS_ENABLED: u32 = 1 << 9;
    pub const SOURCES_ENABLED: u32 = 7 << 10;
    pub const INTERRUPT_REQUESTED: u32 = 1 << 13;
    /// The request of source 0, which an overflowing `add` or `sub` raises.
    pub const SOFTWARE_REQUEST: u32 = 1 << 14;
    /// The value after reset.
    pub const RESET: u32 = 0x1c40;
}
