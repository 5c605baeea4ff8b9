//! How facts about operands become facts about a result.

use cpu0_ir::{BinaryOp, CastOp, Op, Type, UnaryOp, Value};

use super::{Facts, low_bits, smeared};

impl Facts {
    /// What is known about the result of `op`, given what is known about its operands.
    pub(super) fn of_result(op: &Op, ty: Type, of: impl Fn(Value) -> Facts) -> Facts {
        match *op {
            Op::Binary(op, left, right) => binary(op, of(left), of(right)),
            Op::Unary(UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::CountOnes, _) => {
                Facts::between(ty, 0, ty.bits().into())
            }
            Op::Compare(predicate, left, right) => match of(left).decide(predicate, of(right)) {
                Some(outcome) => Facts::exactly(ty, outcome.into()),
                None => Facts::unknown(ty),
            },
            Op::Cast(op, operand) => cast(op, of(operand), ty),
            Op::Select(_, if_true, if_false) => of(if_true).or_else(of(if_false)),
            _ => Facts::unknown(ty),
        }
    }

    fn signed_range(self) -> (i128, i128) {
        (self.min.into(), self.max.into())
    }

    fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    fn inverted(self) -> Facts {
        Facts { ty: self.ty, zeros: self.ones, ones: self.zeros, min: !self.max, max: !self.min }
    }
}

pub(super) fn binary(op: BinaryOp, left: Facts, right: Facts) -> Facts {
    use BinaryOp::*;
    let ty = left.ty;
    let unsigned = |min: u64, max: u64| Facts::between(ty, min.into(), max.into());
    match op {
        Add => sum(left, right),
        Sub => sum(left.inverted(), right).inverted(),
        Mul => product(left, right),
        MulHighUnsigned => {
            let most = u128::from(left.unsigned_range().1) * u128::from(right.unsigned_range().1);
            unsigned(0, (most >> ty.bits()) as u64)
        }
        UnsignedDiv => unsigned(0, left.unsigned_range().1 / right.unsigned_range().0.max(1)),
        UnsignedRem => {
            unsigned(0, left.unsigned_range().1.min(right.unsigned_range().1.saturating_sub(1)))
        }
        SignedDiv if right.min > 0 => {
            let (min, max) = (left.min.min(0) / right.min, left.max.max(0) / right.min);
            Facts::between(ty, min.into(), max.into())
        }
        SignedRem => {
            let most = i128::from(right.min.unsigned_abs().max(right.max.unsigned_abs())) - 1;
            let (min, max) = left.signed_range();
            Facts::between(ty, min.min(0).max(-most), max.max(0).min(most))
        }
        And => {
            let bits = Facts::with_bits(ty, left.zeros | right.zeros, left.ones & right.ones);
            let range = unsigned(0, left.unsigned_range().1.min(right.unsigned_range().1));
            bits.and_also(range).and_also(common_width(left, right))
        }
        Or => Facts::with_bits(ty, left.zeros & right.zeros, left.ones | right.ones)
            .and_also(common_width(left, right)),
        Xor => {
            let zeros = left.zeros & right.zeros | left.ones & right.ones;
            let ones = left.zeros & right.ones | left.ones & right.zeros;
            Facts::with_bits(ty, zeros, ones).and_also(common_width(left, right))
        }
        Shl | LogicalShr | ArithmeticShr => match right.as_constant() {
            Some(count) if count < ty.bits().into() => shifted(op, left, count as u32),
            _ => shifted_by_any(op, left, right),
        },
        _ => Facts::unknown(ty),
    }
}

/// A bit of the sum is known where both operands' are, and the carry into it is the same in the
/// least and the greatest sum.
fn sum(left: Facts, right: Facts) -> Facts {
    let least = left.ones.wrapping_add(right.ones);
    let greatest = left.possible_ones().wrapping_add(right.possible_ones());
    let known = (left.zeros | left.ones) & (right.zeros | right.ones) & !(least ^ greatest);
    let (first, second) = (left.signed_range(), right.signed_range());
    Facts::with_bits(left.ty, !least & known, least & known)
        .within(first.0 + second.0, first.1 + second.1)
}

fn product(left: Facts, right: Facts) -> Facts {
    let ((a, b), (c, d)) = (left.signed_range(), right.signed_range());
    let min = (a * c).min(a * d).min(b * c).min(b * d);
    let max = (a * c).max(a * d).max(b * c).max(b * d);
    Facts::with_bits(left.ty, low_bits(left.trailing_zeros() + right.trailing_zeros()), 0)
        .within(min, max)
}

/// A bitwise operator keeps the copies of the sign bit that both operands have.
fn common_width(left: Facts, right: Facts) -> Facts {
    let most = smeared((!left.min.min(right.min)).max(left.max.max(right.max)) as u64);
    Facts::between(left.ty, !i128::from(most), most.into())
}

fn shifted(op: BinaryOp, value: Facts, count: u32) -> Facts {
    let ty = value.ty;
    let (min, max) = value.signed_range();
    match op {
        BinaryOp::Shl => {
            Facts::with_bits(ty, value.zeros << count | low_bits(count), value.ones << count)
                .within(min << count, max << count)
        }
        BinaryOp::LogicalShr => {
            let (min, max) = value.unsigned_range();
            Facts::with_bits(ty, !(value.possible_ones() >> count), value.ones >> count)
                .within(min >> count, max >> count)
        }
        _ => {
            let shift = |bits: u64| (ty.signed(bits) >> count) as u64;
            Facts::with_bits(ty, shift(value.zeros), shift(value.ones))
                .within(min >> count, max >> count)
        }
    }
}

fn shifted_by_any(op: BinaryOp, value: Facts, count: Facts) -> Facts {
    let ty = value.ty;
    let (least, most) = count.unsigned_range();
    let (min, max) = value.signed_range();
    let least = least.min(63) as u32;
    match op {
        BinaryOp::Shl => {
            let bits = Facts::with_bits(ty, low_bits(value.trailing_zeros() + least), 0);
            if most >= ty.bits().into() || min < 0 { bits } else { bits.within(min, max << most) }
        }
        BinaryOp::LogicalShr => Facts::between(ty, 0, (value.unsigned_range().1 >> least).into()),
        _ => Facts::between(ty, min.min(0) >> least, max.max(0) >> least),
    }
}

pub(super) fn cast(op: CastOp, operand: Facts, ty: Type) -> Facts {
    let (min, max) = operand.signed_range();
    match op {
        CastOp::Truncate => Facts::with_bits(ty, operand.zeros, operand.ones).within(min, max),
        CastOp::ZeroExtend => {
            let (min, max) = operand.unsigned_range();
            Facts::with_bits(ty, !operand.possible_ones(), operand.ones).within(min, max)
        }
        CastOp::SignExtend => {
            let extend = |bits: u64| operand.ty.signed(bits) as u64 & ty.mask();
            Facts { ty, zeros: extend(operand.zeros), ones: extend(operand.ones), ..operand }
        }
        CastOp::High => Facts::with_bits(ty, operand.zeros >> 32, operand.ones >> 32),
        _ => Facts::unknown(ty),
    }
}
