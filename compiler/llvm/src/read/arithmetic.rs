//! The instructions that only compute, which can also be constant expressions.
//!
//! An integer of an odd width, such as `i24`, is kept zero-extended in the next wider type. So a
//! signed operation first spreads the sign, and any result is cut back to the width.

use cpu0_ir::{
    Assumption, BinaryOp, Builder, CastOp, Function, Id, Op, Predicate, Type, UnaryOp, Value,
};

use super::Reader;
use super::body::Parts;
use super::tokens::{Parsed, Token};
use super::types::Ty;

/// Clears the bits of the container above `bits`.
pub fn cut(builder: &mut Builder, value: Value, bits: u32) -> Value {
    let is_whole = builder.function.ty(value).bits() <= bits;
    if is_whole { value } else { builder.binary_constant(BinaryOp::And, value, (1 << bits) - 1) }
}

/// Fills the bits of the container above `bits` with the sign.
fn spread_sign(builder: &mut Builder, value: Value, bits: u32) -> Value {
    let spare = u64::from(builder.function.ty(value).bits() - bits);
    if spare == 0 {
        return value;
    }
    let raised = builder.binary_constant(BinaryOp::Shl, value, spare);
    builder.binary_constant(BinaryOp::ArithmeticShr, raised, spare)
}

/// An integer of `bits` bits in another of our integer types.
pub fn resize(builder: &mut Builder, value: Value, bits: u32, to: Type, signed: bool) -> Value {
    let value = if signed { spread_sign(builder, value, bits) } else { value };
    builder.resize(value, to, signed)
}

pub fn binary(builder: &mut Builder, op: BinaryOp, bits: u32, operands: [Value; 2]) -> Value {
    let [mut left, mut right] = operands;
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
        _ if !op.is_shift() => {}
        _ if let Some(count) = builder.function.as_constant(right) => {
            right = builder.word(count as u32)
        }
        _ => right = builder.resize(right, Type::I32, false),
    }
    let result = builder.binary(op, left, right);
    cut(builder, result, bits)
}

pub fn compare(builder: &mut Builder, test: Predicate, bits: u32, operands: [Value; 2]) -> Value {
    let widen = |value| if test.is_signed() { spread_sign(builder, value, bits) } else { value };
    let [left, right] = operands.map(widen);
    builder.compare(test, left, right)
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
    let tests = Vec::from_iter(predicates.iter().map(|&it| builder.compare(it, left, right)));
    let any = tests.into_iter().reduce(|first, second| builder.binary(BinaryOp::Or, first, second));
    let any = any.unwrap_or_else(|| builder.constant(Type::I1, 0));
    Some(if is_negated { builder.binary_constant(BinaryOp::Xor, any, 1) } else { any })
}

fn convert(builder: &mut Builder, name: &str, value: Value, from: &Ty, to: &Ty) -> Option<Value> {
    let container = to.container();
    let (op, operand) = match (name, from, to) {
        ("trunc" | "zext" | "sext", Ty::Integer(bits), Ty::Integer(_)) => {
            (None, resize(builder, value, *bits, container, name == "sext"))
        }
        ("ptrtoint", Ty::Pointer, Ty::Integer(_)) => {
            let word = builder.cast(CastOp::Bitcast, value, Type::I32);
            (None, builder.resize(word, container, false))
        }
        ("inttoptr", Ty::Integer(_), Ty::Pointer) => {
            (Some(CastOp::Bitcast), builder.resize(value, Type::I32, false))
        }
        ("sitofp", Ty::Integer(bits), Ty::Float(_)) => {
            (Some(CastOp::SignedToFloat), spread_sign(builder, value, *bits))
        }
        ("fpext" | "fptrunc", Ty::Float(_), Ty::Float(_)) => (Some(CastOp::FloatResize), value),
        ("uitofp", Ty::Integer(_), Ty::Float(_)) => (CastOp::from_name(name), value),
        ("fptosi" | "fptoui", Ty::Float(_), Ty::Integer(_)) => (CastOp::from_name(name), value),
        ("bitcast", ..) if from.bits() == to.bits() => (Some(CastOp::Bitcast), value),
        _ => return None,
    };
    let result = op.map_or(operand, |op| builder.cast(op, operand, container));
    Some(cut(builder, result, to.bits()))
}

/// Notes what LLVM assumes of an instruction, on the one that does its work among those from `first`.
fn assume(function: &mut Function, first: usize, name: &str, assumptions: &[Assumption]) {
    let does_it = |&value: &Value| match function[value] {
        Op::Binary(op, ..) => op.name() == name,
        Op::Cast(op, _) => op.name() == name,
        _ => false,
    };
    if let Some(value) = (first..function.values.len()).map(Value::new).rfind(does_it) {
        function.assume_in_range(value);
        assumptions.iter().for_each(|&assumption| function.assume(value, assumption));
    }
}

impl<'a> Reader<'a> {
    /// Reads the flags of an instruction.
    fn assumptions(&mut self) -> Vec<Assumption> {
        use Assumption::*;
        let flags = [
            ("nuw", NoUnsignedWrap),
            ("nsw", NoSignedWrap),
            ("exact", Exact),
            ("disjoint", Disjoint),
        ];
        let next = || flags.into_iter().find(|flag| self.tokens.eat(flag.0)).map(|flag| flag.1);
        let assumptions = std::iter::from_fn(next).collect();
        self.skip_flags();
        assumptions
    }

    /// As a constant, the operands stand in brackets and each has its type.
    pub fn expression(&mut self, opcode: Token<'a>, is_constant: bool) -> Parsed<Parts> {
        let name = opcode.word();
        let assumptions = self.assumptions();
        let test = if matches!(name, "icmp" | "fcmp") { self.tokens.advance().word() } else { "" };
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
            _ => {
                let first = self.body.function.values.len();
                let value = self.scalar_expression(opcode, test, is_constant)?;
                assume(&mut self.body.function, first, name, &assumptions);
                vec![value]
            }
        };
        if is_constant { self.tokens.expect(")").map(|()| parts) } else { Ok(parts) }
    }

    /// `test` is the predicate of a comparison, and `typed` says that a second operand repeats the
    /// type, as in a constant.
    fn scalar_expression(&mut self, opcode: Token<'a>, test: &str, typed: bool) -> Parsed<Value> {
        let (name, (ty, left)) = (opcode.word(), self.typed_scalar()?);
        let result = if name == "fneg" {
            Some(self.body.builder().unary(UnaryOp::FloatNeg, left))
        } else if self.tokens.eat("to") {
            let to = self.value_type()?;
            convert(&mut self.body.builder(), name, left, &ty, &to)
        } else {
            self.tokens.expect(",")?;
            if typed {
                self.value_type()?;
            }
            let right = self.scalar(&ty)?;
            if name == "frem" {
                return self.call_math(opcode, "fmod", &[left, right]);
            }
            let (builder, bits, both) = (&mut self.body.builder(), ty.bits(), [left, right]);
            match name {
                "icmp" => Predicate::from_name(test).map(|test| compare(builder, test, bits, both)),
                "fcmp" => compare_floats(builder, test, left, right),
                _ => BinaryOp::from_name(name).map(|op| binary(builder, op, bits, both)),
            }
        };
        opcode.require(result, format_args!("there is no instruction '{name}' with these operands"))
    }

    fn select(&mut self) -> Parsed<Parts> {
        let (_, condition) = self.typed_scalar()?;
        self.tokens.expect(",")?;
        let (ty, if_true) = self.typed_operand()?;
        self.tokens.expect(",")?;
        self.value_type()?;
        let pairs = if_true.into_iter().zip(self.operand(&ty)?);
        Ok(pairs.map(|(yes, no)| self.body.builder().select(condition, yes, no)).collect())
    }

    fn member_value(&mut self, opcode: Token) -> Parsed<Parts> {
        let (whole, mut parts) = self.typed_operand()?;
        let second = || self.tokens.expect(",").and_then(|()| Ok(self.typed_operand()?.1));
        let inserted = (opcode.word() == "insertvalue").then(second).transpose()?;
        let (mut ty, mut start) = (&whole, 0);
        while self.tokens.another_operand() {
            let (token, index) = (self.tokens.peek(), self.tokens.number()?);
            let (_, member) = token.require(ty.member(index), "the type has no such member")?;
            let earlier = if ty.part_count() == 0 { 0..0 } else { 0..index };
            start += earlier.filter_map(|it| Some(ty.member(it)?.1.part_count())).sum::<u32>();
            ty = member;
        }
        let range = start as usize..(start + ty.part_count()) as usize;
        let old = parts.splice(range, inserted.iter().flatten().copied()).collect();
        Ok(if inserted.is_some() { parts } else { old })
    }
}
