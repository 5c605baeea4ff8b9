//! The dominator tree, by Lengauer and Tarjan's algorithm with path compression: O(m log n).
//!
//! A block dominates another if every path from the entry to the other passes through it. The
//! tree is numbered in preorder, so that a subtree is an interval and dominance is two comparisons.
//! Nearest common dominators come from a sparse table of range minima over that order (Bender and
//! Farach-Colton), which is built when first asked for.

use std::sync::OnceLock;

use super::{Cfg, EdgeKind};
use crate::{Block, Table};
use cpu0_ids::Lists;

const NONE: u32 = u32::MAX;

/// Which blocks dominate which. Given [`Cfg::reversed`], which post-dominate which.
#[derive(Clone, Debug)]
pub struct DominatorTree {
    nodes: Table<Block, Node>,
    children: Lists<Block, Block>,
    preorder: Vec<Block>,
    /// Row `k`, entry `i`: the least number of a parent of the `2^k` blocks from number `i` on.
    least_parent: OnceLock<Vec<Vec<u32>>>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: Option<Block>,
    depth: u32,
    /// The subtree has the preorder numbers from `number` up to `number + size`.
    number: u32,
    size: u32,
}

impl DominatorTree {
    /// The tree of a graph's reachable blocks.
    pub fn new(cfg: &Cfg) -> DominatorTree {
        let dominators = immediate_dominators(cfg);
        let order = cfg.reverse_postorder();
        let parent_of = |block| cfg.preorder()[dominators[cfg.preorder_number(block)]];
        let edges: Vec<_> = order[1..].iter().map(|&block| (parent_of(block), block)).collect();

        let unnumbered = Node { parent: None, depth: 0, number: NONE, size: 1 };
        let mut nodes = Table::filled(cfg.block_count(), unnumbered);
        for &(parent, block) in edges.iter().rev() {
            nodes[block].parent = Some(parent);
            nodes[parent].size += nodes[block].size;
        }
        let children = Lists::from_pairs(cfg.block_count(), &edges);
        let mut preorder = order.to_vec();
        nodes[order[0]].number = 0;
        for &block in order {
            let Node { number, depth, .. } = nodes[block];
            preorder[number as usize] = block;
            let mut next = number + 1;
            for &child in children.get(block) {
                (nodes[child].number, nodes[child].depth) = (next, depth + 1);
                next += nodes[child].size;
            }
        }
        DominatorTree { nodes, children, preorder, least_parent: OnceLock::new() }
    }

    /// The immediate dominator. The entry and unreachable blocks have none.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent
    }

    /// The blocks that `block` immediately dominates, in reverse postorder.
    #[inline]
    pub fn children(&self, block: Block) -> &[Block] {
        self.children.get(block)
    }

    /// The number of blocks that strictly dominate `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// The reachable blocks, each followed by those that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// Whether `above` dominates `below`, in constant time. A reachable block dominates itself;
    /// an unreachable one neither dominates nor is dominated.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (above, below) = (self.nodes[above], self.nodes[below]);
        below.number != NONE
            && above.number <= below.number
            && below.number - above.number < above.size
    }

    /// The deepest block that dominates two reachable blocks, in constant time.
    pub fn nearest_common_dominator(&self, first: Block, second: Block) -> Block {
        if first == second {
            return first;
        }
        // Between the two in preorder lies a child of the answer, and nothing outside its subtree.
        let [first, second] = [first, second].map(|block| self.nodes[block].number as usize);
        let (start, end) = (first.min(second) + 1, first.max(second) + 1);
        let level = (end - start).ilog2();
        let row = &self.least_parent.get_or_init(|| self.range_minima())[level as usize];
        self.preorder[row[start].min(row[end - (1 << level)]) as usize]
    }

    fn range_minima(&self) -> Vec<Vec<u32>> {
        let parent_number =
            |&block: &Block| self.parent(block).map_or(0, |parent| self.nodes[parent].number);
        let mut rows: Vec<Vec<u32>> = vec![self.preorder.iter().map(parent_number).collect()];
        for level in 0..self.preorder.len().ilog2() as usize {
            let row = &rows[level];
            let pairs = row.iter().zip(&row[1 << level..]);
            rows.push(pairs.map(|(left, right)| *left.min(right)).collect());
        }
        rows
    }

    /// Whether every retreating edge is a back edge, so that every cycle has one way in.
    pub fn is_reducible(&self, cfg: &Cfg) -> bool {
        self.irreducible_edge(cfg, cfg.reverse_postorder()).is_none()
    }

    /// The first edge from one of these blocks that retreats, but is no back edge.
    pub fn irreducible_edge(&self, cfg: &Cfg, sources: &[Block]) -> Option<(Block, Block)> {
        cfg.edges_from(sources).find(|&(from, to)| {
            cfg.edge_kind(from, to) == EdgeKind::Retreating && !self.dominates(to, from)
        })
    }
}

/// Blocks go by their numbers in the depth-first search here, in the result too.
fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
    let count = cfg.preorder().len();
    let [best, semidominator] = [(); 2].map(|()| Vec::from_iter(0..count));
    let mut forest = Forest { ancestor: vec![None; count], best, semidominator, path: Vec::new() };
    let mut dominator = vec![0; count];
    // For each block, a linked list of the blocks whose semidominator it is.
    let (mut bucket, mut next_in_bucket) = (vec![None; count], vec![None; count]);
    for (number, &block) in cfg.preorder().iter().enumerate().skip(1).rev() {
        for &predecessor in cfg.predecessors(block) {
            let best = forest.evaluate(cfg.preorder_number(predecessor));
            forest.semidominator[number] =
                forest.semidominator[number].min(forest.semidominator[best]);
        }
        next_in_bucket[number] = bucket[forest.semidominator[number]].replace(number);
        let parent = cfg.search_parent(block).map_or(0, |parent| cfg.preorder_number(parent));
        forest.ancestor[number] = Some(parent);

        for waiting in std::iter::successors(bucket[parent].take(), |&it| next_in_bucket[it]) {
            let best = forest.evaluate(waiting);
            let is_bypassed = forest.semidominator[best] < forest.semidominator[waiting];
            dominator[waiting] = if is_bypassed { best } else { parent };
        }
    }
    for number in 1..count {
        if dominator[number] != forest.semidominator[number] {
            dominator[number] = dominator[dominator[number]];
        }
    }
    dominator
}

/// The part of the search tree that has been processed, with its paths compressed.
struct Forest {
    ancestor: Vec<Option<usize>>,
    /// The block with the least semidominator on the path up to, but without, `ancestor`.
    best: Vec<usize>,
    semidominator: Vec<usize>,
    /// The edges that are to be compressed, each from a block up to its ancestor.
    path: Vec<(usize, usize)>,
}

impl Forest {
    /// The block with the least semidominator between `start` and the root of its tree.
    fn evaluate(&mut self, start: usize) -> usize {
        let mut node = start;
        while let Some(above) = self.ancestor[node].filter(|&it| self.ancestor[it].is_some()) {
            self.path.push((node, above));
            node = above;
        }
        while let Some((node, above)) = self.path.pop() {
            if self.semidominator[self.best[above]] < self.semidominator[self.best[node]] {
                self.best[node] = self.best[above];
            }
            self.ancestor[node] = self.ancestor[above];
        }
        self.best[start]
    }
}
