//! Removes loops that are sure to end, do nothing, and compute nothing that is used after them.
//!
//! The test at the latch is made to fail at once, which leaves one round of dead code for other
//! passes to sweep up. Needs rotated loops with preheaders.

use cpu0_ir::analysis::DefUse;
use cpu0_ir::{Function, Loop, Op, Table, Value};

use super::duplicate::decide;
use super::nest::{Nest, Shape};
use super::recurrences::Recurrences;
use super::trip_count::LatchTest;
use crate::context::Context;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let Some(nest) = Nest::new(function, context.analyses) else { return false };
    let def_use = std::cell::LazyCell::new(|| DefUse::new(function));
    let mut ends = Table::<Loop, bool>::filled(nest.loops.len(), false);
    let mut dead = Vec::new();
    for id in nest.loops.shallow() {
        let is_inert = |&value: &Value| match function[value] {
            Op::Allocate { .. } => false,
            ref op => op.is_terminator() || !function.has_side_effects(context.symbols, value),
        };
        let instructions = nest.instructions(function, id);
        let is_quiet = nest.loops.children(id).iter().all(|&inner| ends[inner])
            && instructions.iter().all(is_inert);
        let counted = is_quiet.then(|| counted_test(function, &nest, id));
        let Some((shape, test)) = counted.flatten() else { continue };
        ends[id] = true;
        let mut users = instructions.iter().flat_map(|&value| def_use.users(value));
        let is_unused = users.all(|&user| nest.loops.contains(id, nest.home(user)));
        if is_unused && nest.loops.exits(id, &nest.cfg).len() == 1 && context.spend("removed") {
            dead.push((shape, test.exit));
        }
    }
    drop(def_use);
    dead.iter().for_each(|&(shape, exit)| decide(function, shape.latch, exit, shape.header));
    !dead.is_empty()
}

/// The loop's test, if it has a count and every cycle inside it is a loop.
fn counted_test(function: &Function, nest: &Nest, id: Loop) -> Option<(Shape, LatchTest)> {
    let recurrences = Recurrences::new(function, nest, nest.shape(id)?);
    let test = LatchTest::new(function, &recurrences)?;
    recurrences.trip_count(function, test)?;
    let stray = nest.dominators.irreducible_edge(&nest.cfg, nest.loops.blocks(id));
    stray.is_none().then_some((recurrences.shape, test))
}
