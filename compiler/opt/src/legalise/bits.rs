//! Expands `ctz`, `popcount` and `bswap`, after Warren's *Hacker's Delight*.

use cpu0_ir::BinaryOp::*;
use cpu0_ir::{Builder, Function, Op, Type, UnaryOp, Value};

use super::rewrite::{Outcome, rewrite};

pub(super) fn expand(function: &mut Function) -> bool {
    let is_illegal = |op: &Op| matches!(op, Op::Unary(op, _) if !matches!(op, UnaryOp::LeadingZeros | UnaryOp::Freeze));
    if !function.ops().any(is_illegal) {
        return false;
    }
    rewrite(function, |builder, value| {
        let Op::Unary(op, operand) = builder.function[value] else { return Outcome::Keep };
        Outcome::Replace(match op {
            UnaryOp::TrailingZeros => trailing_zeros(builder, operand),
            UnaryOp::CountOnes => count_ones(builder, operand),
            UnaryOp::SwapBytes => swap_bytes(builder, operand),
            _ => return Outcome::Keep,
        })
    });
    true
}

/// `~x & (x - 1)` has a one for each trailing zero of `x`.
fn trailing_zeros(builder: &mut Builder, operand: Value) -> Value {
    let inverse = builder.binary_constant(Xor, operand, u64::MAX);
    let below = builder.binary_constant(Add, operand, u64::MAX);
    let mask = builder.binary(And, inverse, below);
    let leading = builder.unary(UnaryOp::LeadingZeros, mask);
    let ty = builder.function.ty(operand);
    let width = builder.constant(ty, ty.bits().into());
    builder.binary(Sub, width, leading)
}

/// Adds neighbouring fields of 1, 2, 4, 8 and 16 bits, all of a size at once.
fn count_ones(builder: &mut Builder, operand: Value) -> Value {
    let mut sums = builder.resize(operand, Type::I32, false);
    for (width, mask) in [(1, 0x5555_5555), (2, 0x3333_3333)] {
        let shifted = builder.binary_constant(LogicalShr, sums, width);
        let [even, odd] = [sums, shifted].map(|it| builder.binary_constant(And, it, mask));
        sums = builder.binary(Add, even, odd);
    }
    // From here on a sum cannot overflow its field.
    for (width, mask) in [(4, Some(0x0f0f_0f0f)), (8, None), (16, Some(0x3f))] {
        let shifted = builder.binary_constant(LogicalShr, sums, width);
        let sum = builder.binary(Add, sums, shifted);
        sums = mask.map_or(sum, |mask| builder.binary_constant(And, sum, mask));
    }
    builder.resize(sums, builder.function.ty(operand), false)
}

fn swap_bytes(builder: &mut Builder, operand: Value) -> Value {
    const EVEN_BYTES: u64 = 0x00ff_00ff;
    let rotated = builder.binary_constant(RotateLeft, operand, 8);
    if builder.function.ty(operand) != Type::I32 {
        return rotated;
    }
    let [even, odd] = [rotated, operand].map(|it| builder.binary_constant(And, it, EVEN_BYTES));
    let odd = builder.binary_constant(RotateLeft, odd, 24);
    builder.binary(Or, even, odd)
}
