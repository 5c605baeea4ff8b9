//! The one solver of dataflow problems: Kildall's iteration, in Kam and Ullman's order.
//!
//! A client states a [`Problem`]. The solver sweeps the blocks in reverse postorder, revisiting
//! only those whose inputs changed, until nothing does. A backward problem is the same iteration
//! on the reversed graph. A block that has not been visited yet counts as the top of the lattice,
//! so the result is the greatest fixed point and a client need not spell "everything" out.

use std::collections::BTreeSet;

use super::Cfg;
use crate::{Block, Function, Table, Value};

/// Which way facts flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the entry, along the edges.
    Forward,
    /// From the exits, against the edges. An endless loop counts as having an exit.
    Backward,
}

/// A dataflow problem. The solver ends if the lattice has finite height and transfer is monotone.
pub trait Problem {
    /// The domain: what is known at one point.
    type Fact: Clone + PartialEq;
    /// Which way facts flow.
    const DIRECTION: Direction;

    /// What holds where the flow starts.
    fn boundary(&self) -> Self::Fact;
    /// Weakens `fact` to what also holds given `other`, where two paths join.
    fn meet(&self, fact: &mut Self::Fact, other: &Self::Fact);
    /// Carries `fact` across one instruction, in the problem's direction.
    fn transfer(&self, instruction: Value, fact: &mut Self::Fact);
    /// Carries `fact` across an edge of the CFG, where phis read their operands.
    fn transfer_edge(&self, _from: Block, _to: Block, _fact: &mut Self::Fact) {}
}

/// The facts at both ends of each block.
#[derive(Clone, Debug)]
pub struct Solution<Fact> {
    direction: Direction,
    /// What flows into each block, and what flows out of it.
    facts: Table<Block, Option<(Fact, Fact)>>,
}

/// Finds the fixed point.
pub fn solve<P: Problem>(problem: &P, function: &Function, cfg: &Cfg) -> Solution<P::Fact> {
    solve_observed(problem, function, cfg, |_| {})
}

/// Finds the fixed point, and shows `observer` the state after each sweep.
pub fn solve_observed<P: Problem>(
    problem: &P,
    function: &Function,
    cfg: &Cfg,
    mut observer: impl FnMut(&Solution<P::Fact>),
) -> Solution<P::Fact> {
    let reversed = (P::DIRECTION == Direction::Backward).then(|| cfg.reversed());
    let graph = reversed.as_ref().unwrap_or(cfg);
    let mut solution =
        Solution { direction: P::DIRECTION, facts: Table::filled(cfg.block_count(), None) };
    // The work list holds the blocks whose input may have changed, by their place in the order.
    let order = graph.reverse_postorder();
    let mut work_list: BTreeSet<usize> =
        (0..order.len()).filter(|&position| cfg.is_reachable(order[position])).collect();
    while !work_list.is_empty() {
        // One sweep. What a retreating edge changes has to wait for the next.
        let mut reached = 0;
        while let Some(&position) = work_list.range(reached..).next() {
            work_list.remove(&position);
            reached = position + 1;
            let block = order[position];
            let input = solution.meet_over_sources(problem, graph, block);
            let mut output = input.clone();
            in_flow_order::<P>(&function[block], |value| problem.transfer(value, &mut output));
            if solution.facts[block].as_ref().is_none_or(|old| old.1 != output) {
                work_list.extend(graph.successors(block).iter().map(|&next| graph.position(next)));
            }
            solution.facts[block] = Some((input, output));
        }
        observer(&solution);
    }
    solution
}

fn in_flow_order<P: Problem>(instructions: &[Value], visit: impl FnMut(Value)) {
    match P::DIRECTION {
        Direction::Forward => instructions.iter().copied().for_each(visit),
        Direction::Backward => instructions.iter().rev().copied().for_each(visit),
    }
}

impl<Fact: Clone> Solution<Fact> {
    /// The meet over the sources of a block that have been visited.
    fn meet_over_sources<P: Problem<Fact = Fact>>(
        &self,
        problem: &P,
        graph: &Cfg,
        block: Block,
    ) -> Fact {
        let arriving = graph.predecessors(block).iter().filter_map(|&source| {
            // The reversed graph's entry stands for leaving the function, and is no block.
            let Some(facts) = self.facts.get(source) else { return Some(problem.boundary()) };
            let mut fact = facts.as_ref()?.1.clone();
            match P::DIRECTION {
                Direction::Forward => problem.transfer_edge(source, block, &mut fact),
                Direction::Backward => problem.transfer_edge(block, source, &mut fact),
            }
            Some(fact)
        });
        let meet = |mut fact, other| {
            problem.meet(&mut fact, &other);
            fact
        };
        arriving.reduce(meet).unwrap_or_else(|| problem.boundary())
    }

    /// What holds before a block's first instruction. An unreachable block has no fact.
    pub fn at_entry(&self, block: Block) -> Option<&Fact> {
        let (input, output) = self.facts.get(block)?.as_ref()?;
        Some(if self.direction == Direction::Forward { input } else { output })
    }

    /// What holds after a block's terminator.
    pub fn at_exit(&self, block: Block) -> Option<&Fact> {
        let (input, output) = self.facts.get(block)?.as_ref()?;
        Some(if self.direction == Direction::Forward { output } else { input })
    }

    /// Visits a block's instructions in the problem's direction, each with the fact that flows
    /// into it: the one before it in a forward problem, the one after it in a backward problem.
    pub fn replay<P: Problem<Fact = Fact>>(
        &self,
        problem: &P,
        function: &Function,
        block: Block,
        mut visit: impl FnMut(Value, &Fact),
    ) {
        let Some(Some((input, _))) = self.facts.get(block) else { return };
        let mut fact = input.clone();
        in_flow_order::<P>(&function[block], |value| {
            visit(value, &fact);
            problem.transfer(value, &mut fact);
        });
    }
}
