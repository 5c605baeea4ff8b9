//! Unrolls a short loop by two when its number of rounds is known only at run time.
//!
//! It takes the form that the induction pass leaves: one block, which ends when a variable with a
//! step of ±2^k equals a limit. Bit `k` of the distance to that limit tells whether the number of
//! rounds is odd. If so, one round runs ahead of the loop; the rest then go in pairs, and the first
//! of each pair needs no test.

use cpu0_ir::{BinaryOp, Block, Function, Loop, Op, Predicate, SsaRepair, Type};

use super::duplicate::{copy, decide, divert, is_copyable, reshape_loops};
use super::linear::Linear;
use super::nest::{Nest, Shape};
use super::recurrences::Recurrences;
use super::trip_count::LatchTest;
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
    reshape_loops(function, context, "unrolled", plan, unroll)
}

fn plan(function: &Function, context: &Context, nest: &Nest, id: Loop) -> Option<Plan> {
    let shape = nest.shape(id).filter(|shape| shape.header == shape.latch)?;
    let body = &function[shape.header];
    let largest = if context.goal.level == Level::O3 { 24 } else { 12 };
    let is_plain = |&value: &_| {
        is_copyable(function, context.symbols, value) && !matches!(function[value], Op::Call(_))
    };
    let size: usize = body.iter().map(|&value| size_in_loop(function, value)).sum();
    if size > largest || !body.iter().all(is_plain) {
        return None;
    }
    let recurrences = Recurrences::new(function, nest, shape);
    let test = LatchTest::new(function, &recurrences)
        .filter(|test| test.predicate == Predicate::NotEqual)?;
    let counter = recurrences.get(test.counter)?;
    let step = counter.step.as_constant().filter(|step| step.unsigned_abs().is_power_of_two())?;
    let distance = Linear::of(function, test.limit).plus(-1, &counter.start).offset(step);
    let plan = Plan { shape, exit: test.exit, distance, step: step.unsigned_abs() };
    (step != i32::MIN && plan.distance.as_constant().is_none()).then_some(plan)
}

fn unroll(function: &mut Function, repair: &mut SsaRepair, plan: &Plan) {
    let Shape { preheader, header, .. } = plan.shape;
    let [odd, second] = [(); 2].map(|()| copy(function, repair, &[header])[&header]);
    divert(function, header, header, second);
    decide(function, header, second, plan.exit);

    let to_odd = function.split_edge(preheader, header);
    let mut builder = function.reopen(preheader);
    let distance = plan.distance.emit(&mut builder, Type::I32);
    let parity = builder.binary_constant(BinaryOp::And, distance, plan.step.into());
    let is_odd = builder.compare_constant(Predicate::NotEqual, parity, 0);
    builder.branch(is_odd, to_odd, header);
    function.copy_incoming(header, to_odd, preheader);
    divert(function, to_odd, header, odd);
}
