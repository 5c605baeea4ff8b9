//! What an allocator did to an interval, and why.

use cpu0_isa::Reg;
use derive_more::Display;
use itertools::Itertools;
use serde::Serialize;

use crate::ids::IntervalId;

/// One step of an allocator. It displays as a sentence.
#[derive(Clone, Debug, Display, Serialize)]
#[display("{interval} {}: {reason}", action.describe())]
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
    /// It gets a register.
    Assign { register: Reg },
    /// It changes to another.
    Reassign { register: Reg },
    /// It loses its register to the interval `by`.
    Evict { register: Reg, by: IntervalId },
    /// It waits until the other intervals have had their turn.
    Defer,
    /// Its `pieces` compete on their own.
    Split { pieces: Vec<IntervalId> },
    /// Only the operands keep a register, each as one of `pieces`.
    Spill { pieces: Vec<IntervalId> },
    /// Some pieces of this whole value give way to larger ones.
    Rejoin { replaced: Vec<IntervalId>, pieces: Vec<IntervalId> },
}

impl Action {
    fn describe(&self) -> String {
        let list = |pieces: &[IntervalId]| pieces.iter().join(", ");
        match self {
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
        }
    }
}

/// Why a decision was taken. `otherwise` is the price of the next best choice.
#[derive(Clone, Copy, Debug, Display, PartialEq, Serialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Reason {
    /// The allocator gives none.
    #[display("the allocator chose so")]
    Chosen,
    #[display("the register is free")]
    Free,
    #[display("that saves moves worth {saving:.2}")]
    Hinted { saving: f32 },
    #[display("its holders were evicted")]
    Vacated,
    #[display("its weight is lower")]
    Lighter,
    #[display("making way costs {price:.2}, and splitting the other {otherwise:.2}")]
    Cheaper { price: f32, otherwise: f32 },
    #[display("it was evicted")]
    Evicted,
    #[display("no register is free, or worth what it would cost")]
    NoRegister,
    #[display("a constant is computed as late as is cheapest")]
    Constant,
    #[display(
        "avoiding the calls and intervals that take {register} costs {price:.2}, and a spill {otherwise:.2}"
    )]
    AroundConflicts { register: Reg, price: f32, otherwise: f32 },
    #[display("separating its loops costs {price:.2}, and anything else {otherwise:.2}")]
    AroundLoops { price: f32, otherwise: f32 },
    #[display("the function has used up its allowance for splitting")]
    EffortSpent,
    #[display("too many values live as long as this to follow them all")]
    TooLong,
    #[display("{register} stayed free in between")]
    Room { register: Reg },
}
