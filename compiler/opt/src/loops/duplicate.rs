//! Copies blocks, for rotation and unrolling.
//!
//! A copy uses the copies of what its own block defines. Every other use goes on naming the
//! original, and [`SsaRepair`] later finds the definition that reaches it.

use cpu0_ir::{Block, Function, Op, Replacements, SsaRepair, Symbols, Value};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Duplicator {
    repair: SsaRepair,
    has_copied: bool,
}

impl Duplicator {
    /// Copies a region that is entered at its first block, and returns the copy of each block.
    ///
    /// Edges within the region are copied, except those back to its first block, which like all
    /// others lead to the original target. The copy of the first block has no predecessor yet, and
    /// its phis have the original's entries.
    pub(super) fn copy(
        &mut self,
        function: &mut Function,
        region: &[Block],
    ) -> FxHashMap<Block, Block> {
        self.has_copied = true;
        let copies: FxHashMap<Block, Block> =
            region.iter().map(|&block| (block, self.copy_block(function, block))).collect();
        for &block in region {
            let copy = copies[&block];
            if block != region[0] {
                function.edit_phis(copy, |incoming| {
                    incoming.iter_mut().for_each(|entry| entry.0 = copies[&entry.0])
                });
            }
            let terminator = function.terminator(copy);
            let mut targets = function[terminator].targets();
            targets.sort_unstable();
            targets.dedup();
            for target in targets {
                match copies.get(&target) {
                    Some(&inner) if target != region[0] => function.retarget(copy, target, inner),
                    _ => function.copy_incoming(target, block, copy),
                }
            }
        }
        copies
    }

    fn copy_block(&mut self, function: &mut Function, block: Block) -> Block {
        let new_block = function.add_block(function.blocks[block].name.clone());
        let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
        for original in function[block].clone() {
            let mut op = function[original].clone();
            if !op.is_phi() {
                op.map_operands(|operand| copies.get(&operand).copied().unwrap_or(operand));
            }
            let copy = function.append_like(new_block, original, op);
            copies.insert(original, copy);
            self.repair.add_copy(original, copy);
        }
        new_block
    }

    /// Restores SSA form, and says whether anything was copied.
    pub(super) fn finish(self, function: &mut Function) -> bool {
        if self.has_copied {
            self.repair.apply(function);
            let mut replacements = Replacements::default();
            for value in function.instructions() {
                if let Op::Phi(incoming) = &function[value]
                    && let [(_, only)] = incoming[..]
                {
                    replacements.replace(value, only);
                }
            }
            replacements.apply(function);
        }
        self.has_copied
    }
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
