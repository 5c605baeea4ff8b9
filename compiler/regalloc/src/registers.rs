//! Physical registers, and which of them an allocator may use.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A physical register, numbered from 0 to 31.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct Register(pub u8);

impl Register {
    pub(crate) const LIMIT: usize = 32;

    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A set of registers: bit `n` stands for register `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegisterSet(pub u32);

impl RegisterSet {
    pub const EMPTY: Self = Self(0);

    pub fn contains(self, register: Register) -> bool {
        self.0 >> register.0 & 1 != 0
    }

    pub fn insert(&mut self, register: Register) {
        self.0 |= 1 << register.0;
    }

    pub fn remove(&mut self, register: Register) {
        self.0 &= !(1 << register.0);
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The members, lowest first.
    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || {
            let lowest = (!self.is_empty()).then(|| Register(self.0.trailing_zeros() as u8))?;
            self.remove(lowest);
            Some(lowest)
        })
    }
}

impl FromIterator<Register> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> Self {
        Self(registers.into_iter().fold(0, |bits, register| bits | 1 << register.0))
    }
}

impl BitOr for RegisterSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for RegisterSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegisterSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The registers on offer for one function.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The registers that may be allocated, most preferred first. Fixed operands and clobbers may
    /// name others too.
    pub order: Vec<Register>,
    /// Those that the function must save and restore if it writes them.
    pub costly: RegisterSet,
    /// The price of the first use of a costly register, in executed instructions, on the scale of
    /// the block frequencies: usually twice the frequency of the entry block.
    pub first_use_cost: f32,
}

impl Machine {
    pub(crate) fn allocatable(&self) -> RegisterSet {
        self.order.iter().copied().collect()
    }
}
