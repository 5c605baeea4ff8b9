//! Dominance frontiers.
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
pub struct Frontiers(Lists<Block, Block>);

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
        Frontiers(Lists::from_pairs(cfg.block_count(), &pairs))
    }

    /// The frontier of a block, in reverse postorder.
    pub fn of(&self, block: Block) -> &[Block] {
        self.0.get(block)
    }
}
