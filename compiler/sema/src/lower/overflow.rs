//! `__builtin_add_overflow` and its kin: arithmetic as if on unbounded integers.
//!
//! A number is held as `low + high × 2^64`. That is exact for every operand, sum and difference.
//! For a product it is exact if the magnitude fits 64 bits; otherwise `high` is merely out of range.

use cpu0_ir::{self as ir, BinaryOp, Predicate, Value};

use super::function::Lowerer;
use crate::tree::ExprId;
use crate::types::Type;

#[derive(Clone, Copy)]
struct Wide {
    /// An `i64`.
    low: Value,
    /// An `i32`.
    high: Value,
}

impl Lowerer<'_, '_> {
    /// Stores the result, and returns as an `i1` whether it was changed to fit.
    pub(super) fn overflow(
        &mut self,
        op: BinaryOp,
        operands: [ExprId; 2],
        result: ExprId,
    ) -> Value {
        let are_words =
            operands.iter().all(|&operand| self.types.bytes(self.program[operand].ty) <= 4);
        let [left, right] = operands.map(|operand| {
            let value = self.value(operand);
            self.wide(value, self.program[operand].ty)
        });
        let low = self.builder.binary(op, left.low, right.low);
        let high = match op {
            BinaryOp::Mul => self.product_high(left, right, are_words),
            _ => {
                let (smaller, larger) =
                    if op == BinaryOp::Add { (low, left.low) } else { (left.low, right.low) };
                let carry = self.flag(Predicate::UnsignedLess, smaller, larger);
                let high = self.builder.binary(op, left.high, right.high);
                self.builder.binary(op, high, carry)
            }
        };
        let (place, ty) = (self.place(result), self.program[result].ty);
        let stored = self.builder.resize(low, self.types.machine(ty), false);
        self.store(place, ty, stored);
        let stored = self.wide(stored, ty);
        let differences = [(stored.low, low), (stored.high, high)]
            .map(|(a, b)| self.flag(Predicate::NotEqual, a, b));
        let either = self.builder.binary(BinaryOp::Or, differences[0], differences[1]);
        self.builder.compare_constant(Predicate::NotEqual, either, 0)
    }

    fn wide(&mut self, value: Value, ty: Type) -> Wide {
        let low = self.builder.resize(value, ir::Type::I64, self.types.is_signed(ty));
        if !self.types.is_signed(ty) {
            return Wide { low, high: self.builder.word(0) };
        }
        let signs = self.builder.binary_constant(BinaryOp::ArithmeticShr, low, 63);
        Wide { low, high: self.builder.resize(signs, ir::Type::I32, true) }
    }

    /// A comparison as an `i32`.
    fn flag(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let truth = self.builder.compare(predicate, left, right);
        self.builder.resize(truth, ir::Type::I32, false)
    }

    fn product_high(&mut self, left: Wide, right: Wide, are_words: bool) -> Value {
        let [a, b] = [left, right].map(|Wide { low, high }| {
            let signs = self.builder.resize(high, ir::Type::I64, true);
            let flipped = self.builder.binary(BinaryOp::Xor, low, signs);
            self.builder.binary(BinaryOp::Sub, flipped, signs)
        });
        let (product, zero) = (self.builder.binary(BinaryOp::Mul, a, b), self.builder.word(0));
        let is_zero = self.builder.compare_constant(Predicate::Equal, product, 0);
        let signs = self.builder.binary(BinaryOp::Xor, left.high, right.high);
        let high = self.builder.select(is_zero, zero, signs);
        if are_words {
            return high;
        }
        // The product is too large if `b` exceeds the largest number divided by `a`.
        let a_is_zero = self.builder.compare_constant(Predicate::Equal, a, 0);
        let one = self.builder.constant(ir::Type::I64, 1);
        let divisor = self.builder.select(a_is_zero, one, a);
        let all_ones = self.builder.constant(ir::Type::I64, u64::MAX);
        let limit = self.builder.binary(BinaryOp::UnsignedDiv, all_ones, divisor);
        let is_too_large = self.builder.compare(Predicate::UnsignedGreater, b, limit);
        let out_of_range = self.builder.word(1);
        self.builder.select(is_too_large, out_of_range, high)
    }
}
