//! Restores SSA form after code has been duplicated.
//!
//! An instruction and its copies are the definitions of one variable. Each use of the original
//! must see the definition that ran last, so this is SSA construction once more: phis go on the
//! iterated frontier of the definitions, and a use takes the nearest definition or phi above it
//! in the dominator tree. A phi is made only when a use asks for it. A variable that
//! [`PhiPlacement`] has no budget for goes through a stack slot instead.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::analysis::{Cfg, DominatorTree, Homes, PhiPlacement, defining_blocks};
use crate::{Access, Block, CastOp, Function, Op, Table, Type, Value};

/// Instructions that have been copied, and whose users still name only the original.
#[derive(Clone, Debug, Default)]
pub struct SsaRepair {
    copies: BTreeMap<Value, Vec<Value>>,
}

/// A use of an original that may have to see another definition.
#[derive(Clone, Copy)]
struct Use {
    user: Value,
    /// Where it reads: in the user's block, or for a phi at the end of a predecessor.
    block: Block,
    /// The position of the entry, if the user is a phi.
    entry: Option<usize>,
}

impl SsaRepair {
    /// Copies a block, and records the copy of each instruction. The new block has no predecessor
    /// yet, and its phis have the entries of the old one's.
    pub fn copy_block(&mut self, function: &mut Function, block: Block) -> Block {
        let new_block = function.add_block(function.blocks[block].name.clone());
        let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
        for original in function[block].clone() {
            let mut op = function[original].clone();
            if !op.is_phi() {
                op.map_operands(|operand| copies.get(&operand).copied().unwrap_or(operand));
            }
            let copy = function.append_like(new_block, original, op);
            copies.insert(original, copy);
            self.copies.entry(original).or_default().push(copy);
        }
        new_block
    }

    /// Rewrites the uses of each original, deletes unreachable blocks, and says whether anything had
    /// been copied. The edges and the blocks that phis name must be final.
    pub fn apply(self, function: &mut Function) -> bool {
        if self.copies.is_empty() {
            return false;
        }
        let cfg = Cfg::new(function);
        function.remove_unreachable_blocks(&cfg);
        let (dominators, homes) = (DominatorTree::new(&cfg), defining_blocks(function));
        let mut placement = PhiPlacement::new(function, &cfg, &dominators);
        let mut reloads = BTreeMap::new();
        for (original, uses) in self.uses(function, &homes) {
            let all = self.copies[&original].iter().chain([&original]);
            let definitions: BTreeMap<Block, Value> =
                all.filter_map(|&value| Some((homes[value]?, value))).collect();
            let is_exposed = |it: &&Use| it.entry.is_none() || !definitions.contains_key(&it.block);
            let exposed = Vec::from_iter(uses.iter().filter(is_exposed).map(|it| it.block));
            let phis = placement.pruned(&Vec::from_iter(definitions.keys().copied()), &exposed);
            let at_entry = match phis {
                Some(_) => FxHashMap::default(),
                None => through_memory(function, original, &definitions, &exposed, &mut reloads),
            };
            let (dominators, joins, empty_phis) = (&dominators, phis.unwrap_or_default(), vec![]);
            let mut variable =
                Variable { original, dominators, joins, definitions, at_entry, empty_phis };
            uses.into_iter().for_each(|it| variable.rewrite(function, it));
            variable.fill_phis(function, &cfg);
        }
        for (block, code) in reloads {
            let start = function.phis(block).len();
            function[block].splice(start..start, code);
        }
        true
    }

    /// The uses of each original. One in the original's own block is right as it is, unless a phi's.
    fn uses(&self, function: &Function, homes: &Homes) -> BTreeMap<Value, Vec<Use>> {
        let mut is_original = Table::filled(function.values.len(), false);
        self.copies.keys().for_each(|&original| is_original[original] = true);
        let mut uses: BTreeMap<Value, Vec<Use>> = BTreeMap::new();
        for block in function.live_blocks() {
            for &user in &function[block] {
                let mut note = |value: Value, block, entry: Option<usize>| {
                    if is_original[value] && (entry.is_some() || homes[value] != Some(block)) {
                        uses.entry(value).or_default().push(Use { user, block, entry });
                    }
                };
                match &function[user] {
                    Op::Phi(incoming) => (incoming.iter().enumerate())
                        .for_each(|(entry, &(from, value))| note(value, from, Some(entry))),
                    op => op.for_each_operand(|value| note(value, block, None)),
                }
            }
        }
        uses
    }
}

/// Stores each definition to a new slot, and gives its value at the top of each block of `readers`.
/// The loads are left in `reloads`, to go after the phis.
fn through_memory(
    function: &mut Function,
    original: Value,
    definitions: &BTreeMap<Block, Value>,
    readers: &[Block],
    reloads: &mut BTreeMap<Block, Vec<Value>>,
) -> FxHashMap<Block, Value> {
    let (ty, location) = (function.ty(original), function.location_of(original));
    // Memory holds no single bits.
    let stored = if ty == Type::I1 { Type::I32 } else { ty };
    let (address, access) = (function.add_variable(stored, ""), Access::natural(stored));
    for (&block, &definition) in definitions {
        function.build_before_terminator(block, |builder| {
            let value = builder.cast(CastOp::ZeroExtend, definition, stored);
            builder.store(address, value, access);
        });
    }
    let mut values = FxHashMap::default();
    for &block in readers {
        values.entry(block).or_insert_with(|| {
            let (value, code) = function.build_detached(location, |builder| {
                let loaded = builder.load(stored, address, access);
                builder.cast(CastOp::Truncate, loaded, ty)
            });
            reloads.entry(block).or_default().extend(code);
            value
        });
    }
    values
}

struct Variable<'a> {
    original: Value,
    dominators: &'a DominatorTree,
    /// The blocks where definitions meet, by rising id.
    joins: Vec<Block>,
    definitions: BTreeMap<Block, Value>,
    /// The value at the top of each block, as far as it is known.
    at_entry: FxHashMap<Block, Value>,
    empty_phis: Vec<(Block, Value)>,
}

impl Variable<'_> {
    fn rewrite(&mut self, function: &mut Function, Use { user, block, entry }: Use) {
        if let Some(entry) = entry {
            function.entries_mut(user)[entry].1 = self.value_at_end(function, block);
        } else {
            let reaching = self.value_at_entry(function, block);
            function[user].map_operands(|it| if it == self.original { reaching } else { it });
        }
    }

    fn value_at_end(&mut self, function: &mut Function, block: Block) -> Value {
        let definition = self.definitions.get(&block).copied();
        definition.unwrap_or_else(|| self.value_at_entry(function, block))
    }

    /// Climbs the dominator tree to the nearest phi or definition.
    fn value_at_entry(&mut self, function: &mut Function, mut block: Block) -> Value {
        let ty = function.ty(self.original);
        let mut path = Vec::new();
        let value = loop {
            if let Some(&known) = self.at_entry.get(&block) {
                break known;
            }
            path.push(block);
            if self.joins.binary_search(&block).is_ok() {
                let phi = function.add_phi(block, ty, Vec::new());
                function.copy_name(self.original, phi);
                self.empty_phis.push((block, phi));
                break phi;
            }
            let Some(parent) = self.dominators.parent(block) else { break function.undef(ty) };
            if let Some(&definition) = self.definitions.get(&parent) {
                break definition;
            }
            block = parent;
        };
        self.at_entry.extend(path.into_iter().map(|block| (block, value)));
        value
    }

    fn fill_phis(&mut self, function: &mut Function, cfg: &Cfg) {
        while let Some((block, phi)) = self.empty_phis.pop() {
            let predecessors = cfg.predecessors(block).iter();
            let incoming = predecessors.map(|&from| (from, self.value_at_end(function, from)));
            function[phi] = Op::Phi(incoming.collect());
        }
    }
}
