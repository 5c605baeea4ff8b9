//! What our IR has no float instruction for: LLVM's comparisons, `half`, conversions of wide
//! integers, and the intrinsics on floats.

use std::iter::zip;

use cpu0_ir::BinaryOp::*;
use cpu0_ir::{Access, Builder, CastOp, Predicate, Type, UnaryOp, Value, fold};

use super::Reader;
use super::arithmetic::{cut, resize};
use super::bits::{field, pack};
use super::body::Parts;
use super::integer_intrinsics::count;
use super::integers::Integer;
use super::operands::Typed;
use super::types::Ty;

/// The intrinsics that `<math.h>` has under the same name.
#[rustfmt::skip]
const MATHEMATICS: [&str; 26] = [
    "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "pow", "exp", "exp2", "log", "log2", "log10",
    "fabs", "floor", "ceil", "trunc", "rint", "round", "nearbyint", "copysign", "fma",
];

/// Each unordered comparison is the opposite of an ordered one.
pub fn compare_floats(
    builder: &mut Builder,
    name: &str,
    left: Value,
    right: Value,
) -> Option<Value> {
    use Predicate::*;
    let (predicates, is_negated): (&[Predicate], bool) = match name {
        "false" | "true" => (&[], name == "true"),
        "oeq" => (&[FloatEqual], false),
        "une" => (&[FloatNotEqual], false),
        "olt" | "uge" => (&[FloatLess], name == "uge"),
        "ole" | "ugt" => (&[FloatLessEqual], name == "ugt"),
        "ogt" | "ule" => (&[FloatGreater], name == "ule"),
        "oge" | "ult" => (&[FloatGreaterEqual], name == "ult"),
        "one" | "ueq" => (&[FloatLess, FloatGreater], name == "ueq"),
        "uno" | "ord" => (&[FloatUnordered], name == "ord"),
        _ => return None,
    };
    let tests = Vec::from_iter(predicates.iter().map(|&it| builder.compare(it, left, right)));
    let any = tests.into_iter().reduce(|first, second| builder.binary(Or, first, second));
    let any = any.unwrap_or_else(|| builder.constant(Type::I1, 0));
    Some(if is_negated { builder.binary_constant(Xor, any, 1) } else { any })
}

fn float_constant(builder: &mut Builder, ty: Type, number: f64) -> Value {
    builder.constant(ty, fold::cast(CastOp::FloatResize, Type::F64, ty, number.to_bits()))
}

pub fn to_float(builder: &mut Builder, value: &Integer, signed: bool, ty: Type) -> Value {
    let bits = value.bits;
    if !value.is_wide() {
        let op = if signed { CastOp::SignedToFloat } else { CastOp::UnsignedToFloat };
        let whole = resize(builder, value.parts[0], bits, Ty::Integer(bits).container(), signed);
        return builder.cast(op, whole, ty);
    } else if signed {
        let is_negative = value.is_negative(builder);
        let magnitude = value.negated_if(builder, is_negative);
        let positive = to_float(builder, &magnitude, false, ty);
        let negative = builder.unary(UnaryOp::FloatNeg, positive);
        return builder.select(is_negative, negative, positive);
    }
    // The first 64 digits round as the whole does, if the last of them also stands for the rest.
    let zeros = count(builder, UnaryOp::LeadingZeros, value);
    let raised = value.binary(builder, Shl, &zeros);
    let digits = field(builder, &raised.row(), (bits - 64).into(), 64);
    let zero = Integer::constant(builder, bits - 64, 0);
    let rest =
        raised.resize(builder, bits - 64, false).compare(builder, Predicate::NotEqual, &zero);
    let rest = builder.resize(rest, Type::I64, false);
    let digits = builder.binary(Or, digits, rest);
    let rounded = builder.cast(CastOp::UnsignedToFloat, digits, ty);
    // A double holds any power of two that is needed to scale them back.
    let top = builder.word(1023 + bits - 64);
    let exponent = builder.binary(Sub, top, zeros.parts[0]);
    let scale = field(builder, &vec![(exponent, 32)], -52, 64);
    let scale = builder.cast(CastOp::Bitcast, scale, Type::F64);
    let rounded = builder.cast(CastOp::FloatResize, rounded, Type::F64);
    let scaled = builder.binary(FloatMul, rounded, scale);
    builder.cast(CastOp::FloatResize, scaled, ty)
}

pub fn to_integer(builder: &mut Builder, value: Value, signed: bool, bits: u32) -> Integer {
    if bits <= 64 {
        let op = if signed { CastOp::FloatToSigned } else { CastOp::FloatToUnsigned };
        let whole = builder.cast(op, value, Ty::Integer(bits).container());
        return Integer::narrow(bits, cut(builder, whole, bits));
    }
    // Shift the significand by the exponent, and drop the 52 bits after the point.
    let double = builder.cast(CastOp::FloatResize, value, Type::F64);
    let encoding = Integer::narrow(64, builder.cast(CastOp::Bitcast, double, Type::I64));
    let [fraction, biased] =
        [(0, 52), (52, 11)].map(|it| field(builder, &encoding.row(), it.0, it.1));
    let is_whole = builder.compare_constant(Predicate::UnsignedGreaterEqual, biased, 1023);
    let [significand, exponent] = [
        Integer::narrow(53, builder.binary_constant(Or, fraction, 1 << 52)),
        Integer::narrow(16, builder.binary_constant(Sub, biased, 1023)),
    ]
    .map(|it| it.resize(builder, bits + 52, false));
    let magnitude = significand.binary(builder, Shl, &exponent).slice(builder, 52, bits, false);
    let (zero, is_negative) = (Integer::constant(builder, bits, 0), encoding.is_negative(builder));
    Integer::select(builder, is_whole, &magnitude, &zero).negated_if(builder, is_negative)
}

/// A float as an integer: the nearer bound if it lies beyond them, and 0 for a NaN.
fn to_integer_saturating(builder: &mut Builder, value: Value, signed: bool, bits: u32) -> Integer {
    let mut result = to_integer(builder, value, signed, bits);
    let [least, greatest] = Integer::bounds(builder, bits, signed);
    // A float holds a power of two exactly, or else only its infinity is as large.
    let power = f64::from_bits(u64::from(1023 + bits - u32::from(signed)) << 52);
    for (predicate, limit, bound) in [
        (Predicate::FloatLessEqual, if signed { -power } else { 0.0 }, least),
        (Predicate::FloatGreaterEqual, power, greatest),
        (Predicate::FloatUnordered, 0.0, Integer::constant(builder, bits, 0)),
    ] {
        let limit = float_constant(builder, builder.function.ty(value), limit);
        let is_beyond = builder.compare(predicate, value, limit);
        result = Integer::select(builder, is_beyond, &bound, &result);
    }
    result
}

/// `is.fpclass`. Each class is a range of encodings, and `classes` has a bit for each.
pub fn is_in_classes(builder: &mut Builder, (ty, parts): &Typed, classes: u64) -> Option<Value> {
    let fraction = match ty {
        Ty::Half => 10,
        Ty::Float(Type::F32) => 23,
        Ty::Float(_) => 52,
        _ => return None,
    };
    let (encoding, bits) = pack(builder, ty, parts, true)[0];
    let (sign, normal) = (1u64 << (bits - 1), 1 << fraction);
    let (infinity, quiet) = (sign - normal, sign - normal / 2);
    // Zero, subnormal, normal, infinite, a signalling NaN and a quiet one.
    let starts = [0, 1, normal, infinity, infinity + 1, quiet, sign];
    let mut found = builder.constant(Type::I1, 0);
    for (sign, flags) in [(0, [6, 7, 8, 9, 0, 1]), (sign, [5, 4, 3, 2, 0, 1])] {
        for (range, _) in zip(starts.windows(2), flags).filter(|it| classes >> it.1 & 1 == 1) {
            let above = builder.binary_constant(Sub, encoding, sign + range[0]);
            let is_in =
                builder.compare_constant(Predicate::UnsignedLess, above, range[1] - range[0]);
            found = builder.binary(Or, found, is_in);
        }
    }
    Some(found)
}

impl Reader<'_> {
    /// Computes with doubles in the place of halves. They have over twice the digits, so rounding
    /// a result once more does no harm.
    pub fn without_halves(
        &mut self,
        operands: &[Typed],
        result: &Ty,
        compute: impl FnOnce(&mut Self, &[Typed], &Ty) -> Option<Parts>,
    ) -> Option<Parts> {
        let (double, mut operands) = (Ty::Float(Type::F64), operands.to_vec());
        for (ty, parts) in operands.iter_mut().filter(|it| matches!(it.0, Ty::Half)) {
            let word = self.body.builder().resize(parts[0], Type::I32, false);
            (*ty, parts[0]) =
                (double.clone(), self.call_helper("__extendhfdf2", &[word], Type::F64));
        }
        let mut parts =
            compute(self, &operands, if let Ty::Half = result { &double } else { result })?;
        for (_, part) in zip(result.scalars(), &mut parts).filter(|it| matches!(it.0, Ty::Half)) {
            let word = self.call_helper("__truncdfhf2", &[*part], Type::I32);
            *part = self.body.builder().resize(word, Type::I16, false);
        }
        Some(parts)
    }

    /// Calls a function of `<math.h>`, or its `float` twin.
    pub fn call_math(&mut self, name: &str, arguments: &[Value]) -> Value {
        let ty = self.body.function.ty(arguments[0]);
        let suffix = if ty == Type::F32 { "f" } else { "" };
        self.call_helper(&format!("{name}{suffix}"), arguments, ty)
    }

    /// The intrinsics whose first operand is a float.
    pub fn float_intrinsic(
        &mut self,
        words: &[&str],
        values: &[Value],
        result: &Ty,
    ) -> Option<Parts> {
        let (builder, name) = (&mut self.body.builder(), words[0]);
        let ty = builder.function.ty(values[0]);
        let value = match (name, values, result) {
            _ if MATHEMATICS.contains(&name) => self.call_math(name, values),
            ("roundeven", [_], _) => self.call_math("rint", values),
            ("minnum" | "minimumnum", [_, _], _) => self.call_math("fmin", values),
            ("maxnum" | "maximumnum", [_, _], _) => self.call_math("fmax", values),
            // Unlike those, these give a NaN if either operand is one.
            ("minimum" | "maximum", &[left, right], _) => {
                let is_unordered = builder.compare(Predicate::FloatUnordered, left, right);
                let nan = float_constant(builder, ty, f64::NAN);
                let number = self.call_math(&format!("f{}", &name[..3]), values);
                self.body.builder().select(is_unordered, nan, number)
            }
            ("fmuladd", &[left, right, addend], _) => {
                let product = builder.binary(FloatMul, left, right);
                builder.binary(FloatAdd, product, addend)
            }
            ("exp10", &[power], _) => {
                let ten = float_constant(builder, ty, 10.0);
                self.call_math("pow", &[ten, power])
            }
            ("ldexp" | "powi", &[value, power], _) if builder.function.ty(power).bits() <= 32 => {
                let operands = [value, builder.resize(power, Type::I32, true)];
                match (name, ty) {
                    ("ldexp", _) => self.call_math(name, &operands),
                    (_, Type::F32) => self.call_helper("__powisf2", &operands, ty),
                    _ => self.call_helper("__powidf2", &operands, ty),
                }
            }
            ("sincos", [_], _) => {
                return Some(vec![self.call_math("sin", values), self.call_math("cos", values)]);
            }
            ("frexp" | "modf", &[value], _) => {
                let second = if name == "frexp" { Type::I32 } else { ty };
                let address = builder.function.add_variable(second, "");
                let first = self.call_math(name, &[value, address]);
                let second = self.body.builder().load(second, address, Access::natural(second));
                return Some(vec![first, second]);
            }
            ("lround" | "llround" | "lrint" | "llrint", [_], &Ty::Integer(bits)) => {
                let whole = self.call_math(name.trim_start_matches('l'), values);
                return Some(to_integer(&mut self.body.builder(), whole, true, bits).parts);
            }
            ("fptosi" | "fptoui", &[value], &Ty::Integer(bits)) if words.get(1) == Some(&"sat") => {
                return Some(to_integer_saturating(builder, value, name == "fptosi", bits).parts);
            }
            _ => return None,
        };
        Some(vec![value])
    }
}
