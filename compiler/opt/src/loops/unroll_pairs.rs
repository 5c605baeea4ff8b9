//! Unrolls a short loop by two when its number of rounds is known only at run time.
//!
//! It takes the form that the induction pass leaves: one block, which ends when a variable with a
//! step of ±2^k equals a limit. Bit `k` of the distance to that limit tells whether the number of
//! rounds is odd. If so, one round runs ahead of the loop; the rest then go in pairs, and the first
//! of each pair needs no test.

use cpu0_ir::{BinaryOp, Block, Builder, Function, Loop, Op, Predicate, Type};

use super::duplicate::{Duplicator, divert, is_copyable};
use super::linear::Linear;
use super::nest::{Nest, Shape};
use super::recurrences::Recurrences;
use super::trip_count::LatchTest;
use super::unroll::decide;
use crate::context::Context;
use crate::cost::size_in_loop;
use crate::goal::Level;

struct Plan {
    shape: Shape,
    exit: Block,
    /// The step times the number of rounds, up to its sign.
    distance: Linear,
    step: u32,
}

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let Some(nest) = Nest::new(function, context.analyses) else { return false };
    let plans: Vec<Plan> =
        nest.loops.shallow().filter_map(|id| plan(function, context, &nest, id)).collect();
    let mut duplicator = Duplicator::default();
    for plan in plans {
        if context.spend("unrolled") {
            unroll(function, &mut duplicator, &plan);
        }
    }
    duplicator.finish(function)
}

fn plan(function: &Function, context: &Context, nest: &Nest, id: Loop) -> Option<Plan> {
    let shape = nest.shape(id).filter(|shape| shape.header == shape.latch)?;
    let body = &function[shape.header];
    let largest = if context.goal.level == Level::O3 { 24 } else { 12 };
    let is_plain = |&value: &_| {
        is_copyable(function, context.symbols, value) && !matches!(function[value], Op::Call(_))
    };
    if body.iter().map(|&value| size_in_loop(function, value)).sum::<usize>() > largest
        || !body.iter().all(is_plain)
    {
        return None;
    }
    let recurrences = Recurrences::new(function, nest, shape);
    let test = LatchTest::new(function, &recurrences)
        .filter(|test| test.predicate == Predicate::NotEqual)?;
    let counter = recurrences.get(test.counter)?;
    let step = counter
        .step
        .as_constant()
        .filter(|step| step.unsigned_abs().is_power_of_two() && *step != i32::MIN)?;
    let distance = Linear::of(function, test.limit).plus(-1, &counter.start).offset(step);
    let (exit, step) = (test.exit, step.unsigned_abs());
    distance.as_constant().is_none().then_some(Plan { shape, exit, distance, step })
}

fn unroll(function: &mut Function, duplicator: &mut Duplicator, plan: &Plan) {
    let Shape { preheader, header, .. } = plan.shape;
    let [odd, second] = [(); 2].map(|()| duplicator.copy(function, &[header])[&header]);
    divert(function, header, header, second);
    decide(function, header, second, plan.exit);

    let to_odd = function.split_edge(preheader, header);
    let jump = function[preheader].pop().expect("a preheader ends with a jump");
    let mut builder = Builder { location: function.location_of(jump), function, block: preheader };
    let distance = plan.distance.emit(&mut builder, Type::I32);
    let parity = builder.binary_constant(BinaryOp::And, distance, plan.step.into());
    let is_odd = builder.compare_constant(Predicate::NotEqual, parity, 0);
    builder.branch(is_odd, to_odd, header);
    function.copy_incoming(header, to_odd, preheader);
    divert(function, to_odd, header, odd);
}
