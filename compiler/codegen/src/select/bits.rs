//! What is known of the upper bits of a register.

use cpu0_ir::Type;

/// What the bits above a narrow value are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    Any,
    Zero,
    Sign,
}

/// The fewest bits that are known to hold a register's content, as an unsigned and as a signed
/// number.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    pub unsigned: u32,
    pub signed: u32,
}

impl Bits {
    pub const UNKNOWN: Bits = Bits { unsigned: 32, signed: 32 };

    pub fn unsigned(width: u32) -> Bits {
        Bits { unsigned: width.min(32), signed: (width + 1).min(32) }
    }

    pub fn signed(width: u32) -> Bits {
        Bits { unsigned: 32, signed: width.clamp(1, 32) }
    }

    pub fn of_number(number: i32) -> Bits {
        match number {
            0.. => Bits::unsigned(32 - number.leading_zeros()),
            _ => Bits::signed(33 - number.leading_ones()),
        }
    }

    pub fn of_extended(ty: Type, extension: Extension) -> Bits {
        match (ty, extension) {
            (Type::I1, _) | (_, Extension::Zero) => Bits::unsigned(ty.bits()),
            (_, Extension::Sign) => Bits::signed(ty.bits()),
            (_, Extension::Any) => Bits::UNKNOWN,
        }
    }

    /// What holds of either of two values, and of any bitwise mixture of them.
    pub fn widest(self, other: Bits) -> Bits {
        Bits { unsigned: self.unsigned.max(other.unsigned), signed: self.signed.max(other.signed) }
    }

    pub fn masked(self, other: Bits) -> Bits {
        let by_zeros = Bits::unsigned(self.unsigned.min(other.unsigned));
        Bits { signed: by_zeros.signed.min(self.widest(other).signed), ..by_zeros }
    }

    pub fn grown(self, count: u32) -> Bits {
        Bits { unsigned: (self.unsigned + count).min(32), signed: (self.signed + count).min(32) }
    }

    pub fn is_extended(self, width: u32, extension: Extension) -> bool {
        match extension {
            Extension::Any => true,
            Extension::Zero => self.unsigned <= width,
            Extension::Sign => self.signed <= width,
        }
    }
}
