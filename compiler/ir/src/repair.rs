//! Restores SSA form after code has been duplicated.
//!
//! An instruction and its copies are the definitions of one variable. Each use of the original
//! must see the definition that ran last, so this is SSA construction once more: phis go on the
//! iterated frontier of the definitions, and a use takes the nearest definition or phi above it
//! in the dominator tree. A phi is made only when a use asks for it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Cfg, DefUse, DominatorTree, Frontiers, LiveBlocks};
use crate::{Block, Function, Op, Value};

/// Instructions that have been copied, and whose users still name only the original.
#[derive(Clone, Debug, Default)]
pub struct SsaRepair {
    copies: BTreeMap<Value, Vec<Value>>,
}

impl SsaRepair {
    /// Records that `copy`, an instruction, also defines `original`. No two definitions of one
    /// original may share a block. To copy a phi for one edge, make a phi with that one entry.
    pub fn add_copy(&mut self, original: Value, copy: Value) {
        self.copies.entry(original).or_default().push(copy);
    }

    /// Rewrites the uses of each original, and deletes unreachable blocks. The edges and the
    /// blocks that phis name must be final.
    pub fn apply(self, function: &mut Function) {
        let cfg = Cfg::new(function);
        function.remove_unreachable_blocks(&cfg);
        let dominators = DominatorTree::new(&cfg);
        let frontiers = Frontiers::new(&cfg, &dominators);
        let mut placement = frontiers.placement();
        let mut liveness = LiveBlocks::new(&cfg);
        let def_use = DefUse::new(function);
        for (original, copies) in self.copies {
            let home = def_use.block_of(original);
            let is_local =
                |&user: &Value| def_use.block_of(user) == home && !function[user].is_phi();
            let mut users = def_use.users(original).to_vec();
            users.retain(|user| !is_local(user));
            users.dedup();
            if users.is_empty() {
                continue;
            }
            let placed = |value| Some((def_use.block_of(value)?, value));
            let definitions: Vec<_> =
                copies.into_iter().chain([original]).filter_map(placed).collect();
            let blocks: Vec<Block> = definitions.iter().map(|definition| definition.0).collect();
            let users: Vec<_> = users.into_iter().filter_map(placed).collect();
            let at_end = definitions.into_iter().collect();
            let is_live =
                liveness.find(&blocks, &exposed_uses(function, original, &users, &at_end));
            let mut variable = Variable {
                original,
                cfg: &cfg,
                dominators: &dominators,
                joins: placement.blocks(&blocks, is_live).into_iter().collect(),
                at_end,
                at_entry: FxHashMap::default(),
                empty_phis: Vec::new(),
            };
            for (block, user) in users {
                variable.rewrite(function, block, user);
            }
            variable.fill_phis(function);
        }
    }
}

/// The blocks that need the value on entry. A phi reads at the end of its predecessor.
fn exposed_uses(
    function: &Function,
    original: Value,
    users: &[(Block, Value)],
    definitions: &FxHashMap<Block, Value>,
) -> Vec<Block> {
    let mut blocks = Vec::new();
    for &(block, user) in users {
        match &function[user] {
            Op::Phi(incoming) => blocks.extend(
                incoming
                    .iter()
                    .filter(|(from, value)| *value == original && !definitions.contains_key(from))
                    .map(|entry| entry.0),
            ),
            _ => blocks.push(block),
        }
    }
    blocks
}

struct Variable<'a> {
    original: Value,
    cfg: &'a Cfg,
    dominators: &'a DominatorTree,
    /// The blocks where definitions meet.
    joins: FxHashSet<Block>,
    at_end: FxHashMap<Block, Value>,
    at_entry: FxHashMap<Block, Value>,
    empty_phis: Vec<(Block, Value)>,
}

impl Variable<'_> {
    fn rewrite(&mut self, function: &mut Function, block: Block, user: Value) {
        let original = self.original;
        if let Op::Phi(incoming) = &mut function[user] {
            let mut incoming = std::mem::take(incoming);
            for (from, value) in incoming.iter_mut().filter(|entry| entry.1 == original) {
                *value = self.value_at_end(function, *from);
            }
            function[user] = Op::Phi(incoming);
        } else {
            let reaching = self.value_at_entry(function, block);
            function[user]
                .map_operands(|operand| if operand == original { reaching } else { operand });
        }
    }

    fn value_at_end(&mut self, function: &mut Function, block: Block) -> Value {
        self.at_end.get(&block).copied().unwrap_or_else(|| self.value_at_entry(function, block))
    }

    fn value_at_entry(&mut self, function: &mut Function, mut block: Block) -> Value {
        let ty = function.ty(self.original);
        let mut path = Vec::new();
        let value = loop {
            if let Some(&known) = self.at_entry.get(&block) {
                break known;
            }
            path.push(block);
            if self.joins.contains(&block) {
                let phi = function.add_phi(block, ty, Vec::new());
                function.copy_name(self.original, phi);
                self.empty_phis.push((block, phi));
                break phi;
            }
            let Some(parent) = self.dominators.parent(block) else { break function.undef(ty) };
            if let Some(&definition) = self.at_end.get(&parent) {
                break definition;
            }
            block = parent;
        };
        self.at_entry.extend(path.into_iter().map(|block| (block, value)));
        value
    }

    fn fill_phis(&mut self, function: &mut Function) {
        while let Some((block, phi)) = self.empty_phis.pop() {
            let predecessors = self.cfg.predecessors(block).iter();
            let incoming = predecessors.map(|&from| (from, self.value_at_end(function, from)));
            function[phi] = Op::Phi(incoming.collect());
        }
    }
}
