//! Copies blocks, for rotation and unrolling.
//!
//! A copy uses the copies of what its own block defines. Every other use goes on naming the
//! original, and [`SsaRepair`] later finds the definition that reaches it.

use cpu0_ir::{Block, Function, Loop, Op, Replacements, SsaRepair, Symbols, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::nest::Nest;
use crate::context::Context;

/// The copy of each block of a region.
type Copies = FxHashMap<Block, Block>;

/// Makes a `plan` for each loop, carries out those that there is fuel for, and then restores SSA
/// form. Says whether there were any.
pub(super) fn reshape_loops<Plan>(
    function: &mut Function,
    context: &mut Context,
    counter: &'static str,
    plan: impl Fn(&Function, &Context, &Nest, Loop) -> Option<Plan>,
    carry_out: fn(&mut Function, &mut SsaRepair, &Plan),
) -> bool {
    let Some(nest) = Nest::new(function, context.analyses) else { return false };
    let mut plans =
        Vec::from_iter(nest.loops.shallow().filter_map(|id| plan(function, context, &nest, id)));
    plans.retain(|_| context.spend(counter));
    let mut repair = SsaRepair::default();
    plans.iter().for_each(|plan| carry_out(function, &mut repair, plan));
    if repair.apply(function) {
        let mut replacements = Replacements::default();
        for value in function.instructions() {
            if let [(_, only)] = *function.entries(value) {
                replacements.replace(value, only);
            }
        }
        replacements.apply(function);
    }
    !plans.is_empty()
}

/// Copies a region that is entered at its first block.
///
/// Edges within the region are copied, except those back to its first block, which like all
/// others lead to the original target. The copy of the first block has no predecessor yet, and
/// its phis have the original's entries.
pub(super) fn copy(function: &mut Function, repair: &mut SsaRepair, region: &[Block]) -> Copies {
    let copies: Copies = region.iter().map(|&it| (it, repair.copy_block(function, it))).collect();
    region[1..].iter().for_each(|block| function.map_incoming(copies[block], |from| copies[&from]));
    for &block in region {
        let copy = copies[&block];
        for target in function.ending(copy).targets().into_iter().sorted().dedup() {
            match copies.get(&target) {
                Some(&inner) if target != region[0] => function.retarget(copy, target, inner),
                _ => function.copy_incoming(target, block, copy),
            }
        }
    }
    copies
}

/// Replaces a latch's branch by a jump.
pub(super) fn decide(function: &mut Function, latch: Block, taken: Block, dropped: Block) {
    *function.ending_mut(latch) = Op::Jump(taken);
    function.remove_incoming(dropped, latch);
}

/// Makes the edge from `from` to `original` lead to `copy` instead, as its only way in.
pub(super) fn divert(function: &mut Function, from: Block, original: Block, copy: Block) {
    for (position, phi) in function.phis(original).to_vec().into_iter().enumerate() {
        let (twin, value) = (function[copy][position], function.incoming(phi, from));
        function[twin] = Op::Phi(value.map(|value| (from, value)).into_iter().collect());
    }
    function.remove_incoming(original, from);
    function.retarget(from, original, copy);
}

/// Whether an instruction may stand in two places. Assembly text may define a label.
pub(super) fn is_copyable(function: &Function, symbols: &Symbols, instruction: Value) -> bool {
    !matches!(function[instruction], Op::Assembly(_))
        && !function.call_attributes(symbols, instruction).returns_twice
}
