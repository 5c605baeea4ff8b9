//! Widens phis of bytes and halves to words.
//!
//! Registers are words, so a narrow phi has to be extended at each use. After this pass it is
//! extended where its inputs are made, which a load does for free, and the local rewrites can see
//! that the other extensions change nothing. Leaves the CFG unchanged.

use cpu0_ir::{CastOp, Function, Op, Table, Type, Value};

use crate::context::Context;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let is_narrow = |value: Value| {
        function[value].is_phi() && matches!(function.ty(value), Type::I8 | Type::I16)
    };
    if !function.instructions().any(is_narrow) {
        return false;
    }
    let signedness = votes_for_sign(function);
    let mut changed = false;
    let mut extensions = Vec::new();
    for block in function.blocks.keys() {
        let count = function.phis(block).len();
        for position in 0..count {
            let phi = function[block][position];
            if !matches!(function.ty(phi), Type::I8 | Type::I16) || !context.spend("phis") {
                continue;
            }
            let mut incoming = function.entries(phi).to_vec();
            let extension =
                if signedness[phi] > 0 { CastOp::SignExtend } else { CastOp::ZeroExtend };
            for (from, input) in &mut incoming {
                let location = function.location_of(*input);
                *input = match function[*input] {
                    Op::Undef => function.undef(Type::I32),
                    _ => function.create(Op::Cast(extension, *input), Type::I32, location),
                };
                extensions.extend((!function[*input].is_leaf()).then_some((*from, *input)));
            }
            let wide = function.create(Op::Phi(incoming), Type::I32, function.location_of(phi));
            function.copy_name(phi, wide);
            function[phi] = Op::Cast(CastOp::Truncate, wide);
            function[block][position] = wide;
            function[block].insert(count, phi);
            changed = true;
        }
    }
    for (block, extension) in extensions {
        function.insert_before_terminator(block, extension);
    }
    changed
}

/// For each value, how many more of its users extend it with its sign than with zeros.
fn votes_for_sign(function: &Function) -> Table<Value, i32> {
    let mut votes = Table::filled(function.values.len(), 0i32);
    for op in function.ops() {
        match *op {
            Op::Cast(CastOp::SignExtend, operand) => votes[operand] += 1,
            Op::Cast(CastOp::ZeroExtend, operand) => votes[operand] -= 1,
            _ => {}
        }
    }
    // A phi that only feeds another follows it.
    for &phi in function.live_blocks().rev().flat_map(|block| function.phis(block)) {
        for &(_, input) in function.entries(phi) {
            if votes[input] == 0 {
                votes[input] = votes[phi];
            }
        }
    }
    votes
}
