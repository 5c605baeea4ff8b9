//! The arithmetic units that a home-made core may leave out.

use crate::{Class, Op};

/// What a core lacks. By default, nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MissingUnits {
    pub multiplier: bool,
    pub divider: bool,
}

impl MissingUnits {
    pub const BOTH: MissingUnits = MissingUnits { multiplier: true, divider: true };

    pub fn any(self) -> bool {
        self.multiplier || self.divider
    }

    /// Why such a core cannot run `op`, as the end of a sentence about it. HI and LO are there as
    /// long as either unit is.
    pub fn objection_to(self, op: Op) -> Option<&'static str> {
        match (op.class(), op) {
            (Class::Multiply, _) if self.multiplier => {
                Some("needs a multiplier, and -mno-mul says that the core has none")
            }
            (Class::Divide, _) if self.divider => {
                Some("needs a divider, and -mno-div says that the core has none")
            }
            (_, Op::Mfhi | Op::Mflo | Op::Mthi | Op::Mtlo) if self == Self::BOTH => {
                Some("needs HI and LO, and -mno-mul with -mno-div says that the core has neither")
            }
            _ => None,
        }
    }
}
