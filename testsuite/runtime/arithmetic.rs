//! What IEEE 754 defines exactly must have the host's bits, and so must 64-bit division.

use proptest::prelude::*;

use crate::operands::{Bits, double, draw, float, integer};
use crate::support::evaluate;

const CASES: usize = 3000;

fn check<T: Bits, R: Bits>(operation: &str, operands: &[[T; 3]], host: impl Fn(T, T, T) -> R) {
    assert!(operands.len() > CASES / 10, "too few operands for {operation}");
    let bits: Vec<_> = operands.iter().map(|triple| triple.map(T::bits)).collect();
    for ((&[a, b, c], bits), ours) in operands.iter().zip(&bits).zip(evaluate(operation, &bits)) {
        let expected = host(a, b, c).bits();
        assert!(ours == expected, "{operation} of {bits:x?} is {ours:x}, not {expected:x}");
    }
}

fn triples<S: Strategy + Clone>(strategy: S) -> Vec<[S::Value; 3]> {
    draw(CASES, [strategy.clone(), strategy.clone(), strategy])
}

fn those<T: Copy>(operands: &[[T; 3]], keep: impl Fn([T; 3]) -> bool) -> Vec<[T; 3]> {
    operands.iter().copied().filter(|&triple| keep(triple)).collect()
}

macro_rules! format_tests {
    ($module:ident, $type:ident, $strategy:ident, $suffix:literal) => {
        mod $module {
            use super::*;

            /// Hosts differ in which NaN they give, so this is the library's documented choice.
            fn with_our_nan(result: $type, operands: &[$type]) -> $type {
                let quiet = 1 << ($type::MANTISSA_DIGITS - 2);
                let first = operands.iter().find(|operand| operand.is_nan());
                let nan = first.unwrap_or(&$type::NEG_INFINITY).to_bits() | quiet;
                if result.is_nan() { $type::from_bits(nan) } else { result }
            }

            fn binary(name: &str, operands: &[[$type; 3]], host: fn($type, $type) -> $type) {
                let name = format!("{name}{}", $suffix);
                check(&name, operands, |a, b, _| with_our_nan(host(a, b), &[a, b]));
            }

            #[test]
            fn operators() {
                let operands = triples($strategy());
                binary("add", &operands, |a, b| a + b);
                binary("subtract", &operands, |a, b| a - b);
                binary("multiply", &operands, |a, b| a * b);
                binary("divide", &operands, |a, b| a / b);
                binary("fmod", &operands, |a, b| a % b);
                check(concat!("compare", $suffix), &operands, |a, b, _| {
                    let unordered = a.is_nan() || b.is_nan();
                    let relations = [a < b, a <= b, a == b, a != b, a >= b, a > b, unordered];
                    relations.iter().rev().fold(0, |bits, &holds| bits << 1 | u64::from(holds))
                });
            }

            #[test]
            fn remainder_is_to_the_nearest_multiple() {
                let is_moderate = |b: $type| (b / 2.0).is_normal() && (b * 2.0).is_finite();
                let operands = those(&triples($strategy()), |[_, b, _]| is_moderate(b));
                binary("remainder", &operands, |a, b| {
                    // Each step is exact, and at a tie the quotient is left even.
                    let (mut rest, b) = (a.abs() % (2.0 * b), b.abs());
                    if rest > b / 2.0 {
                        rest -= b;
                        rest -= if rest >= b / 2.0 { b } else { 0.0 };
                    }
                    if a.is_sign_negative() { -rest } else { rest }
                });
            }

            #[test]
            fn roots_and_rounding() {
                let operands = triples($strategy());
                let unary = |name: &str, host: fn($type) -> $type| {
                    let name = format!("{name}{}", $suffix);
                    check(&name, &operands, |a, _, _| with_our_nan(host(a), &[a]));
                };
                unary("sqrt", $type::sqrt);
                unary("floor", $type::floor);
                unary("ceil", $type::ceil);
                unary("trunc", $type::trunc);
                unary("round", $type::round);
                unary("rint", $type::round_ties_even);
            }

            #[test]
            fn fused_multiply_add() {
                let mut operands = triples($strategy());
                let cancelling: Vec<_> = operands.iter().map(|&[a, b, _]| [a, b, -a * b]).collect();
                operands.extend(cancelling);
                let operands = those(&operands, |[a, b, c]| !a.mul_add(b, c).is_nan());
                check(concat!("fma", $suffix), &operands, $type::mul_add);
            }

            #[test]
            fn from_integers() {
                let operands = triples(integer());
                check(concat!("from_i32", $suffix), &operands, |a, _, _| a as i32 as $type);
                check(concat!("from_u32", $suffix), &operands, |a, _, _| a as u32 as $type);
                check(concat!("from_i64", $suffix), &operands, |a, _, _| a as i64 as $type);
                check(concat!("from_u64", $suffix), &operands, |a, _, _| a as $type);
            }

            /// Out of range, both the library and Rust saturate.
            #[test]
            fn to_integers() {
                let operands = triples($strategy());
                check(concat!("to_i32", $suffix), &operands, |a, _, _| a as i32 as u64);
                check(concat!("to_u32", $suffix), &operands, |a, _, _| u64::from(a as u32));
                check(concat!("to_i64", $suffix), &operands, |a, _, _| a as i64 as u64);
                check(concat!("to_u64", $suffix), &operands, |a, _, _| a as u64);
            }
        }
    };
}

format_tests!(doubles, f64, double, "");
format_tests!(floats, f32, float, "f");

#[test]
fn between_float_and_double() {
    check("widen", &triples(float()), |a, _, _| f64::from(a));
    check("narrow", &triples(double()), |a, _, _| a as f32);
    // At and around the points halfway between two floats.
    let near_tie = (float(), -1..=1i64).prop_map(|(x, offset)| {
        let middle = f64::midpoint(x.into(), x.next_up().into());
        f64::from_bits(middle.to_bits().wrapping_add_signed(offset))
    });
    check("narrow", &triples(near_tie), |a, _, _| a as f32);
}

#[test]
fn long_division() {
    let operands = those(&triples(integer()), |[a, b, _]| b != 0 && (a, b) != (1 << 63, u64::MAX));
    check("divide_u64", &operands, |a, b, _| a / b);
    check("modulo_u64", &operands, |a, b, _| a % b);
    check("divide_i64", &operands, |a, b, _| (a as i64 / b as i64) as u64);
    check("modulo_i64", &operands, |a, b, _| (a as i64 % b as i64) as u64);
}
