//! Regroups bits: the one tool behind bitcasts, odd widths in memory, and wide shifts.
//!
//! LLVM defines a bitcast as a store and a load. So a vector is one long integer, whose first lane
//! is the least significant on a little-endian target, and the most significant otherwise.

use std::iter::zip;

use cpu0_ir::{BinaryOp, Builder, CastOp, Value};

use super::arithmetic::cut;
use super::body::Parts;
use super::types::Ty;

/// A row of bits, as zero-extended integers with their widths, the least significant first.
pub(super) type Row = Vec<(Value, u32)>;

/// Up to 64 bits of a row, from `start` upwards. Beyond both ends of the row there are zeros.
pub(super) fn field(builder: &mut Builder, row: &Row, start: i64, bits: u32) -> Value {
    let ty = Ty::Integer(bits).container();
    let (mut gathered, mut end) = (None, -start);
    for &(mut piece, width) in row {
        // The piece covers the field's bits from `position` up to `end`.
        let position = end;
        end += i64::from(width);
        if end <= 0 || position >= bits.into() {
            continue;
        }
        if position < 0 {
            piece = builder.binary_constant(BinaryOp::LogicalShr, piece, position.unsigned_abs());
        }
        piece = builder.resize(piece, ty, false);
        if position > 0 {
            piece = builder.binary_constant(BinaryOp::Shl, piece, position.unsigned_abs());
        }
        if end > bits.into() {
            piece = cut(builder, piece, bits);
        }
        gathered = Some(gathered.map_or(piece, |low| builder.binary(BinaryOp::Or, low, piece)));
    }
    gathered.unwrap_or_else(|| builder.constant(ty, 0))
}

/// The bits of a number, a pointer or a vector.
pub(super) fn pack(builder: &mut Builder, ty: &Ty, parts: &[Value], little_endian: bool) -> Row {
    let scalars = ty.lane().scalars();
    let mut lanes = Vec::from_iter(parts.chunks(scalars.len()));
    if !little_endian {
        lanes.reverse();
    }
    let as_integer = |(scalar, &part): (&Ty, &Value)| {
        let bits = scalar.bits();
        (builder.cast(CastOp::Bitcast, part, Ty::Integer(bits).container()), bits)
    };
    lanes.into_iter().flat_map(|lane| zip(&scalars, lane)).map(as_integer).collect()
}

/// The number, pointer or vector that has these bits.
pub(super) fn unpack(builder: &mut Builder, ty: &Ty, row: &Row, little_endian: bool) -> Parts {
    let (count, lane, mut parts) = (ty.lane_count(), ty.lane(), Vec::new());
    for index in 0..count {
        let mut start = lane.bits() * if little_endian { index } else { count - 1 - index };
        for scalar in lane.scalars() {
            let integer = field(builder, row, start.into(), scalar.bits());
            parts.push(builder.cast(CastOp::Bitcast, integer, scalar.container()));
            start += scalar.bits();
        }
    }
    parts
}
