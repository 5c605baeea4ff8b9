//! The instructions that only compute, which can also be constant expressions.
//!
//! An integer of an odd width, such as `i24`, is kept zero-extended in the next wider type. So a
//! signed operation first spreads the sign, and any result is cut back to the width.

use cpu0_ir::{BinaryOp, Builder, CastOp, Op, Predicate, Type, UnaryOp, Value};

use super::Reader;
use super::body::Parts;
use super::tokens::{Parsed, Token};
use super::types::Ty;

/// Clears the bits of the container above `bits`.
pub(super) fn cut(builder: &mut Builder, value: Value, bits: u32) -> Value {
    if builder.function.ty(value).bits() <= bits {
        value
    } else {
        builder.binary_constant(BinaryOp::And, value, (1 << bits) - 1)
    }
}

/// Fills the bits of the container above `bits` with the sign.
pub(super) fn spread_sign(builder: &mut Builder, value: Value, bits: u32) -> Value {
    match builder.function.ty(value).bits() - bits {
        0 => value,
        spare => {
            let raised = builder.binary_constant(BinaryOp::Shl, value, spare.into());
            builder.binary_constant(BinaryOp::ArithmeticShr, raised, spare.into())
        }
    }
}

/// An integer of `bits` bits in another of our integer types.
pub(super) fn resize(
    builder: &mut Builder,
    value: Value,
    bits: u32,
    to: Type,
    signed: bool,
) -> Value {
    let value = if signed { spread_sign(builder, value, bits) } else { value };
    builder.resize(value, to, signed)
}

pub(super) fn binary(
    builder: &mut Builder,
    op: BinaryOp,
    bits: u32,
    mut left: Value,
    mut right: Value,
) -> Value {
    if matches!(op, BinaryOp::SignedDiv | BinaryOp::SignedRem | BinaryOp::ArithmeticShr) {
        left = spread_sign(builder, left, bits);
    }
    match op {
        BinaryOp::SignedDiv | BinaryOp::SignedRem => right = spread_sign(builder, right, bits),
        // LLVM turns `(word >> 20) / 10` into `word / (10 << 20)`. Shifting first again keeps the
        // padding of a bit-field out of a long division, where the validator could not follow it.
        BinaryOp::UnsignedDiv if bits > 32 => {
            let divisor = builder.function.as_constant(right).unwrap_or(1);
            if let zeros @ 1..64 = divisor.trailing_zeros() {
                left = builder.binary_constant(BinaryOp::LogicalShr, left, zeros.into());
                right = builder.constant(Type::I64, divisor >> zeros);
            }
        }
        _ if op.is_shift() => {
            right = match builder.function.as_constant(right) {
                Some(count) => builder.word(count as u32),
                None => builder.resize(right, Type::I32, false),
            }
        }
        _ => {}
    }
    let result = builder.binary(op, left, right);
    cut(builder, result, bits)
}

pub(super) fn compare(
    builder: &mut Builder,
    predicate: Predicate,
    bits: u32,
    left: Value,
    right: Value,
) -> Value {
    let [left, right] = [left, right]
        .map(|value| if predicate.is_signed() { spread_sign(builder, value, bits) } else { value });
    builder.compare(predicate, left, right)
}

/// Our `freeze` takes a word, so any other scalar passes through one or two.
fn freeze(builder: &mut Builder, value: Value, bits: u32) -> Value {
    let ty = builder.function.ty(value);
    let integer = builder.cast(CastOp::Bitcast, value, Type::integer(ty.bits()).expect("a scalar"));
    let low = builder.resize(integer, Type::I32, false);
    let low = builder.unary(UnaryOp::Freeze, low);
    let frozen = if ty.bits() == 64 {
        let high = builder.cast(CastOp::High, integer, Type::I32);
        let high = builder.unary(UnaryOp::Freeze, high);
        builder.emit(Op::Join(low, high), Type::I64)
    } else {
        builder.resize(low, builder.function.ty(integer), false)
    };
    let frozen = cut(builder, frozen, bits);
    builder.cast(CastOp::Bitcast, frozen, ty)
}

/// Each unordered comparison is the opposite of an ordered one.
fn compare_floats(builder: &mut Builder, name: &str, left: Value, right: Value) -> Option<Value> {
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
    let tests: Vec<Value> =
        predicates.iter().map(|&predicate| builder.compare(predicate, left, right)).collect();
    let any = tests
        .into_iter()
        .reduce(|first, second| builder.binary(BinaryOp::Or, first, second))
        .unwrap_or_else(|| builder.constant(Type::I1, 0));
    Some(if is_negated { builder.binary_constant(BinaryOp::Xor, any, 1) } else { any })
}

fn convert(builder: &mut Builder, name: &str, value: Value, from: &Ty, to: &Ty) -> Option<Value> {
    let container = to.container();
    let result = match (name, from, to) {
        ("trunc" | "zext" | "sext", Ty::Integer(bits), Ty::Integer(_)) => {
            resize(builder, value, *bits, container, name == "sext")
        }
        ("ptrtoint", Ty::Pointer, Ty::Integer(_)) => {
            let word = builder.cast(CastOp::Bitcast, value, Type::I32);
            builder.resize(word, container, false)
        }
        ("inttoptr", Ty::Integer(_), Ty::Pointer) => {
            let word = builder.resize(value, Type::I32, false);
            builder.cast(CastOp::Bitcast, word, Type::Ptr)
        }
        ("sitofp", Ty::Integer(bits), Ty::Float(_)) => {
            let signed = spread_sign(builder, value, *bits);
            builder.cast(CastOp::SignedToFloat, signed, container)
        }
        ("fpext" | "fptrunc", Ty::Float(_), Ty::Float(_)) => {
            builder.cast(CastOp::FloatResize, value, container)
        }
        ("uitofp", Ty::Integer(_), Ty::Float(_))
        | ("fptosi" | "fptoui", Ty::Float(_), Ty::Integer(_)) => {
            builder.cast(CastOp::from_name(name)?, value, container)
        }
        ("bitcast", ..) if from.bits() == to.bits() => {
            builder.cast(CastOp::Bitcast, value, container)
        }
        _ => return None,
    };
    Some(cut(builder, result, to.bits()))
}

impl<'a> Reader<'a> {
    /// As a constant, the operands stand in brackets and each has its type.
    pub(super) fn expression(&mut self, opcode: Token<'a>, is_constant: bool) -> Parsed<Parts> {
        let name = opcode.word();
        self.skip_flags();
        let predicate = matches!(name, "icmp" | "fcmp").then(|| self.tokens.advance());
        if is_constant {
            self.tokens.expect("(")?;
        }
        let parts = match name {
            "getelementptr" => vec![self.element_address()?],
            "select" => self.select()?,
            "extractvalue" | "insertvalue" => self.member_value(opcode)?,
            "freeze" => {
                let ((ty, values), builder) = (self.typed_operand()?, &mut self.body.builder());
                let parts = ty.parts().into_iter().zip(values);
                parts.map(|((_, part), value)| freeze(builder, value, part.bits())).collect()
            }
            _ => vec![self.scalar_expression(opcode, predicate, is_constant)?],
        };
        if is_constant { self.tokens.expect(")").map(|()| parts) } else { Ok(parts) }
    }

    fn scalar_expression(
        &mut self,
        opcode: Token<'a>,
        predicate: Option<Token>,
        is_constant: bool,
    ) -> Parsed<Value> {
        let (name, (ty, left)) = (opcode.word(), self.typed_scalar()?);
        let result = if name == "fneg" {
            Some(self.body.builder().unary(UnaryOp::FloatNeg, left))
        } else if self.tokens.eat("to") {
            let to = self.value_type()?;
            convert(&mut self.body.builder(), name, left, &ty, &to)
        } else {
            self.tokens.expect(",")?;
            if is_constant {
                self.value_type()?;
            }
            let right = self.scalar(&ty)?;
            if name == "frem" {
                return self.call_mathematics(opcode, "fmod", &[left, right]);
            }
            let builder = &mut self.body.builder();
            match (name, predicate.map(|token| token.word())) {
                ("icmp", Some(word)) => Predicate::from_name(word)
                    .map(|predicate| compare(builder, predicate, ty.bits(), left, right)),
                ("fcmp", Some(word)) => compare_floats(builder, word, left, right),
                _ => {
                    BinaryOp::from_name(name).map(|op| binary(builder, op, ty.bits(), left, right))
                }
            }
        };
        result.map_or_else(
            || opcode.error(format!("there is no instruction '{name}' with these operands")),
            Ok,
        )
    }

    fn select(&mut self) -> Parsed<Parts> {
        let (_, condition) = self.typed_scalar()?;
        self.tokens.expect(",")?;
        let (ty, if_true) = self.typed_operand()?;
        self.tokens.expect(",")?;
        self.value_type()?;
        let if_false = self.operand(&ty)?;
        Ok(if_true
            .into_iter()
            .zip(if_false)
            .map(|(yes, no)| self.body.builder().select(condition, yes, no))
            .collect())
    }

    fn member_value(&mut self, opcode: Token) -> Parsed<Parts> {
        let (whole, mut parts) = self.typed_operand()?;
        let inserted = if opcode.word() == "insertvalue" {
            Some(self.tokens.expect(",").and_then(|()| self.typed_operand())?.1)
        } else {
            None
        };
        let (mut ty, mut start) = (&whole, 0);
        while self.tokens.another_operand() {
            let (token, index) = (self.tokens.peek(), self.tokens.number()?);
            let Some((_, member)) = ty.member(index) else {
                return token.error("the type has no such member");
            };
            let earlier = (0..if ty.part_count() == 0 { 0 } else { index })
                .filter_map(|earlier| ty.member(earlier));
            start += earlier.map(|earlier| earlier.1.part_count() as usize).sum::<usize>();
            ty = member;
        }
        let old: Parts = parts
            .splice(start..start + ty.part_count() as usize, inserted.iter().flatten().copied())
            .collect();
        Ok(if inserted.is_some() { parts } else { old })
    }
}
