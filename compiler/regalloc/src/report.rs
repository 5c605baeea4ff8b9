//! An account of one allocation, for people: the intervals, and each decision with its reason.
//!
//! Instruction `i` owns the slot indexes `4i` to `4i + 3`: the gap before it, reading, clobbering
//! and writing. Prices are estimates of executed instructions for each run of the function.

use cpu0_ids::Lists;
use serde::Serialize;

use crate::allocation::Location;
use crate::decision::Decision;
use crate::ids::{IntervalId, Variable};
use crate::locations::Locations;
use crate::position::Segment;
use crate::problem::Problem;

/// What an allocator saw and did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// In the order of the blocks.
    pub blocks: Vec<BlockReport>,
    /// Indexed by [`IntervalId`]: first the whole values, then the pieces cut from them.
    pub intervals: Vec<IntervalReport>,
    /// In the order in which they were taken.
    pub decisions: Vec<Decision>,
}

#[derive(Clone, Debug, Serialize)]
pub struct BlockReport {
    pub points: Segment,
    pub frequency: f32,
    pub loop_depth: u32,
}

#[derive(Clone, Debug, Serialize)]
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
        let (flow, function) = (problem.flow, problem.flow.function);
        let blocks = function.blocks().map(|block| BlockReport {
            points: flow.points_of(block),
            frequency: function.frequency(block),
            loop_depth: flow.depth(function.innermost_loop(block)),
        });
        let variables = (0..function.variable_count() as u32).map(Variable);
        let members: Vec<_> =
            variables.map(|variable| (problem.webs.of(variable), variable)).collect();
        let members = Lists::from_pairs(members.len(), &members);
        let intervals = problem.intervals.values().map(|interval| IntervalReport {
            variables: if interval.parent.is_none() {
                members.get(interval.web).to_vec()
            } else {
                Vec::new()
            },
            parent: interval.parent,
            segments: interval.range.to_vec(),
            spill_cost: interval.cost,
            weight: (!interval.is_minimal).then_some(interval.weight),
            location: interval.register.map(Location::Register).or(locations.home(interval.web)),
        });
        Self {
            blocks: blocks.collect(),
            intervals: intervals.collect(),
            decisions: problem.decisions.clone().unwrap_or_default(),
        }
    }
}
