//! Rules for conversions.
//!
//! The machine computes in words, so nothing here makes arithmetic narrower than that.

use cpu0_ir::BinaryOp::{Add, And, ArithmeticShr, LogicalShr, Mul, Or, Sub, Xor};
use cpu0_ir::CastOp::{self, *};
use cpu0_ir::{Op, Predicate, Type, Value};

use super::{Better, Rewriter};

impl Rewriter<'_, '_> {
    pub(super) fn rewrite_cast(&mut self, op: CastOp, operand: Value, ty: Type) -> Better {
        match (op, &self.function[operand]) {
            (Truncate | Bitcast | High, Op::Undef) => Some(self.function.undef(ty)),
            (_, Op::Undef) => Some(self.constant(ty, 0)),
            (_, &Op::Select(condition, if_true, if_false))
                if self.used_once(operand)
                    && self.bits(if_true).is_some()
                    && self.bits(if_false).is_some()
                    && !self.context.legal =>
            {
                let (if_true, if_false) = (self.cast(op, if_true, ty), self.cast(op, if_false, ty));
                Some(self.select(condition, if_true, if_false))
            }
            (Truncate, _) => self.rewrite_truncation(operand, ty),
            (ZeroExtend | SignExtend, _) => self.rewrite_extension(op, operand, ty),
            (High, &Op::Join(_, high)) => Some(high),
            (High, &Op::Cast(ZeroExtend, _)) => Some(self.constant(ty, 0)),
            (Bitcast, &Op::Cast(Bitcast, original)) if self.ty(original) == ty => Some(original),
            (FloatResize, _) if ty == Type::F32 => self.compute_as_float(operand),
            (SignedToFloat, &Op::Cast(SignExtend, narrow)) if self.ty(narrow) == Type::I32 => {
                Some(self.cast(op, narrow, ty))
            }
            (SignedToFloat | UnsignedToFloat, &Op::Cast(ZeroExtend, narrow))
                if self.ty(narrow) == Type::I32 =>
            {
                Some(self.cast(UnsignedToFloat, narrow, ty))
            }
            _ => None,
        }
    }

    fn rewrite_truncation(&mut self, operand: Value, ty: Type) -> Better {
        match self.function[operand] {
            Op::Cast(extension @ (ZeroExtend | SignExtend), original) => {
                Some(self.resize(extension, original, ty))
            }
            Op::Cast(Truncate, original) if !self.context.legal => {
                Some(self.cast(Truncate, original, ty))
            }
            Op::Join(low, _) => Some(self.cast(Truncate, low, ty)),
            // The low word of these depends on the low words of their operands alone.
            Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor), left, right)
                if ty == Type::I32 && self.used_once(operand) =>
            {
                let (left, right) = (self.cast(Truncate, left, ty), self.cast(Truncate, right, ty));
                Some(self.binary(op, left, right))
            }
            _ => {
                let simpler = self.keeping_only(ty.mask(), operand)?;
                Some(self.cast(Truncate, simpler, ty))
            }
        }
    }

    fn rewrite_extension(&mut self, op: CastOp, operand: Value, ty: Type) -> Better {
        let narrow = self.ty(operand);
        match self.function[operand] {
            Op::Cast(ZeroExtend, original) => Some(self.cast(ZeroExtend, original, ty)),
            Op::Cast(SignExtend, original) if op == SignExtend => Some(self.cast(op, original, ty)),
            Op::Cast(Truncate, original) if self.ty(original) == ty => {
                let facts = self.facts(original);
                if op == SignExtend && facts.fits_signed(narrow) {
                    return Some(original);
                }
                let masks = ty != Type::I64 || facts.fits_unsigned(narrow);
                (op == ZeroExtend && masks)
                    .then(|| self.binary_constant(And, original, narrow.mask()))
            }
            Op::Compare(predicate, left, right)
                if self.ty(left) == ty && self.bits(right) == Some(0) =>
            {
                self.extend_test(op, predicate, left)
            }
            _ => (op == SignExtend && ty == Type::I64 && self.facts(operand).min >= 0)
                .then(|| self.cast(ZeroExtend, operand, ty)),
        }
    }

    /// A comparison with 0 that depends on one bit is that bit, shifted.
    fn extend_test(&mut self, op: CastOp, predicate: Predicate, tested: Value) -> Better {
        let possible = self.facts(tested).possible_ones();
        match predicate {
            Predicate::SignedLess => {
                let shift = if op == ZeroExtend { LogicalShr } else { ArithmeticShr };
                Some(self.binary_constant(shift, tested, (self.ty(tested).bits() - 1).into()))
            }
            Predicate::NotEqual if op == ZeroExtend && possible.is_power_of_two() => {
                Some(self.binary_constant(LogicalShr, tested, possible.ilog2().into()))
            }
            Predicate::Equal if op == ZeroExtend && possible == 1 => {
                Some(self.binary_constant(Xor, tested, 1))
            }
            _ => None,
        }
    }

    /// One operation on floats gives the same float when it is done in doubles and then rounded,
    /// since a double has more than twice the digits (Figueroa).
    fn compute_as_float(&mut self, double: Value) -> Better {
        let Op::Binary(op, left, right) = self.function[double] else { return None };
        let (left, right) = (self.as_float(left)?, self.as_float(right)?);
        self.used_once(double).then(|| self.binary(op, left, right))
    }

    /// The float that a double was made from, or is equal to.
    pub(super) fn as_float(&mut self, double: Value) -> Option<Value> {
        let Some(bits) = self.bits(double) else { return self.as_cast(FloatResize, double) };
        let float = f64::from_bits(bits) as f32;
        (f64::from(float) == f64::from_bits(bits))
            .then(|| self.constant(Type::F32, float.to_bits().into()))
    }

    /// The two halves of one value are that value.
    pub(super) fn rewrite_join(&mut self, low: Value, high: Value) -> Better {
        self.as_cast(Truncate, low).filter(|&whole| self.as_cast(High, high) == Some(whole))
    }
}
