//! Decides which families of a loop get a phi, and which of them the exit test is to watch. This is
//! all about profit: any choice of families would be correct.

use cpu0_ir::{Function, Op};

use super::families::{Family, Survey};
use crate::goal::Level;
use crate::loops::recurrences::Recurrences;
use crate::loops::trip_count::TripCount;
use crate::support::is_observable;

/// Each new phi holds a register for the whole loop.
const MOST_NEW_PHIS: usize = 5;

pub(super) struct Choice {
    /// The families that will have a phi: the basic ones, and the derived ones that pay.
    pub(super) families: Vec<Family>,
    pub(super) replaces_test: bool,
    /// The position of the family that a new test would watch.
    pub(super) watched: Option<usize>,
}

pub(super) fn choose(
    function: &Function,
    survey: &Survey,
    mut families: Vec<Family>,
    count: Option<&TripCount>,
) -> Choice {
    let Recurrences { nest, shape, .. } = *survey.recurrences;
    let instructions = nest.instructions(function, shape.id);
    let is_crowded = !nest.loops.children(shape.id).is_empty()
        || instructions.iter().any(|&value| matches!(function[value], Op::Call(_)));
    // What a phi costs in each round. In a crowded loop it lives on the stack, and so takes a load
    // and a store besides its addition.
    let upkeep = if is_crowded || survey.goal.level == Level::Os { 3.0 } else { 1.0 };
    let runs_to_its_end = nest.loops.exits(shape.id, &nest.cfg).len() == 1
        && !instructions.iter().any(|&value| is_observable(function, survey.symbols, value));
    let can_count =
        |family: &Family| count.is_some_and(|count| family.can_count(count, runs_to_its_end));

    families.sort_by(|first, second| second.saving.total_cmp(&first.saving));
    let frees_counter = pays_to_free_counter(&families, upkeep)
        && families.iter().any(|family| family.is_used() && can_count(family));
    let (all, mut room) = (families.len(), MOST_NEW_PHIS);
    families.retain(|family| {
        // The margin keeps a tie, in estimates that are only rough, from costing a register.
        let pays = frees_counter || family.saving > upkeep + 0.1;
        let gains_phi = !family.is_basic() && pays && room > 0;
        room -= usize::from(gains_phi);
        family.is_basic() || gains_phi
    });

    // A family that was passed over still depends on the basic variables, so those live too.
    let lives = |family: &Family| family.is_used() || families.len() < all && family.is_basic();
    let watched = (0..families.len())
        .filter(|&position| lives(&families[position]) && can_count(&families[position]))
        .min_by_key(|&position| families[position].recurrence.step.constant.unsigned_abs());
    // An unguarded count takes a comparison and a select before the loop, which must be earned.
    let replaces_test = count.is_some_and(TripCount::is_guarded) || frees_counter && !is_crowded;
    Choice { families, replaces_test, watched }
}

/// A counter that only feeds derived variables and the exit test dies if *all* of those get a phi.
/// That saves its upkeep, which may make up for the families that do not pay by themselves.
fn pays_to_free_counter(families: &[Family], upkeep: f32) -> bool {
    let derived = || families.iter().filter(|family| !family.is_basic());
    let loss: f32 = derived().map(|family| (upkeep - family.saving).max(0.0)).sum();
    families.iter().any(|family| family.is_basic() && !family.is_used())
        && derived().count() <= MOST_NEW_PHIS
        && loss < upkeep
}
