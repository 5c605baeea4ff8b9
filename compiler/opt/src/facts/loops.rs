//! The facts about phis, found by abstract interpretation (Cousot and Cousot).
//!
//! A round walks the function under a *hypothesis* about each phi that closes a cycle, at first
//! that it only ever has its initial value. Where a retreating edge brings more, the hypothesis is
//! widened, in steps so large that few rounds are needed. Once all hypotheses hold, what arrives at
//! each phi is a sound result, and often sharper than the hypothesis was.

use cpu0_ir::analysis::{Analyses, Cfg};
use cpu0_ir::{Block, Function, Value};
use rustc_hash::FxHashMap;

use super::{Facts, Knowledge, low_bits};
use crate::support::PhiInputs;

/// From this round on, a hypothesis that fails is given up.
const PATIENCE: u32 = 4;

/// In this round there are no hypotheses left to fail.
const LAST_ROUND: u32 = 7;

pub(crate) type PhiFacts = FxHashMap<Value, Facts>;

/// The facts about each phi of an integer type.
pub(crate) fn facts_of_phis(function: &Function, analyses: &mut Analyses) -> PhiFacts {
    let (cfg, dominators) = (&*analyses.cfg(function), analyses.dominators(function));
    let inputs = &PhiInputs::new(function);
    let refuted = inputs.any(|phi| function.ty(phi).is_integer());
    let (knowledge, hypotheses, arriving, round) = Default::default();
    let mut solver =
        Solver { function, cfg, inputs, knowledge, hypotheses, arriving, round, refuted };
    while std::mem::take(&mut solver.refuted) {
        solver.round += 1;
        solver.arriving.clear();
        for &block in dominators.preorder() {
            solver.knowledge.enter(function, cfg, block, dominators.depth(block));
            solver.interpret(block);
            solver.leave(block);
        }
    }
    solver.arriving
}

struct Solver<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    inputs: &'a PhiInputs,
    knowledge: Knowledge,
    hypotheses: PhiFacts,
    arriving: PhiFacts,
    round: u32,
    refuted: bool,
}

impl Solver<'_> {
    fn interpret(&mut self, block: Block) {
        let Solver { function, cfg, .. } = *self;
        let closes_cycle = cfg.closes_cycle(block);
        for &value in function[block].iter().filter(|&&value| function.ty(value).is_integer()) {
            let ty = function.ty(value);
            let facts = if !function[value].is_phi() {
                self.knowledge.of_result(function, &function[value], ty)
            } else if closes_cycle {
                let has_hope = self.round < LAST_ROUND;
                let initial = if has_hope { self.arriving[&value] } else { Facts::unknown(ty) };
                let hypothesis = self.hypotheses.entry(value).or_insert(initial);
                *hypothesis = hypothesis.or_else(initial);
                *hypothesis
            } else {
                self.arriving[&value]
            };
            self.knowledge.define(value, facts);
        }
    }

    /// Sends the facts at the end of a block along its edges.
    fn leave(&mut self, block: Block) {
        let Solver { function, cfg, inputs, .. } = *self;
        for edge in inputs.from(block).chunk_by(|first, second| first.block == second.block) {
            let mark = self.knowledge.mark();
            self.knowledge.assume_edge(function, block, edge[0].block);
            for input in edge.iter().filter(|input| function.ty(input.phi).is_integer()) {
                let facts = self.knowledge.of(function, input.value(function));
                let arriving = self.arriving.entry(input.phi).or_insert(facts);
                *arriving = arriving.or_else(facts);
                if cfg.position(input.block) <= cfg.position(block)
                    && let Some(hypothesis) = self.hypotheses.get_mut(&input.phi)
                    && hypothesis.or_else(facts) != *hypothesis
                {
                    let (wider, any) = (widen(*hypothesis, facts), Facts::unknown(facts.ty));
                    *hypothesis = if self.round < PATIENCE { wider } else { any };
                    self.refuted = true;
                }
            }
            self.knowledge.forget_since(mark);
        }
    }
}

/// A bound that moves goes to one short of the type's limit, which is all that `i < n` says about
/// `i`, and enough to show that `i + 1` does not wrap. A falling bound tries 0 first. Of the bits,
/// only the known low ones stay.
fn widen(old: Facts, new: Facts) -> Facts {
    let (both, limits) = (old.or_else(new), Facts::unknown(old.ty));
    let min = match both.min {
        min if min == old.min => min,
        0.. => 0,
        min => min.min(limits.min + 1),
    };
    let max = if both.max == old.max { old.max } else { both.max.max(limits.max - 1) };
    let low = low_bits((both.zeros | both.ones).trailing_ones());
    let range = Facts::between(old.ty, min.into(), max.into());
    let (zeros, ones) = (both.zeros & (range.zeros | low), both.ones & (range.ones | low));
    Facts { zeros, ones, ..range }
}
