//! Divides a pair of words by a constant word, with multiplications.
//!
//! It is long division with two digits. The first is estimated by a reciprocal and corrected once;
//! the second is Möller and Granlund's step ("Improved division by invariant integers").

use cpu0_ir::BinaryOp::*;
use cpu0_ir::Predicate::UnsignedGreater;
use cpu0_ir::{Builder, Type, Value};

use super::words::{self, Pair};

/// The quotient and the remainder, both unsigned, for a divisor of 2 or more.
pub(super) fn by_constant(builder: &mut Builder, dividend: Pair, divisor: u32) -> [Pair; 2] {
    let estimate =
        builder.binary_constant(MulHighUnsigned, dividend.high, (1 << 32) / u64::from(divisor));
    let rest = remainder(builder, dividend.high, estimate, divisor);
    let [high, rest] = round_up(builder, [estimate, rest], divisor);

    let shift = divisor.leading_zeros();
    let (count, normal) = (builder.word(shift), divisor << shift);
    let scaled = words::shift(builder, Shl, Pair { low: dividend.low, high: rest }, count);
    let [low, rest] = digit(builder, scaled, normal);
    let rest = builder.binary(LogicalShr, rest, count);
    [Pair { low, high }, Pair { low: rest, high: builder.word(0) }]
}

/// The divisor has its top bit set, and is greater than the dividend's high word.
fn digit(builder: &mut Builder, dividend: Pair, divisor: u32) -> [Value; 2] {
    let reciprocal = u64::MAX / u64::from(divisor) - (1 << 32);
    let [low, high] =
        [Mul, MulHighUnsigned].map(|op| builder.binary_constant(op, dividend.high, reciprocal));
    let sum = words::binary(builder, Add, Pair { low, high }, dividend)
        .expect("an addition needs no helper");
    let guess = builder.binary_constant(Add, sum.high, 1);
    let rest = remainder(builder, dividend.low, guess, divisor);

    let is_too_high = builder.compare(UnsignedGreater, rest, sum.low);
    let restored = builder.binary_constant(Add, rest, divisor.into());
    let (quotient, rest) =
        (builder.select(is_too_high, sum.high, guess), builder.select(is_too_high, restored, rest));
    round_up(builder, [quotient, rest], divisor)
}

fn remainder(builder: &mut Builder, dividend: Value, quotient: Value, divisor: u32) -> Value {
    let product = builder.binary_constant(Mul, quotient, divisor.into());
    builder.binary(Sub, dividend, product)
}

/// Mends a quotient that may be one too low.
fn round_up(builder: &mut Builder, [quotient, rest]: [Value; 2], divisor: u32) -> [Value; 2] {
    let is_too_low = builder.compare_constant(UnsignedGreater, rest, (divisor - 1).into());
    let carry = builder.resize(is_too_low, Type::I32, false);
    let reduced = builder.binary_constant(Sub, rest, divisor.into());
    [builder.binary(Add, quotient, carry), builder.select(is_too_low, reduced, rest)]
}
