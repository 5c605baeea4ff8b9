//! The intrinsics whose operands are integers, of any width.

use cpu0_ir::BinaryOp::{self, *};
use cpu0_ir::{Assumption, Builder, Op, Predicate, Type, UnaryOp, Value};

use super::Reader;
use super::bits::{field, unpack};
use super::body::Parts;
use super::integers::Integer;
use super::types::Ty;

impl Reader<'_> {
    /// `words` are those of the intrinsic's name, as in `["sadd", "sat", "i32"]`.
    pub fn integer_intrinsic(
        &mut self,
        words: &[&str],
        operands: &[Integer],
        result: &Ty,
    ) -> Option<Parts> {
        let (builder, bits) = (&mut self.body.builder(), operands.first()?.bits);
        let signed = words[0].starts_with('s');
        let less = if signed { Predicate::SignedLess } else { Predicate::UnsignedLess };
        let value = match (words, operands) {
            (["ctpop", ..], [value]) => count(builder, UnaryOp::CountOnes, value),
            (["ctlz", ..], _) => count_zeros(builder, UnaryOp::LeadingZeros, operands),
            (["cttz", ..], _) => count_zeros(builder, UnaryOp::TrailingZeros, operands),
            (["bswap", ..], [value]) if bits % 8 == 0 => reverse(builder, value, 8),
            (["bitreverse", ..], [value]) => reverse(builder, value, 1),
            (["abs", ..], [value, _]) => {
                let is_negative = value.is_negative(builder);
                value.negated_if(builder, is_negative)
            }
            _ if operands.iter().any(|operand| operand.bits != bits) => return None,
            ([name @ ("smin" | "smax" | "umin" | "umax"), ..], [left, right]) => {
                let is_less = left.compare(builder, less, right);
                let (yes, no) = if name.ends_with("min") { (left, right) } else { (right, left) };
                Integer::select(builder, is_less, yes, no)
            }
            (["scmp" | "ucmp", ..], [left, right]) if let Ty::Integer(width) = *result => {
                let [above, below] = [(right, left), (left, right)].map(|(lesser, greater)| {
                    let holds = lesser.compare(builder, less, greater);
                    Integer::narrow(1, holds).resize(builder, width, false)
                });
                above.binary(builder, Sub, &below)
            }
            ([name @ ("fshl" | "fshr"), ..], [high, low, count]) => {
                let width = Integer::constant(builder, bits, bits);
                let count = self.operate(UnsignedRem, count, &width);
                funnel(&mut self.body.builder(), *name == "fshl", high, low, &count)
            }
            ([name, "with", "overflow", ..], [left, right]) => {
                let (wrapped, overflows) = checked(builder, name, left, right)?;
                return Some([wrapped.parts, vec![overflows]].concat());
            }
            ([name, "sat", ..], [left, right]) if !name.ends_with("mul") => {
                let (wrapped, overflows) = checked(builder, name, left, right)?;
                let bound = saturated(builder, name, left);
                Integer::select(builder, overflows, &bound, &wrapped)
            }
            _ => return None,
        };
        Some(value.parts)
    }
}

/// The second operand may promise that the first is not zero.
fn count_zeros(builder: &mut Builder, op: UnaryOp, operands: &[Integer]) -> Integer {
    let zeros = count(builder, op, &operands[0]);
    let promise = operands.get(1).and_then(|flag| builder.function.as_constant(flag.parts[0]));
    if promise == Some(1) && matches!(builder.function[zeros.parts[0]], Op::Unary(..)) {
        builder.function.assume(zeros.parts[0], Assumption::InRange);
    }
    zeros
}

/// Counts the ones, or the zeros at either end.
pub(super) fn count(builder: &mut Builder, op: UnaryOp, value: &Integer) -> Integer {
    if matches!(value.bits, 8 | 16 | 32 | 64) {
        return Integer::narrow(value.bits, builder.unary(op, value.parts[0]));
    }
    // The end that is counted from must be a word's, and its word must come last.
    let spare = value.bits.next_multiple_of(32) - value.bits;
    let mut words = value.words(builder);
    if op == UnaryOp::TrailingZeros {
        let (row, ends) = (value.row(), (1..=i64::from(value.bits)).rev().step_by(32));
        words = ends.map(|end| field(builder, &row, end - 32, 32)).collect();
    }
    let mut total = builder.word(0);
    for word in words {
        let own = builder.unary(op, word);
        total = builder.binary(Add, total, own);
        if op != UnaryOp::CountOnes {
            let is_zero = builder.compare_constant(Predicate::Equal, word, 0);
            total = builder.select(is_zero, total, own);
        }
    }
    if op != UnaryOp::CountOnes {
        total = builder.binary_constant(Sub, total, spare.into());
    }
    Integer::narrow(32, total).resize(builder, value.bits, false)
}

/// Reverses the order of its bytes if `unit` is 8, or of its bits if it is 1.
fn reverse(builder: &mut Builder, value: &Integer, unit: u64) -> Integer {
    let mut row = value.row();
    row.reverse();
    for (part, bits) in row.iter_mut().filter(|it| it.1 > 1) {
        *part = builder.unary(UnaryOp::SwapBytes, *part);
        // Within each byte, swap the halves, then the pairs of bits, then the bits.
        for (width, byte) in [(4, 0x0f), (2, 0x33), (1, 0x55)].into_iter().filter(|it| it.0 >= unit)
        {
            let mask = u64::from_ne_bytes([byte; 8]);
            let upper = builder.binary_constant(LogicalShr, *part, width);
            let lower = builder.binary_constant(And, *part, mask);
            let upper = builder.binary_constant(And, upper, mask);
            let lower = builder.binary_constant(Shl, lower, width);
            *part = builder.binary(Or, upper, lower);
        }
        if let spare @ 1.. = builder.function.ty(*part).bits() - *bits {
            *part = builder.binary_constant(LogicalShr, *part, spare.into());
        }
    }
    Integer { bits: value.bits, parts: unpack(builder, &Ty::Integer(value.bits), &row, true) }
}

/// Shifts the pair `high:low`, and takes its upper half going left, or its lower half going right.
fn funnel(
    builder: &mut Builder,
    goes_left: bool,
    high: &Integer,
    low: &Integer,
    count: &Integer,
) -> Integer {
    let bits = high.bits;
    let rest = Integer::constant(builder, bits, bits).binary(builder, Sub, count);
    let (left, right) = if goes_left { (count, &rest) } else { (&rest, count) };
    if high.parts == low.parts && matches!(bits, 8 | 16 | 32 | 64) {
        let count = builder.resize(left.parts[0], Type::I32, false);
        return Integer::narrow(bits, builder.binary(RotateLeft, high.parts[0], count));
    }
    let (upper, lower) = (high.binary(builder, Shl, left), low.binary(builder, LogicalShr, right));
    upper.binary(builder, Or, &lower)
}

/// The wrapped result of `sadd`, `umul` and so on, and whether it overflowed.
fn checked(
    builder: &mut Builder,
    name: &str,
    left: &Integer,
    right: &Integer,
) -> Option<(Integer, Value)> {
    let signed = name.starts_with('s');
    let op = BinaryOp::from_name(name.strip_prefix(['s', 'u'])?)?;
    let wrapped = matches!(op, Add | Sub | Mul | Shl).then(|| left.binary(builder, op, right))?;
    let overflows = match (op, signed) {
        (Mul, _) => {
            let bits = (2 * left.bits).max(64);
            let [left, right, narrow] =
                [left, right, &wrapped].map(|value| value.resize(builder, bits, signed));
            left.binary(builder, Mul, &right).compare(builder, Predicate::NotEqual, &narrow)
        }
        (Shl, _) => {
            let back = if signed { ArithmeticShr } else { LogicalShr };
            wrapped.binary(builder, back, right).compare(builder, Predicate::NotEqual, left)
        }
        (Add, false) => wrapped.compare(builder, Predicate::UnsignedLess, left),
        (_, false) => left.compare(builder, Predicate::UnsignedLess, right),
        // The result must be below the left operand exactly when something was taken away.
        (_, true) => {
            let fell = wrapped.compare(builder, Predicate::SignedLess, left);
            let takes = if op == Add { Predicate::SignedLess } else { Predicate::SignedGreater };
            let zero = Integer::constant(builder, left.bits, 0);
            let should_fall = right.compare(builder, takes, &zero);
            builder.binary(Xor, fell, should_fall)
        }
    };
    Some((wrapped, overflows))
}

/// Where an operation that overflows comes to rest.
fn saturated(builder: &mut Builder, name: &str, left: &Integer) -> Integer {
    let [least, greatest] = Integer::bounds(builder, left.bits, name.starts_with('s'));
    match name {
        "uadd" | "ushl" => greatest,
        "usub" => least,
        _ => {
            let is_negative = left.is_negative(builder);
            Integer::select(builder, is_negative, &least, &greatest)
        }
    }
}
