//! Soft floats: each float becomes the integer with its bits, and each operation a call.
//!
//! The calling convention treats the two alike, so signatures change too.

use cpu0_ir::{
    BinaryOp, Builder, CastOp, Function, Helper, Op, Parameter, SymbolKind, Symbols, Table, Type,
    UnaryOp, Value,
};

use super::library::{Library, softened};
use super::rewrite::{Outcome, rewrite};

fn soften_parameter(parameter: &mut Parameter) {
    if let Parameter::Scalar(ty) = parameter {
        *ty = softened(*ty);
    }
}

pub(super) fn soften_signatures(symbols: &mut Symbols) -> bool {
    let mut changed = false;
    for data in symbols.values_mut() {
        let SymbolKind::Function(signature, _) = &mut data.kind else { continue };
        if signature.result.is_float() || signature.parameters.iter().any(|it| it.ty().is_float()) {
            data.signature_with_floats = Some(signature.clone());
            changed = true;
        }
        signature.result = softened(signature.result);
        signature.parameters.iter_mut().for_each(soften_parameter);
    }
    changed
}

pub(super) fn soften(function: &mut Function, library: &mut Library) -> bool {
    if !function.values.values().any(|data| data.ty.is_float()) {
        return false;
    }
    let old_types: Table<Value, Type> = function.values.values().map(|data| data.ty).collect();
    let mut stand_ins: Table<Value, Value> = function.values.keys().collect();
    for (value, &ty) in old_types.iter().filter(|entry| entry.1.is_float()) {
        match function[value] {
            Op::Const(bits) => stand_ins[value] = function.constant(softened(ty), bits),
            Op::Undef => stand_ins[value] = function.undef(softened(ty)),
            _ => function.values[value].ty = softened(ty),
        }
    }
    // An operand's old type must be read before the operand is replaced.
    let first_operand_type = |value: Value| {
        function[value].operands().first().map_or(Type::Void, |&operand| old_types[operand])
    };
    let operand_types: Table<Value, Type> = old_types.keys().map(first_operand_type).collect();
    for data in function.values.values_mut() {
        data.op.map_operands(|operand| stand_ins[operand]);
    }
    rewrite(function, |builder, value| {
        expand(builder, library, value, [operand_types[value], old_types[value]])
    });
    true
}

/// `types` are those that the first operand and the result had.
fn expand(builder: &mut Builder, library: &mut Library, value: Value, types: [Type; 2]) -> Outcome {
    let [from, to] = types;
    Outcome::Replace(match builder.function[value] {
        Op::Binary(op, left, right) if op.is_float() => {
            library.call(builder, Helper::Binary(op, to).name(), &[left, right])
        }
        Op::Unary(UnaryOp::FloatNeg, operand) => {
            builder.binary_constant(BinaryOp::Xor, operand, 1 << (to.bits() - 1))
        }
        Op::Compare(predicate, left, right) if predicate.is_float() => {
            let order =
                library.call(builder, Helper::Compare(predicate, from).name(), &[left, right]);
            builder.compare_constant(Helper::test(predicate), order, 0)
        }
        Op::Cast(CastOp::Bitcast, operand) if from.is_float() || to.is_float() => operand,
        Op::Cast(op, operand) if from.is_float() || to.is_float() => {
            // No helper takes or gives less than a word.
            let widened = |ty: Type| if ty.bits() < 32 { Type::I32 } else { ty };
            let operand =
                builder.resize(operand, softened(widened(from)), op == CastOp::SignedToFloat);
            let helper = Helper::Cast(op, widened(from), widened(to));
            let result = library.call(builder, helper.name(), &[operand]);
            builder.resize(result, softened(to), false)
        }
        Op::Call(ref mut call) => {
            call.arguments.iter_mut().for_each(|argument| soften_parameter(&mut argument.0));
            return Outcome::Keep;
        }
        _ => return Outcome::Keep,
    })
}
