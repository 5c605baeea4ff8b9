//! What the steps share: the order of the blocks and the facts about them, kept true as blocks are split.

use rustc_hash::FxHashMap;

use crate::mir::{Block, BlockData, Function, Table, entry};
use crate::physical::liveness::Liveness;

/// How far from a slot a filler is looked for.
pub const WINDOW: usize = 12;

/// Whether a filler may make the pipeline wait, by bringing a result and its reader closer.
#[derive(Clone, Copy, PartialEq)]
pub enum Stalls {
    Avoid,
    Accept,
}

pub struct Filler<'a> {
    pub function: &'a mut Function,
    /// Kept an overestimate as instructions move.
    pub liveness: Liveness,
    pub predecessors: Table<Block, u32>,
    /// The address order, as a list into which blocks can be inserted.
    next: Table<Block, Option<Block>>,
    /// The block's first instruction is also the slot of the block before it.
    pub is_pinned: Table<Block, bool>,
    /// What became of the rest of each block that was split.
    pub second_parts: FxHashMap<Block, Block>,
    pub stalls: Stalls,
}

impl<'a> Filler<'a> {
    pub fn new(function: &'a mut Function, stalls: Stalls) -> Self {
        let mut next = Table::filled(function.blocks.len(), None);
        function.order.windows(2).for_each(|pair| next[pair[0]] = Some(pair[1]));
        Filler {
            liveness: Liveness::new(function),
            predecessors: function.predecessor_counts(),
            next,
            is_pinned: Table::filled(function.blocks.len(), false),
            second_parts: FxHashMap::default(),
            function,
            stalls,
        }
    }

    pub fn is_reached(&self, block: Block) -> bool {
        block == entry() || self.predecessors[block] > 0
    }

    /// The block that now has the terminator that this one had.
    pub fn last_part(&self, block: Block) -> Block {
        let parts = std::iter::successors(Some(block), |part| self.second_parts.get(part).copied());
        parts.last().unwrap_or(block)
    }

    pub fn placed_blocks(&self) -> Vec<Block> {
        let all = std::iter::successors(Some(entry()), |&block| self.next[block]);
        all.filter(|&block| self.is_reached(block)).collect()
    }

    pub fn blocks_by_frequency(&self) -> Vec<Block> {
        let mut blocks = self.placed_blocks();
        let frequency = |block: &Block| self.function.blocks[*block].frequency;
        blocks.sort_by(|first, second| frequency(second).total_cmp(&frequency(first)));
        blocks
    }

    /// Cuts a block after its first instruction, so that a branch can skip that. Returns the rest.
    pub fn split_after_first(&mut self, block: Block) -> Block {
        let data = &mut self.function.blocks[block];
        let mut rest = std::mem::replace(data, BlockData::new(data.frequency));
        let first = rest.instructions.remove(0);
        let rest = self.function.blocks.push(rest);
        self.function.blocks[block].instructions.push(first);
        self.function.blocks[block].end_with_jump(rest);
        // Each table of facts gets an entry for the new block.
        self.liveness.on_entry.push(self.liveness.on_entry[block] | first.writes());
        self.predecessors.push(1);
        self.is_pinned.push(false);
        self.second_parts.insert(block, rest);
        let after = self.next[block].replace(rest);
        self.next.push(after);
        rest
    }
}
