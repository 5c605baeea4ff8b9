//! A last pass that removes moves: an interval changes to a register that a hint asks for, if that
//! is free or its holders can go elsewhere for less than is gained.

use cpu0_isa::Reg;
use itertools::Itertools;

use crate::decision::{Action, Reason};
use crate::ids::IntervalId;
use crate::problem::{Interval, Problem};

const ROUNDS: usize = 2;
const MOST_DISPLACED: usize = 3;
/// A large interval is not moved for the sake of a small one: it would be examined too often.
const LARGEST_DISPLACED: usize = 64;
/// The same for one that is seldom mentioned, by its extent in points.
const LONGEST_DISPLACED: u32 = 1 << 16;

pub(super) fn run(problem: &mut Problem) {
    let mut unhappy: Vec<_> = problem.ids().collect();
    for _ in 0..ROUNDS {
        unhappy.retain(|&id| !improve(problem, id));
    }
}

/// Returns whether the interval has nothing left to wish for.
fn improve(problem: &mut Problem, id: IntervalId) -> bool {
    let Some(current) = problem[id].register else { return true };
    let hints = problem.hints(id);
    let usable = problem.machine.allocatable() - problem.untouched;
    let now = hints.gain(current);
    let better = hints.iter().filter(|&(register, gain)| usable.contains(register) && gain > now);
    let mut best_first = better.sorted_by(|first, second| second.1.total_cmp(&first.1));
    best_first.any(|(register, gain)| try_register(problem, id, register, gain - now))
        || hints.iter().all(|(register, _)| register == current)
}

fn is_small(problem: &Problem, id: IntervalId) -> bool {
    let Interval { web, range, parent, .. } = &problem[id];
    range.len() + problem.webs.mentions_in(*web, range.extent()).len() <= LARGEST_DISPLACED
        && range.extent().len() <= LONGEST_DISPLACED
        && (parent.is_none() || range.size() as usize <= 16 * LARGEST_DISPLACED)
}

/// Moves the interval to `wanted` and the holders elsewhere, and takes that back unless it saves.
fn try_register(problem: &mut Problem, id: IntervalId, wanted: Reg, gain: f32) -> bool {
    let holders = problem.conflicts(id, wanted, |other, _| is_small(problem, other));
    let Some(displaced) = holders.filter(|it| it.len() <= MOST_DISPLACED) else { return false };
    let mut saving =
        gain - displaced.iter().map(|&other| problem.hints(other).gain(wanted)).sum::<f32>();
    let previous = problem.release(id);
    displaced.iter().for_each(|&other| _ = problem.release(other));
    problem.occupy(id, wanted);
    let all_placed = displaced.iter().all(|&other| match problem.free_register(other) {
        Some((register, _)) if !problem.untouched.contains(register) => {
            saving += problem.hints(other).gain(register);
            problem.occupy(other, register);
            true
        }
        _ => false,
    });
    let moved = || displaced.iter().copied().chain([id]);
    if all_placed && saving > 0.0 {
        for interval in moved() {
            let register = problem[interval].register.expect("all were placed");
            problem.record(interval, Reason::Hinted { saving }, || Action::Reassign { register });
        }
        return true;
    }
    for interval in moved() {
        if problem[interval].register.is_some() {
            problem.release(interval);
        }
    }
    problem.occupy(id, previous);
    displaced.iter().for_each(|&other| problem.occupy(other, wanted));
    false
}
