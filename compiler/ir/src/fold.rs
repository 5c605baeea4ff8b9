//! What each operator computes: the one definition, shared by the optimiser and the interpreter.
//!
//! Operands and results are bits, zero-extended as in [`Op::Const`].

use crate::{
    BinaryOp, CastOp, Function, Op, Piece, Predicate, Symbol, Type, UnaryOp, Value, Variable,
};

/// The result of an expression of type `ty`, given the bits of its operands. `None` if one of
/// them is unknown, if it divides by zero, or if it is no expression.
#[inline]
pub fn expression(
    function: &Function,
    op: &Op,
    ty: Type,
    bits: impl Fn(Value) -> Option<u64>,
) -> Option<u64> {
    match *op {
        Op::Binary(op, left, right) => binary(op, ty, bits(left)?, bits(right)?),
        Op::Unary(op, operand) => Some(unary(op, ty, bits(operand)?)),
        Op::Compare(predicate, left, right) => {
            Some(compare(predicate, function.ty(left), bits(left)?, bits(right)?).into())
        }
        Op::Cast(op, operand) => Some(cast(op, function.ty(operand), ty, bits(operand)?)),
        Op::Join(low, high) => Some(bits(high)? << 32 | bits(low)?),
        Op::Select(condition, if_true, if_false) => {
            bits(if bits(condition)? != 0 { if_true } else { if_false })
        }
        Op::PtrAdd(pointer, offset) => binary(BinaryOp::Add, ty, bits(pointer)?, bits(offset)?),
        _ => None,
    }
}

/// `left op right`, or `None` for a division by zero.
#[inline]
pub fn binary(op: BinaryOp, ty: Type, left: u64, right: u64) -> Option<u64> {
    use BinaryOp::*;
    if op.is_division() && right == 0 {
        return None;
    }
    let width = u64::from(ty.bits());
    let bits = match op {
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        MulHighSigned => {
            ((i128::from(ty.signed(left)) * i128::from(ty.signed(right))) >> width) as u64
        }
        MulHighUnsigned => ((u128::from(left) * u128::from(right)) >> width) as u64,
        SignedDiv => ty.signed(left).wrapping_div(ty.signed(right)) as u64,
        SignedRem => ty.signed(left).wrapping_rem(ty.signed(right)) as u64,
        UnsignedDiv => left / right,
        UnsignedRem => left % right,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Shl | LogicalShr if right >= width => 0,
        Shl => left << right,
        LogicalShr => left >> right,
        ArithmeticShr => (ty.signed(left) >> right.min(63)) as u64,
        RotateLeft => left << (right % width) | left >> ((width - right % width) % width),
        // A double holds over twice a float's digits, so rounding twice here changes nothing.
        FloatAdd => from_float(ty, to_float(ty, left) + to_float(ty, right)),
        FloatSub => from_float(ty, to_float(ty, left) - to_float(ty, right)),
        FloatMul => from_float(ty, to_float(ty, left) * to_float(ty, right)),
        FloatDiv => from_float(ty, to_float(ty, left) / to_float(ty, right)),
    };
    Some(bits & ty.mask())
}

/// `op operand`.
pub fn unary(op: UnaryOp, ty: Type, operand: u64) -> u64 {
    let unused = 64 - ty.bits();
    match op {
        UnaryOp::LeadingZeros => (operand.leading_zeros() - unused).into(),
        UnaryOp::TrailingZeros => operand.trailing_zeros().min(ty.bits()).into(),
        UnaryOp::CountOnes => operand.count_ones().into(),
        UnaryOp::SwapBytes => operand.swap_bytes() >> unused,
        UnaryOp::FloatNeg => operand ^ 1 << (ty.bits() - 1),
        UnaryOp::Freeze => operand,
    }
}

/// Compares two operands of type `ty`.
#[inline]
pub fn compare(predicate: Predicate, ty: Type, left: u64, right: u64) -> bool {
    use Predicate::*;
    match predicate {
        Equal => left == right,
        NotEqual => left != right,
        SignedLess => ty.signed(left) < ty.signed(right),
        SignedLessEqual => ty.signed(left) <= ty.signed(right),
        SignedGreater => ty.signed(left) > ty.signed(right),
        SignedGreaterEqual => ty.signed(left) >= ty.signed(right),
        UnsignedLess => left < right,
        UnsignedLessEqual => left <= right,
        UnsignedGreater => left > right,
        UnsignedGreaterEqual => left >= right,
        FloatEqual => to_float(ty, left) == to_float(ty, right),
        FloatNotEqual => to_float(ty, left) != to_float(ty, right),
        FloatLess => to_float(ty, left) < to_float(ty, right),
        FloatLessEqual => to_float(ty, left) <= to_float(ty, right),
        FloatGreater => to_float(ty, left) > to_float(ty, right),
        FloatGreaterEqual => to_float(ty, left) >= to_float(ty, right),
        FloatUnordered => to_float(ty, left).is_nan() || to_float(ty, right).is_nan(),
    }
}

/// Converts an operand of type `from` to type `to`.
#[inline]
pub fn cast(op: CastOp, from: Type, to: Type, operand: u64) -> u64 {
    let bits = match op {
        CastOp::Truncate | CastOp::ZeroExtend | CastOp::Bitcast => operand,
        CastOp::SignExtend => from.signed(operand) as u64,
        CastOp::High => operand >> 32,
        CastOp::FloatToSigned if to == Type::I64 => to_float(from, operand) as i64 as u64,
        CastOp::FloatToSigned => to_float(from, operand) as i32 as u64,
        CastOp::FloatToUnsigned if to == Type::I64 => to_float(from, operand) as u64,
        CastOp::FloatToUnsigned => (to_float(from, operand) as u32).into(),
        // By way of a double, a 64-bit integer would be rounded twice.
        CastOp::SignedToFloat if to == Type::F32 => (from.signed(operand) as f32).to_bits().into(),
        CastOp::UnsignedToFloat if to == Type::F32 => (operand as f32).to_bits().into(),
        CastOp::SignedToFloat => (from.signed(operand) as f64).to_bits(),
        CastOp::UnsignedToFloat => (operand as f64).to_bits(),
        CastOp::FloatResize => from_float(to, to_float(from, operand)),
    };
    bits & to.mask()
}

pub(crate) fn to_float(ty: Type, bits: u64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Hosts differ in the NaN that they produce, so every NaN becomes the positive quiet one.
fn from_float(ty: Type, number: f64) -> u64 {
    match (ty, number.is_nan()) {
        (Type::F32, true) => 0x7fc0_0000,
        (Type::F32, false) => (number as f32).to_bits().into(),
        (_, true) => 0x7ff8_0000_0000_0000,
        (_, false) => number.to_bits(),
    }
}

/// What a load finds in a variable's initial contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loaded {
    /// Plain bits.
    Bits(u64),
    /// The address of a symbol plus a number of bytes.
    Address(Symbol, i32),
}

/// Reads a `ty` at `offset` in a variable's initial contents. `None` if they are unknown, or if
/// the load reaches outside them or takes only a part of an address.
pub fn load(variable: &Variable, offset: u32, ty: Type, little_endian: bool) -> Option<Loaded> {
    let contents = variable.contents.as_ref()?;
    let end = offset.checked_add(ty.bytes()).filter(|&end| end <= variable.size)?;
    let first = contents.partition_point(|(start, piece)| start + piece.size() <= offset);
    let mut bytes = [0; 8];
    for (start, piece) in contents[first..].iter().take_while(|(start, _)| *start < end) {
        match piece {
            Piece::Address(symbol, addend) => {
                let is_whole = *start == offset && ty.bytes() == 4;
                return is_whole.then_some(Loaded::Address(*symbol, *addend));
            }
            Piece::Bytes(data) => {
                for at in offset.max(*start)..end.min(start + piece.size()) {
                    bytes[(at - offset) as usize] = data[(at - start) as usize];
                }
            }
        }
    }
    let big_endian = || u64::from_be_bytes(bytes) >> (64 - ty.bits());
    Some(Loaded::Bits(if little_endian { u64::from_le_bytes(bytes) } else { big_endian() }))
}
