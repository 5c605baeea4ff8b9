//! Scalar replacement of aggregates: gives each field of a struct or small array a slot of its own,
//! which `promote` can then turn into SSA values.
//!
//! A slot qualifies if every access to it is at a constant offset. Its block copies first become
//! loads and stores. Accesses that overlap, as in a union, then share one *part*: an integer that
//! covers them all, from which each takes its bits. Leaves the CFG unchanged.

use cpu0_ir::{
    Access, BinaryOp, Builder, CastOp, Function, Op, Replacements, Slot, Table, Type, Value,
};

use super::copies;
use super::survey::{Fields, locate, survey};
use crate::context::Context;
use crate::support::shift_of_part;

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
            let new = |(offset, ty)| new_part(function, slot, offset, ty);
            parts[slot] = layout.into_iter().map(new).collect();
        }
    }
    let splits = parts.values().any(|parts| !parts.is_empty());
    if splits {
        redirect_accesses(function, &parts, context.little_endian);
    }
    expanded || splits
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
    Part { offset, ty, address: function.add_variable(ty, name) }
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
