//! The liveness of one variable at a time, which is all that pruning its phis needs.
//!
//! It walks back from the uses and stops at the definitions, so a variable costs time in proportion
//! to its live range. Blocks are marked with the number of the search, which saves clearing them.

use super::Cfg;
use crate::{Block, Table};

/// Finds where one variable after another is live on entry.
#[derive(Debug)]
pub struct LiveBlocks<'a> {
    cfg: &'a Cfg,
    live: Table<Block, u32>,
    defines: Table<Block, u32>,
    round: u32,
}

impl<'a> LiveBlocks<'a> {
    /// Prepares to search a graph.
    pub fn new(cfg: &'a Cfg) -> Self {
        let unmarked = Table::filled(cfg.block_count(), 0);
        Self { cfg, live: unmarked.clone(), defines: unmarked, round: 0 }
    }

    /// The test for a variable that is assigned in `definitions`. `exposed_uses` are the blocks that
    /// read it before they assign it.
    pub fn find(
        &mut self,
        definitions: &[Block],
        exposed_uses: &[Block],
    ) -> impl Fn(Block) -> bool + use<'_> {
        self.round += 1;
        let round = self.round;
        definitions.iter().for_each(|&block| self.defines[block] = round);
        let mut pending = exposed_uses.to_vec();
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut self.live[block], round) != round {
                let predecessors = self.cfg.predecessors(block).iter();
                pending.extend(predecessors.filter(|&&from| self.defines[from] != round));
            }
        }
        let live = &self.live;
        move |block| live[block] == round
    }
}
