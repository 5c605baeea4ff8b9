//! If-conversion: replaces a small diamond or triangle by running both arms and selecting.
//!
//! Cpu0 has no branch prediction to fail: a branch costs itself, a delay slot that may stay empty,
//! and a jump at the end of one arm. So only very short arms are worth running in vain.
//!
//! Two tests of one value with a common target, as in `c >= '0' && c <= '9'`, become one branch.

use cpu0_ir::analysis::Cfg;
use cpu0_ir::{BinaryOp, Block, Function, Op, Type, Value};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::context::{Context, Meter};
use crate::cost::speculation_cost;
use crate::rewrite::union_of_tests;
use crate::support::PhiInputs;

/// The most that both arms and their conditional moves may cost, in cycles.
const BUDGET: u32 = 2;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let cfg = context.analyses.cfg(function);
    let (inputs, touched) = (PhiInputs::new(function), FxHashSet::default());
    let mut converter = Converter { function, cfg: &cfg, inputs, touched, meter: context.meter };
    for &head in cfg.reverse_postorder() {
        if let Some((condition, if_true, if_false)) = converter.function.branch_of(head)
            && if_true != if_false
            && !converter.touched.contains(&head)
            && !converter.convert(head, condition, [if_true, if_false])
        {
            converter.merge_tests(head, condition, [if_true, if_false]);
        }
    }
    !converter.touched.is_empty()
}

struct Converter<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    inputs: PhiInputs,
    meter: &'a mut Meter,
    /// The blocks whose edges are no longer those of `cfg`. They wait for the next run.
    touched: FxHashSet<Block>,
}

impl Converter<'_> {
    /// The cost of running a block that only `head` leads to, if nothing in it can fault.
    fn cost_of_arm(&self, head: Block, arm: Block) -> Option<u32> {
        let (_, body) = self.function[arm].split_last()?;
        let is_arm = self.cfg.predecessors(arm) == [head] && body.len() <= 8;
        is_arm.then(|| body.iter().map(|&value| speculation_cost(self.function, value)).sum())?
    }

    fn convert(&mut self, head: Block, condition: Value, targets: [Block; 2]) -> bool {
        // Each side as the block from which it enters the join, the join, and the cost on the way.
        let [first, second] = targets.map(|target| {
            match (self.cost_of_arm(head, target), self.function.ending(target)) {
                (Some(cost), &Op::Jump(join)) => (target, join, cost),
                _ => (head, target, 0),
            }
        });
        let join = first.1;
        if second.1 != join {
            return false;
        }
        let function = &*self.function;
        let [on_true, on_false] = [first.0, second.0].map(|from| self.inputs.on_edge(from, join));
        let pairs = on_true.iter().zip(on_false);
        let pairs =
            pairs.map(|(yes, no)| (yes, [yes, no].map(|it| it.value(function)))).collect_vec();
        let moves: u32 = pairs.iter().map(|pair| move_cost(function, pair.1)).sum();
        // With code in both arms, the branch would need a jump too.
        let budget = BUDGET + u32::from(first.2 > 0 && second.2 > 0);
        if first.2 + second.2 + moves > budget || !self.meter.spend("converted") {
            return false;
        }
        let mut builder = self.function.reopen(head);
        for arm in [first.0, second.0].into_iter().filter(|&arm| arm != head) {
            let jump = builder.function[arm].len() - 1;
            let body = builder.function[arm].drain(..jump).collect_vec();
            builder.function[head].extend(body);
        }
        for (input, [yes, no]) in pairs {
            let chosen = if yes == no { yes } else { builder.select(condition, yes, no) };
            builder.function.entries_mut(input.phi)[input.position] = (head, chosen);
        }
        // The entries of the other side go with its block, which nothing reaches now.
        if second.0 == head {
            self.inputs.hand_over(builder.function, (head, join), first.0);
        }
        builder.jump(join);
        self.touched.extend([head, first.0, second.0]);
        true
    }

    /// Lets `head` always go on to the second test, which then branches on both.
    fn merge_tests(&mut self, head: Block, condition: Value, targets: [Block; 2]) {
        for (side, &next) in targets.iter().enumerate() {
            let (function, shared) = (&*self.function, targets[1 - side]);
            let Some((second, if_true, if_false)) = function.branch_of(next) else { continue };
            let inputs =
                |from| self.inputs.on_edge(from, shared).iter().map(|input| input.value(function));
            // Whether each condition leads to the shared block when it is true.
            let tests = [(condition, side == 1), (second, if_true == shared)];
            if (if_true == shared) == (if_false == shared)
                || self.cost_of_arm(head, next).is_none_or(|cost| cost > 2)
                || union_of_tests(function, tests).is_none()
                || !inputs(head).eq(inputs(next))
                || !self.meter.spend("merged")
            {
                continue;
            }
            let other = if if_true == shared { if_false } else { if_true };
            let mut builder = self.function.reopen(next);
            let [first, second] = tests.map(|(test, sense)| {
                if sense { test } else { builder.binary_constant(BinaryOp::Xor, test, 1) }
            });
            let either = builder.binary(BinaryOp::Or, first, second);
            builder.branch(either, shared, other);
            self.skip_edge(head, shared, next);
            self.touched.extend([head, next]);
            return;
        }
    }

    /// Makes `head` jump to `next`. Its entries in the phis of `shared` are handed to a new block
    /// that nothing reaches, so that the other entries keep their positions.
    fn skip_edge(&mut self, head: Block, shared: Block, next: Block) {
        let orphan = self.function.add_block("orphan");
        self.function.append(orphan, Op::Jump(shared), Type::Void, Default::default());
        self.inputs.hand_over(self.function, (head, shared), orphan);
        *self.function.ending_mut(head) = Op::Jump(next);
    }
}

/// A conditional move, and the instruction that puts a constant in a register for it.
fn move_cost(function: &Function, [if_true, if_false]: [Value; 2]) -> u32 {
    let is_made = |value: Value| {
        function[value].is_leaf()
            && !matches!(function[value], Op::Param(_) | Op::Const(0) | Op::Undef)
    };
    let cost =
        if if_true == if_false { 0 } else { 1 + u32::from(is_made(if_true) || is_made(if_false)) };
    cost * function.ty(if_true).bytes().div_ceil(4)
}
