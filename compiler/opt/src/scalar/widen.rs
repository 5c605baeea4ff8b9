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
            let Op::Phi(mut incoming) = function[phi].clone() else { continue };
            let extension =
                if signedness[phi] > 0 { CastOp::SignExtend } else { CastOp::ZeroExtend };
            for (from, input) in &mut incoming {
                *input = match function[*input] {
                    Op::Undef => function.undef(Type::I32),
                    _ => function.create(
                        Op::Cast(extension, *input),
                        Type::I32,
                        function.location_of(*input),
                    ),
                };
                extensions.push((*from, *input));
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
        if !function[extension].is_leaf() {
            function.insert_before_terminator(block, extension);
        }
    }
    changed
}

/// For each value, how many more of its users extend it with its sign than with zeros.
fn votes_for_sign(function: &Function) -> Table<Value, i32> {
    let mut votes = Table::filled(function.values.len(), 0i32);
    for value in function.instructions() {
        match function[value] {
            Op::Cast(CastOp::SignExtend, operand) => votes[operand] += 1,
            Op::Cast(CastOp::ZeroExtend, operand) => votes[operand] -= 1,
            _ => {}
        }
    }
    // A phi that only feeds another follows it.
    for block in function.live_blocks().rev() {
        for &phi in function.phis(block) {
            function[phi].for_each_operand(|input| {
                if votes[input] == 0 {
                    votes[input] = votes[phi];
                }
            });
        }
    }
    votes
}
