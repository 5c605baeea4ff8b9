//! Gated SSA, after Ballance, Maccabe and Ottenstein.
//!
//! A phi says that values meet, but not which of them is chosen: that takes the CFG. Gated SSA
//! puts the choice into the function itself, so that values can be computed on demand:
//!
//! - `γ(p, a, b)` is `a` if `p` is not zero, and else `b`;
//! - `μ(a, b)` is `a` in a loop's first round, and then what `b` was in the round before;
//! - `η(p, a)` is what `a` is in the first round in which `p`, the loop's exit condition, holds.
//!
//! The form exists only for reducible graphs.

mod build;
mod evaluate;
mod print;

use cpu0_ir::analysis::LoopForest;
use cpu0_ir::{Block, Loop, Value};
use itertools::chain;
use rustc_hash::FxHashMap;

pub use print::print;

/// A function in gated form. It holds only the gates: other instructions stay in the function.
#[derive(Debug)]
pub struct Gated {
    loops: LoopForest,
    /// Each gate comes after the gates that it names.
    gates: Vec<Gate>,
    /// The loop that each gate is evaluated in.
    scopes: Vec<Option<Loop>>,
    /// The gate that stands for each phi.
    phis: FxHashMap<Value, Node>,
    /// What an instruction uses in place of an operand from a loop that has ended.
    operands: FxHashMap<(Value, Value), Node>,
    result: Option<Node>,
}

/// Why a function has no gated form: this edge enters a cycle that has another way in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Irreducible {
    /// The source of a retreating edge.
    pub from: Block,
    /// Its target, which does not dominate the source.
    pub to: Block,
}

/// An operand of a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Node {
    Value(Value),
    Truth(bool),
    Gate(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Gate {
    /// The γ of a branch.
    Gamma { predicate: Node, if_true: Node, if_false: Node },
    /// The γ of a switch.
    Cases { selector: Node, cases: Vec<(u64, Node)>, default: Node },
    /// Short for `γ(p, false, true)`.
    Not(Node),
    /// A phi in the header of a loop.
    Mu { initial: Node, next: Node },
    /// A value of the loop `id`, once that has ended.
    Eta { id: Loop, exit: Node, value: Node },
}

impl Gate {
    fn operands(&self) -> Vec<Node> {
        match *self {
            Gate::Gamma { predicate, if_true, if_false } => vec![predicate, if_true, if_false],
            Gate::Cases { selector, ref cases, default } => {
                chain!([selector], cases.iter().map(|case| case.1), [default]).collect()
            }
            Gate::Not(operand) => vec![operand],
            Gate::Mu { initial, next } => vec![initial, next],
            Gate::Eta { exit, value, .. } => vec![exit, value],
        }
    }
}
