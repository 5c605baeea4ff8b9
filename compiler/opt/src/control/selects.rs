//! If-conversion: replaces a small diamond or triangle by running both arms and selecting.
//!
//! Cpu0 has no branch prediction to fail: a branch costs itself, a delay slot that may stay empty,
//! and a jump at the end of one arm. So only very short arms are worth running in vain.
//!
//! Two tests of one value with a common target, as in `c >= '0' && c <= '9'`, become one branch.

use cpu0_ir::analysis::Cfg;
use cpu0_ir::{BinaryOp, Block, Builder, Function, Op, Type, Value};
use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::cost::speculation_cost;
use crate::rewrite::tests_merge;
use crate::support::PhiInputs;

/// The most that both arms and their conditional moves may cost, in cycles.
const BUDGET: u32 = 2;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let cfg = context.analyses.cfg(function);
    let mut converter = Converter {
        inputs: PhiInputs::new(function),
        function,
        cfg: &cfg,
        touched: FxHashSet::default(),
    };
    for &head in cfg.reverse_postorder() {
        let terminator = converter.function.terminator(head);
        if let Op::Branch { condition, if_true, if_false } = converter.function[terminator]
            && if_true != if_false
            && !converter.touched.contains(&head)
        {
            let _ = converter.convert(head, condition, [if_true, if_false], context)
                || converter.merge_tests(head, condition, [if_true, if_false], context);
        }
    }
    !converter.touched.is_empty()
}

struct Converter<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    inputs: PhiInputs,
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

    fn convert(
        &mut self,
        head: Block,
        condition: Value,
        targets: [Block; 2],
        context: &mut Context,
    ) -> bool {
        // Each side as the block from which it enters the join, the join, and the cost on the way.
        let [first, second] = targets.map(|target| {
            match (self.cost_of_arm(head, target), self.cfg.successors(target)) {
                (Some(cost), &[join])
                    if matches!(self.function[self.function.terminator(target)], Op::Jump(_)) =>
                {
                    (target, join, cost)
                }
                _ => (head, target, 0),
            }
        });
        let join = first.1;
        if second.1 != join {
            return false;
        }
        let function = &*self.function;
        let pairs =
            self.inputs.on_edge(first.0, join).iter().zip(self.inputs.on_edge(second.0, join));
        let pairs: Vec<_> = pairs
            .map(|(&first, &second)| {
                (first, second, [first.value(function), second.value(function)])
            })
            .collect();
        let moves: u32 = pairs.iter().map(|pair| move_cost(function, pair.2)).sum();
        // With code in both arms, the branch would need a jump too.
        let budget = BUDGET + u32::from(first.2 > 0 && second.2 > 0);
        if first.2 + second.2 + moves > budget || !context.spend("converted") {
            return false;
        }
        let terminator = self.function[head].pop().expect("a head ends with a branch");
        for arm in [first.0, second.0].into_iter().filter(|&arm| arm != head) {
            self.hoist_body(arm, head);
        }
        let mut builder = Builder::new(self.function, head);
        builder.location = builder.function.location_of(terminator);
        for (first, _, [if_true, if_false]) in pairs {
            let chosen = if if_true == if_false {
                if_true
            } else {
                builder.select(condition, if_true, if_false)
            };
            if let Op::Phi(incoming) = &mut builder.function[first.phi] {
                incoming[first.position] = (head, chosen);
            }
        }
        // The entries of the other side go with its block, which nothing reaches now.
        if second.0 == head {
            self.inputs.hand_over(builder.function, (head, join), first.0);
        }
        builder.jump(join);
        self.touched.extend([head, first.0, second.0]);
        true
    }

    /// Moves all but the terminator of `arm` to the end of `head`.
    fn hoist_body(&mut self, arm: Block, head: Block) {
        let count = self.function[arm].len() - 1;
        let body: Vec<Value> = self.function[arm].drain(..count).collect();
        self.function[head].extend(body);
    }

    /// Lets `head` always go on to the second test, which then branches on both.
    fn merge_tests(
        &mut self,
        head: Block,
        condition: Value,
        targets: [Block; 2],
        context: &mut Context,
    ) -> bool {
        for (side, &next) in targets.iter().enumerate() {
            let (function, shared) = (&*self.function, targets[1 - side]);
            let terminator = function.terminator(next);
            let Op::Branch { condition: second, if_true, if_false } = function[terminator] else {
                continue;
            };
            let inputs =
                |from| self.inputs.on_edge(from, shared).iter().map(|input| input.value(function));
            // Whether each condition leads to the shared block when it is true.
            let senses = [side == 1, if_true == shared];
            if (if_true == shared) == (if_false == shared)
                || self.cost_of_arm(head, next).is_none_or(|cost| cost > 2)
                || !tests_merge(function, [condition, second], senses)
                || !inputs(head).eq(inputs(next))
                || !context.spend("merged")
            {
                continue;
            }
            let other = if senses[1] { if_false } else { if_true };
            self.function[next].pop();
            let mut builder = Builder::new(self.function, next);
            builder.location = builder.function.location_of(terminator);
            let [first, second] =
                [(condition, senses[0]), (second, senses[1])].map(|(test, sense)| {
                    if sense { test } else { builder.binary_constant(BinaryOp::Xor, test, 1) }
                });
            let either = builder.binary(BinaryOp::Or, first, second);
            builder.branch(either, shared, other);
            self.skip_edge(head, shared, next);
            self.touched.extend([head, next]);
            return true;
        }
        false
    }

    /// Makes `head` jump to `next`. Its entries in the phis of `shared` are handed to a new block
    /// that nothing reaches, so that the other entries keep their positions.
    fn skip_edge(&mut self, head: Block, shared: Block, next: Block) {
        let orphan = self.function.add_block("orphan");
        self.function.append(orphan, Op::Jump(shared), Type::Void, Default::default());
        self.inputs.hand_over(self.function, (head, shared), orphan);
        let terminator = self.function.terminator(head);
        self.function[terminator] = Op::Jump(next);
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
