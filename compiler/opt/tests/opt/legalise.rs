//! Each expansion of the legaliser against the interpreter's own definition of the operation.

use cpu0_ir::interpret::{Limits, Machine, Stop};
use cpu0_ir::{BinaryOp, CastOp, Module, Op, Predicate, Type, UnaryOp, text};
use cpu0_opt::{Level, Options, optimise};

#[rustfmt::skip]
const EDGES: [u64; 18] = [
    0, 1, 5, 31, 32, 33, 63, 64, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff, 1 << 32, 0x0123_4567_89ab_cdef,
    0x4045_0000_4228_0000, 0x7fff_ffff_ffff_ffff, 1 << 63, 0xffff_ffff_8000_0000, u64::MAX,
];

fn results(module: &Module) -> Vec<(Option<u64>, Vec<u8>)> {
    let mut output = Vec::new();
    let mut machine =
        Machine::new(module, &mut output, Limits { memory: 4096, steps: u64::MAX }).unwrap();
    let mut run = |a, b| {
        let result = machine.call("f", &[a, b]);
        assert!(
            !matches!(&result, Err(Stop::Fault(cause) | Stop::OutOfReach(cause)) if !cause.contains("division by zero")),
            "{result:?}"
        );
        (result.ok(), machine.variable("g").unwrap().to_vec())
    };
    EDGES.iter().flat_map(|&a| EDGES.map(|b| (a, b))).map(|(a, b)| run(a, b)).collect()
}

/// `body` has `%a` and `%b` in every type, as `%a.i8` and so on, and computes `%r` of type `ty`.
fn check(ty: Type, body: &str) {
    let views = |name: &str| {
        let narrow = ["i8", "i16", "i32"]
            .map(|ty| format!("%{name}.{ty} = trunc i64 %{name}.i64 to {ty}\n"))
            .concat();
        format!(
            "{narrow}%{name}.f32 = bitcast i32 %{name}.i32 to f32\n%{name}.f64 = bitcast i64 %{name}.i64 to f64\n"
        )
    };
    let result = match ty {
        Type::I64 => "%w = or i64 %r, 0".to_owned(),
        Type::F64 => "%w = bitcast f64 %r to i64".to_owned(),
        Type::F32 | Type::Ptr => format!("%n = bitcast {ty} %r to i32\n%w = zext i32 %n to i64"),
        _ => format!("%w = zext {ty} %r to i64"),
    };
    for (endian, level) in [("big", Level::O0), ("little", Level::O2)] {
        let source = format!(
            "endian {endian}\nglobal @g size 64 align 8 = {{0: \"0123456789abcdefghijklmnopqrstuv\"}}
            define i64 @f(i64 %a.i64, i64 %b.i64) {{\nentry:\n{}{}{body}\n{result}\nret i64 %w\n}}",
            views("a"),
            views("b")
        );
        let before = text::parse(&source).unwrap_or_else(|error| panic!("{error}\n{source}"));
        let mut after = before.clone();
        optimise(
            &mut after,
            &Options { level, passes: Some(Vec::new()), verify_each: true, ..Options::default() },
        )
        .unwrap();
        assert_legal(&after);
        assert!(results(&before) == results(&after), "{body}\n{}", text::print(&after));
    }
}

fn assert_legal(module: &Module) {
    let function = &module.functions[0];
    for value in function.instructions() {
        let is_word = |value| function.ty(value).bits() <= 32 && !function.ty(value).is_float();
        let is_legal = match function[value] {
            Op::Call(_)
            | Op::Return(_)
            | Op::Join(..)
            | Op::Cast(CastOp::Truncate | CastOp::High, _) => true,
            Op::Copy { .. } | Op::Fill { .. } => false,
            Op::Unary(op, operand) => op == UnaryOp::LeadingZeros && is_word(operand),
            Op::Load { access, .. } => {
                is_word(value) && u32::from(access.align) >= function.ty(value).bytes()
            }
            Op::Store { value, access, .. } => {
                is_word(value) && u32::from(access.align) >= function.ty(value).bytes()
            }
            ref op => is_word(value) && op.operands().into_iter().all(is_word),
        };
        assert!(is_legal, "{:?} in\n{}", function[value], text::print(module));
    }
}

/// Right operands: a variable, extended words, and each edge as a constant.
fn operands() -> impl Iterator<Item = String> {
    ["%b.i64", "%zb", "%sb"]
        .map(String::from)
        .into_iter()
        .chain(EDGES.map(|bits| format!("{bits:#x}")))
}

const EXTENDED: &str = "%za = zext i32 %a.i32 to i64\n%zb = zext i32 %b.i32 to i64\n%sa = sext i32 %a.i32 to i64\n%sb = sext i32 %b.i32 to i64";

#[test]
fn wide_arithmetic() {
    use BinaryOp::*;
    for op in [Add, Sub, Mul, And, Or, Xor, SignedDiv, UnsignedDiv, SignedRem, UnsignedRem] {
        for left in ["%a.i64", "%za", "%sa"] {
            operands().for_each(|right| {
                check(Type::I64, &format!("{EXTENDED}\n%r = {op} i64 {left}, {right}"))
            });
        }
    }
    for op in [Shl, LogicalShr, ArithmeticShr, RotateLeft] {
        for count in ["%b.i32", "0", "1", "31", "32", "33", "63", "64", "-1"] {
            check(Type::I64, &format!("%r = {op} i64 %a.i64, {count}"));
        }
    }
    for predicate in Predicate::ALL.iter().filter(|predicate| !predicate.is_float()) {
        operands().for_each(|right| {
            check(Type::I1, &format!("{EXTENDED}\n%r = cmp {predicate} i64 %a.i64, {right}"))
        });
    }
}

#[test]
fn quotients_with_remainders() {
    let constants =
        ["2", "3", "7", "10", "641", "1000000000", "0x80000001", "0xfffffffe", "%b.i64"];
    for (divisor, sign) in constants.iter().flat_map(|divisor| [(divisor, 'u'), (divisor, 's')]) {
        let mixed = "%m = mul i64 %a.i64, 0x9e3779b97f4a7c15\n%n = add i64 %m, %b.i64";
        let both = format!("%r = {sign}rem i64 %n, {divisor}\n%q = {sign}div i64 %n, {divisor}");
        check(Type::I64, &format!("{mixed}\n{both}\nstore i64 %q, @g"));
    }
}

#[test]
fn counts_of_bits() {
    for ty in [Type::I8, Type::I16, Type::I32, Type::I64] {
        ["clz", "ctz", "popcount", "bswap"]
            .iter()
            .for_each(|op| check(ty, &format!("%r = {op} {ty} %a.{ty}")));
    }
}

#[test]
fn floats() {
    for (ty, other) in [(Type::F32, Type::F64), (Type::F64, Type::F32)] {
        ["fadd", "fsub", "fmul", "fdiv"]
            .iter()
            .for_each(|op| check(ty, &format!("%r = {op} {ty} %a.{ty}, %b.{ty}")));
        for predicate in Predicate::ALL.iter().filter(|predicate| predicate.is_float()) {
            check(Type::I1, &format!("%r = cmp {predicate} {ty} %a.{ty}, %b.{ty}"));
        }
        check(
            ty,
            &format!(
                "%c = cmp flt {ty} 1.5, %a.{ty}\n%m = fneg {ty} %b.{ty}\n%r = select {ty} %c, %m, 2.5"
            ),
        );
        check(other, &format!("%r = fresize {ty} %a.{ty} to {other}"));
        for integer in [Type::I8, Type::I32, Type::I64] {
            ["sitofp", "uitofp"]
                .iter()
                .for_each(|op| check(ty, &format!("%r = {op} {integer} %a.{integer} to {ty}")));
            ["fptosi", "fptoui"]
                .iter()
                .for_each(|op| check(integer, &format!("%r = {op} {ty} %a.{ty} to {integer}")));
        }
    }
}

#[test]
fn wide_switches_and_phis() {
    for case in ["5", "0xffffffff", "-1"] {
        let arms = "one:\njump done\ntwo:\njump done\ndone:\n%r = phi i64 [%b.i64, entry], [-7, one], [%a.i64, two]";
        check(Type::I64, &format!("switch i64 %a.i64, done [1: one, {case}: two]\n{arms}"));
    }
}

#[test]
fn blocks_and_unaligned_accesses() {
    for align in [1, 2, 4] {
        for ty in [Type::I16, Type::I32, Type::I64, Type::F64] {
            let accesses =
                format!("%r = load {ty} %p align {align}\nstore {ty} %a.{ty}, %q align {align}");
            check(ty, &format!("%p = ptradd @g, {align}\n%q = ptradd %p, 4\n{accesses}"));
        }
        check(
            Type::Ptr,
            &format!(
                "%p = ptradd @g, {align}\n%r = load ptr %p align {align}\nstore ptr %r, @g align {align}"
            ),
        );
        for size in [0, 1, 3, 7, 12, 27] {
            let blocks = format!(
                "copy %q, %p, {size} align {align}\nfill %p, %a.i8, {size} align {align}\nfill @g, -3, 2 align 2"
            );
            check(
                Type::I32,
                &format!(
                    "%p = ptradd @g, {align}\n%q = ptradd %p, 32\n{blocks}\n%r = load i32 %q align 1"
                ),
            );
        }
    }
}
