//! Evaluates the gated form on demand, without ever looking at an edge or a branch.
//!
//! A value exists once for each round of each loop around it, so a *demand* is a node with those
//! rounds' numbers. Demands wait on a stack for the ones that they need.

use cpu0_ir::analysis::defining_blocks;
use cpu0_ir::{Block, Function, Loop, Op, Table, Value, fold};
use rustc_hash::FxHashMap;

use crate::{Gate, Gated, Node};

/// A node, and the round of each loop around it, outermost first.
type Demand = (Node, Vec<u32>);

/// Why a demand cannot be met now.
enum Lack {
    Needs(Demand),
    /// It involves memory, a call or a division by zero.
    Meaning,
}

struct Evaluator<'a> {
    gated: &'a Gated,
    function: &'a Function,
    arguments: &'a [u64],
    homes: Table<Value, Option<Block>>,
    known: FxHashMap<Demand, u64>,
    /// For each η that is being evaluated, the first round that may be the last.
    rounds_ruled_out: FxHashMap<Demand, u32>,
}

impl Gated {
    /// What `function`, which this was built from, returns. `None` if that depends on memory or a
    /// call, divides by zero, or takes more than `steps` steps.
    pub fn evaluate(&self, function: &Function, arguments: &[u64], steps: usize) -> Option<u64> {
        let (known, rounds_ruled_out) = Default::default();
        let (gated, homes) = (self, defining_blocks(function));
        let mut evaluator =
            Evaluator { gated, function, arguments, homes, known, rounds_ruled_out };
        let mut waiting = vec![(self.result?, Vec::new())];
        for _ in 0..steps {
            let demand = waiting.pop()?;
            match evaluator.attempt(&demand) {
                Ok(bits) if waiting.is_empty() => return Some(bits),
                Ok(bits) => _ = evaluator.known.insert(demand, bits),
                Err(Lack::Needs(other)) => waiting.extend([demand, other]),
                Err(Lack::Meaning) => break,
            }
        }
        None
    }
}

impl Evaluator<'_> {
    fn get(&self, node: Node, rounds: &[u32]) -> Result<u64, Lack> {
        let loops = &self.gated.loops;
        let block = match node {
            Node::Value(value) => self.homes[value],
            Node::Gate(gate) => self.gated.scopes[gate].map(|id: Loop| loops.header(id)),
            Node::Truth(_) => None,
        };
        let demand =
            (node, rounds[..block.map_or(0, |block| loops.depth_of(block) as usize)].to_vec());
        self.known.get(&demand).copied().ok_or(Lack::Needs(demand))
    }

    fn attempt(&mut self, demand: &Demand) -> Result<u64, Lack> {
        let (node, rounds) = demand;
        let gate = match *node {
            Node::Truth(truth) => return Ok(truth.into()),
            Node::Value(value) => return self.value(value, rounds),
            Node::Gate(gate) => &self.gated.gates[gate],
        };
        match *gate {
            Gate::Gamma { predicate, if_true, if_false } => {
                self.get(if self.get(predicate, rounds)? != 0 { if_true } else { if_false }, rounds)
            }
            Gate::Cases { selector, ref cases, default } => {
                let bits = self.get(selector, rounds)?;
                let case = cases.iter().find(|case| case.0 == bits);
                self.get(case.map_or(default, |case| case.1), rounds)
            }
            Gate::Not(operand) => Ok((self.get(operand, rounds)? == 0).into()),
            Gate::Mu { initial, next } => match rounds.split_last() {
                Some((round @ 1.., outer)) => self.get(next, &[outer, &[round - 1]].concat()),
                _ => self.get(initial, rounds),
            },
            Gate::Eta { exit, value, .. } => loop {
                let round = self.rounds_ruled_out.get(demand).copied().unwrap_or(0);
                let inside = [rounds, &[round][..]].concat();
                if self.get(exit, &inside)? != 0 {
                    break self.get(value, &inside);
                }
                self.rounds_ruled_out
                    .insert(demand.clone(), round.checked_add(1).ok_or(Lack::Meaning)?);
            },
        }
    }

    fn value(&self, value: Value, rounds: &[u32]) -> Result<u64, Lack> {
        let op = &self.function[value];
        let operand = |operand| {
            let eta = self.gated.operands.get(&(value, operand)).copied();
            self.get(eta.unwrap_or(Node::Value(operand)), rounds)
        };
        match *op {
            Op::Const(bits) => Ok(bits),
            Op::Undef => Ok(0),
            Op::Param(position) => {
                self.arguments.get(position as usize).copied().ok_or(Lack::Meaning)
            }
            Op::Phi(_) => self.get(self.gated.phis[&value], rounds),
            _ if op.is_expression() => {
                op.operands().into_iter().try_for_each(|each| operand(each).map(drop))?;
                let (function, ty) = (self.function, self.function.ty(value));
                fold::expression(function, op, ty, |each| operand(each).ok()).ok_or(Lack::Meaning)
            }
            _ => Err(Lack::Meaning),
        }
    }
}
