//! Turns the block copies and fills of slots that are to be split into loads and stores.
//!
//! The IR does not say what a struct holds, so a copy is cut along the fields by which either side
//! is used elsewhere, and into words where neither is.

use cpu0_ir::{Builder, Function, Op, Slot, Type, Value};

use super::aggregates::{Survey, locate};
use crate::context::Context;

/// A copy or fill, with those of its sides that lie in a surveyed slot.
struct Transfer {
    instruction: Value,
    sides: Vec<(Slot, u32)>,
    size: u32,
    align: u32,
}

/// Adds the new accesses to the survey, and says whether there were any.
pub(super) fn expand(function: &mut Function, slots: &mut Survey, context: &mut Context) -> bool {
    let transfers: Vec<Transfer> =
        function.instructions().filter_map(|value| Transfer::new(function, slots, value)).collect();
    if transfers.is_empty() {
        return false;
    }
    // A temporary between two copies learns its fields from its neighbours on either side.
    for transfer in transfers.iter().rev().chain(&transfers) {
        let known: Vec<_> =
            transfer.cut(slots).into_iter().filter(|piece| piece.is_field).collect();
        transfer.note(slots, &known);
    }
    let mut pending = transfers.iter().peekable();
    let mut changed = false;
    function.rebuild_blocks(|builder, value| match pending.next_if(|it| it.instruction == value) {
        Some(transfer) if context.spend("copies") => {
            let pieces = transfer.cut(slots);
            transfer.note(slots, &pieces);
            emit(builder, value, &pieces);
            changed = true;
        }
        // Without fuel for this copy, there is none for splitting its slot either.
        _ => builder.place(value),
    });
    changed
}

struct Piece {
    offset: u32,
    ty: Type,
    is_field: bool,
}

impl Transfer {
    fn new(function: &Function, slots: &Survey, instruction: Value) -> Option<Transfer> {
        let (addresses, size, access) = match function[instruction] {
            Op::Copy { destination, source, size, access } => {
                ([Some(destination), Some(source)], size, access)
            }
            Op::Fill { destination, size, access, .. } => ([Some(destination), None], size, access),
            _ => return None,
        };
        let places =
            addresses.into_iter().flatten().filter_map(|address| locate(function, address));
        let sides: Vec<_> = places.filter(|side| slots[side.0].is_some()).collect();
        let size = function.as_constant(size)? as u32;
        (!sides.is_empty()).then_some(Transfer {
            instruction,
            sides,
            size,
            align: access.align.into(),
        })
    }

    fn cut(&self, slots: &Survey) -> Vec<Piece> {
        let mut fields = Vec::new();
        for &(slot, start) in &self.sides {
            let inside = slots[slot].iter().flat_map(|fields| {
                fields.range((start, Type::Void)..(start + self.size, Type::Void))
            });
            fields.extend(
                inside
                    .map(|&(offset, ty)| (offset - start, ty))
                    .filter(|field| field.0 + field.1.bytes() <= self.size),
            );
        }
        let mut pieces = Vec::new();
        let mut offset = 0;
        while offset < self.size {
            let field = fields
                .iter()
                .filter(|field| field.0 == offset)
                .map(|field| field.1)
                .max_by_key(|ty| ty.bytes());
            let next = fields
                .iter()
                .map(|field| field.0)
                .filter(|&start| start > offset)
                .min()
                .unwrap_or(self.size);
            let fits = |ty: &Type| {
                offset + ty.bytes() <= next && (offset | self.align).is_multiple_of(ty.bytes())
            };
            let ty = field.or([Type::I32, Type::I16].into_iter().find(fits)).unwrap_or(Type::I8);
            pieces.push(Piece { offset, ty, is_field: field.is_some() });
            offset += ty.bytes();
        }
        pieces
    }

    fn note(&self, slots: &mut Survey, pieces: &[Piece]) {
        for &(slot, start) in &self.sides {
            slots[slot]
                .get_or_insert_default()
                .extend(pieces.iter().map(|piece| (start + piece.offset, piece.ty)));
        }
    }
}

fn emit(builder: &mut Builder, transfer: Value, pieces: &[Piece]) {
    for &Piece { offset, ty, .. } in pieces {
        let (destination, value, access) = match builder.function[transfer] {
            Op::Copy { destination, source, access, .. } => {
                let address = at(builder, source, offset);
                (destination, builder.load(ty, address, access.at_offset(offset)), access)
            }
            Op::Fill { destination, byte, access, .. } => {
                let byte = builder
                    .function
                    .as_constant(byte)
                    .expect("only fills with a constant are surveyed");
                (destination, builder.constant(ty, u64::from_le_bytes([byte as u8; 8])), access)
            }
            _ => unreachable!("a transfer is a copy or a fill"),
        };
        let address = at(builder, destination, offset);
        builder.store(address, value, access.at_offset(offset));
    }
}

/// `address + offset`, in one step from its base.
fn at(builder: &mut Builder, address: Value, offset: u32) -> Value {
    let (base, start) = builder.function.split_offset(address);
    builder.offset(base, offset.wrapping_add(start as u32))
}
