//! The `priority` allocator: colouring in order of spill cost (after Chow and Hennessy, 1984).
//!
//! An interval's priority is `(definitions + uses) × 10^depth / degree`: what a register would save
//! it, over the number of others that would then have to do without. Each in turn takes a free
//! register or is spilled. Only the *minimal* intervals, which a spill leaves at each operand, may
//! evict, since an instruction cannot do without them.
//!
//! With two registers, `b` and `c` are served before `a`, which is mentioned least:
//!
//! ```text
//! a = op           $1 = op
//!                  slot0 = $1
//! b = op           $1 = op
//! c = op b         $2 = op $1
//! op b c           op $1 $2
//! op b c           op $1 $2
//!                  $1 = slot0
//! op a             op $1
//! ```

use itertools::Itertools;

use crate::allocator::Allocator;
use crate::decision::Reason;
use crate::error::Error;
use crate::ids::IntervalId;
use crate::position::Segment;
use crate::problem::Problem;

pub(crate) struct Priority;

impl Allocator for Priority {
    fn name(&self) -> &str {
        "priority"
    }

    fn allocate(&self, problem: &mut Problem) -> Result<(), Error> {
        let mut stack = by_rising_priority(problem);
        while let Some(id) = stack.pop() {
            if let Some((register, reason)) = problem.free_register(id) {
                problem.assign(id, register, reason)?;
            } else if problem[id].is_minimal
                && let Some((register, victims)) = problem.lighter_holders(id)
            {
                for victim in victims {
                    problem.evict(victim, id, Reason::Lighter)?;
                    stack.push(victim);
                }
                problem.assign(id, register, Reason::Vacated)?;
            } else {
                stack.extend(problem.spill(id, Reason::NoRegister)?);
            }
        }
        Ok(())
    }
}

fn by_rising_priority(problem: &Problem) -> Vec<IntervalId> {
    let intervals = problem.waiting();
    let degree = degrees(problem, &intervals);
    let priority = |id| {
        let references = problem.loop_depths(id).map(|depth| 10_f64.powi(depth as i32));
        references.sum::<f64>() / degree(id) as f64
    };
    let ranked = intervals.iter().map(|&id| (priority(id), id));
    ranked.sorted_by(|first, second| first.0.total_cmp(&second.0)).map(|(_, id)| id).collect()
}

/// How many segments overlap each interval, its own included.
///
/// This stands for the degree in the interference graph, and needs no graph: the segments that
/// overlap one are those that start before it ends, less those that end before it starts.
fn degrees(problem: &Problem, intervals: &[IntervalId]) -> impl Fn(IntervalId) -> usize {
    let segments = intervals.iter().flat_map(|&id| problem[id].range.iter());
    let (mut starts, mut ends): (Vec<_>, Vec<_>) =
        segments.map(|segment| (segment.start, segment.end)).unzip();
    starts.sort_unstable();
    ends.sort_unstable();
    let overlapping = move |own: &Segment| {
        starts.partition_point(|&start| start < own.end)
            - ends.partition_point(|&end| end <= own.start)
    };
    move |id| problem[id].range.iter().map(&overlapping).sum()
}
