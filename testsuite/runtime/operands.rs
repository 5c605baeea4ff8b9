//! Random operands that favour the cases where arithmetic goes wrong.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

/// `count` values, or `CPU0_CASES` times as many. They are the same on every run.
pub fn draw<S: Strategy>(count: usize, strategy: S) -> Vec<S::Value> {
    let factor = std::env::var("CPU0_CASES").map_or(1, |text| text.parse().expect("a number"));
    let mut runner = TestRunner::deterministic();
    let mut next = || strategy.new_tree(&mut runner).expect("few values are rejected").current();
    (0..count * factor).map(|_| next()).collect()
}

/// Runs of ones and zeros make long carries, exact results and ties.
fn bit_pattern(width: u32) -> impl Strategy<Value = u64> + Clone {
    let ones = |count: u32| ((1u128 << count) - 1) as u64;
    (0..6, any::<u64>(), 0..=width, 0..=width).prop_map(move |(kind, noise, a, b)| match kind {
        0 => 0,
        1 => ones(a) ^ ones(b),
        2 => noise & ones(a),
        3 => noise & ones(width) & !ones(a),
        _ => noise & ones(width),
    })
}

pub fn integer() -> impl Strategy<Value = u64> + Clone {
    (bit_pattern(64), 0..64u32, 0..3u64, any::<bool>()).prop_map(|(bits, shift, odd, negative)| {
        let magnitude = (bits >> (shift * (odd as u32 % 2))) ^ (odd / 2);
        if negative { magnitude.wrapping_neg() } else { magnitude }
    })
}

/// The bits of an IEEE 754 number: often a zero, a subnormal, an infinity or a NaN, and often near
/// enough to 1 for two of them to overlap.
fn real(exponent_width: u32, fraction_width: u32) -> impl Strategy<Value = u64> + Clone {
    let top = (1u64 << exponent_width) - 1;
    let (bias, reach) = (top / 2, u64::from(fraction_width) + 14);
    let exponent = (0..8, 0..=top).prop_map(move |(kind, any)| match kind {
        0 => [0, 0, 1, 2, top - 2, top - 1, top, top][any as usize % 8],
        1 | 2 => any,
        3..=5 => bias - reach + any % (2 * reach),
        _ => bias - 2 + any % 5,
    });
    (0..2u64, exponent, bit_pattern(fraction_width)).prop_map(move |(sign, exponent, fraction)| {
        (sign << exponent_width | exponent) << fraction_width | fraction
    })
}

pub fn double() -> impl Strategy<Value = f64> + Clone {
    real(11, 52).prop_map(f64::from_bits)
}

pub fn float() -> impl Strategy<Value = f32> + Clone {
    real(8, 23).prop_map(|bits| f32::from_bits(bits as u32))
}

/// A value as `evaluate.c` takes and gives it.
pub trait Bits: Copy {
    fn bits(self) -> u64;
}

impl Bits for f64 {
    fn bits(self) -> u64 {
        self.to_bits()
    }
}

impl Bits for f32 {
    fn bits(self) -> u64 {
        self.to_bits().into()
    }
}

impl Bits for u64 {
    fn bits(self) -> u64 {
        self
    }
}
