//! Turns the block copies and fills of slots that are to be split into loads and stores.
//!
//! The IR does not say what a struct holds, so a copy is cut along the fields by which either side
//! is used elsewhere, and into words where neither is.

use cpu0_ir::{Builder, Function, Op, Slot, Type, Value};
use itertools::Itertools;

use super::survey::{Survey, locate};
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
        let known = transfer.cut(slots).into_iter().filter(|piece| piece.is_field).collect_vec();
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
        let (Op::Copy { size, access, .. } | Op::Fill { size, access, .. }) = function[instruction]
        else {
            return None;
        };
        let places =
            function[instruction].operands().into_iter().filter_map(|it| locate(function, it));
        let sides: Vec<_> = places.filter(|side| slots[side.0].is_some()).collect();
        let (size, align) = (function.as_constant(size)? as u32, access.align.into());
        (!sides.is_empty()).then_some(Transfer { instruction, sides, size, align })
    }

    fn cut(&self, slots: &Survey) -> Vec<Piece> {
        let mut fields = Vec::new();
        for &(slot, start) in &self.sides {
            let span = (start, Type::Void)..(start + self.size, Type::Void);
            let inside = slots[slot].iter().flat_map(|fields| fields.range(span.clone()));
            fields.extend(inside.map(|&(offset, ty)| (offset - start, ty)));
        }
        fields.retain(|&(offset, ty)| offset + ty.bytes() <= self.size);
        let mut pieces = Vec::new();
        let mut offset = 0;
        while offset < self.size {
            let here = fields.iter().filter(|field| field.0 == offset);
            let field = here.map(|field| field.1).max_by_key(|ty| ty.bytes());
            let later = fields.iter().map(|field| field.0).filter(|&start| start > offset);
            let next = later.min().unwrap_or(self.size);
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
            let fields = pieces.iter().map(|piece| (start + piece.offset, piece.ty));
            slots[slot].get_or_insert_default().extend(fields);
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
            Op::Fill { destination, byte, access, .. }
                if let Op::Const(byte) = builder.function[byte] =>
            {
                (destination, builder.constant(ty, u64::from_le_bytes([byte as u8; 8])), access)
            }
            _ => unreachable!("a transfer is a copy, or a fill with a constant"),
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
