//! What an allocator did to an interval, and why.

use std::fmt;

use cpu0_isa::Reg;
use serde::Serialize;

use crate::ids::IntervalId;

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
        register: Reg,
    },
    Reassign {
        register: Reg,
    },
    Evict {
        register: Reg,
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
    /// The allocator gives none.
    Chosen,
    Free,
    Hinted {
        saving: f32,
    },
    Vacated,
    Lighter,
    Cheaper {
        price: f32,
        otherwise: f32,
    },
    Evicted,
    NoRegister,
    Constant,
    AroundConflicts {
        register: Reg,
        price: f32,
        otherwise: f32,
    },
    AroundLoops {
        price: f32,
        otherwise: f32,
    },
    EffortSpent,
    TooLong,
    Room {
        register: Reg,
    },
}

/// The decision as a sentence.
impl fmt::Display for Decision {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list = |pieces: &[IntervalId]| {
            pieces.iter().map(IntervalId::to_string).collect::<Vec<_>>().join(", ")
        };
        let action = match &self.action {
            Action::Assign { register } => format!("gets {register}"),
            Action::Reassign { register } => format!("moves to {register}"),
            Action::Evict { register, by } => format!("loses {register} to {by}"),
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
            Reason::Chosen => "the allocator chose so".to_owned(),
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
                    "avoiding the calls and intervals that take {register} costs {price:.2}, and a spill {otherwise:.2}"
                )
            }
            Reason::AroundLoops { price, otherwise } => {
                format!("separating its loops costs {price:.2}, and anything else {otherwise:.2}")
            }
            Reason::Room { register } => format!("{register} stayed free in between"),
            Reason::TooLong => "too many values live as long as this to follow them all".to_owned(),
            Reason::EffortSpent => {
                "the function has used up its allowance for splitting".to_owned()
            }
        };
        write!(out, "{} {action}: {reason}", self.interval)
    }
}
