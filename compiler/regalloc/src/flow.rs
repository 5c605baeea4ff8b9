//! What the heuristics know about control flow: predecessors, loops, and the price of code.
//!
//! Every price is in executed instructions for each run of the function.

use cpu0_ids::{Lists, Table};

use crate::function::{EdgeData, Function};
use crate::ids::{Block, Edge, Instruction, Loop};
use crate::position::{Point, Segment};

/// What an instruction costs by merely existing. It settles ties in favour of less code.
const SIZE_PRICE: f32 = 0.02;
/// Code on a critical edge may also need a jump, which the code of several values shares.
const CRITICAL_EDGE_FACTOR: f32 = 1.5;

pub(crate) struct Flow<'a> {
    pub function: &'a Function,
    predecessors: Lists<Block, Edge>,
    block_points: Table<Block, Segment>,
    pub edges: Table<Edge, EdgeFacts>,
    pub loops: Table<Loop, LoopFacts>,
}

pub(crate) struct EdgeFacts {
    /// The last point before the edge, and the first one after it.
    pub ends: (Point, Point),
    pub frequency: f32,
    /// The price of one instruction on it.
    pub price: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct LoopFacts {
    /// From the loop's first block to its last.
    pub extent: Segment,
    /// The price of one instruction on each way in.
    pub entry_price: f32,
    /// 1 for an outermost loop.
    pub depth: u32,
}

impl<'a> Flow<'a> {
    pub fn new(function: &'a Function) -> Self {
        let arrivals: Vec<_> = function.edges.iter().map(|(edge, data)| (data.to, edge)).collect();
        let predecessors = Lists::from_pairs(function.blocks.len(), &arrivals);
        let points_of = |block| {
            let (first, last) = (function.first_of(block), function.terminator_of(block));
            Segment::new(first.gap_point(), last.end_point())
        };
        let block_points = function.blocks.keys().map(points_of).collect();
        let (edges, loops) = Default::default();
        let mut flow = Self { function, predecessors, block_points, edges, loops };
        flow.measure_edges();
        flow.measure_loops();
        flow
    }

    /// An edge that is its target's only way in runs as often as the target. The other edges of a
    /// block share what is left.
    fn measure_edges(&mut self) {
        let function = self.function;
        for block in function.blocks.keys() {
            let own = function.blocks[block].frequency;
            let targets = || function.edges_from(block).map(|edge| function.edges[edge].to);
            let alone = targets().filter(|&target| !self.is_join(target));
            let left = alone.fold(own, |left, target| left - function.blocks[target].frequency);
            let sharers = targets().filter(|&target| self.is_join(target)).count();
            let share = left.max(own / 64.0) / sharers.max(1) as f32;
            for target in targets() {
                let limit = if self.is_join(target) { share } else { own };
                let frequency = limit.min(function.blocks[target].frequency);
                let is_critical = function.edges_from(block).len() > 1 && self.is_join(target);
                let price =
                    (frequency + SIZE_PRICE) * if is_critical { CRITICAL_EDGE_FACTOR } else { 1.0 };
                let ends = (self.points_of(block).end - 1, self.points_of(target).start);
                self.edges.push(EdgeFacts { ends, frequency, price });
            }
        }
    }

    fn measure_loops(&mut self) {
        let function = self.function;
        for id in function.loop_parents.keys() {
            let depth = self.depth(function.loop_parents[id]) + 1;
            let extent = Segment::new(Point::MAX, 0);
            self.loops.push(LoopFacts { extent, entry_price: 0.0, depth });
        }
        for block in function.blocks.keys() {
            let points = self.points_of(block);
            for around in function.loops_around(block) {
                let extent = &mut self.loops[around].extent;
                *extent = Segment::new(extent.start.min(points.start), points.end);
            }
        }
        for (edge, &EdgeData { from, to, .. }) in function.edges.iter() {
            let [outside, inside] = [from, to].map(|block| function.blocks[block].innermost_loop);
            let common = self.common_loop(outside, inside);
            for entered in function.loops_around(to).take_while(|&it| Some(it) != common) {
                self.loops[entered].entry_price += self.edges[edge].price;
            }
        }
    }

    pub fn edges_into(&self, block: Block) -> &[Edge] {
        self.predecessors.get(block)
    }

    pub fn is_join(&self, block: Block) -> bool {
        self.edges_into(block).len() > 1
    }

    pub fn points_of(&self, block: Block) -> Segment {
        self.block_points[block]
    }

    pub fn block_at(&self, point: Point) -> Block {
        self.function.instructions[Instruction::at(point)].block
    }

    /// Whether the points lie in one block.
    pub fn is_local(&self, points: Segment) -> bool {
        self.block_at(points.start) == self.block_at(points.end - 1)
    }

    /// A live range, cut where blocks end.
    pub fn by_block(&self, range: &[Segment]) -> impl Iterator<Item = (Block, Segment)> {
        range.iter().flat_map(move |&segment| {
            let blocks =
                (self.block_at(segment.start).0..=self.block_at(segment.end - 1).0).map(Block);
            blocks.map(move |block| (block, segment.intersection(self.points_of(block))))
        })
    }

    /// The price of one instruction in a block.
    pub fn price(&self, block: Block) -> f32 {
        self.function.blocks[block].frequency + SIZE_PRICE
    }

    pub fn price_at(&self, point: Point) -> f32 {
        self.price(self.block_at(point))
    }

    pub fn depth(&self, of: Option<Loop>) -> u32 {
        of.map_or(0, |of| self.loops[of].depth)
    }

    /// The innermost loop that contains both; `None` stands for the whole function.
    pub fn common_loop(&self, mut first: Option<Loop>, mut second: Option<Loop>) -> Option<Loop> {
        while first != second {
            let deeper =
                if self.depth(first) > self.depth(second) { &mut first } else { &mut second };
            *deeper = deeper.and_then(|inner| self.function.loop_parents[inner]);
        }
        first
    }
}
