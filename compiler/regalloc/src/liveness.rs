//! The live range of every variable, by path exploration (Brandner and others, 2011).
//!
//! One variable at a time, walk backwards from each use until a definition. No block holds a set,
//! so the work is the size of the answer, and a variable that stays in one block costs next to
//! nothing.
//!
//! That answer is itself too large where thousands of values cross thousands of blocks. So the walks
//! share an allowance, and a variable that would overdraw it gets no range: it will live in memory.

use cpu0_ids::{Lists, Table};

use crate::flow::Flow;
use crate::ids::{Block, Edge, Instruction, Variable};
use crate::position::{LiveRange, Point, Segment};

/// The steps that a variable may take for each of its events, even when the allowance is spent.
const STEPS_PER_EVENT: usize = 16;
/// A long range is work for the allocator even within one block, so this many points count as a step.
const POINTS_PER_STEP: usize = 32;

/// Something that happens to a variable.
#[derive(Clone, Copy)]
pub(crate) enum Event {
    /// The value is needed at this point.
    Read(Point),
    /// A new value occupies these points, even if nothing reads it.
    Write(Segment),
    /// A phi gives it a new value on this edge.
    Arrive(Edge),
}

/// `events` holds each variable's reads and writes in the order of the function. The answer
/// is `None` for a variable whose range is too large to find.
pub(crate) fn live_ranges(
    flow: &Flow,
    events: &Lists<Variable, Event>,
) -> Table<Variable, Option<LiveRange>> {
    const NOBODY: Variable = Variable(u32::MAX);
    let function = flow.function;
    let mut explorer = Explorer {
        flow,
        variable: NOBODY,
        steps_left: function.liveness_allowance,
        last_write: Table::filled(function.blocks.len(), (NOBODY, 0)),
        live_in: Table::filled(function.blocks.len(), NOBODY),
        live_out: Table::filled(function.blocks.len(), NOBODY),
        arrives: Table::filled(function.edges.len(), NOBODY),
        pending: Vec::new(),
        segments: Vec::new(),
    };
    function.variables().map(|variable| explorer.explore(variable, events.get(variable))).collect()
}

/// The tables are stamped with the variable that they speak of, and so are never cleared.
struct Explorer<'a> {
    flow: &'a Flow<'a>,
    variable: Variable,
    steps_left: usize,
    last_write: Table<Block, (Variable, Point)>,
    live_in: Table<Block, Variable>,
    live_out: Table<Block, Variable>,
    arrives: Table<Edge, Variable>,
    /// Blocks that the variable enters alive, whose predecessors are still to be visited.
    pending: Vec<Block>,
    segments: Vec<Segment>,
}

impl Explorer<'_> {
    fn explore(&mut self, variable: Variable, events: &[Event]) -> Option<LiveRange> {
        self.variable = variable;
        self.steps_left += STEPS_PER_EVENT * events.len();
        self.pending.clear();
        self.segments.clear();
        // A value that nothing reads needs a place only if an instruction itself writes it.
        let needs_place = events.iter().any(|event| match event {
            Event::Read(_) => true,
            Event::Write(points) => points.end == Instruction::at(points.start).end_point(),
            Event::Arrive(_) => false,
        });
        if !needs_place {
            return Some(LiveRange::default());
        }
        for &event in events {
            match event {
                Event::Read(point) => self.extend_to(self.flow.block_at(point), point + 1),
                Event::Write(points) => {
                    self.last_write[self.flow.block_at(points.start)] = (variable, points.start);
                    self.segments.push(points);
                }
                Event::Arrive(edge) => {
                    self.arrives[edge] = variable;
                    self.segments.push(Segment::point(self.flow.edges[edge].ends.1));
                }
            }
        }
        while let Some(block) = self.pending.pop() {
            self.spend(self.flow.edges_into(block).len())?;
            for &edge in self.flow.edges_into(block) {
                let source = self.flow.function.edges[edge].from;
                if self.arrives[edge] != variable && self.live_out[source] != variable {
                    self.live_out[source] = variable;
                    // Splitting will look at the block's other edges too.
                    self.spend(self.flow.function.edges_from(source).len() - 1)?;
                    self.extend_to(source, self.flow.points_of(source).end);
                }
            }
        }
        self.segments.sort_unstable();
        let range: LiveRange = self.segments.iter().copied().collect();
        self.spend(range.size() as usize / POINTS_PER_STEP)?;
        Some(range)
    }

    /// Fails if the allowance is too small, and then leaves nothing of it.
    fn spend(&mut self, steps: usize) -> Option<()> {
        let left = self.steps_left.checked_sub(steps);
        self.steps_left = left.unwrap_or(0);
        left.map(|_| ())
    }

    /// Makes the variable live from its latest write in the block, or else from the block's start.
    fn extend_to(&mut self, block: Block, end: Point) {
        let start = match self.last_write[block] {
            (variable, point) if variable == self.variable => point,
            _ => {
                if std::mem::replace(&mut self.live_in[block], self.variable) != self.variable {
                    self.pending.push(block);
                }
                self.flow.points_of(block).start
            }
        };
        // The walk mostly goes through neighbouring blocks, so merging now leaves little to sort.
        let mut segment = Segment::new(start, end);
        while let Some(last) =
            self.segments.pop_if(|last| last.start <= segment.end && segment.start <= last.end)
        {
            segment = segment.hull(last);
        }
        self.segments.push(segment);
    }
}
