//! The one solver of dataflow problems: Kildall's iteration, in Kam and Ullman's order.
//!
//! A client states a [`Problem`]: a kind of *fact*, a *meet* and a *transfer function*. The solver
//! then finds facts that satisfy these equations, for every block:
//!
//! ```text
//! input(block)  = meet of output(source), over the sources of block
//! output(block) = transfer(block, input(block))
//! ```
//!
//! The sources are a block's predecessors in a forward problem. A backward problem is the same
//! iteration on the reversed graph. Whenever an output changes, the blocks that it flows into go on
//! a *work list*, until that is empty. They are taken in reverse postorder, so that one *sweep*
//! carries a fact along every edge but the retreating ones.
//!
//! A block that has not been visited yet counts as the top of the lattice, which no meet notices.
//! So the result is the greatest fixed point, and a client need not spell "everything" out.
//!
//! ```
//! use cpu0_ir::analysis::{Cfg, Liveness, dataflow::solve};
//!
//! let module = cpu0_ir::text::parse(
//!     "define i32 @f(i32 %a, i32 %b) {
//!      entry:
//!        jump head
//!      head:
//!        %more = cmp slt i32 %a, 0
//!        br %more, body, exit
//!      body:
//!        jump head
//!      exit:
//!        ret i32 %b
//!      }",
//! )
//! .unwrap();
//! let function = &module.functions[0];
//! let body = function.live_blocks().find(|&it| function.blocks[it].name == "body").unwrap();
//! let solution = solve(&Liveness::new(function), function, &Cfg::new(function));
//! // The body uses neither `%a` nor `%b`, but both are live in it, by way of the back edge.
//! assert!(solution.at_entry(body).unwrap().iter().eq(function.parameters.clone()));
//! ```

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
    // From here on `graph` runs the way that facts flow, so one loop serves both directions.
    let reversed = (P::DIRECTION == Direction::Backward).then(|| cfg.reversed());
    let graph = reversed.as_ref().unwrap_or(cfg);
    let mut solution =
        Solution { direction: P::DIRECTION, facts: Table::filled(cfg.block_count(), None) };
    // The work list holds the blocks whose input may have changed, by their place in the order.
    let order = graph.reverse_postorder();
    // At first that is all of them, less the node that the reversed graph adds as its entry.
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
            let output = transfer_block(problem, &function[block], input.clone(), |_, _| {});
            if solution.facts[block].as_ref().is_none_or(|old| old.1 != output) {
                work_list.extend(graph.successors(block).iter().map(|&next| graph.position(next)));
            }
            solution.facts[block] = Some((input, output));
        }
        observer(&solution);
    }
    solution
}

/// The transfer function of a block: those of its instructions, one after another in the problem's
/// direction. `visit` is shown each instruction with the fact that flows into it.
fn transfer_block<P: Problem>(
    problem: &P,
    instructions: &[Value],
    mut fact: P::Fact,
    mut visit: impl FnMut(Value, &P::Fact),
) -> P::Fact {
    let step = |&instruction: &Value| {
        visit(instruction, &fact);
        problem.transfer(instruction, &mut fact);
    };
    match P::DIRECTION {
        Direction::Forward => instructions.iter().for_each(step),
        Direction::Backward => instructions.iter().rev().for_each(step),
    }
    fact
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
        // Only the entry has no visited source: in this order, any other block comes after one.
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
        visit: impl FnMut(Value, &Fact),
    ) {
        if let Some(Some((input, _))) = self.facts.get(block) {
            transfer_block(problem, &function[block], input.clone(), visit);
        }
    }
}
