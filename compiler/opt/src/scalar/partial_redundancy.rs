//! Partial redundancy elimination: does not compute again what the paths here have computed.
//!
//! Value numbering needs one instruction that dominates. This pass asks the dataflow solver for
//! the available expressions, and so also finds one that each path into a join computes by an
//! instruction of its own. If just one edge lacks it, the computation moves to that edge, so no
//! path gets longer. Each such expression becomes a variable, and `promote` places its phis.

use std::collections::BTreeMap;

use cpu0_ir::analysis::dataflow::solve;
use cpu0_ir::analysis::{Aliases, AvailableExpressions, Cfg, defining_blocks};
use cpu0_ir::{Access, Block, Function, Op, Symbols, Type, Value};
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::cost::speculation_cost;
use crate::memory::promote;
use crate::support::{holds_back, put_on_edge};

/// The most expressions to solve for, which keeps the sets small in a huge function.
const DOMAIN_LIMIT: usize = 400;

/// For each instruction, the first one that computes the same.
type Representatives = FxHashMap<Value, Value>;

/// An instruction whose value is at hand, except perhaps on the edge from one predecessor.
struct Redundancy {
    instruction: Value,
    block: Block,
    lacking: Option<Block>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let cfg = context.analyses.cfg(function);
    if cfg.reverse_postorder().len() < 3 {
        return false;
    }
    let (mut redundancies, representatives) = find(function, context.symbols, &cfg);
    redundancies.retain(|_| context.spend("expressions"));
    if redundancies.is_empty() {
        return false;
    }
    let mut variables: FxHashMap<Value, Value> = FxHashMap::default();
    let mut on_edges: BTreeMap<(Block, Block), Vec<Value>> = BTreeMap::new();
    for Redundancy { instruction, block, lacking } in redundancies {
        let (ty, location) = (function.ty(instruction), function.location_of(instruction));
        let variable = variables.entry(representatives[&instruction]);
        let address = *variable.or_insert_with(|| function.add_variable(ty, ""));
        let access = Access::natural(ty);
        let expression =
            std::mem::replace(&mut function[instruction], Op::Load { address, access });
        if let Some(from) = lacking {
            let value = function.create(expression, ty, location);
            let store = function.create(Op::Store { address, value, access }, Type::Void, location);
            on_edges.entry((from, block)).or_default().extend([value, store]);
        }
    }
    function.rebuild_blocks(|builder, value| {
        builder.place(value);
        if let Some(&address) = representatives.get(&value).and_then(|it| variables.get(it)) {
            builder.store(address, value, Access::natural(builder.function.ty(value)));
        }
    });
    on_edges.into_iter().for_each(|((from, to), code)| put_on_edge(function, from, to, &code));
    context.analyses.invalidate();
    promote::run(function, context);
    true
}

/// Whether it is cheaper to keep in a register than to compute again.
fn is_worth_keeping(function: &Function, value: Value) -> bool {
    match function[value] {
        Op::PtrAdd(_, offset) => function.as_constant(offset).is_none(),
        Op::Binary(..) | Op::Unary(..) | Op::Select(..) => function.ty(value) != Type::I1,
        _ => false,
    }
}

/// The redundancies, and the representative of each instruction that may take part in one.
fn find(function: &Function, symbols: &Symbols, cfg: &Cfg) -> (Vec<Redundancy>, Representatives) {
    let aliases = Aliases::new(function, symbols, cfg);
    // Only what is computed more than once can be redundant.
    let groups = AvailableExpressions::occurrences(function).into_iter();
    let repeated = groups.filter(|group| group.len() > 1).take(DOMAIN_LIMIT).collect();
    let problem = AvailableExpressions::over(function, symbols, &aliases, repeated);
    let (mut redundancies, mut representatives) = (Vec::new(), FxHashMap::default());
    if !problem.domain().iter().any(|&value| is_worth_keeping(function, value)) {
        return (redundancies, representatives);
    }
    let (solution, homes) = (solve(&problem, function, cfg), defining_blocks(function));
    for &block in cfg.reverse_postorder() {
        let mut is_barred = false;
        for &instruction in &function[block] {
            is_barred |= holds_back(function, symbols, instruction);
            let expression = problem.representative(instruction);
            let expression = expression.filter(|_| is_worth_keeping(function, instruction));
            let Some(expression) = expression else { continue };
            representatives.insert(instruction, expression);
            let lacks = |&&from: &&Block| {
                solution.at_exit(from).is_none_or(|available| !available.contains(expression))
            };
            let predecessors = cfg.predecessors(block);
            let is_computed_here = |&operand: &Value| homes[operand] == Some(block);
            if is_barred || function[instruction].operands().iter().any(is_computed_here) {
                continue;
            }
            let mut without = predecessors.iter().filter(lacks).copied();
            let lacking = without.next();
            let is_redundant = match (lacking, without.next()) {
                (None, _) => !predecessors.is_empty(),
                (Some(from), None) => {
                    // A new block on the edge may cost a jump.
                    let is_slow = speculation_cost(function, instruction).is_none_or(|it| it > 2);
                    let pays = cfg.successors(from).len() == 1 || is_slow;
                    pays && predecessors.len() > 1 && cfg.position(from) < cfg.position(block)
                }
                _ => false,
            };
            redundancies.extend(is_redundant.then_some(Redundancy { instruction, block, lacking }));
        }
    }
    (redundancies, representatives)
}
