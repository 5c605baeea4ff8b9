//! The entries for types. Only those that something refers to are written.
//!
//! Types refer to each other in cycles and long chains, so an entry is made empty when it is first
//! named, and filled in later from a list.

use cpu0_ir::debug::{self, Encoding, Member, SourceType, TypeIndex};
use gimli::write::{AttributeValue as Value, Unit, UnitEntryId};
use gimli::{DwAte, DwTag};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Types<'a> {
    entries: FxHashMap<*const SourceType, UnitEntryId>,
    unfilled: Vec<(UnitEntryId, &'a debug::Unit, TypeIndex)>,
}

/// DWARF's strings end at a zero byte.
pub fn text(name: &str) -> Value {
    Value::String(name.bytes().filter(|&byte| byte != 0).collect())
}

impl<'a> Types<'a> {
    /// Says that `entry` has the type `ty`. `void` is said by saying nothing.
    pub fn give(
        &mut self,
        out: &mut Unit,
        entry: UnitEntryId,
        source: &'a debug::Unit,
        ty: TypeIndex,
    ) {
        let Some(tag) = tag(&source.types[ty]) else { return };
        let target = *self.entries.entry(&source.types[ty]).or_insert_with(|| {
            let target = out.add(out.root(), tag);
            self.unfilled.push((target, source, ty));
            target
        });
        out.get_mut(entry).set(gimli::DW_AT_type, Value::UnitRef(target));
    }

    pub fn finish(mut self, out: &mut Unit) {
        while let Some((entry, source, ty)) = self.unfilled.pop() {
            self.fill(out, entry, source, &source.types[ty]);
        }
    }

    fn fill(
        &mut self,
        out: &mut Unit,
        entry: UnitEntryId,
        source: &'a debug::Unit,
        ty: &SourceType,
    ) {
        let mut set = |name, value| out.get_mut(entry).set(name, value);
        if let Some(name) = name(ty) {
            set(gimli::DW_AT_name, text(name));
        }
        match *ty {
            SourceType::Void => {}
            SourceType::Base { size, encoding, .. } => {
                set(gimli::DW_AT_byte_size, Value::Udata(size.into()));
                set(gimli::DW_AT_encoding, Value::Encoding(dwarf_encoding(encoding)));
            }
            SourceType::Pointer(target) => {
                set(gimli::DW_AT_byte_size, Value::Udata(4));
                self.give(out, entry, source, target);
            }
            SourceType::Const(target)
            | SourceType::Volatile(target)
            | SourceType::Alias { target, .. } => self.give(out, entry, source, target),
            SourceType::Array { element, count } => {
                self.give(out, entry, source, element);
                let bounds = out.add(entry, gimli::DW_TAG_subrange_type);
                if let Some(count) = count {
                    out.get_mut(bounds).set(gimli::DW_AT_count, Value::Udata(count.into()));
                }
            }
            SourceType::Record { size: None, .. } => {
                set(gimli::DW_AT_declaration, Value::FlagPresent)
            }
            SourceType::Record { size: Some(size), ref members, .. } => {
                set(gimli::DW_AT_byte_size, Value::Udata(size.into()));
                members.iter().for_each(|member| self.add_member(out, entry, source, member));
            }
            SourceType::Enumeration { underlying, ref values, .. } => {
                if let SourceType::Base { size, .. } = source.types[underlying] {
                    set(gimli::DW_AT_byte_size, Value::Udata(size.into()));
                }
                self.give(out, entry, source, underlying);
                values.iter().for_each(|(name, value)| add_enumerator(out, entry, name, *value));
            }
            SourceType::Function { result, ref parameters, variadic } => {
                set(gimli::DW_AT_prototyped, Value::Flag(parameters.is_some()));
                self.give(out, entry, source, result);
                for &parameter in parameters.iter().flatten() {
                    let child = out.add(entry, gimli::DW_TAG_formal_parameter);
                    self.give(out, child, source, parameter);
                }
                if variadic {
                    out.add(entry, gimli::DW_TAG_unspecified_parameters);
                }
            }
        }
    }

    fn add_member(
        &mut self,
        out: &mut Unit,
        record: UnitEntryId,
        source: &'a debug::Unit,
        member: &Member,
    ) {
        let entry = out.add(record, gimli::DW_TAG_member);
        let mut set = |name, value| out.get_mut(entry).set(name, value);
        if let Some(name) = &member.name {
            set(gimli::DW_AT_name, text(name));
        }
        match member.bit_width {
            Some(width) => {
                set(gimli::DW_AT_bit_size, Value::Udata(width.into()));
                set(gimli::DW_AT_data_bit_offset, Value::Udata(member.bit_offset));
            }
            None => set(gimli::DW_AT_data_member_location, Value::Udata(member.bit_offset / 8)),
        }
        self.give(out, entry, source, member.ty);
    }
}

fn add_enumerator(out: &mut Unit, enumeration: UnitEntryId, name: &str, value: i128) {
    let entry = out.add(enumeration, gimli::DW_TAG_enumerator);
    let value = u64::try_from(value).map_or(Value::Sdata(value as i64), Value::Udata);
    out.get_mut(entry).set(gimli::DW_AT_name, text(name));
    out.get_mut(entry).set(gimli::DW_AT_const_value, value);
}

fn name(ty: &SourceType) -> Option<&str> {
    match ty {
        SourceType::Base { name, .. } | SourceType::Alias { name, .. } => Some(name),
        SourceType::Record { name, .. } | SourceType::Enumeration { name, .. } => name.as_deref(),
        _ => None,
    }
}

fn tag(ty: &SourceType) -> Option<DwTag> {
    Some(match ty {
        SourceType::Void => return None,
        SourceType::Base { .. } => gimli::DW_TAG_base_type,
        SourceType::Pointer(_) => gimli::DW_TAG_pointer_type,
        SourceType::Const(_) => gimli::DW_TAG_const_type,
        SourceType::Volatile(_) => gimli::DW_TAG_volatile_type,
        SourceType::Array { .. } => gimli::DW_TAG_array_type,
        SourceType::Record { is_union: false, .. } => gimli::DW_TAG_structure_type,
        SourceType::Record { is_union: true, .. } => gimli::DW_TAG_union_type,
        SourceType::Enumeration { .. } => gimli::DW_TAG_enumeration_type,
        SourceType::Alias { .. } => gimli::DW_TAG_typedef,
        SourceType::Function { .. } => gimli::DW_TAG_subroutine_type,
    })
}

fn dwarf_encoding(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Boolean => gimli::DW_ATE_boolean,
        Encoding::Signed | Encoding::Signless => gimli::DW_ATE_signed,
        Encoding::Unsigned => gimli::DW_ATE_unsigned,
        Encoding::SignedCharacter => gimli::DW_ATE_signed_char,
        Encoding::UnsignedCharacter => gimli::DW_ATE_unsigned_char,
        Encoding::Float => gimli::DW_ATE_float,
    }
}
