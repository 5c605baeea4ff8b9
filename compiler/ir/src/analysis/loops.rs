//! The forest of natural loops.
//!
//! A back edge leads to a block that dominates its source. That block is a loop's *header*, and
//! the loop holds all that reaches one of its back edges without passing the header. A cycle with
//! several ways in, which `goto` can make, is no loop here, and so is left alone by loop passes.
//!
//! Headers are visited innermost first. A backward walk from the latches claims blocks, and steps
//! over each inner loop at its header, so the time is nearly linear.

use std::sync::OnceLock;

use itertools::Itertools;

use super::{Cfg, DominatorTree};
use crate::{Block, Id, Loop, Table};

/// The most levels of loops in a nest that counts as shallow.
const MOST_LEVELS: u32 = 24;

/// The loops of a function, and how they nest.
#[derive(Clone, Debug)]
pub struct LoopForest {
    loops: Table<Loop, LoopData>,
    innermost: Table<Block, Option<Loop>>,
}

#[derive(Clone, Debug)]
struct LoopData {
    header: Block,
    parent: Option<Loop>,
    children: Vec<Loop>,
    /// The number of loops around it, and the most levels of loops within it, both with itself.
    depth: u32,
    levels: u32,
    /// The loops inside this one have the ids from this one up to its own.
    first_descendant: Loop,
    /// The blocks that are in no loop inside it, each after its position in reverse postorder.
    own_blocks: Vec<(usize, Block)>,
    /// Listed only when asked for: in a deep nest, these lists together are quadratic.
    blocks: OnceLock<Vec<Block>>,
}

impl LoopData {
    fn new(header: Block, first_descendant: Loop) -> LoopData {
        let (parent, children, own_blocks, blocks) = Default::default();
        let (depth, levels) = (1, 1);
        LoopData { header, parent, children, depth, levels, first_descendant, own_blocks, blocks }
    }
}

impl LoopForest {
    /// Finds the loops.
    pub fn new(cfg: &Cfg, dominators: &DominatorTree) -> LoopForest {
        let innermost = Table::filled(cfg.block_count(), None);
        let mut forest = LoopForest { loops: Table::default(), innermost };
        let mut outermost = Table::default();
        for &header in dominators.preorder().iter().rev() {
            let is_latch = |&block: &Block| dominators.dominates(header, block);
            let latches = cfg.predecessors(header).iter().copied().filter(is_latch).collect_vec();
            if !latches.is_empty() {
                forest.discover(cfg, header, latches, &mut outermost);
            }
        }
        forest.renumber_in_postorder();
        for (position, &block) in cfg.reverse_postorder().iter().enumerate() {
            if let Some(id) = forest.innermost[block] {
                forest.loops[id].own_blocks.push((position, block));
            }
        }
        forest
    }

    /// `outermost` is a union-find forest that leads from a loop to the largest known around it.
    fn discover(
        &mut self,
        cfg: &Cfg,
        header: Block,
        mut pending: Vec<Block>,
        outermost: &mut Table<Loop, Loop>,
    ) {
        let id = self.loops.push(LoopData::new(header, Loop::new(0)));
        outermost.push(id);
        self.innermost[header] = Some(id);
        while let Some(block) = pending.pop() {
            let Some(mut inner) = self.innermost[block] else {
                self.innermost[block] = Some(id);
                pending.extend(cfg.predecessors(block));
                continue;
            };
            while outermost[inner] != inner {
                inner = std::mem::replace(&mut outermost[inner], id);
            }
            if inner != id {
                outermost[inner] = id;
                self.loops[inner].parent = Some(id);
                self.loops[id].levels = self.loops[id].levels.max(self.loops[inner].levels + 1);
                pending.extend(cfg.predecessors(self.loops[inner].header));
            }
        }
    }

    /// Gives the loops inside each loop the ids just below its own, siblings in program order.
    fn renumber_in_postorder(&mut self) {
        let mut size = Table::<Loop, usize>::filled(self.loops.len(), 1);
        for (id, data) in self.loops.iter() {
            if let Some(parent) = data.parent {
                size[parent] += size[id];
            }
        }
        let mut renamed: Table<Loop, Loop> = self.loops.keys().collect();
        let mut next_inside = Table::<Loop, usize>::filled(self.loops.len(), 0);
        let mut next_outside = 0;
        let mut loops = self.loops.clone();
        for (id, data) in self.loops.iter().rev() {
            let next = data.parent.map_or(&mut next_outside, |parent| &mut next_inside[parent]);
            let first = std::mem::replace(next, *next + size[id]);
            next_inside[id] = first;
            renamed[id] = Loop::new(first + size[id] - 1);
            let parent = data.parent.map(|parent| renamed[parent]);
            let depth = parent.map_or(1, |parent| loops[parent].depth + 1);
            loops[renamed[id]] =
                LoopData { parent, depth, first_descendant: Loop::new(first), ..data.clone() };
            if let Some(parent) = parent {
                loops[parent].children.push(renamed[id]);
            }
        }
        self.loops = loops;
        self.innermost.values_mut().flatten().for_each(|id| *id = renamed[*id]);
    }

    /// Every loop but the outer ones of a nest far deeper than people write, innermost first. To
    /// read all the blocks of each takes linear time.
    pub fn shallow(&self) -> impl DoubleEndedIterator<Item = Loop> {
        self.innermost_first().filter(|&id| self.loops[id].levels <= MOST_LEVELS)
    }

    /// Every loop, each before the one around it.
    pub fn innermost_first(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.loops.keys()
    }

    /// The number of loops.
    pub fn len(&self) -> usize {
        self.loops.len()
    }

    /// Whether there is no loop.
    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// The smallest loop that holds `block`. A block that is newer than the forest is in none.
    #[inline]
    pub fn loop_of(&self, block: Block) -> Option<Loop> {
        self.innermost.get(block).copied().flatten()
    }

    /// The number of loops that hold `block`.
    pub fn depth_of(&self, block: Block) -> u32 {
        self.loop_of(block).map_or(0, |id| self.loops[id].depth)
    }

    /// Whether `block` is in the loop, or in one inside it.
    #[inline]
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.loop_of(block).is_some_and(|it| (self.loops[id].first_descendant..=id).contains(&it))
    }

    /// The one block through which the loop is entered.
    #[inline]
    pub fn header(&self, id: Loop) -> Block {
        self.loops[id].header
    }

    /// Whether `block` is the header of a loop.
    pub fn is_header(&self, block: Block) -> bool {
        self.loop_of(block).is_some_and(|id| self.header(id) == block)
    }

    /// The loop around this one.
    pub fn parent(&self, id: Loop) -> Option<Loop> {
        self.loops[id].parent
    }

    /// The loops directly inside this one.
    pub fn children(&self, id: Loop) -> &[Loop] {
        &self.loops[id].children
    }

    /// Its blocks and those of the loops inside it, in reverse postorder, so the header first.
    pub fn blocks(&self, id: Loop) -> &[Block] {
        self.loops[id].blocks.get_or_init(|| {
            let nest = (self.loops[id].first_descendant.index()..=id.index()).map(Loop::new);
            let blocks = nest.flat_map(|inner| &self.loops[inner].own_blocks);
            blocks.sorted().map(|entry| entry.1).collect()
        })
    }

    /// Those of its blocks that are in no loop inside it, in the same order.
    pub fn own_blocks(&self, id: Loop) -> impl Iterator<Item = Block> {
        self.loops[id].own_blocks.iter().map(|entry| entry.1)
    }

    /// The sources of its back edges.
    pub fn latches(&self, id: Loop, cfg: &Cfg) -> Vec<Block> {
        let predecessors = cfg.predecessors(self.header(id)).iter().copied();
        predecessors.filter(|&block| self.contains(id, block)).collect()
    }

    /// The header's only predecessor outside the loop, if that leads nowhere else.
    pub fn preheader(&self, id: Loop, cfg: &Cfg) -> Option<Block> {
        let predecessors = cfg.predecessors(self.header(id)).iter().copied();
        let only = predecessors.filter(|&block| !self.contains(id, block)).exactly_one().ok()?;
        (cfg.successors(only).len() == 1).then_some(only)
    }

    /// The edges that leave it, each from a block inside to a block outside.
    pub fn exits(&self, id: Loop, cfg: &Cfg) -> Vec<(Block, Block)> {
        cfg.edges_from(self.blocks(id)).filter(|&(_, to)| !self.contains(id, to)).collect()
    }
}
