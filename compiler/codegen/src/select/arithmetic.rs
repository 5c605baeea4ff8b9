//! Integer arithmetic, logic and shifts.

use cpu0_ir::{BinaryOp, Op as Ir, Type, Value};
use cpu0_isa::Op;

use super::Selector;
use super::bits::Extension;
use crate::mir::{Immediate, Instruction, Register, fits_signed, fits_unsigned};
use crate::options::Goal;

/// What the bits above a narrow operand must be, since the operation lets them show in its result.
fn extension_for(op: Op) -> Extension {
    match op {
        Op::Srav | Op::Mult | Op::Div => Extension::Sign,
        Op::Shrv | Op::Multu | Op::Divu => Extension::Zero,
        _ => Extension::Any,
    }
}

impl Selector<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, ty: Type, left: Value, right: Value) -> Register {
        // Only the right operand can be an immediate.
        let swapped = op.is_commutative() && self.number(left).is_some();
        let (left, right) = if swapped { (right, left) } else { (left, right) };
        let result = match op {
            BinaryOp::Add => self.add(left, right),
            BinaryOp::Sub => self.subtract(left, right),
            BinaryOp::Mul => self.multiply(left, right),
            BinaryOp::MulHighSigned => self.high_product(Op::Mult, ty, left, right),
            BinaryOp::MulHighUnsigned => self.high_product(Op::Multu, ty, left, right),
            BinaryOp::SignedDiv => self.double_result(Op::Div, left, right).0,
            BinaryOp::UnsignedDiv => self.double_result(Op::Divu, left, right).0,
            BinaryOp::SignedRem => self.double_result(Op::Div, left, right).1,
            BinaryOp::UnsignedRem => self.double_result(Op::Divu, left, right).1,
            BinaryOp::And => self.and(left, right),
            BinaryOp::Or => self.bitwise(Op::Or, Op::Ori, left, right),
            BinaryOp::Xor if self.number(right) == Some(-1) && self.has(Op::Nor) => {
                self.complement(left)
            }
            BinaryOp::Xor => self.bitwise(Op::Xor, Op::Xori, left, right),
            BinaryOp::Shl => self
                .scaled_field(left, right)
                .unwrap_or_else(|| self.shift(Op::Shlv, Op::Shl, left, right)),
            BinaryOp::LogicalShr => self.shift(Op::Shrv, Op::Shr, left, right),
            BinaryOp::ArithmeticShr => self.shift(Op::Srav, Op::Sra, left, right),
            BinaryOp::RotateLeft => self.rotate(ty, left, right),
            _ => unreachable!("floating-point arithmetic is not legal"),
        };
        self.normalise(result, ty)
    }

    pub(super) fn add(&mut self, left: Value, right: Value) -> Register {
        let left = self.word(left);
        match self.number(right) {
            Some(number) => self.add_number(left, number),
            None => self.combine(Op::Addu, left, right),
        }
    }

    /// `op result, left, right`, once `right` has been put into a register.
    fn combine(&mut self, op: Op, left: Register, right: Value) -> Register {
        let right = self.word(right);
        self.three(op, left, right)
    }

    pub(super) fn add_number(&mut self, left: Register, number: i32) -> Register {
        if fits_signed(number) {
            return self.immediate(Op::Addiu, left, number);
        }
        let negated = number.wrapping_neg();
        let is_cheaper = Immediate::Number(negated).cost() < Immediate::Number(number).cost();
        let (op, number) = if is_cheaper { (Op::Subu, negated) } else { (Op::Addu, number) };
        let right = self.constant(number);
        self.three(op, left, right)
    }

    fn subtract(&mut self, left: Value, right: Value) -> Register {
        let left = self.word(left);
        match self.number(right) {
            Some(number) => self.add_number(left, number.wrapping_neg()),
            None => self.combine(Op::Subu, left, right),
        }
    }

    fn and(&mut self, left: Value, right: Value) -> Register {
        let Some(mask) = self.extended_number(right, Extension::Zero) else {
            return self.bitwise(Op::And, Op::Andi, left, right);
        };
        let operand = self.word(left);
        // The mask may clear only bits that are known to be clear.
        if mask.trailing_ones() >= self.bits_of(operand).unsigned {
            return operand;
        }
        // Two shifts clear the top bits, and beat a mask that takes two instructions to build.
        let cleared = mask.leading_zeros();
        let is_long_run = Immediate::Number(mask).cost() > 1 && mask.count_zeros() == cleared;
        if is_long_run && !self.is_in_loop() {
            let raised = self.immediate(Op::Shl, operand, cleared as i32);
            return self.immediate(Op::Shr, raised, cleared as i32);
        }
        self.bitwise(Op::And, Op::Andi, left, right)
    }

    fn bitwise(&mut self, op: Op, with_immediate: Op, left: Value, right: Value) -> Register {
        let left = self.word(left);
        match self.extended_number(right, Extension::Zero) {
            Some(number) if fits_unsigned(number) => self.immediate(with_immediate, left, number),
            _ => self.combine(op, left, right),
        }
    }

    /// `nor` covers the `or` below a complement too.
    fn complement(&mut self, operand: Value) -> Register {
        let (left, right) = match self.source[operand] {
            Ir::Binary(BinaryOp::Or, left, right)
                if self.is_used_only_here(operand) && self.number(right).is_none() =>
            {
                (self.word(left), self.word(right))
            }
            _ => (self.word(operand), Register::ZERO),
        };
        self.three(Op::Nor, left, right)
    }

    /// Whether folding the value into its one user does not make it run more often.
    pub(super) fn is_used_only_here(&self, value: Value) -> bool {
        let home = self.survey.home[value];
        self.survey.uses[value].count == 1
            && self.frequencies.of(home) >= self.frequencies.of(self.source_block)
    }

    /// The machine's shifts, like the IR's, shift everything out for a count of 32 or more.
    fn shift(&mut self, op: Op, by_number: Op, left: Value, count: Value) -> Register {
        let operand = self.extended(left, extension_for(op));
        match self.number(count) {
            Some(count @ 0..32) => self.immediate(by_number, operand, count),
            Some(_) if by_number == Op::Sra => self.immediate(Op::Sra, operand, 31),
            Some(_) => Register::ZERO,
            None => self.combine(op, operand, count),
        }
    }

    /// `(x >> 8 & 255) << 2`, as in a table look-up, is `x >> 6 & 1020`.
    fn scaled_field(&mut self, field: Value, scale: Value) -> Option<Register> {
        let Ir::Binary(BinaryOp::And, shifted, mask) = self.source[field] else { return None };
        let Ir::Binary(BinaryOp::LogicalShr, word, count) = self.source[shifted] else {
            return None;
        };
        let (scale, count, mask) = (self.number(scale)?, self.number(count)?, self.number(mask)?);
        let fits =
            (0..16).contains(&scale) && (scale..32).contains(&count) && mask >> (16 - scale) == 0;
        let pays = self.is_used_only_here(field) && self.is_used_only_here(shifted);
        if !fits || !pays || self.source.ty(word) != Type::I32 {
            return None;
        }
        let word = self.word(word);
        let shifted = self.immediate(Op::Shr, word, count - scale);
        Some(self.immediate(Op::Andi, shifted, mask << scale))
    }

    fn rotate(&mut self, ty: Type, left: Value, count: Value) -> Register {
        let operand = self.extended(left, Extension::Zero);
        let width = ty.bits() as i32;
        if let (32, Some(count)) = (width, self.number(count)) {
            return self.immediate(Op::Rol, operand, count & 31);
        }
        let (op, count) = match self.source[count] {
            Ir::Binary(BinaryOp::Sub, turns, count)
                if width == 32 && self.number(turns).is_some_and(|turns| turns % 32 == 0) =>
            {
                (Op::Rorv, count)
            }
            _ => (Op::Rolv, count),
        };
        // The core gives 0 for a negative count, so the mask must stay unless the sign is known.
        let mut count = self.word(count);
        if width < 32 || self.bits_of(count).unsigned == 32 {
            count = self.immediate(Op::Andi, count, width - 1);
        }
        if width == 32 {
            return self.three(op, operand, count);
        }
        let raised = self.three(Op::Shlv, operand, count);
        let wrapped = self.immediate(Op::Shr, raised, width);
        self.three(Op::Or, raised, wrapped)
    }

    pub(super) fn leading_zeros(&mut self, operand: Value) -> Register {
        let word = self.extended(operand, Extension::Zero);
        let count = self.three(Op::Clz, word, Register::ZERO);
        let ty = self.source.ty(operand);
        let count = self.immediate(Op::Addiu, count, ty.bits() as i32 - 32);
        self.normalise(count, ty)
    }

    fn multiply(&mut self, left: Value, right: Value) -> Register {
        // If the block also wants the high half, one `mult` gives both.
        let key = (self.source_block, left.min(right), left.max(right));
        let high_half = self.survey.high_products.get(&key);
        if let (Some(&signed), Type::I32) = (high_half, self.source.ty(left)) {
            return self.double_result(if signed { Op::Mult } else { Op::Multu }, key.1, key.2).0;
        }
        let factor = self.word(left);
        match self.number(right) {
            Some(number) => self.multiply_by_number(factor, number),
            None => self.combine(Op::Mul, factor, right),
        }
    }

    fn high_product(&mut self, op: Op, ty: Type, left: Value, right: Value) -> Register {
        let (low, high) = self.double_result(op, left.min(right), left.max(right));
        if ty.bits() == 32 { high } else { self.immediate(Op::Shr, low, ty.bits() as i32) }
    }

    /// LO and HI after a multiplication or division. Both are fetched, so that one instruction
    /// serves a quotient and its remainder, or both halves of a product.
    fn double_result(&mut self, op: Op, left: Value, right: Value) -> (Register, Register) {
        if let Some(&(block, low, high)) = self.double_results.get(&(op, left, right))
            && self.dominators.dominates(block, self.source_block)
            && self.goal() != Goal::Plain
        {
            return (low, high);
        }
        let extension = extension_for(op);
        let (first, second) = (self.extended(left, extension), self.extended(right, extension));
        self.push(Instruction::binary(op, Register::HI_LO, first, second));
        let low = self.three(Op::Mflo, Register::HI_LO, Register::ZERO);
        let high = self.three(Op::Mfhi, Register::HI_LO, Register::ZERO);
        self.double_results.insert((op, left, right), (self.source_block, low, high));
        (low, high)
    }
}
