//! The intrinsics that clang and LLVM's optimiser leave in code from C.

use cpu0_ir::BinaryOp::{self, *};
use cpu0_ir::{Access, Builder, CastOp, Op, Predicate, Type, UnaryOp, Value, fold};

use super::Reader;
use super::arithmetic::{binary, compare, cut, resize};
use super::body::Parts;
use super::tokens::{Parsed, Token};
use super::types::Ty;

/// Whether it is a hint, which changes nothing that a program does.
fn is_hint(name: &str) -> bool {
    let marks = ["dbg.", "lifetime.", "invariant.end", "experimental.noalias", "assume"];
    let idlers = ["prefetch", "donothing", "sideeffect", "va_end"];
    marks.iter().chain(&idlers).any(|start| name.starts_with(start))
}

/// Those that `<math.h>` has, with their names there.
#[rustfmt::skip]
const MATHEMATICS: [(&str, &str); 21] = [
    ("sqrt", "sqrt"), ("sin", "sin"), ("cos", "cos"), ("pow", "pow"), ("exp", "exp"), ("exp2", "exp2"), ("log", "log"), ("log2", "log2"),
    ("log10", "log10"), ("fabs", "fabs"), ("floor", "floor"), ("ceil", "ceil"), ("trunc", "trunc"), ("rint", "rint"), ("round", "round"),
    ("nearbyint", "nearbyint"), ("copysign", "copysign"), ("minnum", "fmin"), ("maxnum", "fmax"), ("fma", "fma"), ("tan", "tan"),
];

impl<'a> Reader<'a> {
    pub fn intrinsic(&mut self, token: Token<'a>, result: &Ty) -> Parsed<Option<Parts>> {
        let full_name = token.name();
        let name = &full_name["llvm.".len()..];
        if is_hint(name) {
            // Its arguments, attributes and operand bundles.
            while self.tokens.peek().word().starts_with(['(', '#', '['])
                && !self.tokens.peek().opens_line
            {
                self.tokens.skip();
            }
            return Ok(None);
        }
        let arguments = self.arguments()?;
        let values = Vec::from_iter(arguments.iter().flat_map(|it| it.1.iter().copied()));
        let bits = arguments.first().map_or(0, |argument| argument.0.ty.bits());
        let words: Vec<&str> = name.split('.').collect();
        let passings = arguments.iter().map(|argument| &argument.0);
        let pointers = passings.clone().filter(|passing| matches!(passing.ty, Ty::Pointer));
        let align = pointers.map(|passing| passing.align.unwrap_or(1)).min().unwrap_or(1);
        // How many arguments, from the first on, are integers of one width.
        let alike =
            passings.take_while(|it| matches!(it.ty, Ty::Integer(own) if own == bits)).count();
        let has_flag = matches!(words[0], "ctlz" | "cttz" | "abs");
        let in_library = MATHEMATICS.iter().find(|entry| entry.0 == words[0]);
        let found = match (&words[..], &values[..]) {
            (_, [_, ..]) if let Some(it) = in_library => {
                Some(vec![self.call_math(token, it.1, &values)?])
            }
            (["trap" | "debugtrap"], []) => {
                self.call_library(token, "abort", &[], Type::Void).map(|_| Some(Vec::new()))?
            }
            (["memmove", ..], &[destination, source, size, volatile])
                if self.body.function.as_constant(volatile) == Some(0) =>
            {
                let size = self.body.builder().resize(size, Type::I32, false);
                self.call_library(token, "memmove", &[destination, source, size], Type::Ptr)
                    .map(|_| Some(Vec::new()))?
            }
            _ if alike >= values.len().clamp(1, 2) || alike > 0 && has_flag => {
                integer(&mut self.body.builder(), &words, &values, bits)
            }
            _ => None,
        };
        let found =
            found.or_else(|| other(&mut self.body.builder(), &words, &values, align, result));
        let found = found.filter(|parts| parts.len() == result.part_count() as usize);
        let parts =
            token.require(found, format_args!("the intrinsic @{token} is not supported"))?;
        Ok(Some(parts).filter(|parts| !parts.is_empty()))
    }
}

fn other(
    builder: &mut Builder,
    words: &[&str],
    values: &[Value],
    align: u32,
    result: &Ty,
) -> Option<Parts> {
    let access = Access::natural(Type::Ptr);
    let is_zero = |builder: &Builder, flag| builder.function.as_constant(flag) == Some(0);
    let (op, ty) = match (words, values) {
        ([name @ ("memcpy" | "memset"), ..], &[destination, source, size, volatile]) => {
            let access = Access { volatile: !is_zero(builder, volatile), ..Access::aligned(align) };
            let size = builder.resize(size, Type::I32, false);
            match *name {
                "memcpy" => (Op::Copy { destination, source, size, access }, Type::Void),
                _ => (Op::Fill { destination, byte: source, size, access }, Type::Void),
            }
        }
        (["va_start", ..], &[address]) => {
            let value = builder.emit(Op::VariadicStart, Type::Ptr);
            (Op::Store { address, value, access }, Type::Void)
        }
        (["va_copy", ..], &[address, source]) => {
            let value = builder.load(Type::Ptr, source, access);
            (Op::Store { address, value, access }, Type::Void)
        }
        (["stacksave", ..], []) => (Op::StackSave, Type::Ptr),
        (["stackrestore", ..], &[mark]) => (Op::StackRestore(mark), Type::Void),
        (["fmuladd", ..], &[left, right, addend]) => {
            let product = builder.binary(FloatMul, left, right);
            (Op::Binary(FloatAdd, product, addend), result.container())
        }
        ([name @ ("fptosi" | "fptoui"), "sat", ..], &[value]) if let Ty::Integer(_) = result => {
            return Some(vec![convert_saturating(
                builder,
                CastOp::from_name(name)?,
                value,
                result,
            )]);
        }
        (["expect", ..], &[value, ..]) => return Some(vec![value]),
        (["is", "constant", ..], _) => return Some(vec![builder.constant(Type::I1, 0)]),
        (["objectsize", ..], &[_, wants_least, ..]) => {
            let unknown = if is_zero(builder, wants_least) { u64::MAX } else { 0 };
            return Some(vec![builder.constant(result.container(), unknown)]);
        }
        _ => return None,
    };
    let value = builder.emit(op, ty);
    Some((ty != Type::Void).then_some(value).into_iter().collect())
}

/// A float as an integer: the nearer bound if it lies beyond them, and 0 for a NaN.
fn convert_saturating(builder: &mut Builder, op: CastOp, value: Value, to: &Ty) -> Value {
    let (from, ty) = (builder.function.ty(value), to.container());
    let range = 1i128 << to.bits();
    let least = if op == CastOp::FloatToSigned { -range / 2 } else { 0 };
    // Both limits are 0 or powers of two, which a float holds exactly.
    let float =
        |limit: i128| fold::cast(CastOp::FloatResize, Type::F64, from, (limit as f64).to_bits());
    let mut result = builder.cast(op, value, ty);
    for (predicate, limit, bound) in [
        (Predicate::FloatLess, least, least),
        (Predicate::FloatGreaterEqual, least + range, least + range - 1),
        (Predicate::FloatUnordered, 0, 0),
    ] {
        let is_beyond = builder.compare_constant(predicate, value, float(limit));
        let bound = builder.constant(ty, bound as u64);
        result = builder.select(is_beyond, bound, result);
    }
    cut(builder, result, to.bits())
}

/// Those whose operands are integers of `bits` bits.
fn integer(builder: &mut Builder, words: &[&str], values: &[Value], bits: u32) -> Option<Parts> {
    let ty = builder.function.ty(values[0]);
    let (zero, is_whole) = (builder.constant(ty, 0), ty.bits() == bits);
    let value = match (words, values) {
        (["ctpop", ..], &[value]) => builder.unary(UnaryOp::CountOnes, value),
        (["bswap", ..], &[value]) if is_whole => builder.unary(UnaryOp::SwapBytes, value),
        ([name @ ("ctlz" | "cttz"), ..], &[value, zero_is_poison]) if is_whole => {
            let op = if *name == "ctlz" { UnaryOp::LeadingZeros } else { UnaryOp::TrailingZeros };
            let count = builder.unary(op, value);
            if builder.function.as_constant(zero_is_poison) == Some(1) {
                builder.function.assume(count, cpu0_ir::Assumption::InRange);
            }
            count
        }
        (["bitreverse", ..], &[value]) if bits > 1 => reverse_bits(builder, value, bits),
        (["abs", ..], &[value, _]) => {
            let is_negative = compare(builder, Predicate::SignedLess, bits, [value, zero]);
            let negated = binary(builder, Sub, bits, [zero, value]);
            builder.select(is_negative, negated, value)
        }
        ([name @ ("smin" | "smax" | "umin" | "umax"), ..], &[left, right]) => {
            let is_signed = name.starts_with('s');
            let less = if is_signed { Predicate::SignedLess } else { Predicate::UnsignedLess };
            let is_less = compare(builder, less, bits, [left, right]);
            let (yes, no) = if name.ends_with("min") { (left, right) } else { (right, left) };
            builder.select(is_less, yes, no)
        }
        ([name @ ("fshl" | "fshr"), ..], &[high, low, count]) if bits > 1 => {
            funnel(builder, name, [high, low, count], bits)
        }
        ([name, "with", "overflow", ..], &[left, right]) => {
            return checked(builder, name, [left, right], bits).map(Vec::from);
        }
        ([name, "sat", ..], &[left, right]) if !name.ends_with("mul") => {
            let [wrapped, overflows] = checked(builder, name, [left, right], bits)?;
            let bound = saturated(builder, name, left, bits);
            builder.select(overflows, bound, wrapped)
        }
        _ => return None,
    };
    Some(vec![value])
}

fn reverse_bits(builder: &mut Builder, value: Value, bits: u32) -> Value {
    let mut reversed = builder.unary(UnaryOp::SwapBytes, value);
    // Within each byte, swap the halves, then the pairs of bits, then the bits.
    for (width, byte) in [(4, 0x0f), (2, 0x33), (1, 0x55)] {
        let mask = u64::from_ne_bytes([byte; 8]);
        let upper = builder.binary_constant(LogicalShr, reversed, width);
        let lower = builder.binary_constant(And, reversed, mask);
        let upper = builder.binary_constant(And, upper, mask);
        let lower = builder.binary_constant(Shl, lower, width);
        reversed = builder.binary(Or, upper, lower);
    }
    builder.binary_constant(LogicalShr, reversed, (builder.function.ty(value).bits() - bits).into())
}

/// Shifts the pair `high:low`, and takes its upper half going left, or its lower half going right.
fn funnel(builder: &mut Builder, name: &str, [high, low, count]: [Value; 3], bits: u32) -> Value {
    let count = builder.binary_constant(UnsignedRem, count, bits.into());
    let (count, width) = (builder.resize(count, Type::I32, false), builder.word(bits));
    let rest = builder.binary(Sub, width, count);
    let (left, right) = if name == "fshl" { (count, rest) } else { (rest, count) };
    if high == low && builder.function.ty(high).bits() == bits {
        return builder.binary(RotateLeft, high, left);
    }
    let (upper, lower) = (builder.binary(Shl, high, left), builder.binary(LogicalShr, low, right));
    let both = builder.binary(Or, upper, lower);
    cut(builder, both, bits)
}

/// The wrapped result of `sadd`, `umul` and so on, and whether it overflowed.
fn checked(builder: &mut Builder, name: &str, pair: [Value; 2], bits: u32) -> Option<[Value; 2]> {
    let ([left, right], is_signed) = (pair, name.starts_with('s'));
    let op = BinaryOp::from_name(name.get(1..)?).filter(|op| matches!(op, Add | Sub | Mul))?;
    let wrapped = binary(builder, op, bits, pair);
    let zero = builder.constant(builder.function.ty(left), 0);
    let overflows = match (op, is_signed) {
        (Mul, _) if bits <= 32 => {
            let [left, right, narrow] = [left, right, wrapped]
                .map(|value| resize(builder, value, bits, Type::I64, is_signed));
            let exact = builder.binary(Mul, left, right);
            builder.compare(Predicate::NotEqual, exact, narrow)
        }
        (Mul, _) => overflows_by_division(
            builder,
            if is_signed { SignedDiv } else { UnsignedDiv },
            [left, right, wrapped],
            bits,
        ),
        (Add, false) => builder.compare(Predicate::UnsignedLess, wrapped, left),
        (_, false) => builder.compare(Predicate::UnsignedLess, left, right),
        // The result must be below the left operand exactly when something was taken away.
        (_, true) => {
            let fell = compare(builder, Predicate::SignedLess, bits, [wrapped, left]);
            let takes = if op == Add { Predicate::SignedLess } else { Predicate::SignedGreater };
            let should_fall = compare(builder, takes, bits, [right, zero]);
            builder.binary(Xor, fell, should_fall)
        }
    };
    Some([wrapped, overflows])
}

/// A product is right if dividing by one factor gives the other, unless that division wraps too.
fn overflows_by_division(builder: &mut Builder, op: BinaryOp, all: [Value; 3], bits: u32) -> Value {
    let [left, right, product] = all;
    let is_factor = builder.compare_constant(Predicate::NotEqual, left, 0);
    let one = builder.constant(Type::I64, 1);
    let divisor = builder.select(is_factor, left, one);
    let quotient = binary(builder, op, bits, [product, divisor]);
    let differs = builder.compare(Predicate::NotEqual, quotient, right);
    let overflows = builder.binary(And, is_factor, differs);
    if op == UnsignedDiv {
        return overflows;
    }
    let is_minus_one = builder.compare_constant(Predicate::Equal, left, u64::MAX >> (64 - bits));
    let is_least = builder.compare_constant(Predicate::Equal, right, 1 << (bits - 1));
    let wraps = builder.binary(And, is_minus_one, is_least);
    builder.binary(Or, overflows, wraps)
}

/// Where an addition or subtraction that overflows comes to rest.
fn saturated(builder: &mut Builder, name: &str, left: Value, bits: u32) -> Value {
    let (ty, all_ones) = (builder.function.ty(left), u64::MAX >> (64 - bits));
    match name {
        "uadd" => builder.constant(ty, all_ones),
        "usub" => builder.constant(ty, 0),
        _ => {
            let sign = builder.binary_constant(LogicalShr, left, (bits - 1).into());
            builder.binary_constant(Add, sign, all_ones >> 1)
        }
    }
}
