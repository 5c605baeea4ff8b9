//! Finds the slots that can be split, and the fields by which each is used.

use std::collections::BTreeSet;

use cpu0_ir::{Function, Op, Slot, Table, Type, Value};

/// A larger copy or fill is better left whole.
const LARGEST_COPY: u64 = 64;

/// The offsets and types with which a slot is loaded and stored.
pub(super) type Fields = BTreeSet<(u32, Type)>;

/// The fields of each slot; `None` if it does not qualify.
pub(super) type Survey = Table<Slot, Option<Fields>>;

/// The slot that an address lies in, and where.
pub(super) fn locate(function: &Function, address: Value) -> Option<(Slot, u32)> {
    let (base, offset) = function.split_offset(address);
    Some((function.as_slot(base)?, offset as u32))
}

pub(super) fn survey(function: &Function) -> Survey {
    let mut slots: Survey = Table::filled(function.slots.len(), None);
    let mut disqualified = Vec::new();
    let mut note = |address, size: Option<u64>, ty: Option<Type>| {
        let Some((slot, offset)) = locate(function, address) else { return };
        let room = u64::from(function.slots[slot].size);
        if size.is_some_and(|size| size <= LARGEST_COPY && u64::from(offset) + size <= room) {
            slots[slot].get_or_insert_default().extend(ty.map(|ty| (offset, ty)));
        } else {
            disqualified.push(slot);
        }
    };
    for value in function.instructions() {
        match function[value] {
            // At the end of a chain too long to follow, the slot would be out of sight.
            Op::PtrAdd(base, step)
                if function.as_constant(step).is_some()
                    && locate(function, value).is_some() == locate(function, base).is_some() => {}
            Op::Load { address, access } if !access.volatile => {
                note(address, Some(function.ty(value).bytes().into()), Some(function.ty(value)));
            }
            Op::Store { address, value, access } if !access.volatile => {
                note(address, Some(function.ty(value).bytes().into()), Some(function.ty(value)));
                note(value, None, None);
            }
            Op::Copy { destination, source, size, access } if !access.volatile => {
                note(destination, function.as_constant(size), None);
                note(source, function.as_constant(size), None);
            }
            Op::Fill { destination, byte, size, access }
                if !access.volatile && function.as_constant(byte).is_some() =>
            {
                note(destination, function.as_constant(size), None);
            }
            ref op => op.for_each_operand(|operand| note(operand, None, None)),
        }
    }
    disqualified.into_iter().for_each(|slot| slots[slot] = None);
    slots
}
