//! Rules for selects. A conditional move needs both values in registers, so arithmetic on the
//! condition itself is often shorter.

use cpu0_ir::BinaryOp::{Add, And, Or, Shl, Xor};
use cpu0_ir::{BinaryOp, CastOp, Op, Predicate, Type, Value, fold};

use super::{Better, Rewriter};

impl Rewriter<'_, '_> {
    pub(super) fn rewrite_select(&mut self, condition: Value, arms: [Value; 2]) -> Better {
        let [if_true, if_false] = arms;
        match self.facts(condition).as_constant() {
            Some(0) => return Some(if_false),
            Some(_) => return Some(if_true),
            None if if_true == if_false || self.is_undef(if_false) || self.is_undef(condition) => {
                return Some(if_true);
            }
            None if self.is_undef(if_true) => return Some(if_false),
            None => {}
        }
        if let Some(opposite) = self.as_not(condition) {
            return Some(self.select(opposite, if_false, if_true));
        }
        match (&self.function[if_true], &self.function[if_false]) {
            (&Op::Select(inner, chosen, _), _) if inner == condition => {
                return Some(self.select(condition, chosen, if_false));
            }
            (_, &Op::Select(inner, _, chosen)) if inner == condition => {
                return Some(self.select(condition, if_true, chosen));
            }
            _ => {}
        }
        if !self.ty(if_true).is_integer() {
            return self.select_operand(condition, if_true, if_false);
        }
        if let Op::Compare(predicate @ (Predicate::Equal | Predicate::NotEqual), left, right) =
            self.function[condition]
            && ((left, right) == (if_true, if_false) || (right, left) == (if_true, if_false))
        {
            return Some(if predicate == Predicate::Equal { if_false } else { if_true });
        }
        self.as_arithmetic(condition, false, arms)
            .or_else(|| self.as_arithmetic(condition, true, [if_false, if_true]))
            .or_else(|| self.select_operand(condition, if_true, if_false))
    }

    /// `condition ? chosen : other`, where the condition may be `negated`.
    fn as_arithmetic(&mut self, condition: Value, negated: bool, arms: [Value; 2]) -> Better {
        let [chosen, other] = arms;
        let ty = self.ty(chosen);
        let truth = |this: &mut Self| if negated { this.not(condition) } else { condition };
        if ty == Type::I1 {
            let (op, truth) = match self.bits(chosen)? {
                1 => (Or, truth(self)),
                _ => (And, if negated { condition } else { self.not(condition) }),
            };
            return Some(self.binary(op, truth, other));
        }
        let (op, step) = match self.bits(chosen).zip(self.bits(other)) {
            Some((first, second)) => (Add, first.wrapping_sub(second) & ty.mask()),
            None => {
                let (op, base, step) = self.as_any_binary(chosen)?;
                let is_step =
                    matches!(op, Add | Or | Xor) && base == other && self.used_once(chosen);
                (op, self.bits(step).filter(|_| is_step)?)
            }
        };
        let from_zero = self.bits(other) == Some(0);
        let extension = match step {
            1 => CastOp::ZeroExtend,
            _ if from_zero && step == ty.mask() => CastOp::SignExtend,
            _ if from_zero && step.is_power_of_two() => CastOp::ZeroExtend,
            _ => return None,
        };
        let truth = truth(self);
        let extended = self.cast(extension, truth, ty);
        let scaled = self.binary_constant(Shl, extended, step.trailing_zeros().into());
        Some(self.binary(op, other, scaled))
    }

    /// `c ? x + y : x + z` is `x + (c ? y : z)`.
    fn select_operand(&mut self, condition: Value, if_true: Value, if_false: Value) -> Better {
        let ((op, a, b), (other, c, d)) =
            (self.as_any_binary(if_true)?, self.as_any_binary(if_false)?);
        let has_constant =
            |first, second| self.bits(first).is_some() || self.bits(second).is_some();
        if op != other || op.is_division() || !self.used_once(if_true) || !self.used_once(if_false)
        {
            return None;
        }
        if b == d {
            let left = self.select(condition, a, c);
            return Some(self.binary(op, left, b));
        }
        (a == c && !has_constant(b, d)).then(|| {
            let right = self.select(condition, b, d);
            self.binary(op, a, right)
        })
    }

    /// `(c ? 3 : 7) * 2` is `c ? 6 : 14`.
    pub(super) fn fold_into_select(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        let Op::Select(condition, if_true, if_false) = self.function[left] else { return None };
        let (ty, right) = (self.ty(left), self.bits(right).filter(|_| self.used_once(left))?);
        let if_true = fold::binary(op, ty, self.bits(if_true)?, right)?;
        let if_false = fold::binary(op, ty, self.bits(if_false)?, right)?;
        let (if_true, if_false) = (self.constant(ty, if_true), self.constant(ty, if_false));
        Some(self.select(condition, if_true, if_false))
    }
}
