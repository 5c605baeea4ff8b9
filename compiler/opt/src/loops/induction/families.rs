//! Sorts the induction variables that a loop uses into families, and weighs each family.

use cpu0_ir::analysis::{DefUse, Frequencies};
use cpu0_ir::{BinaryOp, Function, Op, Symbols, Type, Value};
use rustc_hash::FxHashMap;

use crate::cost::{CONSTANT_MULTIPLICATION, MULTIPLICATION};
use crate::goal::Goal;
use crate::loops::recurrences::{Recurrence, Recurrences};
use crate::loops::trip_count::{LatchTest, TripCount};

/// Members lie close enough to their phi to be reached by an immediate.
const WIDEST_DISTANCE: u32 = 30_000;
/// Further families of one loop are passed over.
const MOST_FAMILIES: usize = 32;

/// Induction variables that differ only by constants.
pub(super) struct Family {
    /// That of the phi that will stand for them.
    pub(super) recurrence: Recurrence,
    pub(super) ty: Type,
    /// The basic induction variable among them.
    pub(super) phi: Option<Value>,
    /// Those that something other than an induction variable uses, each with its constant.
    pub(super) members: Vec<(Value, i32)>,
    /// The cycles that a round spends on deriving them.
    pub(super) saving: f32,
    /// Whether every round reaches memory through one of them.
    walks_memory: bool,
}

impl Family {
    /// Whether it has a phi already.
    pub(super) fn is_basic(&self) -> bool {
        self.phi.is_some()
    }

    /// Whether it is needed for more than deriving other families and testing for the exit.
    pub(super) fn is_used(&self) -> bool {
        !self.members.is_empty()
    }

    /// Whether a variable is this family's phi plus a small constant.
    fn admits(&self, other: &Recurrence, ty: Type) -> bool {
        let Recurrence { start, step } = &self.recurrence;
        let is_near =
            other.start.constant.wrapping_sub(start.constant).unsigned_abs() <= WIDEST_DISTANCE;
        ty == self.ty && other.step == *step && other.start.terms == start.terms && is_near
    }

    /// Whether the family cannot reach its final value early, by wrapping round. With an odd step
    /// it takes 2^32 rounds to repeat itself, and no walk through memory gets that far.
    pub(super) fn can_count(&self, count: &TripCount, runs_to_its_end: bool) -> bool {
        let step = self.recurrence.step.as_constant().unwrap_or(0).unsigned_abs();
        let is_short = count.as_constant().is_some_and(|rounds| rounds.checked_mul(step).is_some());
        let is_walk = self.walks_memory && runs_to_its_end && step < 1 << 24;
        step != 0 && (step % 2 == 1 || is_short || is_walk)
    }
}

/// What is known of one loop before it changes.
pub(super) struct Survey<'a> {
    pub(super) recurrences: &'a Recurrences<'a>,
    pub(super) def_use: &'a DefUse,
    pub(super) frequencies: &'a Frequencies,
    pub(super) goal: Goal,
    pub(super) symbols: &'a Symbols,
}

impl Survey<'_> {
    /// The families. An exit test that can be replaced does not count as a use.
    pub(super) fn families(&self, function: &Function, test: Option<LatchTest>) -> Vec<Family> {
        let mut families: Vec<Family> = Vec::new();
        // The cycles that it takes to derive each variable from the basic ones.
        let mut costs: FxHashMap<Value, f32> = FxHashMap::default();
        for &value in &self.recurrences.variables {
            let Some(recurrence) = self.recurrences.get(value) else { continue };
            let (op, ty) = (&function[value], function.ty(value));
            let inherited: f32 = op.operands().iter().filter_map(|it| costs.get(it)).sum();
            let cost =
                if op.is_phi() { 0.0 } else { inherited + own_cost(function, op, self.goal) };
            costs.insert(value, cost);
            let is_real_use = |&user: &Value| {
                self.recurrences.get(user).is_none() && test.is_none_or(|test| test.compare != user)
            };
            let is_used = self.def_use.users(value).iter().any(is_real_use);
            // Each basic variable founds a family. So does a derived one that is used, and fits none.
            let phi = op.is_phi().then_some(value);
            let position = match families.iter().position(|it| it.admits(recurrence, ty)) {
                Some(position) if phi.is_none() => position,
                _ if (phi.is_some() || is_used) && families.len() < MOST_FAMILIES => {
                    let (members, saving, walks_memory) = Default::default();
                    let recurrence = recurrence.clone();
                    families.push(Family { recurrence, ty, phi, members, saving, walks_memory });
                    families.len() - 1
                }
                _ => continue,
            };
            if is_used {
                families[position].members.push((value, recurrence.start.constant));
                self.weigh(function, &mut families[position], value, cost);
            }
        }
        families
    }

    fn weigh(&self, function: &Function, family: &mut Family, member: Value, cost: f32) {
        let Recurrences { nest, shape, .. } = *self.recurrences;
        let home = self.def_use.block_of(member).unwrap_or(shape.header);
        // Members share most of their derivation, so the dearest one stands for them all.
        let saving = cost * self.frequencies.of(home) / self.frequencies.of(shape.header);
        family.saving = family.saving.max(saving);
        let runs_each_round = |block| {
            nest.loops.contains(shape.id, block) && nest.dominators.dominates(block, shape.latch)
        };
        family.walks_memory |= self.def_use.users(member).iter().any(|&user| {
            matches!(function[user], Op::Load { address, .. } | Op::Store { address, .. } if address == member)
                && self.def_use.block_of(user).is_some_and(runs_each_round)
        });
    }
}

/// The cycles of one step of a derivation. Adding a constant is free, since a member needs that
/// either way.
fn own_cost(function: &Function, op: &Op, goal: Goal) -> f32 {
    let constant = op.operands().last().and_then(|&operand| function.as_constant(operand));
    match (op, constant) {
        (Op::PtrAdd(..) | Op::Binary(BinaryOp::Add | BinaryOp::Sub, ..), Some(_)) => 0.0,
        (Op::Binary(BinaryOp::Mul, ..), _) if goal.counts_instructions() => 2.0,
        (Op::Binary(BinaryOp::Mul, ..), Some(_)) => CONSTANT_MULTIPLICATION as f32,
        (Op::Binary(BinaryOp::Mul, ..), None) => MULTIPLICATION as f32,
        _ => 1.0,
    }
}
