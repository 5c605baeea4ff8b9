//! Hoists what both arms of a branch compute into the block before them.
//!
//! No path gets longer, the code gets shorter, and what is left of the arms may be small enough to
//! become a select. Leaves the CFG unchanged.

use cpu0_ir::{Block, Function, Op, Replacements, Symbols, Value};

use crate::context::Context;

/// How far into each arm to look. From further in, a value would hold its register too long.
const REACH: usize = 12;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let cfg = context.analyses.cfg(function);
    let mut replacements = Replacements::default();
    for &head in cfg.reverse_postorder().iter().rev() {
        let [first, second] = *cfg.successors(head) else { continue };
        if cfg.predecessors(first).len() > 1 || cfg.predecessors(second).len() > 1 {
            continue;
        }
        for value in opening(function, context.symbols, first) {
            let is_equal = |function: &mut Function, other: Value| {
                replacements.update(&mut function[other]);
                replacements.update(&mut function[value]);
                function[other] == function[value]
                    && function.ty(other) == function.ty(value)
                    && !replacements.is_replaced(other)
            };
            // An operand that both share is defined above both.
            let others = opening(function, context.symbols, second);
            let twin = others.into_iter().find(|&other| is_equal(function, other));
            if let Some(twin) = twin.filter(|_| context.spend("hoisted")) {
                replacements.replace(twin, value);
                function[first].retain(|&other| other != value);
                function.insert_before_terminator(head, value);
            }
        }
    }
    replacements.apply(function)
}

/// The expressions and loads that a block runs before its first side effect.
fn opening(function: &Function, symbols: &Symbols, block: Block) -> Vec<Value> {
    let is_quiet = |&value: &Value| {
        !function.has_side_effects(symbols, value) && !matches!(function[value], Op::Call(_))
    };
    // A comparison is free where a branch uses it, and costs a register anywhere else.
    let can_move = |&value: &Value| match function[value] {
        Op::Compare(..) => false,
        ref op => op.is_expression() || matches!(op, Op::Load { .. }),
    };
    function[block].iter().copied().take(REACH).take_while(is_quiet).filter(can_move).collect()
}
