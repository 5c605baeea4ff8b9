//! The allowance for splitting, which keeps the allocator's time in proportion to the function.

use crate::ids::IntervalId;
use crate::problem::Problem;

/// Splitting may look at this many spans and mentions for each instruction. What is left then is
/// spilled.
const EFFORT_PER_INSTRUCTION: usize = 24;
const LEAST_EFFORT: usize = 5000;
/// Instructions beyond this many earn an eighth as much.
const LARGE_FUNCTION: usize = 20_000;
/// Each eviction of a long piece leads to another split of nearly all of it. So a piece stays where
/// it is once its extent, times the cuts that made it, exceeds this many points.
const MOST_REWORK: u64 = 300_000;

/// What is left of the allowance for splitting.
pub(super) struct Effort(usize);

impl Effort {
    pub fn new(problem: &Problem) -> Self {
        let count = problem.flow.function.instructions.len();
        let earning = count.min(LARGE_FUNCTION) + count.saturating_sub(LARGE_FUNCTION) / 8;
        Self(LEAST_EFFORT + EFFORT_PER_INSTRUCTION * earning)
    }

    /// Pays for a close look at an interval, if anything is left.
    pub fn spend_on(&mut self, problem: &Problem, id: IntervalId) -> bool {
        let is_left = self.0 > 0;
        if is_left {
            let spans = problem.flow.by_block(&problem[id].range).count();
            self.0 = self.0.saturating_sub(spans + problem.mentions(id).count());
        }
        is_left
    }
}

/// Whether the interval has been split too often to be evicted once more.
pub(super) fn is_worn_out(problem: &Problem, id: IntervalId) -> bool {
    u64::from(problem[id].depth) * u64::from(problem[id].range.extent().len()) > MOST_REWORK
}
