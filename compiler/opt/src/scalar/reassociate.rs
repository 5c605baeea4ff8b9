//! Reassociation: regroups `(a + i) + b` as `(a + b) + i`, where only `i` changes in the loop, so
//! that `licm` has something to hoist. Addresses are sums too. Leaves the CFG unchanged.

use cpu0_ir::BinaryOp::{Add, And, Mul, Or, Xor};
use cpu0_ir::analysis::{defining_blocks, use_counts};
use cpu0_ir::{Function, Op, Value};

use crate::context::Context;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let loops = context.analyses.loops(function);
    if loops.is_empty() {
        return false;
    }
    let cfg = context.analyses.cfg(function);
    let (mut homes, mut uses) = (defining_blocks(function), use_counts(function));
    let mut changed = false;
    for &block in cfg.reverse_postorder() {
        let Some(id) = loops.loop_of(block) else { continue };
        for value in std::mem::take(&mut function[block]) {
            let varies =
                |operand: Value| homes[operand].is_some_and(|home| loops.contains(id, home));
            let regrouped = regroup(function, value, varies, |inner| uses[inner] == 1);
            if let Some((invariant, varying)) = regrouped.filter(|_| context.spend("regrouped")) {
                let (ty, location) = (function.ty(value), function.location_of(value));
                let invariant = function.append(block, invariant, ty, location);
                // It will be hoisted, so what uses it may count on that.
                homes.push(None);
                uses.push(1);
                function[value] = match function[value] {
                    Op::Binary(op, ..) => Op::Binary(op, invariant, varying),
                    _ => Op::PtrAdd(invariant, varying),
                };
                changed = true;
            }
            function[block].push(value);
        }
    }
    changed
}

/// The invariant part of an instruction of three terms, and the term that is left.
fn regroup(
    function: &Function,
    value: Value,
    varies: impl Fn(Value) -> bool,
    used_once: impl Fn(Value) -> bool,
) -> Option<(Op, Value)> {
    // Constants stay outermost, where they fit in the instruction.
    let is_fixed = |operand| !varies(operand) && function.as_constant(operand).is_none();
    let split = |op, inner: Value| match function[inner] {
        Op::Binary(found, left, right) if found == op && used_once(inner) => {
            [(left, right), (right, left)].into_iter().find(|it| is_fixed(it.0) && varies(it.1))
        }
        _ => None,
    };
    match function[value] {
        Op::Binary(op @ (Add | Mul | And | Or | Xor), left, right) => {
            [(left, right), (right, left)].into_iter().find_map(|(inner, outer)| {
                let (fixed, varying) = split(op, inner).filter(|_| is_fixed(outer))?;
                Some((Op::Binary(op, fixed, outer), varying))
            })
        }
        Op::PtrAdd(pointer, offset) if is_fixed(pointer) => {
            split(Add, offset).map(|(fixed, varying)| (Op::PtrAdd(pointer, fixed), varying))
        }
        Op::PtrAdd(inner, offset) if is_fixed(offset) && used_once(inner) => {
            let Op::PtrAdd(pointer, varying) = function[inner] else { return None };
            (is_fixed(pointer) && varies(varying)).then_some((Op::PtrAdd(pointer, offset), varying))
        }
        _ => None,
    }
}
