//! The values of constants and strings.

use cpu0_syntax::ast::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{reports, tree};

fn parse(literal: &str) -> (Ast, ExprKind) {
    let ast = tree(format!("int x = {literal};"));
    let Item::Declaration(id) = ast.items[0] else { panic!("not a declaration") };
    let Some(Initializer::Expr(value)) = ast[ast[id].declarators][0].initializer else {
        panic!("no value")
    };
    let kind = ast[value].kind;
    (ast, kind)
}

fn float(literal: &str) -> f64 {
    let (_, ExprKind::Float { value, .. }) = parse(literal) else {
        panic!("{literal} is no float")
    };
    value
}

#[test]
fn integers_keep_their_base_and_suffix() {
    for (literal, expected) in [
        ("10", (10, true, false, 0)),
        ("010L", (8, false, false, 1)),
        ("0b101u", (5, false, true, 0)),
        ("0XeLLU", (14, false, true, 2)),
        ("18446744073709551615ull", (u64::MAX, true, true, 2)),
    ] {
        let (_, ExprKind::Integer { value, decimal, unsigned, longs }) = parse(literal) else {
            panic!("{literal}")
        };
        assert_eq!((value, decimal, unsigned, longs), expected, "{literal}");
    }
}

#[test]
fn floats_are_rounded_once() {
    assert_eq!(
        [float("1."), float(".5e1"), float("09e-0L"), float("0x.8p1")],
        [1.0, 5.0, 9.0, 1.0]
    );
    assert_eq!(float("1.00000005960464477539062500001f"), f64::from(1.0 + f32::EPSILON));
    assert_eq!(float("0x1.000001p0f"), 1.0);
    assert_eq!(float("0x1.00000100000000000000001p0f"), f64::from(1.0 + f32::EPSILON));
    assert_eq!(
        [float("0x1p-1075"), float("0x1.1p-1075"), float("0x3p-1075")],
        [0, 1, 2].map(f64::from_bits)
    );
    assert_eq!([float("0x1p-99999999999999999999"), float("0x0p99999")], [0.0; 2]);
    assert_eq!([float("0x1.fffffffffffff8p1023"), float("0x1p128f")], [f64::INFINITY; 2]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn hexadecimal_floats_round_as_the_hardware_does(digits: u64, short in 0u64..1 << 53, exponent in -220..100) {
        prop_assert_eq!(float(&format!("0x{digits:x}p0")), digits as f64);
        let exact = short as f64 * 2f64.powi(exponent);
        prop_assert_eq!(float(&format!("0x{short:x}p{exponent}f")), f64::from(exact as f32));
    }
}

#[test]
fn characters_have_their_final_value() {
    for (literal, expected) in [
        (r"'\''", 39),
        (r"'\377'", -1),
        ("'ab'", 0x6162),
        (r"L'\xffffffff'", -1),
        (r"U'\xffffffff'", 0xffff_ffff),
        ("u'é'", 0xe9),
    ] {
        assert!(
            matches!(parse(literal).1, ExprKind::Character { value, .. } if value == expected),
            "{literal}"
        );
    }
}

#[test]
fn strings_are_decoded_and_then_joined() {
    let units = |literal| {
        let (ast, ExprKind::String(id)) = parse(literal) else { panic!("{literal} is no string") };
        let units = ast[ast[id].bytes].chunks(ast[id].encoding.unit_size() as usize);
        Vec::from_iter(
            units.map(|unit| unit.iter().fold(0, |bits, &byte| bits << 8 | u32::from(byte))),
        )
    };
    assert_eq!(units(r#""\x1" "2\0123\e//""#), [1, 50, 10, 51, 27, 47, 47]);
    assert_eq!(units(r#"u8"é\u00e9""#), [0xc3, 0xa9, 0xc3, 0xa9]);
    assert_eq!(units(r#""é" u"\U0001F600""#), [0xe9, 0xd83d, 0xde00]);
    assert_eq!(units(r#""\x100" L"😀""#), [0x100, 0x1f600]);
}

#[test]
fn bad_literals_are_reported() {
    for (literal, expected) in [
        ("09", "invalid digit '9' in an octal constant"),
        ("0x", "has no digits"),
        ("1lL", "invalid suffix 'lL'"),
        ("0xe+1", "invalid suffix '+1'"),
        ("18446744073709551616", "too large for any type"),
        ("1e+", "exponent has no digits"),
        ("0x1.8", "needs an exponent"),
        ("1.2.3", "invalid suffix '.3'"),
        ("1.0ii", "invalid suffix 'ii' on a floating constant"),
        ("1e999", "too large for its type"),
        ("''", "empty character constant"),
        (r#""\q""#, "unknown escape sequence '\\q'"),
        (r#""\400""#, "out of range"),
        (r#""\x""#, "needs hexadecimal digits"),
        (r#""\ud800""#, "not a valid universal character name"),
        (r#"u"a" L"b""#, "different prefixes"),
    ] {
        reports(&format!("int x = {literal};"), expected);
    }
}
