//! Sinking: moves an instruction past a branch, into the one arm that uses it.
//!
//! The other arms then skip it. Its operands must live longer for that, so liveness decides: it
//! moves only if at most one of them was not live in that arm anyway, to take the register that
//! its result no longer needs. Leaves the CFG unchanged.

use cpu0_ir::analysis::dataflow::solve;
use cpu0_ir::analysis::{DefUse, Liveness, defining_blocks};
use cpu0_ir::{Block, Function, Op, Table, Value};

use crate::context::Context;
use crate::support::PhiInputs;

/// Live sets can grow with the square of a function, so the largest are left alone.
const MOST_BLOCKS: usize = 3000;

/// A value with more users than this is unlikely to have them all in one arm.
const MOST_USERS: usize = 16;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let cfg = context.analyses.cfg(function);
    if !(2..=MOST_BLOCKS).contains(&cfg.reverse_postorder().len()) {
        return false;
    }
    let (dominators, loops) =
        (context.analyses.dominators(function), context.analyses.loops(function));
    let liveness = solve(&Liveness::new(function), function, &cfg);
    let (def_use, mut homes) = (DefUse::new(function), defining_blocks(function));
    // A phi uses its input at the end of a predecessor. This is the common dominator of those.
    let mut edge_uses: Table<Value, Option<Block>> = Table::filled(function.values.len(), None);
    let inputs = PhiInputs::new(function);
    for &from in cfg.reverse_postorder() {
        for input in inputs.from(from) {
            let known = &mut edge_uses[input.value(function)];
            *known =
                Some(known.map_or(from, |other| dominators.nearest_common_dominator(from, other)));
        }
    }
    // An instruction may sink past one branch after another, but not every one past all of them.
    let (mut moves, most_moves) = (0, function.instruction_count());
    for &block in cfg.reverse_postorder().iter().filter(|&&block| cfg.successors(block).len() > 1) {
        let mut kept = std::mem::take(&mut function[block]);
        let mut memory_changes = false;
        for &value in kept.iter().rev() {
            memory_changes |= function.has_side_effects(context.symbols, value)
                && !function[value].is_terminator();
            let is_load = matches!(function[value], Op::Load { .. });
            if !(function[value].is_expression() || is_load && !memory_changes)
                || def_use.users(value).len() > MOST_USERS
            {
                continue;
            }
            let users = def_use.users(value).iter().filter(|&&user| !function[user].is_phi());
            let places = users.filter_map(|&user| homes[user]).chain(edge_uses[value]);
            let common =
                places.reduce(|one, other| dominators.nearest_common_dominator(one, other));
            let Some(common) = common.filter(|&common| common != block) else { continue };
            let is_arm = |&&arm: &&Block| {
                cfg.predecessors(arm) == [block]
                    && dominators.dominates(arm, common)
                    && loops.loop_of(arm) == loops.loop_of(block)
            };
            let Some(&arm) = cfg.successors(block).iter().take(MOST_USERS).find(is_arm) else {
                continue;
            };
            let is_extended = |&operand: &Value| {
                let needs_register =
                    !function[operand].is_leaf() || matches!(function[operand], Op::Param(_));
                needs_register && liveness.at_entry(arm).is_none_or(|live| !live.contains(operand))
            };
            if function[value].operands().into_iter().filter(is_extended).count() <= 1
                && moves < most_moves
                && context.spend("sunk")
            {
                let position = function.phis(arm).len();
                function[arm].insert(position, value);
                homes[value] = Some(arm);
                moves += 1;
            }
        }
        kept.retain(|&value| homes[value] == Some(block));
        function[block] = kept;
    }
    moves > 0
}
