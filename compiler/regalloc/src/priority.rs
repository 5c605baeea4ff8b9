//! The `priority` allocator: colouring in order of spill cost (after Chow and Hennessy, 1984).
//!
//! An interval's priority is `(definitions + uses) × 10^depth / degree`. Each in turn takes a free
//! register or is spilled. Only the minimal intervals that a spill leaves may evict.

use crate::TooFewRegisters;
use crate::intervals::{IntervalId, State};
use crate::report::Reason;

pub(crate) fn run(state: &mut State) -> Result<(), TooFewRegisters> {
    let degrees = degrees(state);
    let priorities: Vec<f64> =
        state.ids().map(|id| references(state, id) / degrees[id.index()] as f64).collect();
    let mut stack = state.waiting();
    stack.sort_by(|first, second| priorities[first.index()].total_cmp(&priorities[second.index()]));
    while let Some(id) = stack.pop() {
        if let Some((register, reason)) = state.free_register(id) {
            state.assign(id, register, reason);
        } else if state[id].is_minimal
            && let Some((register, victims)) = state.lighter_holders(id)
        {
            victims.iter().for_each(|&victim| state.evict(victim, id, Reason::Lighter));
            stack.extend(victims);
            state.assign(id, register, Reason::Vacated);
        } else {
            stack.extend(state.spill(id, Reason::NoRegister)?);
        }
    }
    Ok(())
}

/// Definitions and uses, each counted ten times over for every loop around it.
fn references(state: &State, id: IntervalId) -> f64 {
    let flow = state.flow;
    let depth = |point| flow.depth(flow.function.innermost_loop(flow.block_at(point)));
    state.mentions(id).map(|mention| 10_f64.powi(depth(mention.points.start) as i32)).sum()
}

/// How many segments overlap each interval, its own included. Those that start before a segment
/// ends, less those that end before it starts, are counted without building a graph.
fn degrees(state: &State) -> Vec<usize> {
    let segments = state.intervals.iter().flat_map(|interval| interval.range.iter());
    let (mut starts, mut ends): (Vec<_>, Vec<_>) =
        segments.map(|segment| (segment.start, segment.end)).unzip();
    starts.sort_unstable();
    ends.sort_unstable();
    let overlapping = |own: &crate::Segment| {
        starts.partition_point(|&start| start < own.end)
            - ends.partition_point(|&end| end <= own.start)
    };
    state.intervals.iter().map(|interval| interval.range.iter().map(overlapping).sum()).collect()
}
