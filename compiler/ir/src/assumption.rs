//! What the source language takes for granted about an instruction, and the IR does not.
//!
//! The IR gives `x + 1` a meaning for every `x`, where C and LLVM's notation may not. No pass looks
//! at an assumption or keeps it up, so it holds only for a function as its front end left it. It is
//! there for whoever judges *another* compiler, which was free to rely on it.

use crate::{BinaryOp, CastOp, Function, Op, Type, Value, fold};

/// It prints as what an instruction that breaks it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Assumption {
    /// LLVM's `nsw`, and C's rule for signed arithmetic.
    #[display("overflows")]
    NoSignedWrap,
    /// LLVM's `nuw`.
    #[display("wraps around")]
    NoUnsignedWrap,
    /// LLVM's `exact`, of a division or a shift to the right.
    #[display("leaves a remainder")]
    Exact,
    /// LLVM's `disjoint`, of an `or`.
    #[display("has operands that share a bit")]
    Disjoint,
    /// A shift is by less than the width, a quotient or a converted float fits, and so on.
    #[display("has an operand out of range")]
    InRange,
}

impl Function {
    /// Notes an assumption about an instruction.
    pub fn assume(&mut self, instruction: Value, assumption: Assumption) {
        self.assumptions.push((instruction, assumption));
    }

    /// Notes what both C and LLVM assume of every shift, signed division and conversion of a float.
    pub fn assume_in_range(&mut self, instruction: Value) {
        use {BinaryOp::*, CastOp::*};
        if let Op::Binary(Shl | LogicalShr | ArithmeticShr | SignedDiv | SignedRem, ..)
        | Op::Cast(FloatToSigned | FloatToUnsigned, _) = self[instruction]
        {
            self.assume(instruction, Assumption::InRange);
        }
    }
}

impl Assumption {
    /// Whether it is true of an instruction whose operands have these bits.
    pub fn holds(self, function: &Function, of: Value, bits: impl Fn(Value) -> u64) -> bool {
        let ty = function.ty(of);
        match function[of] {
            Op::Binary(op, left, right) => self.holds_of_binary(op, ty, bits(left), bits(right)),
            // A count of zeros.
            Op::Unary(_, operand) => bits(operand) != 0,
            Op::Cast(op @ (CastOp::FloatToSigned | CastOp::FloatToUnsigned), operand) => {
                let number = fold::to_float(function.ty(operand), bits(operand)).trunc();
                let size = 2f64.powi(ty.bits() as i32);
                let least = if op == CastOp::FloatToSigned { -size / 2.0 } else { 0.0 };
                (least..least + size).contains(&number)
            }
            _ => true,
        }
    }

    fn holds_of_binary(self, op: BinaryOp, ty: Type, left: u64, right: u64) -> bool {
        use {Assumption::*, BinaryOp::*};
        let exactly = |left: i128, right: i128| match op {
            Add => Some(left + right),
            Sub => Some(left - right),
            Mul => left.checked_mul(right),
            Shl => left.checked_mul(1 << right.clamp(0, 64)),
            _ => Some(0),
        };
        let (signed_left, signed_right) = (ty.signed(left), ty.signed(right));
        match (self, op) {
            (NoSignedWrap, _) => exactly(signed_left.into(), signed_right.into())
                .is_some_and(|result| result == ty.signed(result as u64).into()),
            (NoUnsignedWrap, _) => exactly(left.into(), right.into())
                .is_some_and(|result| result == (result as u64 & ty.mask()).into()),
            (Exact, SignedDiv) => fold::binary(SignedRem, ty, left, right) == Some(0),
            (Exact, UnsignedDiv) => left.is_multiple_of(right),
            (Exact, _) => u64::from(left.trailing_zeros()) >= right,
            (Disjoint, _) => left & right == 0,
            (InRange, SignedDiv | SignedRem) => signed_right != -1 || left != 1 << (ty.bits() - 1),
            (InRange, _) => right < ty.bits().into(),
        }
    }
}
