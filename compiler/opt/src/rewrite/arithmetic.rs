//! Rules for sums, differences and products, and for floating point.

use cpu0_ir::BinaryOp::{self, *};
use cpu0_ir::{CastOp, Op, Type, UnaryOp, Value, fold};

use super::{Better, Rewriter};

impl Rewriter<'_, '_> {
    pub(super) fn rewrite_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        if op.is_float() {
            return self.rewrite_float(op, left, right);
        }
        if self.is_undef(left) {
            let zero = self.constant(self.ty(left), 0);
            return Some(self.binary(op, zero, right));
        }
        if self.is_undef(right) && !op.is_division() {
            return Some(self.binary_constant(op, left, 0));
        }
        if op.is_commutative() && self.bits(left).is_some() {
            return Some(self.binary(op, right, left));
        }
        let better = match op {
            Add => self.rewrite_add(left, right).or_else(|| self.rewrite_add(right, left)),
            Sub => self.rewrite_sub(left, right),
            Mul => self.rewrite_mul(left, right),
            MulHighSigned | MulHighUnsigned => self.rewrite_mul_high(op, left, right),
            And | Or | Xor => self.rewrite_logic(op, left, right),
            _ if op.is_shift() => self.rewrite_shift(op, left, right),
            _ => self.rewrite_division(op, left, right),
        };
        better
            .or_else(|| self.gather_constants(op, left, right))
            .or_else(|| self.fold_into_select(op, left, right))
    }

    /// `(x + 1) + 2` is `x + 3`, and `(x + 1) + y` is `(x + y) + 1`, where the constant may meet
    /// another. Likewise for the other associative operators.
    fn gather_constants(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        if !matches!(op, Add | Mul | And | Or | Xor) {
            return None;
        }
        if let Some(outer) = self.bits(right) {
            let (operand, inner) = self.with_constant(op, left)?;
            let both = fold::binary(op, self.ty(left), inner, outer)?;
            return Some(self.binary_constant(op, operand, both));
        }
        [(left, right), (right, left)].into_iter().find_map(|(first, second)| {
            let (operand, constant) =
                self.with_constant(op, first).filter(|_| op == Add && self.used_once(first))?;
            let variable = self.binary(op, operand, second);
            Some(self.binary_constant(op, variable, constant))
        })
    }

    /// Tried with the operands in both orders.
    fn rewrite_add(&mut self, left: Value, right: Value) -> Better {
        if self.ty(left) == Type::I1 {
            return Some(self.binary(Xor, left, right));
        }
        if let Some(constant) = self.bits(right) {
            if constant == 0 {
                return Some(left);
            }
            // (c - x) + d, and ~x + d, which is (-1 - x) + d.
            let inverted = self.as_not(left).map(|operand| (u64::MAX, operand));
            let (minuend, operand) = self.as_subtracted(left).or(inverted)?;
            let sum = minuend.wrapping_add(constant) & self.ty(left).mask();
            return (self.used_once(left) || sum == 0).then(|| self.subtract_from(sum, operand));
        }
        if let Some(negated) = self.as_negation(right) {
            return Some(self.binary(Sub, left, negated));
        }
        match self.as_binary(Sub, left) {
            Some((minuend, subtrahend)) if subtrahend == right => Some(minuend),
            _ => self.factor_out(Add, left, right).or_else(|| self.as_rotation(Add, left, right)),
        }
    }

    fn rewrite_sub(&mut self, left: Value, right: Value) -> Better {
        let ty = self.ty(left);
        if left == right {
            return Some(self.constant(ty, 0));
        }
        if let Some(constant) = self.bits(right) {
            return Some(self.binary_constant(Add, left, constant.wrapping_neg()));
        }
        if let Some(other) = self.partner(Add, left, right) {
            return Some(other);
        }
        if let Some(other) = self.partner(Add, right, left) {
            return Some(self.subtract_from(0, other));
        }
        if let Some((minuend, subtrahend)) = self.as_binary(Sub, right) {
            if minuend == left {
                return Some(subtrahend);
            }
            if self.bits(minuend) == Some(0) {
                return Some(self.binary(Add, left, subtrahend));
            }
            if self.bits(left) == Some(0) && self.used_once(right) {
                return Some(self.binary(Sub, subtrahend, minuend));
            }
        }
        if let (Some(0), Some(truth)) = (self.bits(left), self.as_cast(CastOp::ZeroExtend, right))
            && self.ty(truth) == Type::I1
        {
            return Some(self.cast(CastOp::SignExtend, truth, ty));
        }
        self.subtract_sums(left, right)
            .or_else(|| self.subtract_pointers(left, right))
            .or_else(|| self.factor_out(Sub, left, right))
    }

    /// Cancels what both sides add, and moves constants outwards.
    fn subtract_sums(&mut self, left: Value, right: Value) -> Better {
        if let Some((first, second)) = self.as_binary(Add, left) {
            for (shared, rest) in [(first, second), (second, first)] {
                if let Some(other) = self.partner(Add, right, shared) {
                    return Some(self.binary(Sub, rest, other));
                }
            }
            if self.bits(second).is_some() && self.used_once(left) {
                let difference = self.binary(Sub, first, right);
                return Some(self.binary(Add, difference, second));
            }
        }
        let (operand, constant) =
            self.with_constant(Add, right).filter(|_| self.used_once(right))?;
        if let Some(minuend) = self.bits(left) {
            return Some(self.subtract_from(minuend.wrapping_sub(constant), operand));
        }
        let difference = self.binary(Sub, left, operand);
        Some(self.binary_constant(Add, difference, constant.wrapping_neg()))
    }

    /// `(p + i) - (p + j)` is `i - j`.
    fn subtract_pointers(&mut self, left: Value, right: Value) -> Better {
        let (left, right) =
            (self.as_cast(CastOp::Bitcast, left)?, self.as_cast(CastOp::Bitcast, right)?);
        match (&self.function[left], &self.function[right]) {
            (&Op::PtrAdd(base, offset), _) if base == right => Some(offset),
            (&Op::PtrAdd(base, first), &Op::PtrAdd(other, second)) if base == other => {
                Some(self.binary(Sub, first, second))
            }
            _ => None,
        }
    }

    /// Any value as a multiple of another.
    pub(super) fn as_multiple(&self, value: Value) -> (Value, u64) {
        match self.with_constant(Shl, value) {
            Some((operand, count @ ..64)) => (operand, 1 << count),
            _ => self.with_constant(Mul, value).unwrap_or((value, 1)),
        }
    }

    /// `x * 3 + x * 4` is `x * 7`, and `x * 12 + y * 12` is `(x + y) * 12`.
    fn factor_out(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        let ((first, first_factor), (second, second_factor)) =
            (self.as_multiple(left), self.as_multiple(right));
        let dies = |value: Value, base: Value| value == base || self.used_once(value);
        if !dies(left, first) || !dies(right, second) {
            return None;
        }
        if first == second {
            let factor = fold::binary(op, self.ty(left), first_factor, second_factor)?;
            return Some(self.binary_constant(Mul, first, factor));
        }
        (first_factor == second_factor && first_factor != 1).then(|| {
            let sum = self.binary(op, first, second);
            self.binary_constant(Mul, sum, first_factor)
        })
    }

    /// Other constant factors are left to the back end, which searches for the cheapest shifts.
    fn rewrite_mul(&mut self, left: Value, right: Value) -> Better {
        let ty = self.ty(left);
        let Some(factor) = self.bits(right) else {
            // A factor of 0 or 1 only chooses.
            let is_flag = |pair: &(Value, Value)| self.facts(pair.0).possible_ones() == 1;
            let (flag, other) = [(left, right), (right, left)].into_iter().find(is_flag)?;
            let mask = self.subtract_from(0, flag);
            return Some(self.binary(And, other, mask));
        };
        if factor.is_power_of_two() {
            return Some(self.binary_constant(Shl, left, factor.ilog2().into()));
        }
        if factor == ty.mask() {
            return Some(self.subtract_from(0, left));
        }
        if let Some(negated) = self.as_negation(left) {
            return Some(self.binary_constant(Mul, negated, factor.wrapping_neg()));
        }
        let (operand, inner) = self.as_multiple(left);
        (operand != left && self.used_once(left))
            .then(|| self.binary_constant(Mul, operand, inner.wrapping_mul(factor)))
    }

    fn rewrite_mul_high(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        let ty = self.ty(left);
        match (op, self.bits(right)?) {
            (_, 0) => Some(right),
            (MulHighUnsigned, factor) if factor.is_power_of_two() => {
                Some(self.binary_constant(LogicalShr, left, (ty.bits() - factor.ilog2()).into()))
            }
            _ => None,
        }
    }

    /// Only what is exact: a division by a power of two multiplies, and a doubling adds.
    fn rewrite_float(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        let ty = self.ty(left);
        let bits = self.bits(right)?;
        let (fraction_bits, bias) = if ty == Type::F32 { (23, 127) } else { (52, 1023) };
        let exponent = (bits.trailing_zeros() >= fraction_bits).then_some(bits >> fraction_bits)?;
        match op {
            FloatMul if exponent == bias + 1 => Some(self.binary(FloatAdd, left, left)),
            FloatDiv if (1..2 * bias).contains(&exponent) => {
                Some(self.binary_constant(FloatMul, left, (2 * bias - exponent) << fraction_bits))
            }
            _ => None,
        }
    }

    /// Negating or swapping twice does nothing.
    pub(super) fn rewrite_unary(&mut self, op: UnaryOp, operand: Value) -> Better {
        let Op::Unary(inner, original) = self.function[operand] else { return None };
        (inner == op && matches!(op, UnaryOp::FloatNeg | UnaryOp::SwapBytes)).then_some(original)
    }
}
