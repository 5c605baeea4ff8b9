//! What an allocator is, and how its answer is completed.

use crate::decision::Reason;
use crate::error::Error;
use crate::ids::Instruction;
use crate::problem::Problem;

/// Decides which values get which registers. All else is done for it: live intervals and
/// coalescing before, and spill slots, spill code and moves after.
///
/// Functions are compiled in parallel, and one may be compiled more than once.
pub trait Allocator: Send + Sync {
    /// What messages call it.
    fn name(&self) -> &str;

    /// Settles each interval that is [`Problem::waiting`], by [`Problem::assign`] or by
    /// [`Problem::spill`]. It may leave the minimal ones, such as those that a spill makes.
    fn allocate(&self, problem: &mut Problem) -> Result<(), Error>;
}

/// Finds registers for the minimal intervals that an allocator has left.
///
/// A spilled value still needs a register at each instruction that names it. If the allocator has
/// given all of them away there, the lightest holder is spilled too.
pub(crate) fn complete(problem: &mut Problem) -> Result<(), Error> {
    let start = |problem: &Problem, id| Instruction::at(problem[id].range[0].start);
    let mut pending = problem.waiting();
    if let Some(&id) = pending.iter().find(|&&id| !problem[id].is_minimal) {
        let message = format!("{} is neither assigned nor spilled; it starts", problem.name(id));
        return Err(Error::at(start(problem, id), message));
    }
    pending.reverse();
    while let Some(id) = pending.pop() {
        if let Some((register, reason)) = problem.free_register(id) {
            problem.assign(id, register, reason)?;
            continue;
        }
        let too_few = || Error::at(start(problem, id), "too few registers are on offer".into());
        let (register, victims) = problem.lighter_holders(id).ok_or_else(too_few)?;
        for victim in victims {
            problem.evict(victim, id, Reason::Lighter)?;
            pending.extend(problem[victim].is_minimal.then_some(victim));
            pending.extend(problem.spill(victim, Reason::Evicted)?);
        }
        problem.assign(id, register, Reason::Vacated)?;
    }
    Ok(())
}
