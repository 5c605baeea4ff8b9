//! The `fifo` allocator: intervals are served in the order in which they start.
//!
//! Each takes a free register; failing that, the register of lighter intervals, which are spilled;
//! failing that, it is spilled itself. The minimal intervals that a spill leaves join the queue.

use std::collections::VecDeque;

use crate::TooFewRegisters;
use crate::intervals::State;
use crate::report::Reason;

pub(crate) fn run(state: &mut State) -> Result<(), TooFewRegisters> {
    let mut queue = VecDeque::from(state.waiting());
    queue.make_contiguous().sort_by_key(|&id| state[id].range[0].start);
    while let Some(id) = queue.pop_front() {
        if let Some((register, reason)) = state.free_register(id) {
            state.assign(id, register, reason);
        } else if let Some((register, victims)) = state.lighter_holders(id) {
            for victim in victims {
                state.evict(victim, id, Reason::Lighter);
                if state[victim].is_minimal {
                    queue.push_back(victim);
                } else {
                    queue.extend(state.spill(victim, Reason::Evicted)?);
                }
            }
            state.assign(id, register, Reason::Vacated);
        } else {
            queue.extend(state.spill(id, Reason::NoRegister)?);
        }
    }
    Ok(())
}
