//! Where a variable needs phis: on the iterated dominance frontier of its definitions, wherever it
//! is live (Cytron, Ferrante, Rosen, Wegman and Zadeck).
//!
//! A table of all [`super::Frontiers`] can grow with the square of the function. So each frontier
//! is found when it is wanted, by walking on from a block until its dominance ends, and only through
//! blocks where the variable is live (Sreedhar and Gao). A variable then costs as much time as its
//! live range is long.
//!
//! That is still quadratic if thousands of variables are live at once, and so may be the size of
//! their phis. Hence a budget, past which a variable is to stay in memory. It would have found no
//! register anyway.

use std::collections::BinaryHeap;

use super::{Cfg, DominatorTree};
use crate::{Block, Function, Table};

/// The budget is counted in *steps* along an edge. A function has this many to start with.
const STEPS_FOR_FUNCTION: usize = 500_000;
/// It has this many more for each instruction.
const STEPS_FOR_INSTRUCTION: usize = 16;
/// A variable brings this many of its own for each block that defines or uses it, so that a
/// short-lived one is never refused for what others have spent.
const STEPS_FOR_MENTION: usize = 64;
/// An entry of a phi costs this many, since every later pass has to read it.
const STEPS_FOR_PHI_ENTRY: usize = 12;

/// Places the phis of one variable after another.
#[derive(Debug)]
pub struct PhiPlacement<'a> {
    cfg: &'a Cfg,
    dominators: &'a DominatorTree,
    steps_left: usize,
    defining: Marks,
    live: Marks,
    walked: Marks,
    placed: Marks,
}

impl<'a> PhiPlacement<'a> {
    /// Prepares for a function. The phis that it has already count against its budget.
    pub fn new(function: &Function, cfg: &'a Cfg, dominators: &'a DominatorTree) -> Self {
        let phis = function.live_blocks().flat_map(|block| function.phis(block));
        let entries: usize = phis.map(|&phi| function.entries(phi).len()).sum();
        let spent = entries.saturating_mul(STEPS_FOR_PHI_ENTRY);
        let budget = STEPS_FOR_FUNCTION + STEPS_FOR_INSTRUCTION * function.instruction_count();
        let [defining, live, walked, placed] = [(); 4].map(|()| Marks::new(cfg));
        let steps_left = budget.saturating_sub(spent);
        PhiPlacement { cfg, dominators, steps_left, defining, live, walked, placed }
    }

    /// The frontiers of `definitions`, the frontiers of those, and so on, by rising id.
    pub fn iterated_frontier(&mut self, definitions: &[Block]) -> Vec<Block> {
        self.iterate_frontiers(definitions, |_, _| true)
    }

    /// The part of that frontier where the variable is live, or `None` if it is to stay in memory.
    /// `exposed_uses` are the blocks that read it before they assign it.
    pub fn pruned(&mut self, definitions: &[Block], exposed_uses: &[Block]) -> Option<Vec<Block>> {
        let own_steps = STEPS_FOR_MENTION * (definitions.len() + exposed_uses.len());
        let mut steps = self.steps_left + own_steps;
        let phis = self.mark_live_range(definitions, exposed_uses, &mut steps).and_then(|()| {
            let phis = self.iterate_frontiers(definitions, Marks::contains);
            let entries: usize = phis.iter().map(|&join| self.cfg.predecessors(join).len()).sum();
            steps = steps.checked_sub(STEPS_FOR_PHI_ENTRY * entries)?;
            Some(phis)
        });
        self.steps_left = self.steps_left.min(steps);
        phis
    }

    /// Walks back from the uses as far as the definitions. `None` if the steps run out.
    fn mark_live_range(
        &mut self,
        definitions: &[Block],
        exposed_uses: &[Block],
        steps: &mut usize,
    ) -> Option<()> {
        self.defining.clear();
        self.live.clear();
        for &block in definitions {
            self.defining.insert(block);
        }
        let mut pending = exposed_uses.to_vec();
        while let Some(block) = pending.pop() {
            if self.live.insert(block) {
                // The walk for the frontiers will come by here too, and is paid for now.
                let predecessors = self.cfg.predecessors(block);
                *steps =
                    steps.checked_sub(predecessors.len() + self.cfg.successors(block).len())?;
                pending.extend(predecessors.iter().filter(|&&from| !self.defining.contains(from)));
            }
        }
        Some(())
    }

    /// A phi is a definition too, so each block of a frontier joins the work list. The deepest
    /// definition goes first: what its walk has seen, that of a shallower one need not see again.
    fn iterate_frontiers(
        &mut self,
        definitions: &[Block],
        is_live: impl Fn(&Marks, Block) -> bool,
    ) -> Vec<Block> {
        self.walked.clear();
        self.placed.clear();
        let with_depth = |block: Block| (self.dominators.depth(block), block);
        let reachable = definitions.iter().copied().filter(|&block| self.cfg.is_reachable(block));
        let mut work_list: BinaryHeap<_> = reachable.map(with_depth).collect();
        let (mut phis, mut dominated) = (Vec::new(), Vec::new());
        while let Some((_, definition)) = work_list.pop() {
            dominated.push(definition);
            while let Some(block) = dominated.pop() {
                if !self.walked.insert(block) {
                    continue;
                }
                let successors = self.cfg.successors(block).iter().copied();
                for next in successors.filter(|&next| is_live(&self.live, next)) {
                    // The edge stays under the definition, or its target is in the frontier.
                    if next != definition && self.dominators.dominates(definition, next) {
                        dominated.push(next);
                    } else if self.placed.insert(next) {
                        phis.push(next);
                        work_list.push(with_depth(next));
                    }
                }
            }
        }
        phis.sort_unstable();
        phis
    }
}

/// A set of blocks that is emptied in constant time: a member bears the number of the round.
#[derive(Debug)]
struct Marks {
    rounds: Table<Block, u32>,
    round: u32,
}

impl Marks {
    fn new(cfg: &Cfg) -> Marks {
        Marks { rounds: Table::filled(cfg.block_count(), 0), round: 1 }
    }

    fn clear(&mut self) {
        self.round += 1;
    }

    /// Says whether the block is new to the set.
    fn insert(&mut self, block: Block) -> bool {
        std::mem::replace(&mut self.rounds[block], self.round) != self.round
    }

    fn contains(&self, block: Block) -> bool {
        self.rounds[block] == self.round
    }
}
