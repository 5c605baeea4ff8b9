//! How many rounds a loop makes, from the test at its latch.
//!
//! The test must compare an induction variable, the *counter*, with an invariant limit. Arithmetic
//! wraps in this IR, so a count is given only where the counter cannot step over the limit and
//! round the end of its range. The loop may still be left earlier by another exit.

use std::iter::successors;

use cpu0_ir::{BinaryOp, Block, Builder, CastOp, Function, Op, Predicate, Type, Value};

use super::linear::Linear;
use super::recurrences::{Recurrence, Recurrences};

/// How many dominating branches are searched for the loop's guard.
const GUARD_DISTANCE: usize = 8;

/// The test at the bottom of a loop: it goes round again while `counter predicate limit`.
#[derive(Clone, Copy, Debug)]
pub(super) struct LatchTest {
    pub(super) compare: Value,
    pub(super) counter: Value,
    pub(super) predicate: Predicate,
    pub(super) limit: Value,
    pub(super) exit: Block,
}

/// The number of times that the latch runs, modulo 2^32.
#[derive(Clone, Debug)]
pub(super) struct TripCount {
    rounds: Linear,
    /// The counter's first value, if nothing shows that it has not passed the limit already. In
    /// that case there is one round.
    unguarded: Option<Linear>,
}

impl LatchTest {
    pub(super) fn new(function: &Function, recurrences: &Recurrences) -> Option<LatchTest> {
        let shape = recurrences.shape;
        let (compare, if_true, if_false) = function.branch_of(shape.latch)?;
        let (predicate, left, right) = holds_on_edge(function, shape.latch, shape.header)?;
        let exit = if if_true == shape.header { if_false } else { if_true };
        let (counter, predicate, limit) = if recurrences.is_invariant(right) {
            (left, predicate, right)
        } else {
            (right, predicate.swapped(), left)
        };
        let is_counted = recurrences.get(counter).is_some()
            && recurrences.is_invariant(limit)
            && !recurrences.nest.loops.contains(shape.id, exit);
        is_counted.then_some(LatchTest { compare, counter, predicate, limit, exit })
    }

    /// Whether the limit is surely not the last number in the counter's direction.
    fn can_be_passed(&self, function: &Function, step: i32) -> bool {
        let (least, greatest) = range(self.predicate);
        let last = if step > 0 { greatest } else { least } as u32;
        let highest_possible = match function[self.limit] {
            Op::Const(bits) => return bits as u32 != last,
            Op::Cast(CastOp::ZeroExtend, narrow) => function.ty(narrow).mask(),
            Op::Binary(BinaryOp::And, _, mask) => function.as_constant(mask).unwrap_or(u64::MAX),
            Op::Binary(BinaryOp::LogicalShr, _, count) => {
                Type::I32.mask() >> function.as_constant(count).map_or(0, |count| count.min(32))
            }
            _ => u64::MAX,
        };
        highest_possible < last.into()
    }
}

impl Recurrences<'_> {
    pub(super) fn trip_count(&self, function: &Function, test: LatchTest) -> Option<TripCount> {
        use Predicate::*;
        let Recurrence { start: first, step } = self.get(test.counter)?;
        let (step, limit) = (step.as_constant()?, Linear::of(function, test.limit));
        if let (Some(first), Some(limit)) = (first.as_constant(), limit.as_constant()) {
            let rounds = constant_rounds(test.predicate, first, step, limit)?;
            return Some(TripCount { rounds: Linear::constant(rounds as i32), unguarded: None });
        }
        // The rounds beyond the distance from the first value to the limit.
        let extra = match (test.predicate, step) {
            (NotEqual | SignedLess | UnsignedLess, 1) => 1,
            (NotEqual | SignedGreater | UnsignedGreater, -1) => 1,
            _ if !test.can_be_passed(function, step) => return None,
            (SignedLessEqual | UnsignedLessEqual, 1) => 2,
            (SignedGreaterEqual | UnsignedGreaterEqual, -1) => 2,
            _ => return None,
        };
        let rounds = limit.plus(-1, first).scaled(step).offset(extra);
        let is_guarded =
            test.predicate == NotEqual || self.is_guarded(function, test, first.offset(-step));
        Some(TripCount { rounds, unguarded: (!is_guarded).then(|| first.clone()) })
    }

    /// Whether the loop is entered only when its test holds for `before`, the step before the first.
    fn is_guarded(&self, function: &Function, test: LatchTest, before: Linear) -> bool {
        let implies = |predicate, left, right| {
            let is_same_test = predicate == test.predicate
                || (predicate, test.predicate) == (Predicate::NotEqual, Predicate::UnsignedLess)
                    && before.as_constant() == Some(0);
            is_same_test
                && function.ty(left) == function.ty(test.limit)
                && Linear::of(function, left) == before
                && Linear::of(function, right) == Linear::of(function, test.limit)
        };
        let above = successors(Some(self.shape.preheader), |&it| self.nest.dominators.parent(it));
        above.take(GUARD_DISTANCE).any(|block| {
            let &[source] = self.nest.cfg.predecessors(block) else { return false };
            holds_on_edge(function, source, block).is_some_and(|(predicate, left, right)| {
                implies(predicate, left, right) || implies(predicate.swapped(), right, left)
            })
        })
    }
}

/// The comparison that is true when the branch of `from` goes to `to`.
fn holds_on_edge(function: &Function, from: Block, to: Block) -> Option<(Predicate, Value, Value)> {
    let (condition, if_true, _) = function.branch_of(from).filter(|it| it.1 != it.2)?;
    let Op::Compare(predicate, left, right) = function[condition] else { return None };
    Some((if if_true == to { predicate } else { predicate.inverse()? }, left, right))
}

/// The least and greatest word, as a predicate reads them.
fn range(predicate: Predicate) -> (i64, i64) {
    if predicate.is_signed() { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) }
}

fn constant_rounds(predicate: Predicate, first: i32, step: i32, limit: i32) -> Option<i64> {
    use Predicate::*;
    let read =
        |word: i32| if predicate.is_signed() { i64::from(word) } else { i64::from(word as u32) };
    let (step, distance) = (i64::from(step), read(limit) - read(first));
    let steps_over = |distance: i64| (distance.max(0) + step.abs() - 1) / step.abs();
    let steps = match predicate {
        NotEqual if step != 0 => {
            let distance = i64::from((distance * step.signum()) as u32);
            return (distance % step == 0).then(|| distance / step.abs() + 1);
        }
        SignedLess | UnsignedLess if step > 0 => steps_over(distance),
        SignedLessEqual | UnsignedLessEqual if step > 0 => steps_over(distance + 1),
        SignedGreater | UnsignedGreater if step < 0 => steps_over(-distance),
        SignedGreaterEqual | UnsignedGreaterEqual if step < 0 => steps_over(1 - distance),
        _ => return None,
    };
    let (least, greatest) = range(predicate);
    (least..=greatest).contains(&(read(first) + steps * step)).then_some(steps + 1)
}

impl TripCount {
    /// The count, if it is known now. 0 stands for 2^32, and is left out.
    pub(super) fn as_constant(&self) -> Option<u32> {
        let rounds = self.rounds.as_constant()? as u32;
        (rounds != 0 && self.is_guarded()).then_some(rounds)
    }

    /// Whether the count is a plain sum, which costs no comparison to compute.
    pub(super) fn is_guarded(&self) -> bool {
        self.unguarded.is_none()
    }

    /// The count as a sum of values, computing in the preheader what that needs.
    pub(super) fn emit(&self, builder: &mut Builder, test: &LatchTest) -> Linear {
        let Some(first) = &self.unguarded else { return self.rounds.clone() };
        let first = first.emit(builder, builder.function.ty(test.limit));
        let goes_round = builder.compare(test.predicate, first, test.limit);
        let (rounds, once) = (self.rounds.emit(builder, Type::I32), builder.word(1));
        let count = builder.select(goes_round, rounds, once);
        Linear::of(builder.function, count)
    }
}
