//! Inlining: puts the body of a function in the place of its call.
//!
//! Callees are optimised before their callers, so a body is judged by its final size. It is taken
//! if it is small for what the call costs and how often it is likely to run, or if this is its
//! only call and the original can then be deleted.

use cpu0_ir::{Block, Call, Function, Inlining, Linkage, Op, Replacements, Symbol, Table, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::splice::{note_inlining, splice};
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
    if chosen.is_empty() {
        return false;
    }
    let mut replacements = Replacements::default();
    // The piece of each block that has its terminator, and so is what phis must name.
    let mut last_pieces: Table<Block, Block> = function.blocks.keys().collect();
    for original in last_pieces.keys() {
        for value in std::mem::take(&mut function[original]) {
            let Some(callee) = chosen.get(&value) else {
                function[last_pieces[original]].push(value);
                continue;
            };
            note_inlining(function, value, callee, context.symbols);
            let (rest, result) = splice(function, last_pieces[original], value, callee);
            result.into_iter().for_each(|result| replacements.replace(value, result));
            last_pieces[original] = rest;
        }
    }
    last_pieces.keys().for_each(|block| function.map_incoming(block, |from| last_pieces[from]));
    replacements.apply(function);
    true
}

/// The calls to inline, each with its callee's body.
fn choose<'a>(function: &Function, context: &mut Context<'a>) -> FxHashMap<Value, &'a Function> {
    let mut chosen = FxHashMap::default();
    let Some(callees) = context.callees else { return chosen };
    let loops = context.analyses.loops(function);
    let mut summaries: FxHashMap<Symbol, Summary> = FxHashMap::default();
    let mut size = function.instruction_count() as u32;
    let is_recursive = callees.order.is_recursive(function.symbol);
    let mut frame_room = if is_recursive { RECURSIVE_FRAME_LIMIT } else { FRAME_LIMIT };
    for block in function.live_blocks() {
        for &value in &function[block] {
            let Some((symbol, call)) = function.direct_call(value) else { continue };
            let Some(body) = callees.body(function.symbol, symbol) else { continue };
            let data = &context.symbols[symbol];
            let summary = *summaries.entry(symbol).or_insert_with(|| summarise(body, context));
            let is_sound =
                summary.can_move && data.linkage != Linkage::Weak && !data.attributes().interrupt;
            if !is_sound || !call_fits(function, context.symbols, value) {
                continue;
            }
            let (references, asked) = (&callees.order.references, data.attributes().inlining);
            let is_only_call = references.are_all_calls(symbol) && references.calls(symbol) == 1;
            let is_cold = *function.ending(block) == Op::Unreachable;
            let eagerness = 1 + loops.depth_of(block).min(2) + u32::from(asked == Inlining::Hint);
            let growth = if is_cold { 0 } else { eagerness * usual_growth(context.goal.level) };
            let growth = if summary.is_slow { growth / 3 } else { growth };
            let limit =
                if is_only_call { ONLY_CALL_LIMIT } else { saving(function, call) + growth };
            let is_wanted = match asked {
                Inlining::Never => false,
                Inlining::Always => size + summary.size <= 100 * CALLER_LIMIT,
                _ if summary.size <= call.arguments.len() as u32 + 2 && summary.frame == 0 => true,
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

/// The size of a call, and what its body sheds for arguments that are constants or slots.
fn saving(function: &Function, call: &Call) -> u32 {
    let is_fixed = |value| matches!(function[value], Op::Const(_) | Op::Slot(_));
    3 + call.arguments.iter().map(|argument| 1 + u32::from(is_fixed(argument.1))).sum::<u32>()
}

/// How much a call outside any loop may grow by being inlined.
fn usual_growth(level: Level) -> u32 {
    match level {
        Level::O0 | Level::Os => 0,
        Level::O1 => 5,
        Level::O2 => 24,
        Level::O3 => 48,
    }
}

fn summarise(body: &Function, context: &Context) -> Summary {
    let slots = FxHashSet::from_iter(body.operands().filter_map(|operand| body.as_slot(operand)));
    let needs_frame = |value: Value| match body[value] {
        Op::VariadicStart | Op::Allocate { .. } | Op::StackSave | Op::StackRestore(_) => true,
        // As in gcc, a function that insists on being inlined asks about its caller's frame.
        Op::Frame(_) => context.symbols[body.symbol].attributes().inlining != Inlining::Always,
        _ if body.returns_to_handler(context.symbols, value) => true,
        _ => body.call_attributes(context.symbols, value).returns_twice,
    };
    Summary {
        size: body.instructions().map(|value| code_size(body, value)).sum(),
        frame: slots.iter().map(|&slot| body.slots[slot].size).fold(0, u32::saturating_add),
        is_slow: body.ops().any(|op| matches!(op, Op::Call(_))),
        can_move: !body.instructions().any(needs_frame),
    }
}
