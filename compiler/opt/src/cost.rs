//! What an instruction is likely to cost on Cpu0, in cycles and in machine instructions.

use cpu0_ir::{BinaryOp, CastOp, Function, Op, Type, Value};
use cpu0_isa::Costs;

/// The cycles until a product is ready.
pub(crate) const MULTIPLICATION: u32 = Costs::PIPELINE.multiply;
/// The shifts and additions that multiply by a typical constant.
pub(crate) const CONSTANT_MULTIPLICATION: u32 = 3;

/// Roughly the cycles that an expression takes; `None` for what may fault or is no expression.
pub(crate) fn speculation_cost(function: &Function, value: Value) -> Option<u32> {
    let op = &function[value];
    let mut floats = function.ty(value).is_float();
    op.for_each_operand(|operand| floats |= function.ty(operand).is_float());
    let cost = match *op {
        Op::Binary(op, ..) if op.is_division() => return None,
        Op::Select(..) => 2,
        Op::Cast(CastOp::Truncate | CastOp::Bitcast | CastOp::High, _) | Op::Join(..) => 0,
        _ if floats && op.is_expression() => 50,
        Op::Binary(BinaryOp::Mul, _, factor) if function.as_constant(factor).is_some() => {
            CONSTANT_MULTIPLICATION
        }
        Op::Binary(BinaryOp::Mul | BinaryOp::MulHighSigned | BinaryOp::MulHighUnsigned, ..) => {
            MULTIPLICATION
        }
        Op::Unary(..) => 10,
        _ if op.is_expression() => 1,
        _ => return None,
    };
    Some(if function.ty(value) == Type::I64 { cost * 3 } else { cost })
}

/// Roughly the number of machine instructions that an instruction becomes.
pub(crate) fn code_size(function: &Function, value: Value) -> u32 {
    let size = match &function[value] {
        Op::Phi(_) | Op::Jump(_) | Op::Return(_) | Op::Unreachable | Op::Cast(..) => 0,
        &Op::PtrAdd(_, offset) if function.as_constant(offset).is_some() => 0,
        Op::Call(call) => 2 + call.arguments.len() as u32,
        Op::Switch(switch) => 4 + switch.cases.len() as u32,
        Op::Assembly(assembly) => assembly.template.lines().count() as u32,
        Op::Copy { .. } | Op::Fill { .. } => 6,
        Op::Select(..) => 2,
        _ => 1,
    };
    match function.ty(value) {
        Type::I64 => size * 3,
        Type::F32 | Type::F64 => size * 4,
        _ => size,
    }
}

/// The same, as the loop passes count it: extensions and divisions weigh more, wide arithmetic less.
pub(crate) fn size_in_loop(function: &Function, instruction: Value) -> usize {
    let is_wide = |ty: Type| ty.bits() == 64 || ty.is_float();
    match &function[instruction] {
        Op::Phi(_)
        | Op::Jump(_)
        | Op::Cast(CastOp::Truncate | CastOp::Bitcast | CastOp::High, _) => 0,
        Op::PtrAdd(_, offset) if function.as_constant(*offset).is_some() => 0,
        Op::Call(call) => 2 + call.arguments.len(),
        Op::Switch(switch) => 4 + switch.cases.len(),
        Op::Copy { .. } | Op::Fill { .. } | Op::Assembly(_) => 6,
        Op::Binary(op, ..) if op.is_division() || is_wide(function.ty(instruction)) => 4,
        Op::Select(..) => 2,
        _ => 1,
    }
}
