//! `printf` and `strtod` against Rust's formatting and parsing, which are both exact.

use proptest::prelude::*;

use crate::operands::{double, draw, float};
use crate::support::Program;

/// Pairs of a line for `convert.c` and its right answer.
fn check(cases: impl IntoIterator<Item = (String, String)>) {
    static CONVERT: Program = Program::new(include_str!("convert.c"));
    let (questions, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let output = CONVERT.answer("", (questions.join("\n") + "\n").as_bytes());
    let output = String::from_utf8(output).expect("numbers are ASCII");
    assert_eq!(output.lines().count(), questions.len());
    for ((question, expected), ours) in questions.iter().zip(expected).zip(output.lines()) {
        assert_eq!(ours, expected, "for {question}");
    }
}

fn finite() -> impl Strategy<Value = f64> {
    let short_decimal = (0..2_000_000, 0..8).prop_map(|(n, k)| f64::from(n) / 10f64.powi(k));
    prop_oneof![3 => double().prop_filter("finite", |x| x.is_finite()), 1 => short_decimal]
}

fn precision() -> impl Strategy<Value = usize> {
    prop_oneof![30 => 0..20usize, 1 => 0..1200usize]
}

/// The digits and the exponent of `%e`.
fn scientific(x: f64, precision: usize) -> (String, i32) {
    let text = format!("{x:.precision$e}");
    let (digits, exponent) = text.split_once('e').expect("there is an exponent");
    (digits.to_owned(), exponent.parse().expect("it is a number"))
}

/// `%g`, as C11 7.21.6.1 defines it.
fn general(x: f64, precision: usize) -> String {
    let significant = precision.max(1);
    let (mut digits, exponent) = scientific(x, significant - 1);
    let mut suffix = format!("e{exponent:+03}");
    if (-4..significant as i32).contains(&exponent) {
        digits = format!("{x:.*}", (significant as i32 - 1 - exponent) as usize);
        suffix.clear();
    }
    if digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    digits + &suffix
}

#[test]
fn printing_is_exact() {
    check(draw(600, (finite(), precision())).into_iter().flat_map(|(x, precision)| {
        let ask = |conversion| format!("%.{precision}{conversion} {:x}", x.to_bits());
        let (digits, exponent) = scientific(x, precision);
        [
            (ask('f'), format!("{x:.precision$}")),
            (ask('e'), format!("{digits}e{exponent:+03}")),
            (ask('g'), general(x, precision)),
        ]
    }));
}

fn parsed(text: String) -> (String, String) {
    let (double, float): (f64, f32) = (text.parse().unwrap(), text.parse().unwrap());
    (text, format!("{:016x} {:08x}", double.to_bits(), float.to_bits()))
}

#[test]
fn parsing_rounds_correctly() {
    let printed = draw(500, (finite(), 0..25usize));
    check(printed.into_iter().map(|(x, precision)| parsed(format!("{x:.precision$e}"))));
    let random = draw(500, (any::<u128>(), 0..128u32, -370..320));
    check(random.into_iter().map(|(n, shift, power)| parsed(format!("{}e{power}", n >> shift))));
}

/// All the digits of the number halfway from a positive `x` to `next`.
fn halfway(x: f64, next: f64) -> String {
    let [low, high] = [x, next].map(|x| format!("{x:01386.1075}").into_bytes());
    let (mut digits, mut carry) = (low, 0);
    let places = || (0..high.len()).filter(|&at| high[at] != b'.');
    for at in places().rev() {
        let sum = (digits[at] - b'0') + (high[at] - b'0') + carry;
        (digits[at], carry) = (sum % 10, sum / 10);
    }
    for at in places() {
        let dividend = 10 * carry + digits[at];
        (digits[at], carry) = (b'0' + dividend / 2, dividend % 2);
    }
    String::from_utf8(digits).unwrap().trim_matches('0').to_owned()
}

#[test]
fn a_tie_goes_to_even_unless_a_far_digit_breaks_it() {
    let doubles = draw(40, double()).into_iter().map(|x| (x.abs(), x.abs().next_up()));
    let floats = draw(40, float()).into_iter().map(|x| (x.abs().into(), x.abs().next_up().into()));
    let extremes = [0.0, f64::MIN_POSITIVE, f64::MAX.next_down()].map(|x| (x, x.next_up()));
    let neighbours = doubles.chain(floats).chain(extremes).filter(|(_, next)| next.is_finite());
    check(neighbours.flat_map(|(x, next)| {
        let tie = halfway(x, next);
        [format!("{tie}{:0800}", 1), tie].map(parsed)
    }));
}
