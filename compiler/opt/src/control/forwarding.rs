//! Bypasses the blocks that only jump on, merging their phis into those of their target.
//!
//! A phi has one entry for each predecessor, so a block stays if its own predecessor already
//! reaches the target with other values. The one entry and the one latch of a loop stay too, where
//! several edges meet in them, and so does the header of a loop.

use std::collections::BTreeMap;

use cpu0_ir::analysis::{Cfg, use_counts};
use cpu0_ir::{Block, Function, Op, Table, Value};

use crate::context::Context;

/// For each predecessor of a block, the inputs of its phis in order.
type Inputs = BTreeMap<Block, Vec<Value>>;

pub(super) fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> bool {
    let mut bypasser =
        Bypasser { function, cfg, uses: None, targets: Table::filled(cfg.block_count(), None) };
    let mut changed = false;
    for &target in cfg.reverse_postorder().iter().rev() {
        changed |=
            bypasser.targets[target].is_none() && bypasser.absorb_predecessors(target, context);
    }
    let targets = bypasser.targets;
    if changed {
        for &block in cfg.reverse_postorder() {
            function.ending_mut(block).map_blocks(|target| targets[target].unwrap_or(target));
        }
    }
    changed
}

struct Bypasser<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    uses: Option<Table<Value, u32>>,
    /// Where the edges to a bypassed block go instead. A block that stays may name itself.
    targets: Table<Block, Option<Block>>,
}

impl Bypasser<'_> {
    fn absorb_predecessors(&mut self, target: Block, context: &mut Context) -> bool {
        let is_header = self.cfg.closes_cycle(target);
        let mut pending = self.cfg.predecessors(target).to_vec();
        pending.retain(|&block| self.is_empty(block));
        if pending.is_empty() {
            return false;
        }
        let mut inputs = self.inputs(target);
        let mut changed = false;
        while let Some(block) = pending.pop() {
            if is_header && self.cfg.predecessors(block).len() > 1 {
                continue;
            }
            let Some(new_inputs) = self.inputs_through(block, &inputs) else { continue };
            if context.spend("bypassed") {
                pending.extend(new_inputs.keys().filter(|&&from| self.is_empty(from)));
                inputs.remove(&block);
                inputs.extend(new_inputs);
                self.targets[block] = Some(target);
                changed = true;
            }
        }
        if changed {
            self.targets[target] = Some(target);
            for (position, phi) in self.function.phis(target).to_vec().into_iter().enumerate() {
                let entries = inputs.iter().map(|(&from, values)| (from, values[position]));
                self.function[phi] = Op::Phi(entries.collect());
            }
        }
        changed
    }

    fn is_empty(&self, block: Block) -> bool {
        let function = &*self.function;
        matches!(function.ending(block), Op::Jump(_))
            && function.phis(block).len() + 1 == function[block].len()
            && self.targets[block].is_none()
            && block != function.entry()
            && !self.cfg.closes_cycle(block)
    }

    fn inputs(&self, block: Block) -> Inputs {
        let mut inputs: Inputs =
            self.cfg.predecessors(block).iter().map(|&from| (from, Vec::new())).collect();
        let entries = self.function.phis(block).iter().flat_map(|&phi| self.function.entries(phi));
        entries.for_each(|&(from, value)| inputs.entry(from).or_default().push(value));
        inputs
    }

    /// What the target's phis would get from the predecessors of `block`, if it can be bypassed.
    fn inputs_through(&mut self, block: Block, target_inputs: &Inputs) -> Option<Inputs> {
        let (passed, phis) = (&target_inputs[&block], self.function.phis(block));
        if !phis.is_empty() {
            // Behind a bypassed block, one use may have become several.
            if self.targets[self.cfg.successors(block)[0]].is_some() {
                return None;
            }
            // A phi may have no other use than to be passed on along this edge.
            let uses = self.uses.get_or_insert_with(|| use_counts(self.function));
            if !phis.iter().all(|phi| uses[*phi] == u32::from(passed.contains(phi))) {
                return None;
            }
        }
        let mut inputs = self.inputs(block);
        for (from, values) in &mut inputs {
            let translate = |&value: &Value| {
                phis.iter().position(|&phi| phi == value).map_or(value, |position| values[position])
            };
            *values = passed.iter().map(translate).collect();
            if target_inputs.get(from).is_some_and(|present| present != values) {
                return None;
            }
        }
        Some(inputs)
    }
}
