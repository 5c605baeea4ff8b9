//! The control-flow graph, with the orders of one depth-first search from the entry.
//!
//! Only reachable blocks take part: an unreachable block is nobody's predecessor. Two branches
//! from one block to another make one edge.

use crate::{Block, Function, Id, Table};
use cpu0_ids::Lists;

const UNREACHED: u32 = u32::MAX;

/// The edges between the reachable blocks of a function.
#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Lists<Block, Block>,
    predecessors: Lists<Block, Block>,
    preorder: Vec<Block>,
    reverse_postorder: Vec<Block>,
    visits: Table<Block, Visit>,
}

/// Where the search met a block.
#[derive(Clone, Copy, Debug)]
struct Visit {
    parent: Option<Block>,
    preorder: u32,
    reverse_postorder: u32,
}

/// What an edge is to the depth-first search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    /// The search followed it.
    Tree,
    /// To a descendant that the search reached by another way.
    Forward,
    /// To the block itself or an ancestor. It is a *back* edge if its target dominates its source.
    Retreating,
    /// To a block that is neither ancestor nor descendant.
    Cross,
}

impl Cfg {
    /// The graph of a function.
    pub fn new(function: &Function) -> Cfg {
        let mut edges = Vec::with_capacity(function.blocks.len() * 2);
        let mut last_source = Table::filled(function.blocks.len(), None);
        for block in function.live_blocks() {
            for target in function.ending(block).targets() {
                if last_source[target].replace(block) != Some(block) {
                    edges.push((block, target));
                }
            }
        }
        Cfg::from_edges(function.blocks.len(), function.entry(), edges)
    }

    /// Any graph of `count` nodes, given its distinct edges.
    pub fn from_edges(count: usize, entry: Block, mut edges: Vec<(Block, Block)>) -> Cfg {
        let unvisited = Visit { parent: None, preorder: UNREACHED, reverse_postorder: UNREACHED };
        let mut cfg = Cfg {
            successors: Lists::from_pairs(count, &edges),
            predecessors: Lists::from_pairs(0, &[]),
            preorder: Vec::with_capacity(count),
            reverse_postorder: Vec::with_capacity(count),
            visits: Table::filled(count, unvisited),
        };
        cfg.search(entry);
        edges.retain(|edge| cfg.is_reachable(edge.0));
        edges.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        cfg.predecessors = Lists::from_pairs(count, &edges);
        cfg
    }

    /// Takes successors last to first, so that reverse postorder has them first to last, as the
    /// source does.
    fn search(&mut self, entry: Block) {
        let mut stack = vec![(entry, self.successors(entry).len())];
        self.enter(entry, None);
        while let Some((block, remaining)) = stack.last_mut() {
            let block = *block;
            if *remaining == 0 {
                self.reverse_postorder.push(block);
                stack.pop();
                continue;
            }
            *remaining -= 1;
            let next = self.successors(block)[*remaining];
            if !self.is_reachable(next) {
                self.enter(next, Some(block));
                stack.push((next, self.successors(next).len()));
            }
        }
        self.reverse_postorder.reverse();
        for (position, &block) in self.reverse_postorder.iter().enumerate() {
            self.visits[block].reverse_postorder = position as u32;
        }
    }

    fn enter(&mut self, block: Block, parent: Option<Block>) {
        self.visits[block].parent = parent;
        self.visits[block].preorder = self.preorder.len() as u32;
        self.preorder.push(block);
    }

    /// The length that a table keyed by block needs.
    pub fn block_count(&self) -> usize {
        self.visits.len()
    }

    /// The distinct blocks that `block` branches to, in its terminator's order.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.get(block)
    }

    /// The distinct reachable blocks that branch to `block`.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block)
    }

    /// The edges that start at these blocks.
    pub fn edges_from(&self, sources: &[Block]) -> impl Iterator<Item = (Block, Block)> {
        sources.iter().flat_map(|&from| self.successors(from).iter().map(move |&to| (from, to)))
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.visits.get(block).is_some_and(|visit| visit.preorder != UNREACHED)
    }

    /// The reachable blocks, each before its successors except along retreating edges.
    #[inline]
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// The position of a reachable block in [`Cfg::reverse_postorder`].
    #[inline]
    pub fn position(&self, block: Block) -> usize {
        self.visits[block].reverse_postorder as usize
    }

    /// Whether a retreating edge leads to `block`, as one does to the header of a loop.
    pub fn closes_cycle(&self, block: Block) -> bool {
        self.predecessors(block).iter().any(|&from| self.position(from) >= self.position(block))
    }

    /// Classifies the edge from `from` to `to`.
    pub fn edge_kind(&self, from: Block, to: Block) -> EdgeKind {
        let (source, target) = (self.visits[from], self.visits[to]);
        if target.reverse_postorder <= source.reverse_postorder {
            EdgeKind::Retreating
        } else if target.parent == Some(from) {
            EdgeKind::Tree
        } else if target.preorder > source.preorder {
            EdgeKind::Forward
        } else {
            EdgeKind::Cross
        }
    }

    /// The graph with every edge turned round, whose dominators are this graph's post-dominators.
    ///
    /// Its entry is a new node, `Block::new(self.block_count())`, that stands for leaving the
    /// function. It leads to each block without successors, and into each loop that has no way out.
    pub fn reversed(&self) -> Cfg {
        let exit = Block::new(self.block_count());
        let mut edges = Vec::new();
        let mut leaves = Table::filled(self.block_count(), false);
        let postorder = || self.reverse_postorder.iter().rev().copied();
        let ends = postorder().filter(|&block| self.successors(block).is_empty());
        for root in ends.chain(postorder()) {
            if std::mem::replace(&mut leaves[root], true) {
                continue;
            }
            edges.push((exit, root));
            let mut pending = vec![root];
            while let Some(block) = pending.pop() {
                for &predecessor in self.predecessors(block) {
                    edges.push((block, predecessor));
                    if !std::mem::replace(&mut leaves[predecessor], true) {
                        pending.push(predecessor);
                    }
                }
            }
        }
        Cfg::from_edges(self.block_count() + 1, exit, edges)
    }

    pub(super) fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    pub(super) fn preorder_number(&self, block: Block) -> usize {
        self.visits[block].preorder as usize
    }

    pub(super) fn search_parent(&self, block: Block) -> Option<Block> {
        self.visits[block].parent
    }
}
