//! Value numbering over the dominator tree: what a dominating instruction has computed is not
//! computed again.
//!
//! In SSA a value's id is its number, so two expressions are equal if they are spelled the same
//! once their operands are replaced. In the tree's preorder, an instruction that does not dominate
//! the present block dominates no later one either, so one table without scopes is enough.

use std::collections::hash_map::Entry;

use cpu0_ir::analysis::defining_blocks;
use cpu0_ir::{Block, Effects, Function, Op, Parameter, Replacements, Symbols, Type, Value};
use rustc_hash::FxHashMap;

use crate::context::Context;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let dominators = context.analyses.dominators(function);
    let blocks = defining_blocks(function);
    let mut known: FxHashMap<(Op, Type, Option<Block>), Value> = FxHashMap::default();
    known.reserve(function.instruction_count() / 2);
    let mut replacements = Replacements::default();
    for &block in dominators.preorder() {
        let dominates =
            |value: Value| blocks[value].is_none_or(|home| dominators.dominates(home, block));
        for position in 0..function[block].len() {
            let value = function[block][position];
            replacements.update(&mut function[value]);
            let Some(spelling) = spelling(function, context.symbols, value) else { continue };
            let only_input = only_defined_input(function, value)
                .filter(|&input| blocks[input] != Some(block) && dominates(input));
            // Phis are equal only within one block.
            let equal = only_input.or_else(|| {
                match known.entry((
                    spelling,
                    function.ty(value),
                    function[value].is_phi().then_some(block),
                )) {
                    Entry::Occupied(entry) if dominates(*entry.get()) => Some(*entry.get()),
                    entry => {
                        entry.insert_entry(value);
                        None
                    }
                }
            });
            if let Some(equal) = equal.filter(|_| context.spend("redundant")) {
                replacements.replace(value, equal);
            }
        }
    }
    let changed = !replacements.is_empty();
    replacements.apply(function);
    changed
}

/// One spelling for all the ways to write a computation; `None` if its result can vary.
fn spelling(function: &Function, symbols: &Symbols, value: Value) -> Option<Op> {
    Some(match function[value] {
        Op::Binary(op, left, right) if op.is_commutative() && right < left => {
            Op::Binary(op, right, left)
        }
        Op::Compare(predicate, left, right) if right < left => {
            Op::Compare(predicate.swapped(), right, left)
        }
        Op::Phi(ref incoming) => {
            let mut incoming = incoming.clone();
            incoming.sort_unstable();
            Op::Phi(incoming)
        }
        Op::Call(ref call) => {
            let passes_memory = call
                .arguments
                .iter()
                .any(|argument| matches!(argument.0, Parameter::ByValue { .. }));
            (function.call_attributes(symbols, value).effects == Effects::None && !passes_memory)
                .then(|| function[value].clone())?
        }
        ref op => op.is_expression().then(|| op.clone())?,
    })
}

/// The one value that a phi merges with itself and with uninitialised ones.
fn only_defined_input(function: &Function, phi: Value) -> Option<Value> {
    let Op::Phi(incoming) = &function[phi] else { return None };
    let mut inputs = incoming
        .iter()
        .map(|entry| entry.1)
        .filter(|&input| input != phi && function[input] != Op::Undef);
    inputs.next().filter(|&first| inputs.all(|input| input == first))
}
