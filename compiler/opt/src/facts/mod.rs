//! What is known about an integer without knowing its value: some of its bits, and a range.
//!
//! Each half sharpens the other: a range of small positive numbers has leading zeros, and a known
//! sign bit halves the range. `transfer` carries facts through instructions, [`Knowledge`] adds
//! what branches reveal, and `loops` finds the facts that hold around cycles.

mod knowledge;
mod loops;
mod transfer;

use cpu0_ir::{Predicate, Type, fold};

pub(crate) use knowledge::Knowledge;
pub(crate) use loops::{PhiFacts, facts_of_phis};

/// A set of values of one type. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    pub(crate) ty: Type,
    /// The bits that are certainly 0.
    pub(crate) zeros: u64,
    /// The bits that are certainly 1.
    pub(crate) ones: u64,
    /// The least value, as a signed number.
    pub(crate) min: i64,
    /// The greatest value, as a signed number.
    pub(crate) max: i64,
}

/// The highest bit of a type.
pub(crate) fn sign_bit(ty: Type) -> u64 {
    ty.mask() ^ (ty.mask() >> 1)
}

/// The number whose lowest `count` bits are set.
pub(crate) fn low_bits(count: u32) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// `bits`, with every bit below its highest one set too.
pub(crate) fn smeared(bits: u64) -> u64 {
    low_bits(64 - bits.leading_zeros())
}

impl Facts {
    /// Any value of the type.
    #[inline]
    pub(crate) fn unknown(ty: Type) -> Facts {
        let max = (ty.mask() >> 1) as i64;
        Facts { ty, zeros: 0, ones: 0, min: -max - 1, max }
    }

    /// Just this value.
    #[inline]
    pub(crate) fn exactly(ty: Type, bits: u64) -> Facts {
        let number = ty.signed(bits);
        Facts { ty, zeros: !bits & ty.mask(), ones: bits, min: number, max: number }
    }

    /// The values with these bits.
    fn with_bits(ty: Type, zeros: u64, ones: u64) -> Facts {
        let (zeros, ones) = (zeros & ty.mask(), ones & ty.mask());
        let open_sign = sign_bit(ty) & !(zeros | ones);
        let (min, max) = (ones | open_sign, !zeros & ty.mask() & !open_sign);
        Facts { ty, zeros, ones, min: ty.signed(min), max: ty.signed(max) }
    }

    /// What the numbers from `min` to `max` become when they are cut to the type's width.
    fn between(ty: Type, min: i128, max: i128) -> Facts {
        let (low, high) = (ty.signed(min as u64), ty.signed(max as u64));
        if min > max || max.checked_sub(min) != Some(i128::from(high) - i128::from(low)) {
            return Facts::unknown(ty);
        }
        let shared = !smeared((low ^ high) as u64) & ty.mask();
        Facts { ty, zeros: !low as u64 & shared, ones: low as u64 & shared, min: low, max: high }
    }

    /// The values in both sets. Where there is none the code never runs, and any answer will do.
    fn and_also(self, other: Facts) -> Facts {
        let (zeros, ones) = (self.zeros | other.zeros, self.ones | other.ones);
        let bits = Facts::with_bits(self.ty, zeros, ones);
        let min = self.min.max(other.min).max(bits.min);
        let max = self.max.min(other.max).min(bits.max);
        let range = Facts::between(self.ty, min.into(), max.into());
        let (zeros, ones) = (zeros | range.zeros, ones | range.ones);
        if zeros & ones != 0 || min > max { self } else { Facts { zeros, ones, ..range } }
    }

    /// Those of the values that lie from `min` to `max`, as [`Facts::between`] reads them.
    fn within(self, min: impl Into<i128>, max: impl Into<i128>) -> Facts {
        self.and_also(Facts::between(self.ty, min.into(), max.into()))
    }

    /// A set that holds the values of both.
    pub(crate) fn or_else(self, other: Facts) -> Facts {
        let (zeros, ones) = (self.zeros & other.zeros, self.ones & other.ones);
        Facts { zeros, ones, min: self.min.min(other.min), max: self.max.max(other.max), ..self }
    }

    /// The value, if there is only one.
    #[inline]
    pub(crate) fn as_constant(self) -> Option<u64> {
        (self.zeros | self.ones == self.ty.mask()).then_some(self.ones)
    }

    /// The bits that may be 1.
    pub(crate) fn possible_ones(self) -> u64 {
        !self.zeros & self.ty.mask()
    }

    /// The least and the greatest value, as unsigned numbers.
    pub(crate) fn unsigned_range(self) -> (u64, u64) {
        if self.min >= 0 || self.max < 0 {
            (self.min as u64 & self.ty.mask(), self.max as u64 & self.ty.mask())
        } else {
            (self.ones, self.possible_ones())
        }
    }

    /// Whether every value survives truncation to `narrow` and sign extension.
    pub(crate) fn fits_signed(self, narrow: Type) -> bool {
        let limits = Facts::unknown(narrow);
        limits.min <= self.min && self.max <= limits.max
    }

    /// Whether every value survives truncation to `narrow` and zero extension.
    pub(crate) fn fits_unsigned(self, narrow: Type) -> bool {
        self.possible_ones() <= narrow.mask()
    }

    /// The outcome of comparing integers, if it is the same for all values of the two sets.
    pub(crate) fn decide(self, predicate: Predicate, right: Facts) -> Option<bool> {
        use Predicate::*;
        let less = |always: bool, never: bool| (always || never).then_some(always);
        match predicate {
            Equal if self.min == self.max && (right.min, right.max) == (self.min, self.max) => {
                Some(true)
            }
            Equal => {
                let bits_differ = self.zeros & right.ones | self.ones & right.zeros != 0;
                (bits_differ || self.max < right.min || right.max < self.min).then_some(false)
            }
            SignedLess => less(self.max < right.min, self.min >= right.max),
            UnsignedLess => {
                let (left, right) = (self.unsigned_range(), right.unsigned_range());
                less(left.1 < right.0, left.0 >= right.1)
            }
            SignedGreater | UnsignedGreater => right.decide(predicate.swapped(), self),
            _ if predicate.is_float() => None,
            _ => self.decide(predicate.inverse()?, right).map(|outcome| !outcome),
        }
    }

    /// Those of the values for which the comparison with one of `right` can be true.
    fn given(self, predicate: Predicate, right: Facts) -> Facts {
        use Predicate::*;
        let (min, max) = (i128::from(self.min), i128::from(self.max));
        let (low, high) = (i128::from(right.min), i128::from(right.max));
        // A strict comparison is one that fails for equal numbers.
        let strict = i128::from(!fold::compare(predicate, self.ty, 0, 0));
        let (min, max) = match predicate {
            Equal => return self.and_also(right),
            NotEqual if low == high => (min + i128::from(min == low), max - i128::from(max == low)),
            SignedLess | SignedLessEqual => (min, high - strict),
            SignedGreater | SignedGreaterEqual => (low + strict, max),
            UnsignedLess | UnsignedLessEqual if low >= 0 => (0, high - strict),
            UnsignedGreater | UnsignedGreaterEqual if low >= 0 && min >= 0 => (low + strict, max),
            _ => return self,
        };
        self.within(min, max)
    }
}
