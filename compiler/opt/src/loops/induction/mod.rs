//! Strength reduction of induction variables, and replacement of the exit test.
//!
//! Cpu0 addresses memory as a register plus a constant, so `a[i]` costs a shift and an addition in
//! every round, where a pointer that walks the array costs one addition. The induction variables
//! that the loop really uses are sorted into *families* that differ only by constants. A family
//! gets a phi of its own if that saves more than its upkeep. The exit test then becomes `!=`, which
//! is one `bne`, on a family that lives anyway, so that a mere counter dies.
//!
//! Outer loops go first, so whatever is new is invariant in the loops that remain. Needs rotated
//! loops with preheaders, and leaves the CFG unchanged, with dead code to be swept.

mod families;

use cpu0_ir::analysis::{DefUse, Frequencies};
use cpu0_ir::{BinaryOp, Function, Op, Predicate, Type, Value};

use super::linear::Linear;
use super::recurrences::{Recurrence, Recurrences};
use super::trip_count::{LatchTest, TripCount};
use super::{Nest, Shape, is_observable};
use crate::context::Context;
use families::{Family, Survey};

/// Each new phi holds a register for the whole loop.
const MOST_NEW_PHIS: usize = 5;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let Some(nest) = Nest::new(function, context.analyses) else { return false };
    let def_use = DefUse::new(function);
    let frequencies = Frequencies::new(function, context.symbols, &nest.cfg, &nest.loops);
    let mut changed = false;
    for shape in nest.loops.shallow().rev().filter_map(|id| nest.shape(id)) {
        let recurrences = Recurrences::new(function, &nest, shape);
        if !recurrences.variables.is_empty() && context.spend("loops") {
            let survey =
                Survey { recurrences: &recurrences, def_use: &def_use, frequencies: &frequencies };
            Plan::new(function, context, &survey).apply(function, &recurrences);
            changed = true;
        }
    }
    changed
}

/// What is to be done to one loop.
struct Plan {
    /// The families that will have a phi.
    families: Vec<Family>,
    test: Option<LatchTest>,
    /// The count, and the position of the family that the new exit test is to watch.
    new_test: Option<(TripCount, Option<usize>)>,
}

impl Plan {
    fn new(function: &Function, context: &Context, survey: &Survey) -> Plan {
        let Recurrences { nest, shape, .. } = *survey.recurrences;
        let is_only_for_branch = |test: &LatchTest| survey.def_use.users(test.compare).len() == 1;
        let test = LatchTest::new(function, survey.recurrences).filter(is_only_for_branch);
        let count = test.and_then(|test| test.trip_count(function, survey.recurrences));
        let mut families =
            survey.families(function, context.goal, test.filter(|_| count.is_some()));

        let instructions = || nest.instructions(function, shape.id).map(|(_, value)| value);
        let is_crowded = !nest.loops.children(shape.id).is_empty()
            || instructions().any(|value| matches!(function[value], Op::Call(_)));
        // In a crowded loop a phi lives on the stack: a load, the addition and a store.
        let upkeep =
            if is_crowded || context.goal.level == crate::goal::Level::Os { 3.0 } else { 1.0 };
        let runs_to_its_end = nest.loops.exits(shape.id, &nest.cfg).len() == 1
            && !instructions().any(|value| is_observable(function, context.symbols, value));
        let can_count = |family: &Family| {
            count.as_ref().is_some_and(|count| family.can_count(count, runs_to_its_end))
        };

        families.sort_by(|first, second| second.saving.total_cmp(&first.saving));
        let derived = || families.iter().filter(|family| family.phi.is_none());
        let has_idle_counter =
            families.iter().any(|family| family.phi.is_some() && family.members.is_empty());
        let loss: f32 = derived().map(|family| (upkeep - family.saving).max(0.0)).sum();
        let frees_counter = has_idle_counter
            && loss < upkeep
            && derived().count() <= MOST_NEW_PHIS
            && families.iter().any(|family| !family.members.is_empty() && can_count(family));
        let (all, mut room) = (families.len(), MOST_NEW_PHIS);
        families.retain(|family| {
            let gains_phi =
                family.phi.is_none() && room > 0 && (frees_counter || family.saving > upkeep + 0.1);
            room -= usize::from(gains_phi);
            family.phi.is_some() || gains_phi
        });

        // A family that was passed over still depends on the basic variables, so those live too.
        let lives = |family: &Family| {
            !family.members.is_empty() || families.len() < all && family.phi.is_some()
        };
        let watched = (0..families.len())
            .filter(|&position| lives(&families[position]) && can_count(&families[position]));
        let watched = watched
            .min_by_key(|&position| families[position].recurrence.step.constant.unsigned_abs());
        let is_cheap = |count: &TripCount| count.is_guarded() || frees_counter && !is_crowded;
        Plan {
            new_test: count.clone().filter(is_cheap).map(|count| (count, watched)),
            families,
            test,
        }
    }

    fn apply(self, function: &mut Function, recurrences: &Recurrences) {
        let shape = recurrences.shape;
        let stepped: Vec<_> =
            self.families.iter().map(|family| give_phi(function, recurrences, family)).collect();
        let Some(test) = self.test else { return };
        let (predicate, next, limit) = if let Some((count, watched)) = &self.new_test {
            let rounds = function
                .build_before_terminator(shape.preheader, |builder| count.emit(builder, &test));
            let (recurrence, next) = match *watched {
                Some(position) => (self.families[position].recurrence.clone(), stepped[position]),
                None => count_down(function, shape, &rounds),
            };
            (
                Predicate::NotEqual,
                next,
                final_value(function, shape, &recurrence, &rounds, function.ty(next)),
            )
        } else {
            let counter = recurrences.get(test.counter);
            let is_next = |family: &Family| {
                let Recurrence { start, step } = &family.recurrence;
                counter == Some(&Recurrence { start: start.plus(1, step), step: step.clone() })
                    && family.ty == function.ty(test.counter)
            };
            (
                test.predicate,
                self.families
                    .iter()
                    .position(is_next)
                    .map_or(test.counter, |position| stepped[position]),
                test.limit,
            )
        };
        let condition = function.build_before_terminator(shape.latch, |builder| {
            builder.compare(predicate, next, limit)
        });
        let terminator = function.terminator(shape.latch);
        function[terminator] = Op::Branch { condition, if_true: shape.header, if_false: test.exit };
    }
}

fn sum(function: &Function, base: Value, addend: Value) -> Op {
    if function.ty(base) == Type::Ptr {
        Op::PtrAdd(base, addend)
    } else {
        Op::Binary(BinaryOp::Add, base, addend)
    }
}

/// Makes each member of a family its phi plus a constant, and returns the phi's next value.
fn give_phi(function: &mut Function, recurrences: &Recurrences, family: &Family) -> Value {
    let phi = family
        .phi
        .unwrap_or_else(|| function.add_phi(recurrences.shape.header, family.ty, Vec::new()));
    for &(member, constant) in family.members.iter().filter(|member| member.0 != phi) {
        let distance = function
            .constant(Type::I32, constant.wrapping_sub(family.recurrence.start.constant) as u64);
        function[member] = sum(function, phi, distance);
    }
    step_at_latch(function, recurrences.shape, phi, &family.recurrence)
}

/// The step comes last in the round, so that the old and the new value can share a register.
fn step_at_latch(
    function: &mut Function,
    shape: Shape,
    phi: Value,
    recurrence: &Recurrence,
) -> Value {
    let (ty, known_start) = (function.ty(phi), function.incoming(phi, shape.preheader));
    let (start, step) = function.build_before_terminator(shape.preheader, |builder| {
        (
            known_start.unwrap_or_else(|| recurrence.start.emit(builder, ty)),
            recurrence.step.emit(builder, Type::I32),
        )
    });
    let next = function.build_before_terminator(shape.latch, |builder| {
        builder.emit(sum(builder.function, phi, step), ty)
    });
    function[phi] = Op::Phi(vec![(shape.preheader, start), (shape.latch, next)]);
    next
}

/// A new counter that ends at zero, and so needs no register for its limit.
fn count_down(function: &mut Function, shape: Shape, rounds: &Linear) -> (Recurrence, Value) {
    let recurrence = Recurrence { start: rounds.clone(), step: Linear::constant(-1) };
    let phi = function.add_phi(shape.header, Type::I32, Vec::new());
    let next = step_at_latch(function, shape, phi, &recurrence);
    (recurrence, next)
}

/// What a variable with a constant step is after so many rounds.
fn final_value(
    function: &mut Function,
    shape: Shape,
    recurrence: &Recurrence,
    rounds: &Linear,
    ty: Type,
) -> Value {
    let end = recurrence.start.plus(recurrence.step.constant, rounds);
    let is_pointer = |term: &&((Value, Option<Value>), i32)| function.ty(term.0.0) == Type::Ptr;
    let keeps_its_object = end.terms.iter().filter(is_pointer).count() <= 1;
    function.build_before_terminator(shape.preheader, |builder| {
        if keeps_its_object || ty != Type::Ptr {
            return end.emit(builder, ty);
        }
        let (start, distance) = (
            recurrence.start.emit(builder, ty),
            rounds.scaled(recurrence.step.constant).emit(builder, Type::I32),
        );
        builder.ptr_add(start, distance)
    })
}
