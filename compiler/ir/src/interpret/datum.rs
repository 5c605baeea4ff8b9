//! Bits that may be undefined, and how that spreads through expressions.
//!
//! As in Seward and Nethercote's Memcheck, computing with undefined bits is no fault: a correct
//! program copies padding and sets one bit-field beside another, and a pass may compute ahead of
//! need. Such bits only taint those of the result that they could change. The fault is to let one
//! *decide* something.

use std::cell::Cell;

use super::stop::{Stop, fault};
use crate::{BinaryOp, CastOp, Function, Op, Predicate, Type, UnaryOp, Value, fold};

/// The contents of a value or of some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Datum {
    pub bits: u64,
    /// Which of them stem from `undef`, or from memory that was never written.
    pub undefined: u64,
}

impl Datum {
    pub const UNDEFINED: Datum = Datum { bits: 0, undefined: u64::MAX };

    pub(super) fn defined(bits: impl Into<u64>) -> Datum {
        Datum { bits: bits.into(), undefined: 0 }
    }

    #[inline]
    pub(super) fn cut_to(self, ty: Type) -> Datum {
        Datum { bits: self.bits & ty.mask(), undefined: self.undefined & ty.mask() }
    }

    /// The bits, for a use in which they decide `what`.
    #[inline]
    pub(super) fn decide(self, what: &str) -> Result<u64, Stop> {
        if self.undefined == 0 {
            return Ok(self.bits);
        }
        Err(fault(format_args!("undef, or memory that was never written, decides {what}")))
    }

    #[inline]
    pub(super) fn address(self) -> Result<u32, Stop> {
        self.decide("an address").map(|bits| bits as u32)
    }

    /// Whether some choice of its undefined bits makes it this number.
    pub(super) fn may_equal(self, bits: u64) -> bool {
        (self.bits ^ bits) & !self.undefined == 0
    }

    /// The least and the greatest that it may be, where a set `sign` bit makes it less.
    fn bounds(self, sign: u64) -> (u64, u64) {
        let flip = self.undefined & sign;
        (self.bits & !self.undefined ^ flip, (self.bits | self.undefined) ^ flip)
    }
}

/// The result of an expression of type `ty`.
#[inline]
pub(super) fn evaluate(
    function: &Function,
    op: &Op,
    ty: Type,
    operand: impl Fn(Value) -> Datum,
) -> Result<Datum, Stop> {
    // Nearly always every operand is defined, and then so is the result.
    let is_tainted = Cell::new(false);
    let bits = fold::expression(function, op, ty, |value| {
        let datum = operand(value);
        is_tainted.set(is_tainted.get() | (datum.undefined != 0));
        Some(datum.bits)
    });
    let undefined = if is_tainted.get() { taint(function, op, ty, &operand)? } else { 0 };
    Ok(Datum { bits: bits.ok_or_else(|| fault("a division by zero"))?, undefined })
}

/// The undefined bits of an expression's result, given that an operand has some.
#[cold]
fn taint(
    function: &Function,
    op: &Op,
    ty: Type,
    operand: &dyn Fn(Value) -> Datum,
) -> Result<u64, Stop> {
    use CastOp::*;
    Ok(match *op {
        Op::Binary(op, left, right) => binary(op, ty, operand(left), operand(right))?,
        Op::PtrAdd(left, right) => binary(BinaryOp::Add, ty, operand(left), operand(right))?,
        Op::Unary(op, value) => unary(op, ty, operand(value)),
        Op::Compare(predicate, left, right) => {
            is_in_doubt(predicate, function.ty(left), operand(left), operand(right)).into()
        }
        // These only move bits, so the marks move the same way.
        Op::Cast(op @ (Truncate | ZeroExtend | SignExtend | High | Bitcast), value) => {
            fold::cast(op, function.ty(value), ty, operand(value).undefined)
        }
        Op::Join(low, high) => operand(high).undefined << 32 | operand(low).undefined,
        Op::Select(condition, if_true, if_false) => {
            let [condition, yes, no] = [condition, if_true, if_false].map(operand);
            match condition {
                Datum { undefined: 0, bits: 0 } => no.undefined,
                Datum { undefined: 0, .. } => yes.undefined,
                _ => yes.undefined | no.undefined | (yes.bits ^ no.bits),
            }
        }
        _ => u64::MAX,
    })
}

fn binary(op: BinaryOp, ty: Type, left: Datum, right: Datum) -> Result<u64, Stop> {
    use BinaryOp::*;
    let either = left.undefined | right.undefined;
    let ((left_least, left_most), (right_least, right_most)) = (left.bounds(0), right.bounds(0));
    Ok(match op {
        _ if op.is_division() => right.decide("a divisor").map(|_| u64::MAX)?,
        // A defined 0 settles an `and`, and a defined 1 an `or`.
        And => either & left_most & right_most,
        Or => either & !(left_least | right_least),
        Xor => either,
        // A carry is in doubt where the two extreme results differ.
        Add => either | (left_least.wrapping_add(right_least) ^ left_most.wrapping_add(right_most)),
        Sub => either | (left_least.wrapping_sub(right_most) ^ left_most.wrapping_sub(right_least)),
        // Doubt spreads upwards only, from the lowest partial product that it touches.
        Mul => {
            let lowest = |doubt: u64, factor: u64| doubt.trailing_zeros() + factor.trailing_zeros();
            let start = lowest(left.undefined, right_most).min(lowest(right.undefined, left_most));
            u64::MAX.unbounded_shl(start)
        }
        _ if op.is_shift() && right.undefined == 0 => {
            fold::binary(op, ty, left.undefined, right.bits).expect("only a division can fail")
        }
        _ => u64::MAX,
    })
}

fn unary(op: UnaryOp, ty: Type, operand: Datum) -> u64 {
    let (least, most) = operand.bounds(0);
    match op {
        UnaryOp::Freeze => 0,
        UnaryOp::FloatNeg => operand.undefined,
        UnaryOp::SwapBytes => fold::unary(op, ty, operand.undefined),
        // What is left counts bits, up to 64.
        _ if fold::unary(op, ty, least) == fold::unary(op, ty, most) => 0,
        _ => 0x7f,
    }
}

/// Whether the undefined bits could make a comparison go either way.
fn is_in_doubt(predicate: Predicate, ty: Type, left: Datum, right: Datum) -> bool {
    match predicate {
        _ if predicate.is_float() => true,
        Predicate::Equal | Predicate::NotEqual => {
            Datum { undefined: left.undefined | right.undefined, ..left }.may_equal(right.bits)
        }
        _ => {
            let sign = u64::from(predicate.is_signed()) << (ty.bits() - 1);
            let (left, right) = (left.bounds(sign), right.bounds(sign));
            fold::compare(predicate, ty, left.0, right.1)
                != fold::compare(predicate, ty, left.1, right.0)
        }
    }
}
