//! The loops of a function, with the questions that the passes ask about them.

use std::rc::Rc;

use cpu0_ir::analysis::{Analyses, Cfg, DominatorTree, Homes, LoopForest, defining_blocks};
use cpu0_ir::{Block, Function, Loop, Set, Symbols, Value};

use crate::support::is_observable;

/// The loops of a function, as they were when a pass began.
pub(super) struct Nest {
    pub(super) cfg: Rc<Cfg>,
    pub(super) dominators: Rc<DominatorTree>,
    pub(super) loops: Rc<LoopForest>,
    pub(super) homes: Homes,
}

/// A loop with one way in and one way round.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) id: Loop,
    pub(super) preheader: Block,
    pub(super) header: Block,
    pub(super) latch: Block,
}

impl Nest {
    /// `None` if there is no loop.
    pub(super) fn new(function: &Function, analyses: &mut Analyses) -> Option<Nest> {
        let loops = Some(analyses.loops(function)).filter(|loops| !loops.is_empty())?;
        let (cfg, dominators) = (analyses.cfg(function), analyses.dominators(function));
        Some(Nest { cfg, dominators, loops, homes: defining_blocks(function) })
    }

    pub(super) fn preheader(&self, id: Loop) -> Option<Block> {
        self.loops.preheader(id, &self.cfg)
    }

    pub(super) fn shape(&self, id: Loop) -> Option<Shape> {
        let [latch] = self.loops.latches(id, &self.cfg)[..] else { return None };
        let shape =
            Shape { id, preheader: self.preheader(id)?, header: self.loops.header(id), latch };
        (self.loops.loop_of(latch) == Some(id)).then_some(shape)
    }

    /// Whether a value is defined outside the loop. One that is newer than `homes` must be.
    pub(super) fn is_invariant(&self, id: Loop, value: Value) -> bool {
        self.homes.get(value).copied().flatten().is_none_or(|home| !self.loops.contains(id, home))
    }

    /// The instructions of a loop and of those inside it, each after its operands but for phis.
    pub(super) fn instructions(&self, function: &Function, id: Loop) -> Vec<Value> {
        self.loops.blocks(id).iter().flat_map(|&block| &function[block]).copied().collect()
    }

    /// The block of an instruction.
    pub(super) fn home(&self, instruction: Value) -> Block {
        self.homes[instruction].expect("an instruction stands in a block")
    }

    /// The instructions that are sure to run once the loop is entered, before anything can be seen
    /// from outside the program. If one of them faults, it may as well fault in the preheader.
    pub(super) fn certain_to_run(
        &self,
        function: &Function,
        symbols: &Symbols,
        id: Loop,
    ) -> Set<Value> {
        let exiting = self.loops.exits(id, &self.cfg).into_iter().map(|edge| edge.0);
        let ends = self.loops.latches(id, &self.cfg).into_iter().chain(exiting);
        let last =
            ends.reduce(|first, second| self.dominators.nearest_common_dominator(first, second));
        // Up to the first inner cycle, whatever runs earlier is listed earlier. That cycle may never end.
        let cycle = self.loops.blocks(id)[1..].iter().find(|&&it| self.cfg.closes_cycle(it));
        let horizon = cycle.map_or(usize::MAX, |&block| self.cfg.position(block));
        (self.instructions(function, id).into_iter())
            .take_while(|&value| self.cfg.position(self.home(value)) <= horizon)
            .take_while(|&value| !is_observable(function, symbols, value))
            .filter(|&it| last.is_some_and(|last| self.dominators.dominates(self.home(it), last)))
            .collect()
    }
}
