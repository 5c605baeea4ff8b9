//! The elementary functions against arbitrary-precision arithmetic. The host's own are no judge of
//! the last bit, so they serve only to pick arguments whose result is in range.

use astro_float_num::{BigFloat, Consts, RoundingMode};
use proptest::prelude::*;

use crate::operands::{Bits, double, draw};
use crate::support::evaluate;

/// The promise is 1; this is what the library's design should give.
const MAX_ULPS: f64 = 0.55;
const PRECISION: usize = 128;
const NEAREST: RoundingMode = RoundingMode::ToEven;

type Exact = fn(&BigFloat, &BigFloat, &mut Consts) -> BigFloat;

fn big(x: f64) -> BigFloat {
    // By way of a normal number, since the crate misreads subnormals.
    let scale = if x.is_subnormal() { 2f64.powi(64) } else { 1.0 };
    let [x, scale] = [x * scale, scale].map(|x| BigFloat::from_f64(x, PRECISION));
    x.div(&scale, PRECISION, NEAREST)
}

fn argument() -> impl Strategy<Value = f64> + Clone {
    let scales = prop::sample::select(vec![1.0, 2.0, 10.0, 100.0, 750.0]);
    let everyday = (-1.0..1.0, scales).prop_map(|(x, scale): (f64, f64)| x * scale);
    let near_one = (-1.0..1.0, 1..50).prop_map(|(x, bits): (f64, _)| 1.0 + x * 0.5f64.powi(bits));
    prop_oneof![double(), everyday, near_one]
}

fn pairs() -> Vec<[f64; 2]> {
    draw(300, [argument(), argument()])
}

fn assert_close(what: &str, ours: f64, ulp: f64, exact: &BigFloat) {
    let error = big(ours).sub(exact, PRECISION, NEAREST).div(&big(ulp), PRECISION, NEAREST);
    assert!(error.abs() <= big(MAX_ULPS), "{what} is {ours:e}, which is {error} ulps off");
}

/// Checks the function of doubles, and that of floats.
fn check(name: &str, pairs: &[[f64; 2]], host: fn(f64, f64) -> f64, exact: Exact) {
    let mut constants = Consts::new().expect("there is memory");
    let is_ordinary = |x: f64| x.is_finite() && x != 0.0;
    let is_usable = |[x, y]: [f64; 2]| [x, y, host(x, y)].into_iter().all(is_ordinary);

    let doubles: Vec<_> = pairs.iter().copied().filter(|&pair| is_usable(pair)).collect();
    let operands: Vec<_> = doubles.iter().map(|[x, y]| [x.bits(), y.bits(), 0]).collect();
    for (&[x, y], ours) in doubles.iter().zip(evaluate(name, &operands)) {
        let ours = f64::from_bits(ours);
        let ulp = ours.abs() - ours.abs().next_down();
        let ulp = if ours.abs() == f64::MAX { ulp } else { ours.abs().next_up() - ours.abs() };
        let exact = exact(&big(x), &big(y), &mut constants);
        assert_close(&format!("{name} of {x:e}, {y:e}"), ours, ulp, &exact);
    }

    let fits = |&[x, y]: &[f32; 2]| (host(x.into(), y.into()) as f32).abs() < f32::MAX;
    let floats = pairs.iter().step_by(2).map(|pair| pair.map(|x| x as f32));
    let floats: Vec<_> =
        floats.filter(|pair| is_usable(pair.map(f64::from)) && fits(pair)).collect();
    let operands: Vec<_> = floats.iter().map(|[x, y]| [x.bits(), y.bits(), 0]).collect();
    for (&[x, y], ours) in floats.iter().zip(evaluate(&format!("{name}f"), &operands)) {
        let ours = f32::from_bits(ours as u32);
        let ulp = ours.abs().next_up() - ours.abs();
        let exact = exact(&big(x.into()), &big(y.into()), &mut constants);
        assert_close(&format!("{name}f of {x:e}, {y:e}"), ours.into(), ulp.into(), &exact);
    }
    assert!(doubles.len() >= 40 && floats.len() >= 15, "too few arguments suit {name}");
}

/// A test for each function that Rust and the crate both have: C's name, then theirs.
macro_rules! functions {
    ($($name:ident $method:ident),*) => {$(
        #[test]
        fn $name() {
            let exact: Exact = |x, _, constants| x.$method(PRECISION, NEAREST, constants);
            check(stringify!($name), &pairs(), |x, _| x.$method(), exact);
        }
    )*};
}

functions!(exp exp, log ln, log2 log2, log10 log10, sin sin, cos cos, tan tan, asin asin, acos acos);
functions!(atan atan, sinh sinh, cosh cosh, asinh asinh, acosh acosh, atanh atanh);

#[test]
fn tanh() {
    // From 100 on, the result is 1 to more bits than are kept.
    check(
        "tanh",
        &pairs(),
        |x, _| x.tanh(),
        |x, _, constants| x.clamp(&big(-100.0), &big(100.0)).tanh(PRECISION, NEAREST, constants),
    );
}

#[test]
fn exp2() {
    check("exp2", &pairs(), |x, _| x.exp2(), |x, _, constants| power(&big(2.0), x, constants));
}

#[test]
fn expm1() {
    // e^x - 1 = 2 sinh(x/2) e^(x/2), which loses nothing near 0.
    check(
        "expm1",
        &pairs(),
        |x, _| x.exp_m1(),
        |x, _, constants| {
            let half = x.max(&big(-100.0)).div(&big(2.0), PRECISION, NEAREST);
            let sine = half.sinh(PRECISION, NEAREST, constants).mul(&big(2.0), PRECISION, NEAREST);
            sine.mul(&half.exp(PRECISION, NEAREST, constants), PRECISION, NEAREST)
        },
    );
}

#[test]
fn log1p() {
    check(
        "log1p",
        &pairs(),
        |x, _| x.ln_1p(),
        |x, _, constants| x.add_full_prec(&big(1.0)).ln(PRECISION, NEAREST, constants),
    );
}

#[test]
fn cbrt() {
    check("cbrt", &pairs(), |x, _| x.cbrt(), |x, _, _| x.cbrt(PRECISION, NEAREST));
}

#[test]
fn hypot() {
    check("hypot", &pairs(), f64::hypot, |x, y, _| {
        let [x, y] = [x, y].map(|side| side.mul(side, PRECISION, NEAREST));
        x.add(&y, PRECISION, NEAREST).sqrt(PRECISION, NEAREST)
    });
}

#[test]
fn atan2() {
    check("atan2", &pairs(), f64::atan2, |y, x, constants| {
        let angle = y.div(x, PRECISION, NEAREST).atan(PRECISION, NEAREST, constants);
        let half_turn = constants.pi(PRECISION, NEAREST).mul(&y.signum(), PRECISION, NEAREST);
        if x.is_negative() { angle.add(&half_turn, PRECISION, NEAREST) } else { angle }
    });
}

fn power(x: &BigFloat, y: &BigFloat, constants: &mut Consts) -> BigFloat {
    let logarithm = x.ln(PRECISION, NEAREST, constants);
    logarithm.mul(y, PRECISION, NEAREST).exp(PRECISION, NEAREST, constants)
}

#[test]
fn pow() {
    // Any exponent; a whole one; and one that takes the result anywhere in the range of doubles.
    let cases = draw(150, (argument(), argument(), -40..40, -740.0..709.0));
    let exponents = |(x, y, whole, logarithm): (f64, f64, i32, f64)| {
        [y, whole.into(), logarithm / x.abs().ln()].map(|y| [x.abs(), y])
    };
    check("pow", &Vec::from_iter(cases.into_iter().flat_map(exponents)), f64::powf, power);
}
