//! The order in which intervals take their turns.
//!
//! 1. Minimal intervals, which cannot do without a register.
//! 2. Those that cross blocks, and the pieces of any, the longest first: short ones fit into what is left.
//! 3. Whole webs within one block, in order of their starts, which packs them tightest.
//! 4. Second turns, the dearest to spill first. By then each can see what it is up against.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::ids::IntervalId;
use crate::position::Point;
use crate::problem::Problem;

/// Later variants are served first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    /// By the bits of the spill cost, which order as it does.
    Second { cost: u32 },
    /// The first turn of a whole web within one block.
    Local { start: Reverse<Point> },
    /// Any other first turn.
    First { size: u32 },
    /// The turn of a single operand.
    Minimal,
}

type Entry = (Turn, Reverse<IntervalId>);

pub(super) struct Queue {
    heap: BinaryHeap<Entry>,
    /// Most intervals are local, and to sort those once is faster than to keep them in the heap.
    locals: Vec<Entry>,
}

impl Queue {
    /// A queue of whole webs that stay within one block each.
    pub fn of_locals(problem: &Problem, ids: Vec<IntervalId>) -> Self {
        let entry = |id| (Turn::Local { start: Reverse(problem[id].range[0].start) }, Reverse(id));
        let mut locals: Vec<_> = ids.into_iter().map(entry).collect();
        locals.sort_unstable();
        Self { heap: BinaryHeap::new(), locals }
    }

    /// Queues intervals for their first turn.
    pub fn push(&mut self, problem: &Problem, ids: &[IntervalId]) {
        for &id in ids {
            let size = problem[id].range.size();
            let turn = if problem[id].is_minimal { Turn::Minimal } else { Turn::First { size } };
            self.heap.push((turn, Reverse(id)));
        }
    }

    /// Queues an interval for its second turn.
    pub fn defer(&mut self, problem: &Problem, id: IntervalId) {
        self.heap.push((Turn::Second { cost: problem[id].cost.to_bits() }, Reverse(id)));
    }

    pub fn pop(&mut self) -> Option<(Turn, IntervalId)> {
        let local = self.locals.pop_if(|local| Some(&*local) > self.heap.peek());
        local.or_else(|| self.heap.pop()).map(|(turn, Reverse(id))| (turn, id))
    }
}
