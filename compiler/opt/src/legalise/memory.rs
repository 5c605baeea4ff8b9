//! Expands block copies and fills, and accesses that are aligned below their size.
//!
//! A short block is moved in the widest pieces that its alignment allows, and any other by the
//! library. An under-aligned value is likewise put together from pieces.

use cpu0_ir::{Access, BinaryOp, Builder, CastOp, Function, Op, Type, Value};
use itertools::Itertools;

use super::library::Library;
use super::rewrite::{Outcome, Style, rewrite};
use crate::support::shift_of_part;

/// The most instructions that may stand in for a call, when speed counts and when size does.
const FAST_EXPANSION: usize = 24;
const SMALL_EXPANSION: usize = 6;
/// Loads come in groups of this many, so that no store waits for the load just before it.
const LOADS_AHEAD: usize = 3;

/// A part of some bytes that one load or store can move.
#[derive(Clone, Copy)]
struct Piece {
    offset: u32,
    ty: Type,
    access: Access,
}

pub(super) fn expand(function: &mut Function, library: &mut Library, style: Style) -> bool {
    let Style { little_endian, is_for_speed, .. } = style;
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
                    Some(pieces) => copy(builder, destination, source, &pieces),
                    None => _ = library.call(builder, "memcpy", &[destination, source, size]),
                }
            }
            Op::Fill { destination, byte, size, access } => {
                match pieces(builder.function, size, access, budget) {
                    Some(pieces) => fill(builder, destination, byte, &pieces),
                    None => {
                        let byte = builder.resize(byte, Type::I32, false);
                        library.call(builder, "memset", &[destination, byte, size]);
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
    match function.scalar_access(instruction) {
        Some((_, ty, access)) => u32::from(access.align) < ty.bytes(),
        None => matches!(function[instruction], Op::Copy { .. } | Op::Fill { .. }),
    }
}

/// The pieces of a block, if its size is known and `most` of them cover it.
fn pieces(function: &Function, size: Value, access: Access, most: usize) -> Option<Vec<Piece>> {
    let pieces = cut(function.as_constant(size)? as u32, access).take(most + 1).collect_vec();
    (pieces.len() <= most).then_some(pieces)
}

fn cut(size: u32, access: Access) -> impl Iterator<Item = Piece> {
    let piece_at = move |offset: u32| {
        let fits = |ty: &Type| ty.bytes() <= u32::from(access.align).min(size - offset);
        let ty = [Type::I32, Type::I16, Type::I8].into_iter().find(fits)?;
        Some(Piece { offset, ty, access: access.at_offset(offset) })
    };
    std::iter::successors(piece_at(0), move |piece| piece_at(piece.offset + piece.ty.bytes()))
}

fn copy(builder: &mut Builder, destination: Value, source: Value, pieces: &[Piece]) {
    for group in pieces.chunks(LOADS_AHEAD) {
        let loaded = group.iter().map(|piece| piece.load(builder, source)).collect_vec();
        for (piece, value) in group.iter().zip(loaded) {
            piece.store(builder, destination, value);
        }
    }
}

fn fill(builder: &mut Builder, destination: Value, byte: Value, pieces: &[Piece]) {
    const EACH_BYTE: u64 = 0x0101_0101;
    let mut repeated = None;
    for piece @ &Piece { ty, .. } in pieces {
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
        piece.store(builder, destination, value);
    }
}

impl Piece {
    fn load(self, builder: &mut Builder, base: Value) -> Value {
        let address = builder.offset(base, self.offset);
        builder.load(self.ty, address, self.access)
    }

    fn store(self, builder: &mut Builder, base: Value, value: Value) {
        let address = builder.offset(base, self.offset);
        builder.store(address, value, self.access);
    }
}

fn load(builder: &mut Builder, ty: Type, address: Value, access: Access, little: bool) -> Value {
    let mut word = None;
    for piece in cut(ty.bytes(), access) {
        let part = piece.load(builder, address);
        let part = builder.resize(part, Type::I32, false);
        let shift = shift_of_part(ty, piece.offset, piece.ty, little).into();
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
    for piece in cut(ty.bytes(), access) {
        let shift = shift_of_part(ty, piece.offset, piece.ty, little).into();
        let part = builder.binary_constant(BinaryOp::LogicalShr, word, shift);
        let part = builder.resize(part, piece.ty, false);
        piece.store(builder, address, part);
    }
}
