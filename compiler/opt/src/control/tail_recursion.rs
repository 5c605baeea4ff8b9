//! Turns a function's calls of itself, where nothing is left to do afterwards, into a loop.
//!
//! The parameters become phis. What is left may also be an associative operator, as in
//! `n * factorial(n - 1)`: its other operands are then gathered in an *accumulator* on the way
//! down, which each remaining return applies to its result.

use cpu0_ir::BinaryOp::{self, Add, And, Mul, Or, Xor};
use cpu0_ir::analysis::use_counts;
use cpu0_ir::{Block, Function, Linkage, Op, Parameter, Replacements, Table, Type, Value};

use crate::calls::call_fits;
use crate::context::Context;
use crate::support::uses_slots;

struct TailCall {
    block: Block,
    call: Value,
    /// The operator between the call and the return, and its last result.
    accumulation: Option<(BinaryOp, Value)>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let signature = function.signature(context.symbols);
    let calls_itself = |value| function.direct_callee(value) == Some(function.symbol);
    // With a frame, each call would need memory of its own.
    if !function.instructions().any(calls_itself)
        || function.ops().any(|op| matches!(op, Op::Allocate { .. }))
        || uses_slots(function)
        || function.looks_at_frame()
        || context.symbols[function.symbol].linkage == Linkage::Weak
        || signature.parameters.iter().any(|it| matches!(it, Parameter::ByValue { .. }))
    {
        return false;
    }
    let uses = use_counts(function);
    let mut calls: Vec<TailCall> =
        function.live_blocks().filter_map(|block| find_tail_call(function, &uses, block)).collect();
    let operator = calls.iter().find_map(|tail| tail.accumulation).map(|found| found.0);
    calls.retain(|tail| {
        call_fits(function, context.symbols, tail.call)
            && tail.accumulation.is_none_or(|found| Some(found.0) == operator)
    });
    let converts = !calls.is_empty() && context.meter.spend_on_many("calls", calls.len());
    if converts {
        make_loop(function, &calls, operator.map(|op| (op, signature.result)));
    }
    converts
}

/// What the function returns after `block`, if it does nothing else first.
fn result_after(function: &Function, block: Block) -> Option<Option<Value>> {
    match *function.ending(block) {
        Op::Return(result) => Some(result),
        Op::Jump(exit) => match function[function[exit][function.phis(exit).len()]] {
            Op::Return(Some(phi)) if function.phis(exit).contains(&phi) => {
                Some(function.incoming(phi, block))
            }
            Op::Return(result) => Some(result),
            _ => None,
        },
        _ => None,
    }
}

fn find_tail_call(function: &Function, uses: &Table<Value, u32>, block: Block) -> Option<TailCall> {
    let result = result_after(function, block)?;
    let (_, body) = function[block].split_last()?;
    let position = body.iter().rposition(|&value| !function[value].is_expression())?;
    let call = Some(body[position])
        .filter(|&call| function.direct_callee(call) == Some(function.symbol))?;
    let mut tail = TailCall { block, call, accumulation: None };
    let mut latest = call;
    for &value in &body[position + 1..] {
        match function[value] {
            Op::Binary(op, ..) if op.is_division() => return None,
            ref op if !op.operands().contains(&latest) => {}
            Op::Binary(op @ (Add | Mul | And | Or | Xor), ..)
                if uses[latest] == 1 && tail.accumulation.is_none_or(|found| found.0 == op) =>
            {
                (tail.accumulation, latest) = (Some((op, value)), value);
            }
            _ => return None,
        }
    }
    match result {
        Some(result) => (result == latest && uses[latest] == 1).then_some(tail),
        None => Some(tail),
    }
}

fn make_loop(function: &mut Function, calls: &[TailCall], accumulation: Option<(BinaryOp, Type)>) {
    let (entry, header) = (function.entry(), function.add_block("recurse"));
    function[header] = std::mem::take(&mut function[entry]);
    function.append(entry, Op::Jump(header), Type::Void, function.location);
    for target in function.ending(header).targets() {
        function.rename_incoming(target, entry, header);
    }
    let source = |tail: &TailCall| if tail.block == entry { header } else { tail.block };
    for tail in calls {
        let ending = function.ending_mut(source(tail));
        if let Op::Jump(exit) = std::mem::replace(ending, Op::Jump(header)) {
            function.remove_incoming(exit, source(tail));
        }
    }

    let parameters = function.parameters.clone();
    let (mut phis, mut replacements) = (Vec::new(), Replacements::default());
    for &parameter in &parameters {
        let phi = function.add_phi(header, function.ty(parameter), Vec::new());
        replacements.replace(parameter, phi);
        phis.push(phi);
    }
    if let Some((op, ty)) = accumulation {
        let neutral =
            function.constant(ty, if op == And { u64::MAX } else { u64::from(op == Mul) });
        let accumulator = function.add_phi(header, ty, Vec::new());
        let total = |tail: &TailCall| tail.accumulation.map_or(accumulator, |found| found.1);
        let incoming = calls.iter().map(|tail| (source(tail), total(tail)));
        function[accumulator] = Op::Phi(incoming.chain([(entry, neutral)]).collect());
        calls.iter().for_each(|tail| replacements.replace(tail.call, accumulator));
        apply_at_returns(function, op, accumulator);
    }
    for (position, &phi) in phis.iter().enumerate() {
        let argument = |tail: &TailCall| {
            (source(tail), replacements.resolve(function[tail.call].operands()[position + 1]))
        };
        function[phi] = Op::Phi(calls.iter().map(argument).collect());
    }
    replacements.apply(function);
    for (parameter, phi) in parameters.into_iter().zip(phis) {
        function.copy_name(parameter, phi);
        function.entries_mut(phi).push((entry, parameter));
    }
    calls.iter().for_each(|tail| function[source(tail)].retain(|&value| value != tail.call));
}

fn apply_at_returns(function: &mut Function, op: BinaryOp, accumulator: Value) {
    for block in function.live_blocks().collect::<Vec<_>>() {
        if let Op::Return(Some(result)) = *function.ending(block) {
            let total =
                function.build_before_terminator(block, |it| it.binary(op, accumulator, result));
            *function.ending_mut(block) = Op::Return(Some(total));
        }
    }
}
