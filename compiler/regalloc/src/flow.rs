//! What the heuristics know about control flow: predecessors, loops, and the price of code.
//!
//! Every price is in executed instructions for each run of the function.

use cpu0_ids::{Lists, Table};

use crate::function::Function;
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
    edges: Table<Edge, EdgeFacts>,
    loops: Table<Loop, LoopFacts>,
}

struct EdgeFacts {
    ends: (Point, Point),
    frequency: f32,
    price: f32,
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
        let arrivals: Vec<_> = function.edges().map(|edge| (function.target(edge), edge)).collect();
        let predecessors = Lists::from_pairs(function.block_count(), &arrivals);
        let points_of = |block| {
            Segment::new(
                function.first_of(block).gap_point(),
                function.terminator_of(block).end_point(),
            )
        };
        let block_points = function.blocks().map(points_of).collect();
        let mut flow = Self {
            function,
            predecessors,
            block_points,
            edges: Table::default(),
            loops: Table::default(),
        };
        flow.measure_edges();
        flow.measure_loops();
        flow
    }

    /// An edge that is its target's only way in runs as often as the target. The other edges of a
    /// block share what is left.
    fn measure_edges(&mut self) {
        let function = self.function;
        for block in function.blocks() {
            let (mut left, mut sharers) = (function.frequency(block), 0.0);
            for target in function.edges_from(block).map(|edge| function.target(edge)) {
                if self.is_join(target) {
                    sharers += 1.0
                } else {
                    left -= function.frequency(target)
                }
            }
            let share = left.max(function.frequency(block) / 64.0) / f32::max(sharers, 1.0);
            for target in function.edges_from(block).map(|edge| function.target(edge)) {
                let limit = if self.is_join(target) { share } else { function.frequency(block) };
                let frequency = limit.min(function.frequency(target));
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
        for id in function.loops() {
            let depth = self.depth(function.parent_loop(id)) + 1;
            self.loops.push(LoopFacts {
                extent: Segment::new(Point::MAX, 0),
                entry_price: 0.0,
                depth,
            });
        }
        for block in function.blocks() {
            let points = self.points_of(block);
            for around in function.loops_around(block) {
                let extent = &mut self.loops[around].extent;
                *extent = Segment::new(extent.start.min(points.start), points.end);
            }
        }
        for edge in function.edges() {
            let (source, target) = (function.source(edge), function.target(edge));
            let common =
                self.common_loop(function.innermost_loop(source), function.innermost_loop(target));
            for entered in
                function.loops_around(target).take_while(|&around| Some(around) != common)
            {
                self.loops[entered].entry_price += self.edge_price(edge);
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
        self.function.block_of(Instruction::at(point))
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

    /// The last point before an edge, and the first one after it.
    pub fn ends_of(&self, edge: Edge) -> (Point, Point) {
        self.edges[edge].ends
    }

    /// The price of one instruction in a block.
    pub fn price(&self, block: Block) -> f32 {
        self.function.frequency(block) + SIZE_PRICE
    }

    pub fn price_at(&self, point: Point) -> f32 {
        self.price(self.block_at(point))
    }

    pub fn edge_frequency(&self, edge: Edge) -> f32 {
        self.edges[edge].frequency
    }

    /// The price of one instruction on an edge.
    pub fn edge_price(&self, edge: Edge) -> f32 {
        self.edges[edge].price
    }

    pub fn facts(&self, of: Loop) -> LoopFacts {
        self.loops[of]
    }

    pub fn depth(&self, of: Option<Loop>) -> u32 {
        of.map_or(0, |of| self.facts(of).depth)
    }

    /// The innermost loop that contains both; `None` stands for the whole function.
    pub fn common_loop(&self, mut first: Option<Loop>, mut second: Option<Loop>) -> Option<Loop> {
        while first != second {
            let deeper =
                if self.depth(first) > self.depth(second) { &mut first } else { &mut second };
            *deeper = deeper.and_then(|inner| self.function.parent_loop(inner));
        }
        first
    }
}
