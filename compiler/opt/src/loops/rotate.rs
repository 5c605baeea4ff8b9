//! Loop rotation: turns `while (c) body` into `if (c) do body while (c)`.
//!
//! The header is copied in front of the loop as a guard, and the original becomes the loop's last
//! block. A round then takes one branch in place of two, and the body is sure to run once the loop
//! is entered, which lets LICM hoist its loads. Needs preheaders.

use cpu0_ir::{Block, Function, Loop, SsaRepair, Value, fold};

use super::duplicate::{copy, divert, is_copyable, reshape_loops};
use super::nest::Nest;
use crate::context::Context;
use crate::cost::size_in_loop;
use crate::goal::Level;

/// The largest header that is copied.
const LARGEST_HEADER: usize = 14;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    reshape_loops(function, context, "rotated", plan, rotate)
}

fn rotate(function: &mut Function, repair: &mut SsaRepair, plan: &[Block; 3]) {
    let [preheader, header, body] = *plan;
    // The body may be a join, or lead straight to an inner loop. The new header is neither.
    let new_header = function.split_edge(header, body);
    function.blocks[new_header].name = function.blocks[body].name.clone();
    let guard = copy(function, repair, &[header])[&header];
    divert(function, preheader, header, guard);
}

/// The preheader, the header and the first block of the body, if the loop should be rotated.
fn plan(function: &Function, context: &Context, nest: &Nest, id: Loop) -> Option<[Block; 3]> {
    let (preheader, header) = (nest.preheader(id)?, nest.loops.header(id));
    let (condition, if_true, if_false) = function.branch_of(header)?;
    let body = match (nest.loops.contains(id, if_true), nest.loops.contains(id, if_false)) {
        (true, false) => if_true,
        (false, true) => if_false,
        _ => return None,
    };
    let is_exiting =
        |latch| nest.cfg.successors(latch).iter().any(|&it| !nest.loops.contains(id, it));
    let ends_in_test = nest.shape(id).is_some_and(|shape| is_exiting(shape.latch));
    if body == header || ends_in_test && !is_counting(function, condition, header) {
        return None;
    }
    let size: usize = function[header].iter().map(|&value| size_in_loop(function, value)).sum();
    let is_worthwhile = match context.goal.level {
        Level::Os => size <= 2 && is_decided_on_entry(function, condition, preheader),
        _ => size <= LARGEST_HEADER,
    };
    let can_copy =
        function[header].iter().all(|&value| is_copyable(function, context.symbols, value));
    (is_worthwhile && can_copy).then_some([preheader, header, body])
}

/// Whether the header does nothing but compare one of its phis. That test belongs at the bottom
/// even of a loop that already ends in another.
fn is_counting(function: &Function, condition: Value, header: Block) -> bool {
    let phis = function.phis(header);
    function[header][phis.len()..] == [condition, function.terminator(header)]
        && function[condition].operands().iter().any(|operand| phis.contains(operand))
}

/// Whether the guard would fold away.
fn is_decided_on_entry(function: &Function, condition: Value, preheader: Block) -> bool {
    let on_entry =
        |value| function.as_constant(function.incoming(value, preheader).unwrap_or(value));
    fold::expression(function, &function[condition], function.ty(condition), on_entry).is_some()
}
