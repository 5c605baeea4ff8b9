//! Rules for logic, shifts and rotations, and for bits that nobody looks at.

use cpu0_ir::BinaryOp::{self, *};
use cpu0_ir::{CastOp, Op, Value, fold};

use super::{Better, Rewriter};
use crate::facts::smeared;

/// How many instructions deep the search for undemanded bits goes.
const DEMAND_DEPTH: u32 = 3;

impl Rewriter<'_, '_> {
    pub(super) fn rewrite_logic(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        if left == right {
            return Some(if op == Xor { self.constant(self.ty(left), 0) } else { left });
        }
        self.rewrite_ordered_logic(op, left, right)
            .or_else(|| self.rewrite_ordered_logic(op, right, left))
            .or_else(|| self.merge_comparisons(op, left, right))
            .or_else(|| self.share_operation(op, left, right))
            .or_else(|| self.rewrite_masking(op, left, self.bits(right)?))
    }

    /// Tried with the operands in both orders.
    fn rewrite_ordered_logic(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        let (first, second) = (self.facts(left), self.facts(right));
        let (changed_bits, is_absorbed) = match op {
            And => (first.possible_ones() & !second.ones, self.partner(Or, right, left).is_some()),
            Or => (second.possible_ones() & !first.ones, self.partner(And, right, left).is_some()),
            _ => (second.possible_ones(), false),
        };
        if changed_bits == 0 || is_absorbed {
            return Some(left);
        }
        if self.as_not(right) == Some(left) {
            return Some(self.constant(first.ty, if op == And { 0 } else { u64::MAX }));
        }
        match self.partner(op, left, right) {
            Some(other) => Some(if op == Xor { other } else { left }),
            None if op == And => None,
            None => self.as_rotation(op, left, right),
        }
    }

    /// What is done alike to both operands is done once, to the result.
    fn share_operation(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        if !self.used_once(left) || !self.used_once(right) {
            return None;
        }
        if let (Some(first), Some(second), And | Or) = (self.as_not(left), self.as_not(right), op) {
            let dual = self.binary(if op == And { Or } else { And }, first, second);
            return Some(self.not(dual));
        }
        let ((inner, a, b), (other, c, d)) =
            (self.as_any_binary(left)?, self.as_any_binary(right)?);
        let (shared, first, second) = match inner {
            _ if inner != other => return None,
            And | Shl | LogicalShr | ArithmeticShr if b == d => (b, a, c),
            And if a == c => (a, b, d),
            _ => return None,
        };
        let combined = self.binary(op, first, second);
        Some(self.binary(inner, combined, shared))
    }

    fn rewrite_masking(&mut self, op: BinaryOp, operand: Value, mask: u64) -> Better {
        let ty = self.ty(operand);
        let demanded = match (op, &self.function[operand]) {
            (Xor, &Op::Compare(predicate, left, right)) => {
                return Some(self.compare(predicate.inverse()?, left, right));
            }
            (Xor, _) => {
                // ~(c - x) is x + ~c.
                let (minuend, subtrahend) =
                    self.as_subtracted(operand).filter(|_| mask == ty.mask())?;
                return Some(self.binary_constant(Add, subtrahend, !minuend));
            }
            (And, _) => mask,
            _ => !mask & ty.mask(),
        };
        let simpler = self.keeping_only(demanded, operand);
        let simpler = simpler.or_else(|| (op == And).then(|| self.without_sign(mask, operand))?);
        if let Some(simpler) = simpler {
            return Some(self.binary_constant(op, simpler, mask));
        }
        // Writing one bit-field after another: `(x & a | b) & c` is `x & (a & c) | b & c`.
        if let (And, Some((cleared, set))) = (op, self.with_constant(Or, operand))
            && self.with_constant(And, cleared).is_some()
            && self.used_once(operand)
        {
            let cleared = self.binary_constant(And, cleared, mask);
            return Some(self.binary_constant(Or, cleared, set & mask));
        }
        // A mask of 16 bits fits in the instruction.
        let needed = mask & self.facts(operand).possible_ones();
        (op == And && mask > 0xffff && needed <= 0xffff)
            .then(|| self.binary_constant(And, operand, needed))
    }

    /// The same value with zeros for the copies of its sign, if the mask hides those.
    fn without_sign(&mut self, mask: u64, value: Value) -> Better {
        let ty = self.ty(value);
        match self.function[value] {
            _ if !self.used_once(value) => None,
            Op::Cast(CastOp::SignExtend, narrow) if mask <= self.ty(narrow).mask() => {
                Some(self.cast(CastOp::ZeroExtend, narrow, ty))
            }
            Op::Binary(ArithmeticShr, operand, count)
                if mask <= fold::binary(LogicalShr, ty, ty.mask(), self.bits(count)?)? =>
            {
                Some(self.binary(LogicalShr, operand, count))
            }
            _ => None,
        }
    }

    /// `x << n | x >> (32 - n)`, in its usual spellings.
    pub(super) fn as_rotation(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        let ((operand, up), (other, down)) =
            (self.as_binary(Shl, left)?, self.as_binary(LogicalShr, right)?);
        let width = u64::from(self.ty(left).bits());
        if operand != other || width != 32 {
            return None;
        }
        let completes = |count: Value, rest: Value| {
            if let (Some(count), Some(rest)) = (self.bits(count), self.bits(rest)) {
                return count + rest == width;
            }
            let unmasked = |value| {
                self.with_constant(And, value).filter(|it| it.1 == width - 1).map(|it| it.0)
            };
            let negates = |(minuend, subtrahend): (u64, Value)| {
                minuend % width == 0 && (subtrahend == count || Some(subtrahend) == unmasked(count))
            };
            let masked_rest = unmasked(rest).and_then(|rest| self.as_subtracted(rest));
            // With both counts masked, a count of 0 gives `x op x`.
            self.facts(count).unsigned_range().1 < width
                && (self.as_subtracted(rest) == Some((width, count))
                    || op == Or && masked_rest.is_some_and(negates))
        };
        (completes(up, down) || completes(down, up)).then(|| self.binary(RotateLeft, operand, up))
    }

    pub(super) fn rewrite_shift(&mut self, op: BinaryOp, operand: Value, count: Value) -> Better {
        let ty = self.ty(operand);
        let width = u64::from(ty.bits());
        if op == ArithmeticShr && self.facts(operand).min >= 0 {
            return Some(self.binary(LogicalShr, operand, count));
        }
        let count = self.bits(count)?;
        if count == 0 {
            return Some(operand);
        } else if count >= width {
            return Some(match op {
                RotateLeft => self.binary_constant(op, operand, count % width),
                ArithmeticShr => self.binary_constant(op, operand, width - 1),
                _ => self.constant(ty, 0),
            });
        }
        if let Some(better) = self.merge_shifts(op, operand, count) {
            return Some(better);
        }
        let demanded = match op {
            Shl => ty.mask() >> count,
            RotateLeft => return None,
            _ => ty.mask() << count & ty.mask(),
        };
        let simpler = self.keeping_only(demanded, operand)?;
        Some(self.binary_constant(op, simpler, count))
    }

    fn merge_shifts(&mut self, op: BinaryOp, shifted: Value, count: u64) -> Better {
        let ty = self.ty(shifted);
        let Op::Binary(inner_op, operand, inner) = self.function[shifted] else { return None };
        let (inner, facts) = (self.bits(inner)?, self.facts(operand));
        if (inner_op, op) == (Mul, Shl) && self.used_once(shifted) {
            return Some(self.binary_constant(Mul, operand, inner << count));
        }
        if !inner_op.is_shift() || inner >= ty.bits().into() {
            return None;
        }
        let limit = (ty.mask() >> 1 >> inner) as i64;
        let loses_nothing = match (inner_op, op) {
            _ if inner_op == op => return Some(self.binary_constant(op, operand, inner + count)),
            (ArithmeticShr, LogicalShr) if count + 1 == ty.bits().into() => {
                return Some(self.binary_constant(op, operand, count));
            }
            (Shl, LogicalShr) => facts.possible_ones() <= ty.mask() >> inner,
            (Shl, ArithmeticShr) => -limit - 1 <= facts.min && facts.max <= limit,
            (LogicalShr | ArithmeticShr, Shl) => u64::from(facts.zeros.trailing_ones()) >= inner,
            _ => return None,
        };
        let mask = fold::binary(op, ty, fold::binary(inner_op, ty, ty.mask(), inner)?, count)?;
        // Opposite shifts by one count only clear bits, which one instruction does if they are low.
        let only_masks = inner == count && op == LogicalShr && mask <= 0xffff;
        if !loses_nothing {
            return only_masks.then(|| self.binary_constant(And, operand, mask));
        }
        let longer = if inner > count { inner_op } else { op };
        Some(self.binary_constant(longer, operand, inner.abs_diff(count)))
    }

    /// A simpler value that agrees with `value` in the `demanded` bits.
    pub(super) fn keeping_only(&mut self, demanded: u64, value: Value) -> Better {
        self.keep_bits(demanded, value, DEMAND_DEPTH)
    }

    fn keep_bits(&mut self, demanded: u64, value: Value, depth: u32) -> Better {
        let ty = self.ty(value);
        let rebuilds = depth > 0 && self.used_once(value);
        match self.function[value] {
            Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend, narrow)
                if demanded <= self.ty(narrow).mask() =>
            {
                self.as_cast(CastOp::Truncate, narrow).filter(|&original| self.ty(original) == ty)
            }
            Op::Binary(op @ (And | Or | Xor | Add | Sub | Mul), left, right) => {
                // Carries only move upwards.
                let inner = if matches!(op, And | Or | Xor) { demanded } else { smeared(demanded) };
                let is_neutral = |operand| match op {
                    And => inner & !self.facts(operand).ones == 0,
                    _ => op != Mul && inner & self.facts(operand).possible_ones() == 0,
                };
                if is_neutral(right) {
                    return Some(left);
                }
                if op != Sub && is_neutral(left) {
                    return Some(right);
                }
                if !rebuilds {
                    return None;
                }
                let [first, second] = [left, right].map(|it| self.keep_bits(inner, it, depth - 1));
                let is_simpler = first.is_some() || second.is_some();
                is_simpler.then(|| self.binary(op, first.unwrap_or(left), second.unwrap_or(right)))
            }
            Op::Binary(op @ (Shl | LogicalShr), operand, count) if rebuilds => {
                let by = self.bits(count).filter(|&by| by < ty.bits().into())?;
                let inner = if op == Shl { demanded >> by } else { demanded << by & ty.mask() };

                let simpler = self.keep_bits(inner, operand, depth - 1)?;
                Some(self.binary(op, simpler, count))
            }
            _ => None,
        }
    }
}
