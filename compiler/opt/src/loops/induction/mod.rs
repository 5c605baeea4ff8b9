//! Strength reduction of induction variables, and linear-function test replacement.
//!
//! ```text
//! ; before                                 | ; after induction simplify dce
//! define void @clear(ptr %a) {             | define void @clear(ptr %a) {
//! entry:                                   | entry:
//!   jump loop                              |   %19 = ptradd %a, 400
//! loop:                                    |   jump loop
//!   %i = phi i32 [0, entry], [%next, loop] | loop:
//!   %offset = shl i32 %i, 2                |   %14 = phi ptr [%a, entry], [%16, loop]
//!   %p = ptradd %a, %offset                |   store i32 0, %14
//!   store i32 0, %p                        |   %16 = ptradd %14, 4
//!   %next = add i32 %i, 1                  |   %20 = cmp ne ptr %16, %19
//!   %more = cmp slt i32 %next, 100         |   br %20, loop, exit
//!   br %more, loop, exit                   | exit:
//! exit:                                    |   ret void
//!   ret void                               | }
//! }                                        |
//! ```
//!
//! Cpu0 addresses memory as a register plus a constant, so `a[i]` costs a shift and an addition in
//! every round, where a pointer that walks the array costs one addition. For each loop:
//!
//! 1. *Find the induction variables* ([`Recurrences`]). Above, `%i` is a basic one, and `%offset`
//!    and `%p` are derived: in round `k`, `%p` is `%a + 4 * k`.
//! 2. *Sort them into families* that differ only by constants, such as `&a[i]` and `&a[i + 1]`, and
//!    so can share one register ([`Survey::families`]).
//! 3. *Choose* the families that save more than a phi of their own costs ([`choose`]).
//! 4. *Reduce their strength*: each gets a phi and one addition a round ([`reduce_strength`]).
//! 5. *Replace the exit test* by `!=`, which is one `bne`, on a family that lives anyway
//!    ([`replace_test`]). A mere counter then dies.
//!
//! Outer loops go first, so whatever is new is invariant in the loops that remain. Needs rotated
//! loops with preheaders, and leaves the CFG unchanged, with dead code to be swept.

mod choice;
mod families;

use cpu0_ir::analysis::{DefUse, Frequencies};
use cpu0_ir::{BinaryOp, Function, Op, Predicate, Type, Value};
use itertools::Itertools;

use super::linear::Linear;
use super::nest::{Nest, Shape};
use super::recurrences::{Recurrence, Recurrences};
use super::trip_count::LatchTest;
use crate::context::Context;
use choice::choose;
use families::{Family, Survey};

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let Some(nest) = Nest::new(function, context.analyses) else { return false };
    let def_use = &DefUse::new(function);
    let frequencies = &Frequencies::new(function, context.symbols, &nest.cfg, &nest.loops);
    let mut changed = false;
    for shape in nest.loops.shallow().rev().filter_map(|id| nest.shape(id)) {
        let recurrences = &Recurrences::new(function, &nest, shape);
        if !recurrences.variables.is_empty() && context.spend("loops") {
            let Context { goal, symbols, .. } = *context;
            improve_loop(function, &Survey { recurrences, def_use, frequencies, goal, symbols });
            changed = true;
        }
    }
    changed
}

fn improve_loop(function: &mut Function, survey: &Survey) {
    let Survey { recurrences, def_use, .. } = *survey;
    let shape = recurrences.shape;
    // A comparison that something else uses has to stay, and then a new test would gain nothing.
    let is_only_for_branch = |test: &LatchTest| def_use.users(test.compare).len() == 1;
    let test = LatchTest::new(function, recurrences).filter(is_only_for_branch);
    let count = test.and_then(|test| recurrences.trip_count(function, test));
    // Steps 2 and 3.
    let families = survey.families(function, test.filter(|_| count.is_some()));
    let choice = choose(function, survey, families, count.as_ref());
    // Step 4.
    let variables = choice.families.iter().map(|it| reduce_strength(function, shape, it));
    let variables = variables.collect_vec();
    // Step 5.
    let Some(test) = test else { return };
    let new_test = match count.filter(|_| choice.replaces_test) {
        Some(count) => {
            let rounds =
                function.build_before_terminator(shape.preheader, |it| count.emit(it, &test));
            let watched = match choice.watched {
                Some(position) => &variables[position],
                None => &count_down(function, shape, &rounds),
            };
            let limit = final_value(function, shape, watched, &rounds);
            LatchTest { counter: watched.next, predicate: Predicate::NotEqual, limit, ..test }
        }
        None => {
            // The test keeps its meaning, but may use a step that the latch now computes anyway.
            let is_counter =
                |variable: &&Variable| variable.steps_to(function, recurrences, test.counter);
            let counter = variables.iter().find(is_counter).map_or(test.counter, |it| it.next);
            LatchTest { counter, ..test }
        }
    };
    replace_test(function, shape, new_test);
}

/// An induction variable that has a phi.
struct Variable {
    recurrence: Recurrence,
    /// Its value for the next round, which the latch computes.
    next: Value,
}

impl Variable {
    /// Whether its value for the next round always equals `other`.
    fn steps_to(&self, function: &Function, recurrences: &Recurrences, other: Value) -> bool {
        let Recurrence { start, step } = &self.recurrence;
        let stepped = Recurrence { start: start.plus(1, step), step: step.clone() };
        recurrences.get(other) == Some(&stepped) && function.ty(self.next) == function.ty(other)
    }
}

/// Gives a family its phi, and makes each member that phi plus a constant.
fn reduce_strength(function: &mut Function, shape: Shape, family: &Family) -> Variable {
    let phi = family.phi.unwrap_or_else(|| function.add_phi(shape.header, family.ty, Vec::new()));
    for &(member, constant) in family.members.iter().filter(|member| member.0 != phi) {
        let distance = constant.wrapping_sub(family.recurrence.start.constant);
        let distance = function.constant(Type::I32, distance as u64);
        function[member] = sum(function, phi, distance);
    }
    add_step(function, shape, phi, family.recurrence.clone())
}

/// Starts a phi in the preheader and steps it in the latch. The step comes last in the round, so
/// that the old and the new value can share a register.
fn add_step(function: &mut Function, shape: Shape, phi: Value, recurrence: Recurrence) -> Variable {
    let (ty, known_start) = (function.ty(phi), function.incoming(phi, shape.preheader));
    let (start, step) = function.build_before_terminator(shape.preheader, |builder| {
        let start = known_start.unwrap_or_else(|| recurrence.start.emit(builder, ty));
        (start, recurrence.step.emit(builder, Type::I32))
    });
    let op = sum(function, phi, step);
    let next = function.build_before_terminator(shape.latch, |builder| builder.emit(op, ty));
    function[phi] = Op::Phi(vec![(shape.preheader, start), (shape.latch, next)]);
    Variable { recurrence, next }
}

fn sum(function: &Function, base: Value, addend: Value) -> Op {
    match function.ty(base) {
        Type::Ptr => Op::PtrAdd(base, addend),
        _ => Op::Binary(BinaryOp::Add, base, addend),
    }
}

/// A new variable for the test to watch. It ends at zero, and so needs no register for its limit.
fn count_down(function: &mut Function, shape: Shape, rounds: &Linear) -> Variable {
    let phi = function.add_phi(shape.header, Type::I32, Vec::new());
    add_step(function, shape, phi, Recurrence { start: rounds.clone(), step: Linear::constant(-1) })
}

/// `start + rounds * step`, computed in the preheader.
fn final_value(function: &mut Function, shape: Shape, of: &Variable, rounds: &Linear) -> Value {
    let (Recurrence { start, step }, ty) = (&of.recurrence, function.ty(of.next));
    let end = start.plus(step.constant, rounds);
    let pointers =
        end.terms.iter().filter(|((value, _), _)| function.ty(*value) == Type::Ptr).count();
    function.build_before_terminator(shape.preheader, |builder| {
        if ty != Type::Ptr || pointers <= 1 {
            return end.emit(builder, ty);
        }
        // A pointer must be derived from its own object, and not from another pointer of the sum.
        let start = start.emit(builder, ty);
        let distance = rounds.scaled(step.constant).emit(builder, Type::I32);
        builder.ptr_add(start, distance)
    })
}

/// Makes the loop go round while this test holds.
fn replace_test(function: &mut Function, shape: Shape, test: LatchTest) {
    let condition = function.build_before_terminator(shape.latch, |builder| {
        builder.compare(test.predicate, test.counter, test.limit)
    });
    *function.ending_mut(shape.latch) =
        Op::Branch { condition, if_true: shape.header, if_false: test.exit };
}
