//! 64-bit arithmetic on pairs of words, without a branch.
//!
//! The formulas are the general ones. They go through [`word`], which folds what constants decide,
//! so a shift by 40 or a product of two extended words comes out as short as if it had a case of
//! its own. The shifts rely on a count of 32 or more, or a negative one, shifting everything out.

use cpu0_ir::BinaryOp::{self, *};
use cpu0_ir::{Builder, CastOp, Function, Op, Predicate, Type, UnaryOp, Value, fold};

/// The two halves of an `i64`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub(super) low: Value,
    pub(super) high: Value,
}

impl Pair {
    pub(super) fn constant(function: &mut Function, bits: u64) -> Pair {
        let [low, high] = [bits, bits >> 32].map(|half| function.constant(Type::I32, half));
        Pair { low, high }
    }
}

/// `left op right` on the low halves, and on the high ones.
fn each_half(builder: &mut Builder, op: BinaryOp, left: Pair, right: Pair) -> Pair {
    let low = word(builder, op, left.low, right.low);
    Pair { low, high: word(builder, op, left.high, right.high) }
}

/// `left op right` on words, folded if that is easy.
fn word(builder: &mut Builder, op: BinaryOp, left: Value, right: Value) -> Value {
    match (op, builder.function.as_constant(left), builder.function.as_constant(right)) {
        (_, Some(left), Some(right))
            if let Some(bits) = fold::binary(op, Type::I32, left, right) =>
        {
            builder.word(bits as u32)
        }
        (Add | Or | Xor, Some(0), _) => right,
        (Add | Sub | Or | Xor | Shl | LogicalShr | ArithmeticShr, _, Some(0)) => left,
        (Mul | And | Shl | LogicalShr, Some(0), _)
        | (Mul | And, _, Some(0))
        | (Shl | LogicalShr, _, Some(32..)) => builder.word(0),
        _ => builder.binary(op, left, right),
    }
}

fn with_constant(builder: &mut Builder, op: BinaryOp, left: Value, right: u32) -> Value {
    let right = builder.word(right);
    word(builder, op, left, right)
}

fn subtract_from(builder: &mut Builder, left: u32, right: Value) -> Value {
    let left = builder.word(left);
    word(builder, Sub, left, right)
}

pub(super) fn extend(builder: &mut Builder, low: Value, signed: bool) -> Pair {
    let high =
        if signed { with_constant(builder, ArithmeticShr, low, 31) } else { builder.word(0) };
    Pair { low, high }
}

fn is_sign_extended(builder: &Builder, pair: Pair) -> bool {
    let function = &*builder.function;
    match function[pair.high] {
        Op::Binary(ArithmeticShr, source, count) => {
            source == pair.low && function.as_constant(count) == Some(31)
        }
        Op::Const(_) => {
            function.as_signed(pair.low).map(|low| low >> 31) == function.as_signed(pair.high)
        }
        _ => false,
    }
}

/// `left op right`, or `None` for a division that needs a helper.
pub(super) fn binary(builder: &mut Builder, op: BinaryOp, left: Pair, right: Pair) -> Option<Pair> {
    let is_small = |pair: Pair| builder.function.as_constant(pair.high) == Some(0);
    let high = match op {
        UnsignedDiv | UnsignedRem if is_small(left) && is_small(right) => left.high,
        _ if op.is_division() => return None,
        Mul => high_product(builder, left, right),
        _ => word(builder, op, left.high, right.high),
    };
    let low = word(builder, op, left.low, right.low);
    let carry = match op {
        _ if builder.function.as_constant(right.low) == Some(0) => return Some(Pair { low, high }),
        Add => builder.compare(Predicate::UnsignedLess, low, right.low),
        Sub => builder.compare(Predicate::UnsignedLess, left.low, right.low),
        _ => return Some(Pair { low, high }),
    };
    let carry = builder.cast(CastOp::ZeroExtend, carry, Type::I32);
    Some(Pair { low, high: word(builder, op, high, carry) })
}

fn high_product(builder: &mut Builder, left: Pair, right: Pair) -> Value {
    if is_sign_extended(builder, left) && is_sign_extended(builder, right) {
        return word(builder, MulHighSigned, left.low, right.low);
    }
    let (first, second) =
        (word(builder, Mul, left.low, right.high), word(builder, Mul, left.high, right.low));
    let crossed = word(builder, Add, first, second);
    let high = word(builder, MulHighUnsigned, left.low, right.low);
    word(builder, Add, high, crossed)
}

pub(super) fn shift(builder: &mut Builder, op: BinaryOp, pair: Pair, count: Value) -> Pair {
    if op == RotateLeft {
        let count = with_constant(builder, And, count, 63);
        let rest = subtract_from(builder, 64, count);
        let (left, right) =
            (shift(builder, Shl, pair, count), shift(builder, LogicalShr, pair, rest));
        return each_half(builder, Or, left, right);
    }
    // Bits move from one half, the giver, into the other.
    let (giver, taker) = if op == Shl { (pair.low, pair.high) } else { (pair.high, pair.low) };
    let (along, against) = if op == Shl { (Shl, LogicalShr) } else { (LogicalShr, Shl) };
    let known = builder.function.as_constant(count);
    let near = known.is_none_or(|count| count < 32).then(|| {
        let (kept, rest) = (word(builder, along, taker, count), subtract_from(builder, 32, count));
        let crossing = word(builder, against, giver, rest);
        word(builder, Or, kept, crossing)
    });
    let far = known.is_none_or(|count| count >= 32).then(|| {
        let beyond = with_constant(builder, Sub, count, 32);
        word(builder, op, giver, beyond)
    });
    let taken = near.into_iter().chain(far).reduce(|near, far| {
        if op != ArithmeticShr {
            return word(builder, Or, near, far);
        }
        let is_near = builder.compare_constant(Predicate::UnsignedLess, count, 32);
        builder.select(is_near, near, far)
    });
    let count = if op == ArithmeticShr && known > Some(31) { builder.word(31) } else { count };
    let (given, taken) = (word(builder, op, giver, count), taken.expect("a count is near or far"));
    if op == Shl { Pair { low: given, high: taken } } else { Pair { low: taken, high: given } }
}

pub(super) fn unary(builder: &mut Builder, op: UnaryOp, pair: Pair) -> Pair {
    let (low, high) = (builder.unary(op, pair.low), builder.unary(op, pair.high));
    let (first_half, first, second) = match op {
        UnaryOp::LeadingZeros => (pair.high, high, low),
        UnaryOp::TrailingZeros => (pair.low, low, high),
        UnaryOp::SwapBytes => return Pair { low: high, high: low },
        _ => return Pair { low: word(builder, Add, low, high), high: builder.word(0) },
    };
    let is_empty = builder.compare_constant(Predicate::Equal, first_half, 0);
    let beyond = with_constant(builder, Add, second, 32);
    Pair { low: builder.select(is_empty, beyond, first), high: builder.word(0) }
}

pub(super) fn compare(builder: &mut Builder, predicate: Predicate, sides: [Pair; 2]) -> Value {
    use Predicate::*;
    let [left, right] = sides;
    // Against this low word, the low halves cannot change the answer.
    let (on_low_halves, neutral) = match predicate {
        SignedLess | UnsignedLess => (UnsignedLess, 0),
        SignedGreaterEqual | UnsignedGreaterEqual => (UnsignedGreaterEqual, 0),
        SignedGreater | UnsignedGreater => (UnsignedGreater, Type::I32.mask()),
        SignedLessEqual | UnsignedLessEqual => (UnsignedLessEqual, Type::I32.mask()),
        _ => {
            let Pair { low, high } = each_half(builder, Xor, left, right);
            let difference = word(builder, Or, low, high);
            return builder.compare_constant(predicate, difference, 0);
        }
    };
    let by_high = builder.compare(predicate, left.high, right.high);
    if builder.function.as_constant(right.low) == Some(neutral) {
        return by_high;
    }
    let by_low = builder.compare(on_low_halves, left.low, right.low);
    let is_tie = builder.compare(Equal, left.high, right.high);
    builder.select(is_tie, by_low, by_high)
}
