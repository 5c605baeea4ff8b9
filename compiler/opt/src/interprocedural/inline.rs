//! Inlining: puts the body of a function in the place of its call.
//!
//! Callees are optimised before their callers, so a body is judged by its final size. It is taken
//! if it is small for what the call costs and how often it is likely to run, or if this is its
//! only call and the original can then be deleted.

use cpu0_ir::{Block, Function, Inlining, Linkage, Op, Replacements, Symbol, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::splice::splice;
use crate::calls::call_fits;
use crate::context::Context;
use crate::cost::code_size;
use crate::goal::Level;

/// No function grows beyond this size but for `always_inline`.
const CALLER_LIMIT: u32 = 6000;

/// The largest function that is moved to its only call.
const ONLY_CALL_LIMIT: u32 = 600;

/// The most bytes that inlined slots may add to a frame: they last as long as the caller runs.
const FRAME_LIMIT: u32 = 4096;

/// The same for a function that may be on the stack many times over.
const RECURSIVE_FRAME_LIMIT: u32 = 256;

/// What the inliner needs to know about a body.
#[derive(Clone, Copy)]
struct Summary {
    size: u32,
    frame: u32,
    /// It makes calls of its own, beside which the cost of calling it is small.
    is_slow: bool,
    /// Nothing in it depends on having a frame of its own.
    can_move: bool,
}

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let chosen = choose(function, context);
    let mut replacements = Replacements::default();
    let mut last_pieces: FxHashMap<Block, Block> = FxHashMap::default();
    let old_blocks = function.blocks.keys().filter(|_| !chosen.is_empty()).collect::<Vec<_>>();
    for &original in &old_blocks {
        let mut block = original;
        for value in std::mem::take(&mut function[original]) {
            match chosen.get(&value) {
                Some(callee) => {
                    let result;
                    (block, result) = splice(function, block, value, callee);
                    result.into_iter().for_each(|result| replacements.replace(value, result));
                    last_pieces.insert(original, block);
                }
                None => function[block].push(value),
            }
        }
    }
    for &block in &old_blocks {
        function.edit_phis(block, |incoming| {
            incoming
                .iter_mut()
                .for_each(|entry| entry.0 = *last_pieces.get(&entry.0).unwrap_or(&entry.0));
        });
    }
    replacements.apply(function);
    !chosen.is_empty()
}

/// The calls to inline, each with its callee's body.
fn choose<'a>(function: &Function, context: &mut Context<'a>) -> FxHashMap<Value, &'a Function> {
    let mut chosen = FxHashMap::default();
    let Some(callees) = context.callees else { return chosen };
    let loops = context.analyses.loops(function);
    let mut summaries: FxHashMap<Symbol, Summary> = FxHashMap::default();
    let mut size = function.instruction_count() as u32;
    let mut frame_room = if callees.order.is_recursive(function.symbol) {
        RECURSIVE_FRAME_LIMIT
    } else {
        FRAME_LIMIT
    };
    for block in function.live_blocks() {
        for &value in &function[block] {
            let (Some(symbol), Op::Call(call)) = (function.direct_callee(value), &function[value])
            else {
                continue;
            };
            let Some(body) = callees.body(function.symbol, symbol) else { continue };
            let data = &context.symbols[symbol];
            let summary = *summaries.entry(symbol).or_insert_with(|| summarise(body, context));
            if !summary.can_move
                || data.linkage == Linkage::Weak
                || !call_fits(call, function.ty(value), body.signature(context.symbols))
            {
                continue;
            }
            let is_only_call = callees.order.references.are_all_calls(symbol)
                && callees.order.references.calls(symbol) == 1;
            let is_cold = function[function.terminator(block)] == Op::Unreachable;
            let constants = call
                .arguments
                .iter()
                .filter(|argument| matches!(function[argument.1], Op::Const(_) | Op::Slot(_)))
                .count() as u32;
            let site = Site {
                arguments: call.arguments.len() as u32,
                constants,
                depth: loops.depth_of(block),
                is_cold,
            };
            let limit = if is_only_call {
                ONLY_CALL_LIMIT
            } else {
                site.size_limit(context.goal.level, summary, data.attributes().inlining)
            };
            let is_wanted = match data.attributes().inlining {
                Inlining::Never => false,
                Inlining::Always => size + summary.size <= 100 * CALLER_LIMIT,
                _ if summary.size <= site.arguments + 2 && summary.frame == 0 => true,
                _ => {
                    summary.size <= limit
                        && size + summary.size <= CALLER_LIMIT
                        && summary.frame <= frame_room
                }
            };
            if is_wanted && context.spend("calls") {
                size += summary.size;
                frame_room = frame_room.saturating_sub(summary.frame);
                chosen.insert(value, body);
            }
        }
    }
    chosen
}

/// The surroundings of a call.
struct Site {
    arguments: u32,
    /// The arguments that are constants or addresses of slots, and so let the body shrink.
    constants: u32,
    depth: u32,
    is_cold: bool,
}

impl Site {
    /// The size of the largest body that is worth copying here.
    fn size_limit(&self, level: Level, summary: Summary, asked: Inlining) -> u32 {
        let call_size = self.arguments + self.constants + 3;
        let growth = match level {
            _ if self.is_cold => 0,
            Level::O0 | Level::Os => 0,
            Level::O1 => 5,
            Level::O2 => 24,
            Level::O3 => 48,
        };
        let growth = growth * (1 + self.depth.min(2) + u32::from(asked == Inlining::Hint));
        call_size + if summary.is_slow { growth / 3 } else { growth }
    }
}

fn summarise(body: &Function, context: &Context) -> Summary {
    let mut summary = Summary { size: 0, frame: 0, is_slow: false, can_move: true };
    let mut slots = FxHashSet::default();
    for value in body.instructions() {
        let op = &body[value];
        summary.can_move &= !matches!(
            op,
            Op::VariadicStart | Op::Allocate { .. } | Op::StackSave | Op::StackRestore(_)
        );
        summary.can_move &= !body.call_attributes(context.symbols, value).returns_twice;
        summary.is_slow |= matches!(op, Op::Call(_));
        summary.size += code_size(body, value);
        op.for_each_operand(|operand| {
            if let Op::Slot(slot) = body[operand]
                && slots.insert(slot)
            {
                summary.frame = summary.frame.saturating_add(body.slots[slot].size);
            }
        });
    }
    summary
}
