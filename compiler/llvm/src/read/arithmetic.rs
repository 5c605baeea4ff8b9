//! The instructions that only compute, which can also be constant expressions.
//!
//! An integer of an odd width, such as `i24`, is kept zero-extended in the next wider type. So a
//! signed operation first spreads the sign, and any result is cut back to the width.

use std::iter::zip;

use cpu0_ir::{
    Assumption, BinaryOp, Builder, CastOp, Function, Id, Op, Predicate, Type, UnaryOp, Value,
};

use super::Reader;
use super::bits::{pack, unpack};
use super::body::Parts;
use super::floats::{compare_floats, to_float, to_integer};
use super::integers::Integer;
use super::operands::Typed;
use super::statements::EXPRESSIONS;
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

fn convert(builder: &mut Builder, name: &str, operand: &Typed, to: &Ty) -> Option<Parts> {
    let (integer, value) = (Integer::of(operand), *operand.1.first()?);
    Some(match (name, &operand.0, to) {
        ("trunc" | "zext" | "sext", _, &Ty::Integer(bits)) => {
            integer?.resize(builder, bits, name == "sext").parts
        }
        ("ptrtoint" | "ptrtoaddr", Ty::Pointer, &Ty::Integer(bits)) => {
            let word = builder.cast(CastOp::Bitcast, value, Type::I32);
            Integer::narrow(32, word).resize(builder, bits, false).parts
        }
        ("inttoptr", _, Ty::Pointer) => {
            let word = integer?.resize(builder, 32, false).parts[0];
            vec![builder.cast(CastOp::Bitcast, word, Type::Ptr)]
        }
        ("sitofp" | "uitofp", _, &Ty::Float(ty)) => {
            vec![to_float(builder, &integer?, name == "sitofp", ty)]
        }
        ("fptosi" | "fptoui", Ty::Float(_), &Ty::Integer(bits)) => {
            to_integer(builder, value, name == "fptosi", bits).parts
        }
        ("fpext" | "fptrunc", Ty::Float(_), &Ty::Float(ty)) => {
            vec![builder.cast(CastOp::FloatResize, value, ty)]
        }
        _ => return None,
    })
}

/// Notes what LLVM assumes of an instruction, on the one that does its work among those from `first`.
fn assume(
    function: &mut Function,
    first: usize,
    name: &str,
    result: &Ty,
    mut assumptions: Vec<Assumption>,
) {
    match result {
        Ty::Integer(8 | 16 | 32 | 64) => {}
        // The sign of an odd width is not its container's.
        Ty::Integer(..64) => assumptions.retain(|&it| it != Assumption::NoSignedWrap),
        // No one instruction does the work for a vector or a wide integer.
        _ => return,
    }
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
    /// Reads those flags of an instruction that promise something.
    fn assumptions(&mut self) -> Vec<Assumption> {
        use Assumption::*;
        let flags = [
            ("nuw", NoUnsignedWrap),
            ("nsw", NoSignedWrap),
            ("exact", Exact),
            ("disjoint", Disjoint),
        ];
        let next = || flags.into_iter().find(|flag| self.tokens.eat(flag.0)).map(|flag| flag.1);
        std::iter::from_fn(next).collect()
    }

    /// As a constant, the operands stand in brackets and each has its type.
    pub fn expression(&mut self, opcode: Token<'a>, is_constant: bool) -> Parsed<Parts> {
        let is_known = opcode.word() == "freeze" || EXPRESSIONS.contains(&opcode.word());
        opcode.ensure(is_known, format_args!("there is no instruction '{opcode}'"))?;
        let assumptions = self.assumptions();
        let test = self.skip_flags();
        if is_constant {
            self.tokens.expect("(")?;
        }
        let parts = match opcode.word() {
            "getelementptr" => self.element_address()?,
            "extractvalue" | "insertvalue" => self.member_value(opcode)?,
            name => {
                let (operands, result) = self.operands_and_result(name, is_constant)?;
                let first = self.body.function.values.len();
                let parts = self.compute(name, test, &operands, &result);
                assume(&mut self.body.function, first, name, &result, assumptions);
                opcode.require(
                    parts,
                    format_args!("there is no instruction '{name}' with these operands"),
                )?
            }
        };
        if is_constant { self.tokens.expect(")").map(|()| parts) } else { Ok(parts) }
    }

    /// The operands of an instruction, and the type of its result.
    fn operands_and_result(&mut self, name: &str, is_constant: bool) -> Parsed<(Vec<Typed>, Ty)> {
        let mut operands = vec![self.typed_operand()?];
        while self.tokens.another_operand() {
            // The second operand of an operator or a comparison does not repeat the type.
            let is_operator =
                BinaryOp::from_name(name).is_some() || matches!(name, "frem" | "icmp" | "fcmp");
            let is_bare = is_operator && !is_constant;
            let ty = if is_bare { operands[0].0.clone() } else { self.value_type()? };
            operands.push((ty.clone(), self.operand(&ty)?));
        }
        let result = match name {
            _ if self.tokens.eat("to") => self.value_type()?,
            "icmp" | "fcmp" => operands[0].0.with_lanes(Ty::Integer(1)),
            _ => operands[operands.len() - 1].0.clone(),
        };
        Ok((operands, result))
    }

    /// `test` is the predicate of a comparison. `None` if the operands do not suit the instruction.
    pub fn compute(
        &mut self,
        name: &str,
        test: &str,
        operands: &[Typed],
        result: &Ty,
    ) -> Option<Parts> {
        let (little_endian, builder) = (self.module.little_endian, &mut self.body.builder());
        match (name, operands) {
            ("freeze", [(ty, parts)]) => Some(
                zip(ty.scalars(), parts).map(|it| freeze(builder, *it.1, it.0.bits())).collect(),
            ),
            ("select", [(Ty::Integer(1), condition), (_, yes), (_, no)])
                if yes.len() == no.len() =>
            {
                Some(
                    zip(yes, no).map(|(&yes, &no)| builder.select(condition[0], yes, no)).collect(),
                )
            }
            ("select", [(Ty::Vector(..), _), _, _]) => {
                self.lane_by_lane(operands, result, |reader, lanes, result| {
                    reader.compute(name, test, lanes, result)
                })
            }
            ("bitcast", [(ty, parts)]) if ty.bits() == result.bits() && ty.bits() > 0 => {
                if ty.containers() == result.containers() && ty.lane_count() == result.lane_count()
                {
                    return Some(parts.clone());
                }
                let row = pack(builder, ty, parts, little_endian);
                Some(unpack(builder, result, &row, little_endian))
            }
            ("extractelement" | "insertelement" | "shufflevector", _) => {
                self.move_lanes(name, operands)
            }
            _ => self.lane_by_lane(operands, result, |reader, lanes, result| {
                reader.without_halves(lanes, result, |reader, lanes, result| {
                    reader.compute_lane(name, test, lanes, result)
                })
            }),
        }
    }

    fn compute_lane(
        &mut self,
        name: &str,
        test: &str,
        operands: &[Typed],
        result: &Ty,
    ) -> Option<Parts> {
        let builder = &mut self.body.builder();
        let value = match (name, operands) {
            ("fneg", [(Ty::Float(_), value)]) => builder.unary(UnaryOp::FloatNeg, value[0]),
            (_, [operand]) => return convert(builder, name, operand, result),
            (_, [(Ty::Float(_), left), (Ty::Float(_), right)]) => match name {
                "fcmp" => compare_floats(builder, test, left[0], right[0])?,
                "frem" => self.call_math("fmod", &[left[0], right[0]]),
                _ => builder.binary(BinaryOp::from_name(name)?, left[0], right[0]),
            },
            ("icmp", [(Ty::Pointer, left), (Ty::Pointer, right)]) => {
                builder.compare(Predicate::from_name(test)?, left[0], right[0])
            }
            (_, [left, right]) if left.0.bits() == right.0.bits() => {
                let (left, right) = (Integer::of(left)?, Integer::of(right)?);
                if name != "icmp" {
                    return Some(self.operate(BinaryOp::from_name(name)?, &left, &right).parts);
                }
                left.compare(builder, Predicate::from_name(test)?, &right)
            }
            _ => return None,
        };
        Some(vec![value])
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
        let fits = inserted.as_ref().is_none_or(|new| new.len() == range.len());
        opcode.ensure(fits, "the member has another type")?;
        let old = parts.splice(range, inserted.iter().flatten().copied()).collect();
        Ok(if inserted.is_some() { parts } else { old })
    }
}
