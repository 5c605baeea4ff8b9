//! Expands block copies and fills, and accesses that are aligned below their size.
//!
//! A short block is moved in the widest pieces that its alignment allows, and any other by the
//! library. An under-aligned value is likewise put together from pieces.

use cpu0_ir::{Access, BinaryOp, Builder, CastOp, Function, Op, Type, Value};

use super::{Library, Outcome, rewrite};
use crate::support::shift_of_part;

/// The most instructions that may stand in for a call, when speed counts and when size does.
const FAST_EXPANSION: usize = 24;
const SMALL_EXPANSION: usize = 6;
/// Loads come in groups of this many, so that no store waits for the load just before it.
const LOADS_AHEAD: usize = 3;

pub(super) fn expand(
    function: &mut Function,
    library: &mut Library,
    little_endian: bool,
    is_for_speed: bool,
) -> bool {
    if !function.instructions().any(|value| is_illegal(function, value)) {
        return false;
    }
    let budget = if is_for_speed { FAST_EXPANSION } else { SMALL_EXPANSION };
    rewrite(function, |builder, value| {
        match builder.function[value] {
            _ if !is_illegal(builder.function, value) => return Outcome::Keep,
            Op::Load { address, access } => {
                let ty = builder.function.ty(value);
                return Outcome::Replace(load(builder, ty, address, access, little_endian));
            }
            Op::Store { address, value, access } => {
                store(builder, address, value, access, little_endian)
            }
            Op::Copy { destination, source, size, access } => {
                match pieces(builder.function, size, access, budget / 2) {
                    Some(pieces) => copy(builder, destination, source, access, &pieces),
                    None => library.call_memory(builder, "memcpy", [destination, source, size]),
                }
            }
            Op::Fill { destination, byte, size, access } => {
                match pieces(builder.function, size, access, budget) {
                    Some(pieces) => fill(builder, destination, byte, access, &pieces),
                    None => {
                        let byte = builder.resize(byte, Type::I32, false);
                        library.call_memory(builder, "memset", [destination, byte, size]);
                    }
                }
            }
            _ => return Outcome::Keep,
        }
        Outcome::Delete
    });
    true
}

fn is_illegal(function: &Function, instruction: Value) -> bool {
    match function[instruction] {
        Op::Load { access, .. } => u32::from(access.align) < function.ty(instruction).bytes(),
        Op::Store { value, access, .. } => u32::from(access.align) < function.ty(value).bytes(),
        Op::Copy { .. } | Op::Fill { .. } => true,
        _ => false,
    }
}

/// The offset and type of each piece of a block, if its size is known and `most` pieces cover it.
fn pieces(
    function: &Function,
    size: Value,
    access: Access,
    most: usize,
) -> Option<Vec<(u32, Type)>> {
    Some(cut(function.as_constant(size)? as u32, access).take(most + 1).collect::<Vec<_>>())
        .filter(|pieces| pieces.len() <= most)
}

fn cut(size: u32, access: Access) -> impl Iterator<Item = (u32, Type)> {
    let piece_at = move |offset: u32| {
        let fits = |ty: &Type| ty.bytes() <= u32::from(access.align).min(size - offset);
        [Type::I32, Type::I16, Type::I8].into_iter().find(fits).map(|ty| (offset, ty))
    };
    std::iter::successors(piece_at(0), move |&(offset, ty)| piece_at(offset + ty.bytes()))
}

fn copy(
    builder: &mut Builder,
    destination: Value,
    source: Value,
    access: Access,
    pieces: &[(u32, Type)],
) {
    for group in pieces.chunks(LOADS_AHEAD) {
        let loaded: Vec<Value> = group
            .iter()
            .map(|&(offset, ty)| load_piece(builder, ty, source, offset, access))
            .collect();
        for (&(offset, _), value) in group.iter().zip(loaded) {
            store_piece(builder, destination, offset, value, access);
        }
    }
}

fn fill(
    builder: &mut Builder,
    destination: Value,
    byte: Value,
    access: Access,
    pieces: &[(u32, Type)],
) {
    const EACH_BYTE: u64 = 0x0101_0101;
    let mut repeated = None;
    for &(offset, ty) in pieces {
        let value = match builder.function.as_constant(byte) {
            Some(bits) => builder.constant(ty, bits * EACH_BYTE),
            None if ty == Type::I8 => byte,
            None => {
                let word = *repeated.get_or_insert_with(|| {
                    let wide = builder.resize(byte, Type::I32, false);
                    builder.binary_constant(BinaryOp::Mul, wide, EACH_BYTE)
                });
                builder.resize(word, ty, false)
            }
        };
        store_piece(builder, destination, offset, value, access);
    }
}

fn load_piece(builder: &mut Builder, ty: Type, base: Value, offset: u32, access: Access) -> Value {
    let address = builder.offset(base, offset);
    builder.load(ty, address, access.at_offset(offset))
}

fn store_piece(builder: &mut Builder, base: Value, offset: u32, value: Value, access: Access) {
    let address = builder.offset(base, offset);
    builder.store(address, value, access.at_offset(offset));
}

fn load(builder: &mut Builder, ty: Type, address: Value, access: Access, little: bool) -> Value {
    let mut word = None;
    for (offset, piece) in cut(ty.bytes(), access) {
        let part = load_piece(builder, piece, address, offset, access);
        let part = builder.resize(part, Type::I32, false);
        let shift = shift_of_part(ty, offset, piece, little).into();
        let part = builder.binary_constant(BinaryOp::Shl, part, shift);
        word = Some(word.map_or(part, |word| builder.binary(BinaryOp::Or, word, part)));
    }
    let word = word.expect("a value has at least one piece");
    builder.cast(if ty == Type::Ptr { CastOp::Bitcast } else { CastOp::Truncate }, word, ty)
}

fn store(builder: &mut Builder, address: Value, value: Value, access: Access, little: bool) {
    let ty = builder.function.ty(value);
    let to_word = if ty == Type::Ptr { CastOp::Bitcast } else { CastOp::ZeroExtend };
    let word = builder.cast(to_word, value, Type::I32);
    for (offset, piece) in cut(ty.bytes(), access) {
        let shift = shift_of_part(ty, offset, piece, little).into();
        let part = builder.binary_constant(BinaryOp::LogicalShr, word, shift);
        let part = builder.resize(part, piece, false);
        store_piece(builder, address, offset, part, access);
    }
}
