//! The handle of a type, with its qualifiers, and the handles of the basic types.

use super::Qualifiers;

/// The default is [`Type::ERROR`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    pub(super) index: u32,
    pub qualifiers: Qualifiers,
    /// One more than the logarithm of the alignment that a typedef's attribute asks for; else 0.
    pub(super) alignment: u8,
    /// Set by the `may_alias` attribute: accesses may touch an object of any type.
    pub may_alias: bool,
}

impl Type {
    /// The type of whatever has been reported as wrong. It suits every use, so errors do not cascade.
    pub const ERROR: Self = Self::at(0);
    pub const VOID: Self = Self::at(1);
    pub const BOOL: Self = Self::at(2);
    pub const CHAR: Self = Self::at(3);
    pub const SIGNED_CHAR: Self = Self::at(4);
    pub const UNSIGNED_CHAR: Self = Self::at(5);
    pub const SHORT: Self = Self::at(6);
    pub const UNSIGNED_SHORT: Self = Self::at(7);
    pub const INT: Self = Self::at(8);
    pub const UNSIGNED: Self = Self::at(9);
    pub const LONG: Self = Self::at(10);
    pub const UNSIGNED_LONG: Self = Self::at(11);
    pub const LONG_LONG: Self = Self::at(12);
    pub const UNSIGNED_LONG_LONG: Self = Self::at(13);
    pub const FLOAT: Self = Self::at(14);
    pub const DOUBLE: Self = Self::at(15);
    pub const LONG_DOUBLE: Self = Self::at(16);
    pub const VOID_POINTER: Self = Self::at(17);
    pub const CHAR_POINTER: Self = Self::at(18);
    pub const NULL: Self = Self::at(19);

    pub const SIZE: Self = Self::UNSIGNED;
    pub const POINTER_DIFFERENCE: Self = Self::INT;
    pub const WIDE_CHAR: Self = Self::INT;
    pub const VA_LIST: Self = Self::VOID_POINTER;

    pub(super) const fn at(index: u32) -> Self {
        Self { index, qualifiers: Qualifiers::empty(), alignment: 0, may_alias: false }
    }

    /// The type without its qualifiers and attributes: that of a value, as against an object.
    pub fn unqualified(self) -> Self {
        Self::at(self.index)
    }

    /// Whether the two are the same but for their outermost qualifiers.
    pub fn is(self, other: Self) -> bool {
        self.index == other.index
    }

    pub fn is_error(self) -> bool {
        self.is(Self::ERROR)
    }

    pub fn is_void(self) -> bool {
        self.is(Self::VOID)
    }

    pub fn is_const(self) -> bool {
        self.qualifiers.contains(Qualifiers::CONST)
    }

    /// An atomic object counts too, since a handler may change it.
    pub fn is_volatile(self) -> bool {
        self.qualifiers.intersects(Qualifiers::VOLATILE | Qualifiers::ATOMIC)
    }

    pub fn is_atomic(self) -> bool {
        self.qualifiers.contains(Qualifiers::ATOMIC)
    }

    pub fn aligned_to(self, alignment: u32) -> Self {
        Self { alignment: alignment.trailing_zeros() as u8 + 1, ..self }
    }
}
