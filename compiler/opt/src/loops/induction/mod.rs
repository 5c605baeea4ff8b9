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

use super::linear::Linear;
use super::nest::{Nest, Shape};
use super::recurrences::{Recurrence, Recurrences};
use super::trip_count::{LatchTest, TripCount};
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
            improve_loop(function, context, &Survey { recurrences, def_use, frequencies });
            changed = true;
        }
    }
    changed
}

fn improve_loop(function: &mut Function, context: &Context, survey: &Survey) {
    let Survey { recurrences, def_use, .. } = *survey;
    let shape = recurrences.shape;
    let is_only_for_branch = |test: &LatchTest| def_use.users(test.compare).len() == 1;
    let test = LatchTest::new(function, recurrences).filter(is_only_for_branch);
    let count = test.and_then(|test| test.trip_count(function, recurrences));
    let families = survey.families(function, context.goal, test.filter(|_| count.is_some()));
    let choice = choose(function, context, recurrences, families, count.as_ref());
    let variables =
        Vec::from_iter(choice.families.iter().map(|it| reduce_strength(function, shape, it)));
    match (test, count.filter(|_| choice.replaces_test)) {
        (Some(test), Some(count)) => {
            let watched = choice.watched.map(|position| &variables[position]);
            replace_test(function, shape, &test, &count, watched);
        }
        (Some(test), None) => keep_test(function, recurrences, &test, &variables),
        (None, _) => {}
    }
}

/// An induction variable that has a phi.
struct Variable {
    recurrence: Recurrence,
    /// Its value for the next round, which the latch computes.
    next: Value,
}

/// Gives a family its phi, and makes each member that phi plus a constant.
fn reduce_strength(function: &mut Function, shape: Shape, family: &Family) -> Variable {
    let phi = family.phi.unwrap_or_else(|| function.add_phi(shape.header, family.ty, Vec::new()));
    for &(member, constant) in family.members.iter().filter(|member| member.0 != phi) {
        let distance = constant.wrapping_sub(family.recurrence.start.constant);
        let distance = function.constant(Type::I32, distance as u64);
        function[member] = sum(function, phi, distance);
    }
    start_and_step(function, shape, phi, family.recurrence.clone())
}

/// Starts a phi in the preheader and steps it in the latch. The step comes last in the round, so
/// that the old and the new value can share a register.
fn start_and_step(
    function: &mut Function,
    shape: Shape,
    phi: Value,
    recurrence: Recurrence,
) -> Variable {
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
    if function.ty(base) == Type::Ptr {
        Op::PtrAdd(base, addend)
    } else {
        Op::Binary(BinaryOp::Add, base, addend)
    }
}

/// Makes the loop go round until the watched variable has its final value. Where there is none to
/// watch, a new one counts down to zero, and so needs no register for its limit.
fn replace_test(
    function: &mut Function,
    shape: Shape,
    test: &LatchTest,
    count: &TripCount,
    watched: Option<&Variable>,
) {
    let rounds = function.build_before_terminator(shape.preheader, |it| count.emit(it, test));
    let watched = match watched {
        Some(variable) => variable,
        None => {
            let phi = function.add_phi(shape.header, Type::I32, Vec::new());
            let countdown = Recurrence { start: rounds.clone(), step: Linear::constant(-1) };
            &start_and_step(function, shape, phi, countdown)
        }
    };
    let (counter, limit) = (watched.next, final_value(function, shape, watched, &rounds));
    set_test(
        function,
        shape,
        LatchTest { counter, predicate: Predicate::NotEqual, limit, ..*test },
    );
}

/// `start + rounds * step`, computed in the preheader.
fn final_value(
    function: &mut Function,
    shape: Shape,
    variable: &Variable,
    rounds: &Linear,
) -> Value {
    let (Recurrence { start, step }, ty) = (&variable.recurrence, function.ty(variable.next));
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

/// Leaves the test's meaning alone, but lets it use a step that the latch now computes anyway.
fn keep_test(
    function: &mut Function,
    recurrences: &Recurrences,
    test: &LatchTest,
    variables: &[Variable],
) {
    let is_counter = |Variable { recurrence: Recurrence { start, step }, next }: &&Variable| {
        let stepped = Recurrence { start: start.plus(1, step), step: step.clone() };
        recurrences.get(test.counter) == Some(&stepped)
            && function.ty(*next) == function.ty(test.counter)
    };
    let counter = variables.iter().find(is_counter).map_or(test.counter, |variable| variable.next);
    set_test(function, recurrences.shape, LatchTest { counter, ..*test });
}

fn set_test(function: &mut Function, shape: Shape, test: LatchTest) {
    let condition = function.build_before_terminator(shape.latch, |builder| {
        builder.compare(test.predicate, test.counter, test.limit)
    });
    let terminator = function.terminator(shape.latch);
    function[terminator] = Op::Branch { condition, if_true: shape.header, if_false: test.exit };
}
