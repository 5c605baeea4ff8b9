//! Rules for division, which takes over twice as long as a multiplication, and far longer than a shift.
//!
//! To divide by a constant `d` is to multiply by a little over `2^s / d` and shift right by `s`
//! (Granlund and Montgomery). With the factor `m`, rounded up, each unit of the dividend adds an
//! excess of `m * d - 2^s`, and the quotient is right while the sum of those stays under `2^s`. So
//! the smaller the dividend is known to be, the smaller the factor may be.

use cpu0_ir::BinaryOp::{self, *};
use cpu0_ir::{CastOp, Predicate, Type, Value};

use super::{Better, Rewriter};

/// A remainder needs a second multiplication, which beats `div` only if it takes few shifts.
const MOST_DIVISOR_DIGITS: u32 = 6;

/// The least factor and its shift, from `least_shift` up, that divide every number from `-below` to
/// `above`. The quotient of a negative one is rounded the other way, so there the excess may reach
/// its limit.
fn reciprocal(divisor: u64, (below, above): (u64, u64), least_shift: u32) -> (u128, u32) {
    let mut candidates =
        (least_shift..).map(|shift| ((1u128 << shift).div_ceil(divisor.into()), shift));
    let is_exact = |&(factor, shift): &(u128, u32)| {
        let excess = factor * u128::from(divisor) - (1 << shift);
        excess * u128::from(above) < 1 << shift && excess * u128::from(below) <= 1 << shift
    };
    candidates
        .find(is_exact)
        .expect("the excess is below the divisor, so a large enough shift absorbs it")
}

/// The fewest powers of two whose sums and differences make `number`.
fn signed_digits(number: u64) -> u32 {
    (u128::from(number) ^ (3 * u128::from(number))).count_ones()
}

impl Rewriter<'_, '_> {
    pub(super) fn rewrite_division(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        let ty = self.ty(left);
        let (dividend, divisor) = (self.facts(left), self.facts(right));
        let (is_signed, is_remainder) =
            (matches!(op, SignedDiv | SignedRem), matches!(op, SignedRem | UnsignedRem));
        let extension = if is_signed { CastOp::SignExtend } else { CastOp::ZeroExtend };
        if is_signed && dividend.min >= 0 && divisor.min >= 0 {
            let unsigned = if is_remainder { UnsignedRem } else { UnsignedDiv };
            return Some(self.binary(unsigned, left, right));
        }
        let fits_word = if is_signed {
            // The least word over -1 needs 33 bits.
            dividend.fits_signed(Type::I32)
                && divisor.fits_signed(Type::I32)
                && (divisor.min >= 0 || dividend.min > i32::MIN.into())
        } else {
            dividend.fits_unsigned(Type::I32) && divisor.fits_unsigned(Type::I32)
        };
        if ty != Type::I32 && fits_word || ty.bits() < 32 {
            let [left, right] = [left, right].map(|it| self.resize(extension, it, Type::I32));
            let word = self.binary(op, left, right);
            return Some(self.resize(extension, word, ty));
        }
        match (op, self.bits(right)) {
            (UnsignedRem, _) if dividend.unsigned_range().1 < divisor.unsigned_range().0 => {
                Some(left)
            }
            (_, Some(0)) => None,
            (_, Some(constant)) if is_signed => {
                self.divide_signed(is_remainder, left, ty.signed(constant))
            }
            (_, Some(constant)) => self.divide_unsigned(is_remainder, left, constant),
            // What is left of the powers of two is `1 << count`.
            (UnsignedDiv | UnsignedRem, None) => {
                let (_, count) =
                    self.as_binary(Shl, right).filter(|it| self.bits(it.0) == Some(1))?;
                if !is_remainder {
                    return Some(self.binary(LogicalShr, left, count));
                }
                let mask = self.binary_constant(Add, right, u64::MAX);
                Some(self.binary(And, left, mask))
            }
            _ => None,
        }
    }

    fn divide_unsigned(&mut self, is_remainder: bool, dividend: Value, divisor: u64) -> Better {
        if divisor.is_power_of_two() {
            return Some(match is_remainder {
                true => self.binary_constant(And, dividend, divisor - 1),
                false => self.binary_constant(LogicalShr, dividend, divisor.ilog2().into()),
            });
        }
        if !self.multiplies_instead(is_remainder, dividend, divisor) {
            return None;
        }
        let quotient = self.unsigned_quotient(dividend, divisor);
        Some(if is_remainder { self.remainder(dividend, quotient, divisor) } else { quotient })
    }

    fn divide_signed(&mut self, is_remainder: bool, dividend: Value, divisor: i64) -> Better {
        let (facts, size) = (self.facts(dividend), divisor.unsigned_abs());
        let shift = u64::from(size.trailing_zeros());
        let quotient = if size.is_power_of_two() && u64::from(facts.zeros.trailing_ones()) >= shift
        {
            self.binary_constant(ArithmeticShr, dividend, shift)
        } else if size.is_power_of_two() {
            let goal = self.context.goal;
            let prefers_div = goal.counts_instructions() && !goal.missing.divider;
            let is_longer = is_remainder && facts.ty == Type::I32 && prefers_div;
            let bias = (self.reduces_divisions && !is_longer)
                .then(|| self.rounding_bias(dividend, shift))?;
            let biased = self.binary(Add, dividend, bias);
            if is_remainder {
                let low = self.binary_constant(And, biased, size - 1);
                return Some(self.binary(Sub, low, bias));
            }
            self.binary_constant(ArithmeticShr, biased, shift)
        } else {
            self.multiplies_instead(is_remainder, dividend, size)
                .then(|| self.signed_quotient(dividend, size))?
        };
        Some(match (is_remainder, divisor < 0) {
            (true, _) => self.remainder(dividend, quotient, size),
            (false, true) => self.subtract_from(0, quotient),
            (false, false) => quotient,
        })
    }

    fn multiplies_instead(&self, is_remainder: bool, dividend: Value, divisor: u64) -> bool {
        let goal = self.context.goal;
        let beats_div = !goal.counts_instructions()
            && (!is_remainder || signed_digits(divisor) <= MOST_DIVISOR_DIGITS);
        self.reduces_divisions
            && self.ty(dividend) == Type::I32
            && !goal.missing.multiplier
            && (beats_div || goal.missing.divider)
    }

    fn remainder(&mut self, dividend: Value, quotient: Value, divisor: u64) -> Value {
        let multiple = self.binary_constant(Mul, quotient, divisor);
        self.binary(Sub, dividend, multiple)
    }

    /// A shift rounds down, so a negative dividend first gets `2^shift - 1` added.
    fn rounding_bias(&mut self, dividend: Value, shift: u64) -> Value {
        let width = u64::from(self.ty(dividend).bits());
        let sign = self.binary_constant(ArithmeticShr, dividend, width - 1);
        self.binary_constant(LogicalShr, sign, width - shift)
    }

    fn unsigned_quotient(&mut self, dividend: Value, divisor: u64) -> Value {
        let most = self.facts(dividend).unsigned_range().1;
        if most / 2 < divisor {
            let reaches = self.compare_constant(Predicate::UnsignedGreaterEqual, dividend, divisor);
            return self.cast(CastOp::ZeroExtend, reaches, Type::I32);
        }
        let (factor, shift) = reciprocal(divisor, (0, most), 0);
        if factor * u128::from(most) < 1 << 32 {
            let product = self.binary_constant(Mul, dividend, factor as u64);
            return self.binary_constant(LogicalShr, product, shift.into());
        }
        let (factor, shift) = reciprocal(divisor, (0, most), 32);
        if factor >= 1 << 32 && divisor.is_multiple_of(2) {
            let halved =
                self.binary_constant(LogicalShr, dividend, divisor.trailing_zeros().into());
            return self.unsigned_quotient(halved, divisor >> divisor.trailing_zeros());
        }
        let high = self.binary_constant(MulHighUnsigned, dividend, factor as u64);
        if factor < 1 << 32 {
            return self.binary_constant(LogicalShr, high, (shift - 32).into());
        }
        // The factor's 33rd bit adds the dividend once more. Taking the mean avoids the carry.
        let difference = self.binary(Sub, dividend, high);
        let half = self.binary_constant(LogicalShr, difference, 1);
        let mean = self.binary(Add, half, high);
        self.binary_constant(LogicalShr, mean, (shift - 33).into())
    }

    /// Rounds down, and then adds 1 for a negative dividend.
    fn signed_quotient(&mut self, dividend: Value, divisor: u64) -> Value {
        let facts = self.facts(dividend);
        let range = (facts.min.min(0).unsigned_abs(), facts.max.max(0).unsigned_abs());
        let most = range.0.max(range.1);
        let (factor, shift) = reciprocal(divisor, range, 0);
        let floor = if factor * u128::from(most) < 1 << 31 {
            let product = self.binary_constant(Mul, dividend, factor as u64);
            self.binary_constant(ArithmeticShr, product, shift.into())
        } else {
            let (factor, shift) = reciprocal(divisor, range, 32);
            let mut high = self.binary_constant(MulHighSigned, dividend, factor as u64);
            if factor >= 1 << 31 {
                // The factor was read as negative, that is, as 2^32 too small.
                high = self.binary(Add, high, dividend);
            }
            self.binary_constant(ArithmeticShr, high, (shift - 32).into())
        };
        let is_negative = self.binary_constant(LogicalShr, dividend, 31);
        self.binary(Add, floor, is_negative)
    }
}
