//! Jump threading: lets an edge skip a test whose outcome it already decides.
//!
//! For each edge into a small block that ends with a test, it works the block out with the facts
//! on that edge. The edges with one known outcome get a copy of the block that jumps straight
//! there. A branch on a phi of truth values is copied for the other edges too, so that each
//! branches on its own comparison. The header of a loop is never copied, which would give the loop
//! a second way in.

use std::collections::BTreeMap;

use cpu0_ir::analysis::Cfg;
use cpu0_ir::{Block, Function, Op, SsaRepair, Table, Type};
use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::cost::code_size;
use crate::facts::Knowledge;
use crate::goal::Level;
use crate::support::{PhiInput, PhiInputs, chosen_target};

/// Each copy reads all the entries of the block's phis and all its cases, so there must be a limit.
const MOST_PREDECESSORS: usize = 500;

/// What a copy of a block is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    /// The edges that are sure to go on to this block.
    Jump(Block),
    /// The edge from this block, which brings a condition of its own.
    Branch(Block),
}

/// For each block, the predecessors that get each copy.
type Plan = Table<Block, BTreeMap<Purpose, Vec<Block>>>;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let cfg = context.analyses.cfg(function);
    let plan = plan(function, &cfg, context);
    let mut repair = SsaRepair::default();
    for &block in cfg.reverse_postorder() {
        for (&purpose, predecessors) in plan[block].iter().filter(|_| context.spend("threaded")) {
            duplicate(function, block, purpose, predecessors, &mut repair);
        }
    }
    repair.apply(function)
}

fn is_candidate(function: &Function, cfg: &Cfg, block: Block, level: Level) -> bool {
    // The test, which the copy loses, counts for 2.
    let limit = if level == Level::Os { 3 } else { 8 };
    let body = function[block].split_last().map_or(&[][..], |split| split.1);
    let predecessors = cfg.predecessors(block);
    cfg.successors(block).len() > 1
        && (2..=MOST_PREDECESSORS).contains(&predecessors.len())
        && !cfg.closes_cycle(block)
        && body.len() < 32
        && body.iter().map(|&value| code_size(function, value)).sum::<u32>() < limit
        && !body.iter().any(|&it| matches!(function[it], Op::Assembly(_) | Op::Allocate { .. }))
}

fn plan(function: &Function, cfg: &Cfg, context: &mut Context) -> Plan {
    let mut plan: Plan = Table::filled(cfg.block_count(), BTreeMap::new());
    let is_wanted = |&block: &Block| is_candidate(function, cfg, block, context.goal.level);
    let candidates =
        FxHashSet::from_iter(cfg.reverse_postorder().iter().copied().filter(is_wanted));
    if candidates.is_empty() {
        return plan;
    }
    let (dominators, inputs) = (context.analyses.dominators(function), PhiInputs::new(function));
    let mut knowledge = Knowledge::default();
    for &from in dominators.preorder() {
        knowledge.enter(function, cfg, from, dominators.depth(from));
        for &value in function[from].iter().filter(|&&value| function.ty(value).is_integer()) {
            knowledge
                .define(value, knowledge.of_result(function, &function[value], function.ty(value)));
        }
        for &block in cfg.successors(from).iter().filter(|block| candidates.contains(block)) {
            let mark = knowledge.mark();
            knowledge.assume_edge(function, from, block);
            let inputs = inputs.on_edge(from, block);
            if let Some(purpose) = foresee(function, &mut knowledge, inputs, from, block) {
                plan[block].entry(purpose).or_default().push(from);
            }
            knowledge.forget_since(mark);
        }
    }
    plan
}

/// What a copy of `block` for the edge from `from` could gain.
fn foresee(
    function: &Function,
    knowledge: &mut Knowledge,
    inputs: &[PhiInput],
    from: Block,
    block: Block,
) -> Option<Purpose> {
    let on_edge = |value| {
        inputs.iter().find(|input| input.phi == value).map_or(value, |input| input.value(function))
    };
    for &value in function[block].iter().filter(|&&value| function[value].is_expression()) {
        let mut op = function[value].clone();
        op.map_operands(on_edge);
        knowledge.assume(function, value, knowledge.of_result(function, &op, function.ty(value)));
    }
    let terminator = function.ending(block);
    let decider = terminator.operands()[0];
    match knowledge.of(function, on_edge(decider)).as_constant() {
        Some(bits) => chosen_target(terminator, bits).map(Purpose::Jump),
        None => {
            let only_branches =
                function.ty(decider) == Type::I1 && inputs.len() + 1 == function[block].len();
            (only_branches && on_edge(decider) != decider).then_some(Purpose::Branch(from))
        }
    }
}

fn duplicate(
    function: &mut Function,
    block: Block,
    purpose: Purpose,
    predecessors: &[Block],
    repair: &mut SsaRepair,
) {
    let copy = repair.copy_block(function, block);
    let moved: FxHashSet<Block> = predecessors.iter().copied().collect();
    function.edit_phis(copy, |incoming| incoming.retain(|entry| moved.contains(&entry.0)));
    function.edit_phis(block, |incoming| incoming.retain(|entry| !moved.contains(&entry.0)));
    if let Purpose::Jump(target) = purpose {
        *function.ending_mut(copy) = Op::Jump(target);
    }
    for target in function.ending(copy).targets() {
        function.copy_incoming(target, block, copy);
    }
    predecessors.iter().for_each(|&from| function.retarget(from, block, copy));
}
