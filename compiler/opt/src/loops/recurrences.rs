//! Finds a loop's induction variables: the values that are `start + k * step` in round `k`.
//!
//! A *basic* one is a phi of the header to which each round adds something invariant. Sums of
//! induction variables and invariants, and their invariant multiples, are *derived* ones. This is
//! the affine part of scalar evolution. All of it holds modulo 2^32, so overflow does no harm.

use cpu0_ir::BinaryOp::{Add, Mul, Shl, Sub};
use cpu0_ir::{Function, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::linear::Linear;
use super::nest::{Nest, Shape};

/// The most additions between a basic induction variable and its next value.
const LONGEST_CYCLE: usize = 32;

/// The value `start + k * step`, where both parts are invariant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Recurrence {
    pub(super) start: Linear,
    pub(super) step: Linear,
}

impl Recurrence {
    fn plus(&self, factor: i32, other: &Recurrence) -> Recurrence {
        let start = self.start.plus(factor, &other.start);
        Recurrence { start, step: self.step.plus(factor, &other.step) }
    }

    fn scaled(&self, factor: i32) -> Recurrence {
        Recurrence { start: self.start.scaled(factor), step: self.step.scaled(factor) }
    }
}

/// The induction variables of one loop, outside the loops within it.
pub(super) struct Recurrences<'a> {
    pub(super) nest: &'a Nest,
    pub(super) shape: Shape,
    /// The basic ones, and then each derived one after its operands.
    pub(super) variables: Vec<Value>,
    known: FxHashMap<Value, Recurrence>,
}

impl<'a> Recurrences<'a> {
    pub(super) fn new(function: &Function, nest: &'a Nest, shape: Shape) -> Self {
        let mut all =
            Recurrences { nest, shape, variables: Vec::new(), known: FxHashMap::default() };
        for block in nest.loops.own_blocks(shape.id) {
            let is_word = |&&value: &&Value| matches!(function.ty(value), Type::I32 | Type::Ptr);
            for &value in function[block].iter().filter(is_word) {
                let found = if block == shape.header && function[value].is_phi() {
                    all.basic(function, value)
                } else {
                    all.derived(function, value)
                };
                if let Some(recurrence) =
                    found.filter(|it| it.start.is_short() && it.step.is_short())
                {
                    all.variables.push(value);
                    all.known.insert(value, recurrence);
                }
            }
        }
        all
    }

    pub(super) fn get(&self, value: Value) -> Option<&Recurrence> {
        self.known.get(&value)
    }

    pub(super) fn is_invariant(&self, value: Value) -> bool {
        self.nest.is_invariant(self.shape.id, value)
    }

    /// Follows the value that comes round the loop back to the phi, and adds up the step on the way.
    fn basic(&self, function: &Function, phi: Value) -> Option<Recurrence> {
        let mut value = function.incoming(phi, self.shape.latch)?;
        let mut step = Linear::default();
        for _ in 0..LONGEST_CYCLE {
            let (sign, left, right) = match function[value] {
                Op::Binary(Add, left, right) if !self.is_invariant(right) => (1, right, left),
                Op::Binary(Add, left, right) | Op::PtrAdd(left, right) => (1, left, right),
                Op::Binary(Sub, left, right) => (-1, left, right),
                _ => return None,
            };
            value = self.is_invariant(right).then_some(left)?;
            step = step.plus(sign, &Linear::of(function, right));
            if value == phi {
                let start = Linear::of(function, function.incoming(phi, self.shape.preheader)?);
                return Some(Recurrence { start, step });
            }
        }
        None
    }

    /// Works out `start + k * step` for an operator from those of its operands.
    fn derived(&self, function: &Function, value: Value) -> Option<Recurrence> {
        let (op, left, right) = match function[value] {
            Op::Binary(Mul, left, right) if self.is_invariant(left) => (Mul, right, left),
            Op::Binary(op, left, right) => (op, left, right),
            Op::PtrAdd(left, right) => (Add, left, right),
            _ => return None,
        };
        // One operand must be an induction variable. An invariant is one whose step is zero.
        self.get(left).or(self.get(right))?;
        let fixed =
            |value| Recurrence { start: Linear::of(function, value), step: Linear::default() };
        let operand =
            |it| self.get(it).cloned().or_else(|| self.is_invariant(it).then(|| fixed(it)));
        let first = operand(left)?;
        match (op, function.as_constant(right)) {
            (Add, _) => Some(first.plus(1, &operand(right)?)),
            (Sub, _) => Some(first.plus(-1, &operand(right)?)),
            (Shl, Some(count @ ..32)) => Some(first.scaled(1 << count)),
            (Mul, Some(factor)) => Some(first.scaled(factor as i32)),
            (Mul, None) if self.is_invariant(right) => Some(Recurrence {
                start: first.start.times(right)?,
                step: first.step.times(right)?,
            }),
            _ => None,
        }
    }
}
