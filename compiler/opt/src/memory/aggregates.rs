//! Scalar replacement of aggregates: gives each field of a struct or small array a slot of its own,
//! which `promote` can then turn into SSA values.
//!
//! A slot qualifies if every access to it is at a constant offset. Its block copies first become
//! loads and stores. Accesses that overlap, as in a union, then share one *part*: an integer that
//! covers them all, from which each takes its bits. Leaves the CFG unchanged.

use std::collections::BTreeSet;

use cpu0_ir::{
    Access, BinaryOp, Builder, CastOp, Function, Op, Replacements, Slot, Table, Type, Value,
};

use super::copies;
use crate::context::Context;
use crate::support::shift_of_part;

/// A larger copy or fill is better left whole.
const LARGEST_COPY: u64 = 64;

/// The offsets and types with which a slot is loaded and stored.
pub(super) type Fields = BTreeSet<(u32, Type)>;

/// The fields of each slot; `None` if it does not qualify.
pub(super) type Survey = Table<Slot, Option<Fields>>;

/// A new slot, which holds the bytes of an old one from `offset` on.
#[derive(Clone, Copy)]
struct Part {
    offset: u32,
    ty: Type,
    address: Value,
}

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let mut slots = survey(function);
    if slots.values().all(Option::is_none) {
        return false;
    }
    let expanded = copies::expand(function, &mut slots, context);
    let mut parts = Table::filled(function.slots.len(), Vec::new());
    for (slot, fields) in slots.iter() {
        if let Some(layout) = fields.as_ref().and_then(partition)
            && context.spend("slots")
        {
            parts[slot] = layout
                .into_iter()
                .map(|(offset, ty)| new_part(function, slot, offset, ty))
                .collect();
        }
    }
    let splits = parts.values().any(|parts| !parts.is_empty());
    if splits {
        redirect_accesses(function, &parts, context.little_endian);
    }
    expanded || splits
}

/// The slot that an address lies in, and where.
pub(super) fn locate(function: &Function, address: Value) -> Option<(Slot, u32)> {
    let (base, offset) = function.split_offset(address);
    if let Op::Slot(slot) = function[base] { Some((slot, offset as u32)) } else { None }
}

fn survey(function: &Function) -> Survey {
    let mut slots: Survey = Table::filled(function.slots.len(), None);
    let mut disqualified = Vec::new();
    let mut note = |address, size: Option<u64>, ty: Option<Type>| {
        let Some((slot, offset)) = locate(function, address) else { return };
        if size.is_some_and(|size| {
            size <= LARGEST_COPY && u64::from(offset) + size <= function.slots[slot].size.into()
        }) {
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

/// Disjoint parts that cover the fields. `None` if one would be too large, or nothing is gained.
fn partition(fields: &Fields) -> Option<Vec<(u32, Type)>> {
    let mut parts: Vec<(u32, Type)> = Vec::new();
    for &(offset, ty) in fields {
        match parts.last_mut() {
            Some((start, part)) if offset < *start + part.bytes() => {
                let bytes = part.bytes().max(offset + ty.bytes() - *start);
                if bytes > part.bytes() || ty.bytes() < bytes || part.is_float() {
                    *part = Type::integer(bytes.next_power_of_two() * 8)?;
                } else if ty == Type::Ptr {
                    *part = ty;
                }
            }
            _ => parts.push((offset, ty)),
        }
    }
    (fields.len() > 1 || parts.first()?.0 != 0).then_some(parts)
}

fn new_part(function: &mut Function, whole: Slot, offset: u32, ty: Type) -> Part {
    let name = &function.slots[whole].name;
    let name = if name.is_empty() { String::new() } else { format!("{name}.{offset}") };
    let slot = function.add_slot(ty.bytes(), ty.bytes(), name);
    Part { offset, ty, address: function.slot_address(slot) }
}

fn redirect_accesses(function: &mut Function, parts: &Table<Slot, Vec<Part>>, little_endian: bool) {
    let mut replacements = Replacements::default();
    function.rebuild_blocks(|builder, value| {
        let function = &*builder.function;
        let part_at = |address, ty: Type| {
            let (slot, offset) = locate(function, address)?;
            let parts = parts.get(slot)?;
            let part = *parts[..parts.partition_point(|part| part.offset <= offset)].last()?;
            Some((part, shift_of_part(part.ty, offset - part.offset, ty, little_endian)))
        };
        let ty = function.ty(value);
        match function[value] {
            Op::Load { address, .. } if let Some((part, shift)) = part_at(address, ty) => {
                let whole = builder.load(part.ty, part.address, Access::natural(part.ty));
                replacements.replace(value, extract(builder, whole, shift, ty));
            }
            Op::Store { address, value, .. }
                if let Some((part, shift)) = part_at(address, function.ty(value)) =>
            {
                let whole = insert(builder, part, shift, value);
                builder.store(part.address, whole, Access::natural(part.ty));
            }
            _ => builder.place(value),
        }
    });
    replacements.apply(function);
}

fn integer_like(ty: Type) -> Type {
    Type::integer(ty.bits()).expect("what memory holds is as wide as some integer")
}

fn to_integer(builder: &mut Builder, value: Value) -> Value {
    builder.cast(CastOp::Bitcast, value, integer_like(builder.function.ty(value)))
}

/// The `ty` that lies in `whole` from bit `shift` upwards.
pub(super) fn extract(builder: &mut Builder, whole: Value, shift: u32, ty: Type) -> Value {
    if builder.function.ty(whole) == ty {
        return whole;
    }
    let mut bits = to_integer(builder, whole);
    if shift != 0 {
        bits = builder.binary_constant(BinaryOp::LogicalShr, bits, shift.into());
    }
    let bits = builder.cast(CastOp::Truncate, bits, integer_like(ty));
    builder.cast(CastOp::Bitcast, bits, ty)
}

/// The part's new contents, with `value` from bit `shift` upwards.
fn insert(builder: &mut Builder, part: Part, shift: u32, value: Value) -> Value {
    let ty = builder.function.ty(value);
    if ty.bytes() == part.ty.bytes() {
        return extract(builder, value, 0, part.ty);
    }
    let old = builder.load(part.ty, part.address, Access::natural(part.ty));
    let (old, new) = (to_integer(builder, old), to_integer(builder, value));
    let others = builder.binary_constant(BinaryOp::And, old, !(ty.mask() << shift));
    let new = builder.cast(CastOp::ZeroExtend, new, integer_like(part.ty));
    let new = builder.binary_constant(BinaryOp::Shl, new, shift.into());
    let merged = builder.binary(BinaryOp::Or, others, new);
    builder.cast(CastOp::Bitcast, merged, part.ty)
}
