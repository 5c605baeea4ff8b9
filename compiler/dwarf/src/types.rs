//! The entries for types. Only those that something refers to are written.
//!
//! Types refer to each other in cycles and long chains, so an entry is made empty when it is first
//! named, and filled in later from a list.

use cpu0_ir::debug::{self, Encoding, Member, SourceType, TypeIndex};
use gimli::write::{AttributeValue as Value, Unit, UnitEntryId};
use gimli::{DwAt, DwAte, DwTag};
use rustc_hash::FxHashMap;

/// The unit's entries as they are being written, with the types that they have named.
pub struct Writer<'a> {
    pub unit: &'a mut Unit,
    types: FxHashMap<*const SourceType, UnitEntryId>,
    unfilled: Vec<(UnitEntryId, &'a debug::Unit, TypeIndex)>,
}

impl<'a> Writer<'a> {
    pub fn new(unit: &'a mut Unit) -> Self {
        Writer { unit, types: FxHashMap::default(), unfilled: Vec::new() }
    }

    pub fn add(&mut self, parent: UnitEntryId, tag: DwTag, name: Option<&str>) -> UnitEntryId {
        let entry = self.unit.add(parent, tag);
        name.into_iter().for_each(|name| self.set_name(entry, name));
        entry
    }

    /// DWARF's strings end at a zero byte.
    pub fn set_name(&mut self, entry: UnitEntryId, name: &str) {
        let text = name.bytes().filter(|&byte| byte != 0).collect();
        self.set(entry, gimli::DW_AT_name, Value::String(text));
    }

    pub fn set(&mut self, entry: UnitEntryId, name: DwAt, value: Value) {
        self.unit.get_mut(entry).set(name, value);
    }

    pub fn set_number(&mut self, entry: UnitEntryId, name: DwAt, number: impl Into<u64>) {
        self.set(entry, name, Value::Udata(number.into()));
    }

    /// Says that `entry` has the type `ty`. `void` is said by saying nothing.
    pub fn set_type(&mut self, entry: UnitEntryId, source: &'a debug::Unit, ty: TypeIndex) {
        let described = &source.types[ty];
        let Some(tag) = tag(described) else { return };
        let key = std::ptr::from_ref(described);
        if !self.types.contains_key(&key) {
            let target = self.add(self.unit.root(), tag, name(described));
            self.types.insert(key, target);
            self.unfilled.push((target, source, ty));
        }
        self.set(entry, gimli::DW_AT_type, Value::UnitRef(self.types[&key]));
    }

    pub fn finish(mut self) {
        while let Some((entry, source, ty)) = self.unfilled.pop() {
            self.fill(entry, source, &source.types[ty]);
        }
    }

    fn fill(&mut self, entry: UnitEntryId, source: &'a debug::Unit, ty: &SourceType) {
        match *ty {
            SourceType::Void => {}
            SourceType::Base { size, encoding, .. } => {
                self.set_number(entry, gimli::DW_AT_byte_size, size);
                self.set(entry, gimli::DW_AT_encoding, Value::Encoding(dwarf_encoding(encoding)));
            }
            SourceType::Pointer(target) => {
                self.set_number(entry, gimli::DW_AT_byte_size, 4_u32);
                self.set_type(entry, source, target);
            }
            SourceType::Const(target)
            | SourceType::Volatile(target)
            | SourceType::Alias { target, .. } => self.set_type(entry, source, target),
            SourceType::Array { element, count } => {
                self.set_type(entry, source, element);
                let bounds = self.add(entry, gimli::DW_TAG_subrange_type, None);
                count.into_iter().for_each(|it| self.set_number(bounds, gimli::DW_AT_count, it));
            }
            SourceType::Record { size: None, .. } => {
                self.set(entry, gimli::DW_AT_declaration, Value::FlagPresent)
            }
            SourceType::Record { size: Some(size), ref members, .. } => {
                self.set_number(entry, gimli::DW_AT_byte_size, size);
                members.iter().for_each(|member| self.add_member(entry, source, member));
            }
            SourceType::Enumeration { underlying, ref values, .. } => {
                if let SourceType::Base { size, .. } = source.types[underlying] {
                    self.set_number(entry, gimli::DW_AT_byte_size, size);
                }
                self.set_type(entry, source, underlying);
                values.iter().for_each(|(name, value)| self.add_enumerator(entry, name, *value));
            }
            SourceType::Function { result, ref parameters, variadic } => {
                self.set(entry, gimli::DW_AT_prototyped, Value::Flag(parameters.is_some()));
                self.set_type(entry, source, result);
                for &parameter in parameters.iter().flatten() {
                    let child = self.add(entry, gimli::DW_TAG_formal_parameter, None);
                    self.set_type(child, source, parameter);
                }
                if variadic {
                    self.add(entry, gimli::DW_TAG_unspecified_parameters, None);
                }
            }
        }
    }

    fn add_member(&mut self, record: UnitEntryId, source: &'a debug::Unit, member: &Member) {
        let entry = self.add(record, gimli::DW_TAG_member, member.name.as_deref());
        if let Some(width) = member.bit_width {
            self.set_number(entry, gimli::DW_AT_bit_size, width);
            self.set_number(entry, gimli::DW_AT_data_bit_offset, member.bit_offset);
        } else {
            self.set_number(entry, gimli::DW_AT_data_member_location, member.bit_offset / 8);
        }
        self.set_type(entry, source, member.ty);
    }

    fn add_enumerator(&mut self, enumeration: UnitEntryId, name: &str, value: i128) {
        let entry = self.add(enumeration, gimli::DW_TAG_enumerator, Some(name));
        let value = u64::try_from(value).map_or(Value::Sdata(value as i64), Value::Udata);
        self.set(entry, gimli::DW_AT_const_value, value);
    }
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
