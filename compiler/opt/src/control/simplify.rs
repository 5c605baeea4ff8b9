//! Simplifies the CFG: folds decided branches, bypasses empty blocks and joins straight runs.
//!
//! Each step sweeps the whole function once, and can give the others more to do, so they take
//! turns for a bounded number of rounds.

use cpu0_ir::analysis::Cfg;
use cpu0_ir::{Block, Function, Op, Predicate, Replacements, Table, Type, Value};
use rustc_hash::FxHashSet;

use super::forwarding;
use crate::context::Context;
use crate::support::chosen_target;

const ROUNDS: usize = 3;

type Step = fn(&mut Function, &Cfg, &mut Context) -> bool;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let steps: [Step; 3] = [fold_terminators, join_straight_runs, forwarding::run];
    let mut changed = false;
    let mut idle_steps = 0;
    for step in steps.iter().cycle().take(ROUNDS * steps.len()) {
        let cfg = context.analyses.cfg(function);
        if step(function, &cfg, context) {
            context.analyses.invalidate();
            let cfg = context.analyses.cfg(function);
            function.remove_unreachable_blocks(&cfg);
            (changed, idle_steps) = (true, 0);
        } else if idle_steps + 1 == steps.len() {
            break;
        } else {
            idle_steps += 1;
        }
    }
    changed
}

fn fold_terminators(function: &mut Function, cfg: &Cfg, context: &mut Context) -> bool {
    let mut lost_edges = FxHashSet::default();
    let mut changed = false;
    for &block in cfg.reverse_postorder() {
        if !end_at_no_return(function, block, context) && !fold_terminator(function, block, context)
        {
            continue;
        }
        let remaining: FxHashSet<Block> = function.ending(block).targets().into_iter().collect();
        let lost = cfg.successors(block).iter().filter(|target| !remaining.contains(target));
        lost_edges.extend(lost.map(|&target| (block, target)));
        changed = true;
    }
    if !lost_edges.is_empty() {
        for &block in cfg.reverse_postorder() {
            let is_left = |entry: &(Block, Value)| !lost_edges.contains(&(entry.0, block));
            function.edit_phis(block, |incoming| incoming.retain(is_left));
        }
    }
    changed
}

/// Nothing runs after a call that does not return.
fn end_at_no_return(function: &mut Function, block: Block, context: &mut Context) -> bool {
    let never_returns = |&value: &Value| function.call_attributes(context.symbols, value).no_return;
    let Some(position) = function[block].iter().position(never_returns) else { return false };
    let ends =
        function[function[block][position + 1]] != Op::Unreachable && context.spend("dead-ends");
    if ends {
        let location = function.location_of(function[block][position]);
        function[block].truncate(position + 1);
        function.append(block, Op::Unreachable, Type::Void, location);
    }
    ends
}

fn fold_terminator(function: &mut Function, block: Block, context: &mut Context) -> bool {
    let terminator = function.terminator(block);
    let op = &function[terminator];
    let is_dead_end = |target: Block| function[function[target][0]] == Op::Unreachable;
    let decided = |decider: Value| match function[decider] {
        Op::Undef => chosen_target(op, 0),
        _ => chosen_target(op, function.as_constant(decider)?),
    };
    let simpler = match op {
        &Op::Branch { condition, .. } if let Some(target) = decided(condition) => Op::Jump(target),
        &Op::Branch { if_true, if_false, .. } if if_true == if_false || is_dead_end(if_false) => {
            Op::Jump(if_true)
        }
        &Op::Branch { if_true, if_false, .. } if is_dead_end(if_true) => Op::Jump(if_false),
        Op::Switch(switch) if let Some(target) = decided(switch.value) => Op::Jump(target),
        Op::Switch(switch)
            if switch.cases.len() < 2 || switch.cases.iter().any(|it| it.1 == switch.default) =>
        {
            let mut switch = switch.clone();
            switch.cases.retain(|case| case.1 != switch.default);
            Op::Switch(switch)
        }
        _ => return false,
    };
    if !context.spend("branches") {
        return false;
    }
    function[terminator] = match simpler {
        Op::Switch(switch) if switch.cases.is_empty() => Op::Jump(switch.default),
        Op::Switch(switch) if let [(bits, if_true)] = switch.cases[..] => {
            let condition = function.build_before_terminator(block, |builder| {
                builder.compare_constant(Predicate::Equal, switch.value, bits)
            });
            Op::Branch { condition, if_true, if_false: switch.default }
        }
        other => other,
    };
    true
}

/// Appends to each block the one that it jumps to, if nothing else leads there. Phis of one input
/// go too.
fn join_straight_runs(function: &mut Function, cfg: &Cfg, context: &mut Context) -> bool {
    let mut replacements = Replacements::default();
    let mut homes: Table<Block, Block> = function.blocks.keys().collect();
    let mut joined = false;
    for &block in cfg.reverse_postorder() {
        let [predecessor] = *cfg.predecessors(block) else { continue };
        let home = homes[predecessor];
        let joins = matches!(function.ending(home), Op::Jump(_));
        if !joins && function.phis(block).is_empty() || !context.spend("joined") {
            continue;
        }
        for &phi in function.phis(block) {
            replacements.replace(phi, function[phi].operands()[0]);
        }
        if joins {
            let instructions = std::mem::take(&mut function[block]);
            function[home].pop();
            function[home].extend(instructions);
            homes[block] = home;
            joined = true;
        }
    }
    let changed = replacements.apply(function) || joined;
    if joined {
        for &block in cfg.reverse_postorder() {
            function.map_incoming(block, |from| homes[from]);
        }
    }
    changed
}
