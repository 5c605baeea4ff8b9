//! Live values: those that some path uses before it defines them again.
//!
//! A backward problem whose meet is union. A phi uses each operand on the edge that brings it, and
//! defines its result after the block's entry. Constants and addresses are never live.

use rustc_hash::FxHashMap;

use super::dataflow::{Direction, Problem};
use crate::{Block, Function, Op, Set, Value};

/// The problem of liveness, for [`super::dataflow::solve`].
#[derive(Debug)]
pub struct Liveness<'a> {
    function: &'a Function,
    edge_uses: FxHashMap<(Block, Block), Set<Value>>,
}

impl<'a> Liveness<'a> {
    /// States the problem for a function.
    pub fn new(function: &'a Function) -> Self {
        let mut edge_uses = FxHashMap::<_, Set<Value>>::default();
        for block in function.live_blocks() {
            let entries = function.phis(block).iter().flat_map(|&phi| function.entries(phi));
            for &(from, value) in entries.filter(|entry| is_tracked(function, entry.1)) {
                edge_uses.entry((from, block)).or_default().insert(value);
            }
        }
        Liveness { function, edge_uses }
    }
}

fn is_tracked(function: &Function, value: Value) -> bool {
    !function[value].is_leaf() || matches!(function[value], Op::Param(_))
}

impl Problem for Liveness<'_> {
    type Fact = Set<Value>;
    const DIRECTION: Direction = Direction::Backward;

    fn boundary(&self) -> Set<Value> {
        Set::default()
    }

    fn meet(&self, live: &mut Set<Value>, other: &Set<Value>) {
        live.union_with(other);
    }

    fn transfer(&self, instruction: Value, live: &mut Set<Value>) {
        live.remove(instruction);
        if !self.function[instruction].is_phi() {
            self.function[instruction].for_each_operand(|operand| {
                if is_tracked(self.function, operand) {
                    live.insert(operand);
                }
            });
        }
    }

    fn transfer_edge(&self, from: Block, to: Block, live: &mut Set<Value>) {
        if let Some(uses) = self.edge_uses.get(&(from, to)) {
            live.union_with(uses);
        }
    }
}
