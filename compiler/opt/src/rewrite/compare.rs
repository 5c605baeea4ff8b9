//! Rules for comparisons, and for the logic that joins two of them.

use cpu0_ir::BinaryOp::{Add, And, ArithmeticShr, LogicalShr, Or, SignedRem, Sub, Xor};
use cpu0_ir::Predicate::{self, *};
use cpu0_ir::{BinaryOp, CastOp, Function, Linkage, Op, Type, Value, fold};

use super::{Better, Rewriter};
use crate::facts::{Facts, sign_bit};

/// The values from `first` upwards, wrapping round, to `first + span`.
#[derive(Clone, Copy)]
pub(crate) struct Interval {
    first: u64,
    span: u64,
}

impl Interval {
    /// The values that satisfy a strict comparison with a constant, if there are some but not all.
    fn satisfying(predicate: Predicate, ty: Type, constant: u64) -> Option<Interval> {
        let least = if predicate.is_signed() { sign_bit(ty) } else { 0 };
        let (first, end) = match predicate {
            Equal => (constant, constant.wrapping_add(1)),
            NotEqual => (constant.wrapping_add(1), constant),
            SignedLess | UnsignedLess => (least, constant),
            SignedGreater | UnsignedGreater => (constant.wrapping_add(1), least),
            _ => return None,
        };
        let span = (end.wrapping_sub(first) & ty.mask()).checked_sub(1)?;
        Some(Interval { first: first & ty.mask(), span })
    }

    fn complement(self, ty: Type) -> Interval {
        let first = self.first.wrapping_add(self.span + 1) & ty.mask();
        Interval { first, span: ty.mask() - self.span - 1 }
    }

    /// The union, if `other` starts in this one or just after it, and some value is left out.
    fn extended_by(self, other: Interval, ty: Type) -> Option<Interval> {
        let distance = other.first.wrapping_sub(self.first) & ty.mask();
        let span = self.span.max(distance.checked_add(other.span)?);
        (distance <= self.span + 1 && span < ty.mask())
            .then_some(Interval { first: self.first, span })
    }
}

impl Rewriter<'_, '_> {
    pub(super) fn rewrite_compare(&mut self, predicate: Predicate, sides: [Value; 2]) -> Better {
        let [left, right] = sides;
        let ty = self.ty(left);
        if predicate.is_float() {
            let (left, right) =
                (ty == Type::F64).then(|| self.as_float(left).zip(self.as_float(right)))??;
            return Some(self.compare(predicate, left, right));
        }
        if left == right || self.is_undef(left) || self.is_undef(right) {
            return Some(self.constant(Type::I1, fold::compare(predicate, ty, 0, 0).into()));
        }
        if self.bits(left).is_some() {
            return Some(self.compare(predicate.swapped(), right, left));
        }
        match (ty, self.bits(right)) {
            (Type::Ptr, _) => self.compare_pointers(predicate, left, right),
            (_, Some(constant)) => self
                .normalise_bound(predicate, left, constant)
                .or_else(|| self.compare_definition(predicate, left, constant))
                .or_else(|| self.compare_in_words(predicate, left, right)),
            _ => self
                .compare_in_words(predicate, left, right)
                .or_else(|| self.cancel_equal_parts(predicate, left, right)),
        }
    }

    /// Makes the comparison strict, and turns one at the edge of the range into an equality.
    fn normalise_bound(&mut self, predicate: Predicate, left: Value, constant: u64) -> Better {
        let facts = self.facts(left);
        let mask = facts.ty.mask();
        let (min, max) = if predicate.is_signed() {
            (facts.min as u64 & mask, facts.max as u64 & mask)
        } else {
            facts.unsigned_range()
        };
        let (below, above) = (constant.wrapping_sub(1) & mask, constant.wrapping_add(1) & mask);
        // The bounds that would wrap here make the comparison constant, so it is folded already.
        let (predicate, constant) = match predicate {
            SignedLessEqual => (SignedLess, above),
            UnsignedLessEqual => (UnsignedLess, above),
            SignedGreaterEqual => (SignedGreater, below),
            UnsignedGreaterEqual => (UnsignedGreater, below),
            SignedLess | UnsignedLess if below == min && min == 0 => (Equal, 0),
            SignedGreater | UnsignedGreater if constant == min && min == 0 => (NotEqual, 0),
            UnsignedLess if constant == sign_bit(facts.ty) => (SignedGreater, mask),
            UnsignedGreater if above == sign_bit(facts.ty) => (SignedLess, 0),
            // Of two possible values, 0 is the cheaper to compare with.
            Equal | NotEqual
                if constant == max && facts.possible_ones() == max && max.is_power_of_two() =>
            {
                (predicate.inverse()?, 0)
            }
            _ => return None,
        };
        Some(self.compare_constant(predicate, left, constant))
    }

    /// Compares an instruction's operand in place of its result.
    fn compare_definition(&mut self, predicate: Predicate, left: Value, constant: u64) -> Better {
        let ty = self.ty(left);
        let outcome = |bits| fold::compare(predicate, ty, bits, constant);
        let (condition, outcomes) = match self.function[left] {
            _ if ty == Type::I1 => (left, (outcome(1), outcome(0))),
            Op::Cast(op @ (CastOp::ZeroExtend | CastOp::SignExtend), truth)
                if self.ty(truth) == Type::I1 =>
            {
                (truth, (outcome(fold::cast(op, Type::I1, ty, 1)), outcome(0)))
            }
            Op::Select(condition, if_true, if_false) => {
                (condition, (outcome(self.bits(if_true)?), outcome(self.bits(if_false)?)))
            }
            _ if matches!(predicate, Equal | NotEqual) => {
                return self.solve_equality(predicate, left, constant);
            }
            _ => return None,
        };
        Some(match outcomes {
            (true, false) => condition,
            (false, true) => self.not(condition),
            (always, _) => self.constant(Type::I1, always.into()),
        })
    }

    /// `x + 1 == 5` is `x == 4`, and the like.
    fn solve_equality(&mut self, predicate: Predicate, left: Value, constant: u64) -> Better {
        let Op::Binary(op, first, second) = self.function[left] else {
            let pointer =
                self.as_cast(CastOp::Bitcast, left).filter(|&it| self.ty(it) == Type::Ptr)?;
            return Some(self.compare_constant(predicate, pointer, constant));
        };
        if !self.used_once(left) {
            return None;
        }
        let solution = match (op, self.bits(second)) {
            (Sub | Xor, None) if constant == 0 => {
                return Some(self.compare(predicate, first, second));
            }
            (Add, Some(addend)) => constant.wrapping_sub(addend),
            (Xor, Some(mask)) => constant ^ mask,
            (SignedRem, Some(divisor)) if constant == 0 && divisor.is_power_of_two() => {
                let low = self.binary_constant(And, first, divisor - 1);
                return Some(self.compare_constant(predicate, low, 0));
            }
            (And, Some(mask)) if constant == 0 => {
                return self.test_bits(predicate, first, mask);
            }
            (LogicalShr | ArithmeticShr, Some(count))
                if constant == 0 && count + 1 == self.ty(left).bits().into() =>
            {
                return self.test_bits(predicate, first, sign_bit(self.ty(left)));
            }
            _ => return None,
        };
        Some(self.compare_constant(predicate, first, solution))
    }

    /// Compares `operand & mask` with 0.
    fn test_bits(&mut self, predicate: Predicate, operand: Value, mask: u64) -> Better {
        if mask == sign_bit(self.ty(operand)) {
            let sign_test = if predicate == Equal { SignedGreaterEqual } else { SignedLess };
            return Some(self.compare_constant(sign_test, operand, 0));
        }
        let (unshifted, count) = self.with_constant(LogicalShr, operand)?;
        (count < 16 && mask <= 0xffff >> count && self.used_once(operand)).then(|| {
            let bits = self.binary_constant(And, unshifted, mask << count);
            self.compare_constant(predicate, bits, 0)
        })
    }

    /// Narrow operands are extended to words, and wide ones that fit in words are cut.
    fn compare_in_words(&mut self, predicate: Predicate, left: Value, right: Value) -> Better {
        let both = |test: fn(Facts, Type) -> bool| {
            [left, right].iter().all(|&side| test(self.facts(side), Type::I32))
        };
        let op = match self.ty(left) {
            Type::I8 | Type::I16 if predicate.is_signed() => CastOp::SignExtend,
            Type::I8 | Type::I16 => CastOp::ZeroExtend,
            Type::I64 if both(Facts::fits_signed) => CastOp::Truncate,
            Type::I64 if !predicate.is_signed() && both(Facts::fits_unsigned) => CastOp::Truncate,
            _ => return None,
        };
        let (left, right) = (self.cast(op, left, Type::I32), self.cast(op, right, Type::I32));
        Some(self.compare(predicate, left, right))
    }

    /// `x + y == x + z` is `y == z`.
    fn cancel_equal_parts(&mut self, predicate: Predicate, left: Value, right: Value) -> Better {
        let (op, first, second) = self.as_any_binary(left)?;
        let cancels = matches!(op, Add | Xor) && matches!(predicate, Equal | NotEqual);
        if !cancels || !self.used_once(left) || !self.used_once(right) {
            return None;
        }
        [(first, second), (second, first)].into_iter().find_map(|(shared, rest)| {
            let other = self.partner(op, right, shared)?;
            Some(self.compare(predicate, rest, other))
        })
    }

    /// Places in one object compare as their offsets do. Places inside two objects differ, and
    /// neither is null.
    fn compare_pointers(&mut self, predicate: Predicate, left: Value, right: Value) -> Better {
        let (first, second) = (self.function.split_offset(left), self.function.split_offset(right));
        let is_equality = matches!(predicate, Equal | NotEqual);
        let outcome = if first.0 == second.0 {
            let ordered =
                || !predicate.is_signed() && self.is_inside(first, 1) && self.is_inside(second, 1);
            let [left, right] = [first.1, second.1].map(|offset| u64::from(offset as u32));
            (is_equality || ordered()).then(|| fold::compare(predicate, Type::I32, left, right))?
        } else {
            let differ = self.is_inside(first, 0)
                && (self.bits(right) == Some(0) || self.is_inside(second, 0));
            (is_equality && differ).then_some(predicate == NotEqual)?
        };
        Some(self.constant(Type::I1, outcome.into()))
    }

    /// Whether an address lies in a known object, or at most `slack` bytes past its last one.
    fn is_inside(&self, (base, offset): (Value, i32), slack: u32) -> bool {
        let size = match self.function[base] {
            Op::Slot(slot) => self.function.slots[slot].size,
            Op::Global(symbol) if self.context.symbols[symbol].alias.is_some() => return false,
            Op::Global(symbol) if self.context.symbols[symbol].linkage != Linkage::Weak => {
                self.context.symbols[symbol].as_variable().map_or(1, |variable| variable.size)
            }
            _ => return false,
        };
        (offset as u32) < size.saturating_add(slack)
    }

    /// `x >= 3 && x <= 9` is `x - 3 < 7`, unsigned.
    pub(super) fn merge_comparisons(&mut self, op: BinaryOp, left: Value, right: Value) -> Better {
        // An intersection is the complement of the union of the complements.
        let is_union = op == Or;
        let tests = [(left, is_union), (right, is_union)];
        let (tested, union) = union_of_tests(self.function, tests).filter(|_| op != Xor)?;
        let ty = self.ty(tested);
        let merged = if is_union { union } else { union.complement(ty) };
        let inverts = merged.span > ty.mask() / 2;
        let Interval { first, span } = if inverts { merged.complement(ty) } else { merged };
        let inside = if span == 0 {
            self.compare_constant(Equal, tested, first)
        } else if first == sign_bit(ty) {
            self.compare_constant(SignedLessEqual, tested, first.wrapping_add(span))
        } else if first.wrapping_add(span) & ty.mask() == ty.mask() >> 1 {
            self.compare_constant(SignedGreaterEqual, tested, first)
        } else {
            let distance = self.binary_constant(Add, tested, first.wrapping_neg());
            self.compare_constant(UnsignedLessEqual, distance, span)
        };
        Some(if inverts { self.not(inside) } else { inside })
    }
}

/// A comparison, and one of its two outcomes.
type Test = (Value, bool);

/// Matches a test of whether an integer lies in an interval.
fn as_interval(function: &Function, test: Value) -> Option<(Value, Interval)> {
    let Op::Compare(predicate, left, right) = function[test] else { return None };
    let ty = Some(function.ty(left)).filter(|ty| ty.is_integer() && *ty != Type::I1)?;
    let interval = Interval::satisfying(predicate, ty, function.as_constant(right)?)?;
    let (tested, addend) = match function[left] {
        Op::Binary(Add, tested, addend) if let Op::Const(bits) = function[addend] => (tested, bits),
        _ => (left, 0),
    };
    Some((tested, Interval { first: interval.first.wrapping_sub(addend) & ty.mask(), ..interval }))
}

/// The integer that both tests are about, and where either test has its outcome, if that is one
/// interval.
pub(crate) fn union_of_tests(function: &Function, tests: [Test; 2]) -> Option<(Value, Interval)> {
    let [first, second] = tests.map(|(test, outcome)| {
        let (tested, interval) = as_interval(function, test)?;
        Some((tested, if outcome { interval } else { interval.complement(function.ty(tested)) }))
    });
    let ((tested, first), (other, second)) = (first?, second?);
    if tested != other {
        return None;
    }
    let ty = function.ty(tested);

    Some((tested, first.extended_by(second, ty).or(second.extended_by(first, ty))?))
}
