//! The passes over natural loops, and the facts about loops that they share.
//!
//! Each pass handles all the loops of a function from one set of analyses, and mends SSA form once
//! at its end, so its time does not grow with the square of the number of loops.

pub(crate) mod dead_loops;
mod duplicate;
pub(crate) mod induction;
pub(crate) mod licm;
mod linear;
pub(crate) mod preheaders;
pub(crate) mod promote_memory;
mod recurrences;
pub(crate) mod rotate;
mod trip_count;
pub(crate) mod unroll;
pub(crate) mod unroll_pairs;

use std::rc::Rc;

use cpu0_ir::analysis::{Analyses, Cfg, DominatorTree, EdgeKind, LoopForest, defining_blocks};
use cpu0_ir::{Block, Function, Loop, Symbols, Table, Value};

use crate::support::is_observable;

/// The loops of a function, as they were when a pass began.
struct Nest {
    cfg: Rc<Cfg>,
    dominators: Rc<DominatorTree>,
    loops: Rc<LoopForest>,
    homes: Table<Value, Option<Block>>,
}

/// A loop with one way in and one way round.
#[derive(Clone, Copy, Debug)]
struct Shape {
    id: Loop,
    preheader: Block,
    header: Block,
    latch: Block,
}

impl Nest {
    /// `None` if there is no loop.
    fn new(function: &Function, analyses: &mut Analyses) -> Option<Nest> {
        let loops = Some(analyses.loops(function)).filter(|loops| !loops.is_empty())?;
        let (cfg, dominators) = (analyses.cfg(function), analyses.dominators(function));
        Some(Nest { cfg, dominators, loops, homes: defining_blocks(function) })
    }

    fn preheader(&self, id: Loop) -> Option<Block> {
        self.loops.preheader(id, &self.cfg)
    }

    fn shape(&self, id: Loop) -> Option<Shape> {
        let [latch] = self.loops.latches(id, &self.cfg)[..] else { return None };
        let shape =
            Shape { id, preheader: self.preheader(id)?, header: self.loops.header(id), latch };
        (self.loops.loop_of(latch) == Some(id)).then_some(shape)
    }

    /// Whether a value is defined outside the loop. One that is newer than `homes` must be.
    fn is_invariant(&self, id: Loop, value: Value) -> bool {
        self.homes.get(value).copied().flatten().is_none_or(|home| !self.loops.contains(id, home))
    }

    /// The instructions of a loop and of those inside it, each after its operands but for phis.
    fn instructions<'a>(
        &'a self,
        function: &'a Function,
        id: Loop,
    ) -> impl Iterator<Item = (Block, Value)> {
        self.loops
            .blocks(id)
            .iter()
            .flat_map(|&block| function[block].iter().map(move |&value| (block, value)))
    }

    /// The instructions that are sure to run once the loop is entered, before anything can be seen
    /// from outside the program. If one of them faults, it may as well fault in the preheader.
    fn certain_to_run(
        &self,
        function: &Function,
        symbols: &Symbols,
        id: Loop,
    ) -> cpu0_ir::Set<Value> {
        let exiting = self.loops.exits(id, &self.cfg).into_iter().map(|edge| edge.0);
        let ends = self.loops.latches(id, &self.cfg).into_iter().chain(exiting);
        let last =
            ends.reduce(|first, second| self.dominators.nearest_common_dominator(first, second));
        // Up to the first inner cycle, whatever runs earlier is listed earlier. That cycle may never end.
        let closes_cycle = |&block: &Block| {
            let retreats = |&from| self.cfg.edge_kind(from, block) == EdgeKind::Retreating;
            block != self.loops.header(id) && self.cfg.predecessors(block).iter().any(retreats)
        };
        let horizon = self.loops.blocks(id).iter().copied().find(closes_cycle);
        self.instructions(function, id)
            .take_while(|&(block, _)| {
                horizon.is_none_or(|horizon| self.cfg.position(block) <= self.cfg.position(horizon))
            })
            .take_while(|&(_, value)| !is_observable(function, symbols, value))
            .filter(|&(block, _)| last.is_some_and(|last| self.dominators.dominates(block, last)))
            .map(|(_, value)| value)
            .collect()
    }
}
