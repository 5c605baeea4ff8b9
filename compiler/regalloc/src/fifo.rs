//! The `fifo` allocator: intervals are served in the order in which they start.
//!
//! Each takes a free register; failing that, the register of lighter intervals, which are spilled;
//! failing that, it is spilled itself. An interval's *weight* is the price of spilling it over its
//! length. A spill leaves a *minimal* interval at each operand, of infinite weight, and those join
//! the queue. This is linear scan (Poletto and Sarkar, 1999), with weights to choose the victim.
//!
//! With two registers, `c` finds both taken. `a` is long and seldom used, so it is the lightest:
//!
//! ```text
//! a = op           $1 = op
//!                  slot0 = $1
//! b = op           $2 = op
//! c = op b         $1 = op $2
//! op b c           op $2 $1
//! op b c           op $2 $1
//!                  $1 = slot0
//! op a             op $1
//! ```

use std::collections::VecDeque;

use crate::allocator::Allocator;
use crate::decision::Reason;
use crate::error::Error;
use crate::problem::Problem;

pub(crate) struct Fifo;

impl Allocator for Fifo {
    fn name(&self) -> &str {
        "fifo"
    }

    fn allocate(&self, problem: &mut Problem) -> Result<(), Error> {
        let mut queue = VecDeque::from(problem.waiting());
        queue.make_contiguous().sort_by_key(|&id| problem[id].range[0].start);
        while let Some(id) = queue.pop_front() {
            if let Some((register, reason)) = problem.free_register(id) {
                problem.assign(id, register, reason)?;
            } else if let Some((register, victims)) = problem.lighter_holders(id) {
                for victim in victims {
                    problem.evict(victim, id, Reason::Lighter)?;
                    // A minimal victim cannot be spilled, and must find another register.
                    if problem[victim].is_minimal {
                        queue.push_back(victim);
                    } else {
                        queue.extend(problem.spill(victim, Reason::Evicted)?);
                    }
                }
                problem.assign(id, register, Reason::Vacated)?;
            } else {
                queue.extend(problem.spill(id, Reason::NoRegister)?);
            }
        }
        Ok(())
    }
}
