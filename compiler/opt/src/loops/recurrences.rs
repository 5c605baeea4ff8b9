//! Finds a loop's induction variables: the values that are `start + k * step` in round `k`.
//!
//! A *basic* one is a phi of the header to which each round adds something invariant. Sums of
//! induction variables and invariants, and their invariant multiples, are *derived* ones. This is
//! the affine part of scalar evolution. All of it holds modulo 2^32, so overflow does no harm.

use cpu0_ir::{BinaryOp, Function, Op, Type, Value};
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
        Recurrence {
            start: self.start.plus(factor, &other.start),
            step: self.step.plus(factor, &other.step),
        }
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
                    found.filter(|found| found.start.is_short() && found.step.is_short())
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
            let (sign, addend);
            (value, sign, addend) = match function[value] {
                Op::Binary(BinaryOp::Add, left, right) | Op::PtrAdd(left, right)
                    if self.is_invariant(right) =>
                {
                    (left, 1, right)
                }
                Op::Binary(BinaryOp::Add, left, right) if self.is_invariant(left) => {
                    (right, 1, left)
                }
                Op::Binary(BinaryOp::Sub, left, right) if self.is_invariant(right) => {
                    (left, -1, right)
                }
                _ => return None,
            };
            step = step.plus(sign, &Linear::of(function, addend));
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
            Op::Binary(BinaryOp::Mul, left, right) if self.is_invariant(left) => {
                (BinaryOp::Mul, right, left)
            }
            Op::Binary(op, left, right) => (op, left, right),
            Op::PtrAdd(left, right) => (BinaryOp::Add, left, right),
            _ => return None,
        };
        // One operand must be an induction variable. An invariant is one whose step is zero.
        self.get(left).or(self.get(right))?;
        let operand = |value| match self.get(value) {
            Some(known) => Some(known.clone()),
            None => self.is_invariant(value).then(|| Recurrence {
                start: Linear::of(function, value),
                step: Linear::default(),
            }),
        };
        let first = operand(left)?;
        match (op, function.as_constant(right)) {
            (BinaryOp::Add, _) => Some(first.plus(1, &operand(right)?)),
            (BinaryOp::Sub, _) => Some(first.plus(-1, &operand(right)?)),
            (BinaryOp::Shl, Some(count @ ..32)) => Some(first.scaled(1 << count)),
            (BinaryOp::Mul, Some(factor)) => Some(first.scaled(factor as i32)),
            (BinaryOp::Mul, None) if self.is_invariant(right) => Some(Recurrence {
                start: first.start.times(right)?,
                step: first.step.times(right)?,
            }),
            _ => None,
        }
    }
}
