//! Dominance frontiers, and the iterated frontiers on which phis are placed.
//!
//! The frontier of a block is where its dominance ends: the blocks that it does not strictly
//! dominate, although it dominates one of their predecessors. A value defined in the block meets
//! other definitions there (Cytron, Ferrante, Rosen, Wegman and Zadeck). On the reversed graph,
//! the frontier of a block is the set of branches that it is control dependent on.

use super::{Cfg, DominatorTree};
use crate::{Block, Table};
use cpu0_ids::Lists;

/// The dominance frontier of each block.
#[derive(Clone, Debug)]
pub struct Frontiers {
    frontiers: Lists<Block, Block>,
    block_count: usize,
}

impl Frontiers {
    /// Walks up the tree from each predecessor of each join, as Cooper, Harvey and Kennedy do.
    pub fn new(cfg: &Cfg, dominators: &DominatorTree) -> Frontiers {
        let mut pairs = Vec::new();
        let mut last_join = Table::filled(cfg.block_count(), None);
        for &join in cfg.reverse_postorder() {
            for &predecessor in cfg.predecessors(join) {
                let mut runner = Some(predecessor);
                while let Some(block) = runner
                    && runner != dominators.parent(join)
                    && last_join[block].replace(join) != Some(join)
                {
                    pairs.push((block, join));
                    runner = dominators.parent(block);
                }
            }
        }
        Frontiers {
            frontiers: Lists::from_pairs(cfg.block_count(), &pairs),
            block_count: cfg.block_count(),
        }
    }

    /// The frontier of a block, in reverse postorder.
    pub fn of(&self, block: Block) -> &[Block] {
        self.frontiers.get(block)
    }

    /// A calculator of iterated frontiers, to be used for one variable after another.
    pub fn placement(&self) -> PhiPlacement<'_> {
        PhiPlacement { frontiers: self, placed: Table::filled(self.block_count, 0), round: 0 }
    }
}

/// Finds iterated frontiers, each in time that does not depend on the size of the function.
#[derive(Debug)]
pub struct PhiPlacement<'a> {
    frontiers: &'a Frontiers,
    /// The last round that met each block.
    placed: Table<Block, u32>,
    round: u32,
}

impl PhiPlacement<'_> {
    /// The blocks that need a phi for a variable that is assigned in `definitions`: their
    /// frontiers, the frontiers of those, and so on. Blocks where `is_live` denies that the
    /// variable is live on entry are pruned; `|_| true` gives the whole iterated frontier.
    pub fn blocks(
        &mut self,
        definitions: &[Block],
        mut is_live: impl FnMut(Block) -> bool,
    ) -> Vec<Block> {
        self.round += 1;
        let mut phis = Vec::new();
        let mut pending = definitions.to_vec();
        while let Some(block) = pending.pop() {
            for &join in self.frontiers.of(block) {
                if std::mem::replace(&mut self.placed[join], self.round) != self.round
                    && is_live(join)
                {
                    phis.push(join);
                    pending.push(join);
                }
            }
        }
        phis.sort_unstable();
        phis
    }
}
