//! An account of one allocation, for people: the intervals, and each decision with its reason.
//!
//! Instruction `i` owns the slot indexes `4i` to `4i + 3`: the gap before it, reading, clobbering
//! and writing. Prices are estimates of executed instructions for each run of the function.

use std::fmt;

use serde::Serialize;

use crate::collections::Groups;
use crate::intervals::{IntervalId, State};
use crate::locations::{Location, Locations};
use crate::position::Segment;
use crate::{Register, Variable};

/// What an allocator saw and did.
#[derive(Clone, Debug, Serialize)]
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

#[derive(Clone, Debug, Serialize)]
pub struct Decision {
    pub interval: IntervalId,
    #[serde(flatten)]
    pub action: Action,
    #[serde(flatten)]
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Assign {
        register: Register,
    },
    Reassign {
        register: Register,
    },
    Evict {
        register: Register,
        by: IntervalId,
    },
    /// It waits until the other intervals have had their turn.
    Defer,
    Split {
        pieces: Vec<IntervalId>,
    },
    /// Only the operands keep a register, each as one of `pieces`.
    Spill {
        pieces: Vec<IntervalId>,
    },
    /// Some pieces of this whole value give way to larger ones.
    Rejoin {
        replaced: Vec<IntervalId>,
        pieces: Vec<IntervalId>,
    },
}

/// Why a decision was taken. `otherwise` is the price of the next best choice.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Reason {
    Free,
    Hinted { saving: f32 },
    Vacated,
    Lighter,
    Cheaper { price: f32, otherwise: f32 },
    Evicted,
    NoRegister,
    Constant,
    AroundConflicts { register: Register, price: f32, otherwise: f32 },
    AroundLoops { price: f32, otherwise: f32 },
    EffortSpent,
    TooLong,
    Room { register: Register },
}

impl Report {
    pub(crate) fn new(state: &State, locations: &Locations) -> Self {
        let (flow, function) = (state.flow, state.flow.function);
        let blocks = function.blocks().map(|block| BlockReport {
            points: flow.points_of(block),
            frequency: function.frequency(block),
            loop_depth: flow.depth(function.innermost_loop(block)),
        });
        let variables = (0..function.variable_count() as u32).map(Variable);
        let members: Vec<_> =
            variables.map(|variable| (state.webs.of(variable).0, variable)).collect();
        let members = Groups::new(members.len(), &members);
        let intervals = state.intervals.iter().map(|interval| IntervalReport {
            variables: if interval.parent.is_none() {
                members.get(interval.web.index()).to_vec()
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
            decisions: state.decisions.clone().unwrap_or_default(),
        }
    }
}

impl fmt::Display for IntervalId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "#{}", self.0)
    }
}

impl Decision {
    /// The decision as a sentence, with the target's names for registers.
    pub fn describe(&self, name: impl Fn(Register) -> String) -> String {
        let list = |pieces: &[IntervalId]| {
            pieces.iter().map(IntervalId::to_string).collect::<Vec<_>>().join(", ")
        };
        let action = match &self.action {
            Action::Assign { register } => format!("gets {}", name(*register)),
            Action::Reassign { register } => format!("moves to {}", name(*register)),
            Action::Evict { register, by } => format!("loses {} to {by}", name(*register)),
            Action::Defer => "waits for a second turn".to_owned(),
            Action::Split { pieces } | Action::Spill { pieces } if pieces.is_empty() => {
                "does without a register".to_owned()
            }
            Action::Split { pieces } => format!("is split into {}", list(pieces)),
            Action::Spill { pieces } => format!("is spilled, leaving {}", list(pieces)),
            Action::Rejoin { replaced, pieces } => {
                format!("has {} in place of {}", list(pieces), list(replaced))
            }
        };
        let reason = match self.reason {
            Reason::Free => "the register is free".to_owned(),
            Reason::Hinted { saving } => format!("that saves moves worth {saving:.2}"),
            Reason::Vacated => "its holders were evicted".to_owned(),
            Reason::Lighter => "its weight is lower".to_owned(),
            Reason::Cheaper { price, otherwise } => {
                format!("making way costs {price:.2}, and splitting the other {otherwise:.2}")
            }
            Reason::Evicted => "it was evicted".to_owned(),
            Reason::NoRegister => "no register is free, or worth what it would cost".to_owned(),
            Reason::Constant => "a constant is computed as late as is cheapest".to_owned(),
            Reason::AroundConflicts { register, price, otherwise } => {
                format!(
                    "avoiding the calls and intervals that take {} costs {price:.2}, and a spill {otherwise:.2}",
                    name(register)
                )
            }
            Reason::AroundLoops { price, otherwise } => {
                format!("separating its loops costs {price:.2}, and anything else {otherwise:.2}")
            }
            Reason::Room { register } => format!("{} stayed free in between", name(register)),
            Reason::TooLong => "too many values live as long as this to follow them all".to_owned(),
            Reason::EffortSpent => {
                "the function has used up its allowance for splitting".to_owned()
            }
        };
        format!("{} {action}: {reason}", self.interval)
    }
}
