//! Global value numbering over the dominator tree: what a dominating instruction has computed is
//! not computed again (Briggs, Cooper and Simpson).
//!
//! ```text
//! ; before                          | ; after gvn
//! define i32 @f(i32 %a, i32 %b) {   | define i32 @f(i32 %a, i32 %b) {
//! entry:                            | entry:
//!   %sum = add i32 %a, %b           |   %sum = add i32 %a, %b
//!   %square = mul i32 %sum, %sum    |   %square = mul i32 %sum, %sum
//!   jump next                       |   jump next
//! next:                             | next:
//!   %again = add i32 %b, %a         |   %result = or i32 %square, %square
//!   %same = mul i32 %again, %sum    |   ret i32 %result
//!   %result = or i32 %square, %same | }
//!   ret i32 %result                 |
//! }                                 |
//! ```
//!
//! Equal values get equal *numbers*. In SSA, the first instruction to compute a value can serve as
//! its number. So, for each instruction on the way down the dominator tree:
//!
//! 1. Replace its operands by their numbers.
//! 2. Bring it to a *canonical form*, so that `a + b` and `b + a` are spelled the same.
//! 3. Look that up in the table. If a dominating instruction has it, this one is *redundant*, and
//!    takes that one's number. Otherwise it goes into the table, as a number of its own.
//!
//! A phi that closes a loop is met before the operand that comes round it, so two counters that run
//! in step keep different numbers.
//!
//! Loads are left to the pass `loads`, which knows what may change memory. Leaves the CFG unchanged.

use cpu0_ir::analysis::defining_blocks;
use cpu0_ir::{Block, Effects, Function, Op, Replacements, Symbols, Type, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::support::memory_effects;

/// An operation on value numbers, with its type. A phi is equal only to one of the same block.
type Expression = (Op, Type, Option<Block>);

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let (dominators, homes) = (context.analyses.dominators(function), defining_blocks(function));
    let mut table: FxHashMap<Expression, Value> = FxHashMap::default();
    table.reserve(function.instruction_count() / 2);
    let mut numbers = Replacements::default();
    for &block in dominators.preorder() {
        // Whether a value is at hand in this block. A constant or a parameter is so everywhere.
        let dominates =
            |value: Value| homes[value].is_none_or(|home| dominators.dominates(home, block));
        for position in 0..function[block].len() {
            let value = function[block][position];
            numbers.update(&mut function[value]);
            let Some(op) = canonical_form(function, context.symbols, value) else { continue };
            let number = match only_defined_input(function, value) {
                // A phi that merges nothing is that input, if it is at hand on every path.
                Some(input) if homes[input] != Some(block) && dominates(input) => input,
                _ => {
                    let phi_block = op.is_phi().then_some(block);
                    let known = table.entry((op, function.ty(value), phi_block)).or_insert(value);
                    // The lecture drops a block's entries when the walk leaves its subtree. We drop
                    // one when we meet it: in preorder, what does not dominate us never will again.
                    if !dominates(*known) {
                        *known = value;
                    }
                    *known
                }
            };
            if number != value && context.spend("redundant") {
                numbers.replace(value, number);
            }
        }
    }
    numbers.apply(function)
}

/// One spelling for all the ways to write a computation; `None` if its result can vary.
fn canonical_form(function: &Function, symbols: &Symbols, value: Value) -> Option<Op> {
    Some(match function[value] {
        Op::Binary(op, left, right) if op.is_commutative() && right < left => {
            Op::Binary(op, right, left)
        }
        Op::Compare(predicate, left, right) if right < left => {
            Op::Compare(predicate.swapped(), right, left)
        }
        Op::Phi(ref incoming) => Op::Phi(incoming.iter().copied().sorted_unstable().collect()),
        Op::Call(_) if memory_effects(function, symbols, value) == Effects::None => {
            function[value].clone()
        }
        ref op => op.is_expression().then(|| op.clone())?,
    })
}

/// The one value that a phi merges with itself and with uninitialised ones.
fn only_defined_input(function: &Function, phi: Value) -> Option<Value> {
    let inputs = function.entries(phi).iter().map(|entry| entry.1);
    inputs.filter(|&input| input != phi && function[input] != Op::Undef).all_equal_value().ok()
}
