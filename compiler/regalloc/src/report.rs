//! An account of one allocation, for people: the intervals, and each decision with its reason.
//!
//! Instruction `i` owns the slot indexes `4i` to `4i + 3`: the gap before it, reading, clobbering
//! and writing. Prices are estimates of executed instructions for each run of the function.

use cpu0_ids::Lists;

use crate::allocation::Location;
use crate::decision::Decision;
use crate::ids::{IntervalId, Variable};
use crate::locations::Locations;
use crate::position::Segment;
use crate::problem::Problem;

/// What an allocator saw and did.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Indexed by [`IntervalId`]: first the whole values, then the pieces cut from them.
    pub intervals: Vec<IntervalReport>,
    /// In the order in which they were taken.
    pub decisions: Vec<Decision>,
}

/// One interval, as allocation left it.
#[derive(Clone, Debug)]
pub struct IntervalReport {
    /// The variables that were coalesced into this value. Empty for a piece: see its parent.
    pub variables: Vec<Variable>,
    pub parent: Option<IntervalId>,
    pub segments: Vec<Segment>,
    /// The price of spilling it everywhere.
    pub spill_cost: f32,
    /// That price for each instruction of its length. `None` if it is too short to be spilled.
    pub weight: Option<f32>,
    /// Its register in the end. Without one, the slot or constant that stands in between its pieces.
    pub location: Option<Location>,
}

impl Report {
    pub(crate) fn new(problem: &Problem, locations: &Locations) -> Self {
        let variables = problem.flow.function.variables();
        let members: Vec<_> = variables.map(|it| (problem.webs.of(it), it)).collect();
        let members = Lists::from_pairs(members.len(), &members);
        let intervals = problem.intervals.values().map(|interval| IntervalReport {
            variables: interval.parent.map_or(members.get(interval.web), |_| &[]).to_vec(),
            parent: interval.parent,
            segments: interval.range.to_vec(),
            spill_cost: interval.cost,
            weight: (!interval.is_minimal).then_some(interval.weight),
            location: interval.register.map(Location::Register).or(locations.home(interval.web)),
        });
        let decisions = problem.decisions.clone().unwrap_or_default();
        Self { intervals: intervals.collect(), decisions }
    }
}
