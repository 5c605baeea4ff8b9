//! A last pass that removes moves: an interval changes to a register that a hint asks for, if that
//! is free or its holders can go elsewhere for less than is gained.

use crate::Register;
use crate::intervals::{IntervalId, State};
use crate::report::{Action, Reason};

const ROUNDS: usize = 2;
const MOST_DISPLACED: usize = 3;
/// A large interval is not moved for the sake of a small one: it would be examined too often.
const LARGEST_DISPLACED: usize = 64;
/// The same for one that is seldom mentioned, by its extent in points.
const LONGEST_DISPLACED: u32 = 1 << 16;

pub(super) fn run(state: &mut State) {
    let mut unhappy: Vec<_> = state.ids().collect();
    for _ in 0..ROUNDS {
        unhappy.retain(|&id| !improve(state, id));
    }
}

/// Returns whether the interval has nothing left to wish for.
fn improve(state: &mut State, id: IntervalId) -> bool {
    let Some(current) = state[id].register else { return true };
    let hints = state.hints(id);
    let usable = state.machine.allocatable() - state.untouched;
    let mut better: Vec<_> = hints
        .iter()
        .filter(|&(register, gain)| usable.contains(register) && gain > hints.gain(current))
        .collect();
    better.sort_by(|first, second| second.1.total_cmp(&first.1));
    better
        .into_iter()
        .any(|(register, gain)| try_register(state, id, register, gain - hints.gain(current)))
        || hints.iter().all(|(register, _)| register == current)
}

fn try_register(state: &mut State, id: IntervalId, wanted: Register, gain: f32) -> bool {
    let is_small = |other: IntervalId, _| {
        state[other].range.len()
            + state.webs.mentions_in(state[other].web, state[other].range.extent()).len()
            <= LARGEST_DISPLACED
            && state[other].range.extent().len() <= LONGEST_DISPLACED
            && (state[other].parent.is_none()
                || state[other].range.size() as usize <= 16 * LARGEST_DISPLACED)
    };
    let Some(displaced) =
        state.conflicts(id, wanted, is_small).filter(|found| found.len() <= MOST_DISPLACED)
    else {
        return false;
    };
    let mut saving =
        gain - displaced.iter().map(|&other| state.hints(other).gain(wanted)).sum::<f32>();
    let previous = state.release(id);
    displaced.iter().for_each(|&other| _ = state.release(other));
    state.occupy(id, wanted);
    let all_placed = displaced.iter().all(|&other| match state.free_register(other) {
        Some((register, _)) if !state.untouched.contains(register) => {
            saving += state.hints(other).gain(register);
            state.occupy(other, register);
            true
        }
        _ => false,
    });
    let moved = || displaced.iter().copied().chain([id]);
    if all_placed && saving > 0.0 {
        for interval in moved() {
            let register = state[interval].register.expect("all were placed");
            state.record(interval, Reason::Hinted { saving }, || Action::Reassign { register });
        }
        return true;
    }
    for interval in moved() {
        if state[interval].register.is_some() {
            state.release(interval);
        }
    }
    moved().for_each(|interval| {
        state.occupy(interval, if interval == id { previous } else { wanted })
    });
    false
}
