//! Structures and unions, and their layout (C11 6.7.2.1).
//!
//! Layout follows the System V rule: a member goes to the next multiple of its alignment, and a
//! bit-field to the next free bit unless it would then cross a boundary of its declared type.
//! Bits are numbered in allocation order, which makes layout the same in both byte orders.

use cpu0_syntax::{Name, Span};
use rustc_hash::FxHashMap;

use super::{Kind, RecordId, Type, Types};

#[derive(Debug, Default)]
pub(crate) struct Record {
    pub is_union: bool,
    pub tag: Option<Name>,
    /// The first typedef that names it: what messages call a record without a tag.
    pub typedef_name: Option<Name>,
    pub span: Span,
    /// `None` while the type is incomplete.
    pub size: Option<u64>,
    pub alignment: u32,
    /// Unnamed bit-fields are left out: they only affect the layout.
    pub members: Vec<Member>,
    /// For each name that `.` accepts, the member that it is, or the anonymous member that holds it.
    pub by_name: FxHashMap<Name, usize>,
    /// How many levels of anonymous members it has.
    pub anonymous_depth: u32,
    has_const_member: bool,
    has_volatile_member: bool,
    pub may_alias: bool,
    pub must_use: bool,
    /// Its body has been opened; it may not have been closed yet.
    pub is_defined: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    /// `None` for an anonymous structure or union.
    pub name: Option<Name>,
    pub ty: Type,
    /// In bytes. For a bit-field, that of the aligned unit in which its first bit lies.
    pub offset: u32,
    pub bits: Option<BitField>,
}

/// Where a bit-field lies, counted from its member's offset, and which bytes an access may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BitField {
    pub first_bit: u8,
    pub width: u8,
    /// The widest access, in bytes; the member's offset is a multiple of it.
    unit: u8,
    /// The bytes that hold no other kind of member, and so may be rewritten (C11 3.14).
    free_start: u8,
    free_end: u8,
}

/// The part of a bit-field that one load or store reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub offset: u32,
    pub size: u32,
    /// The position of the part's lowest bit in the loaded number.
    pub shift: u32,
    pub width: u32,
    /// The position of that bit in the field's value.
    pub position: u32,
}

impl BitField {
    /// One bit of a byte.
    pub fn single(first_bit: u8) -> BitField {
        BitField { first_bit, width: 1, unit: 1, free_start: 0, free_end: 1 }
    }

    /// Cuts the field along the widest aligned accesses that stay within the free bytes.
    /// Neighbouring fields are cut along the same lines, which lets an optimiser combine them.
    pub fn pieces(self, big_endian: bool) -> impl Iterator<Item = Piece> {
        let start = u32::from(self.first_bit);
        let end = start + u32::from(self.width);
        let mut next = start;
        std::iter::from_fn(move || {
            let from = Some(next).filter(|&bit| bit < end)?;
            let access = |size: u32| (from / 8 / size * size, size);
            let is_free = |&(offset, size): &(u32, u32)| {
                size <= self.unit.into()
                    && offset >= self.free_start.into()
                    && offset + size <= self.free_end.into()
            };
            let (offset, size) = [4, 2].map(access).into_iter().find(is_free).unwrap_or(access(1));
            next = end.min((offset + size) * 8);
            let (shift, position) = if big_endian {
                ((offset + size) * 8 - next, end - next)
            } else {
                (from - offset * 8, from - start)
            };
            Some(Piece { offset, size, shift, width: next - from, position })
        })
    }
}

/// A member as declared.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UnplacedMember {
    pub name: Option<Name>,
    pub ty: Type,
    pub width: Option<u32>,
    /// From `_Alignas` or the `aligned` attribute.
    pub alignment: Option<u32>,
    pub packed: bool,
    pub span: Span,
}

/// What a record's attributes, and `#pragma pack`, ask of its layout.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Packing {
    pub packed: bool,
    pub member_alignment_limit: Option<u32>,
    pub alignment: Option<u32>,
}

impl Types {
    pub fn new_record(&mut self, is_union: bool, tag: Option<Name>, span: Span) -> Type {
        let id =
            self.records.push(Record { is_union, tag, span, alignment: 1, ..Record::default() });
        self.intern(Kind::Record(id))
    }

    pub fn as_record(&self, ty: Type) -> Option<&Record> {
        let Kind::Record(id) = self.kind(ty) else { return None };
        Some(&self.records[id])
    }

    /// Whether the type, or any part of it, is `const`, which forbids assignment (6.3.2.1p1).
    pub fn has_const_part(&self, ty: Type) -> bool {
        let element = self.innermost_element(ty);
        element.is_const() || self.as_record(element).is_some_and(|record| record.has_const_member)
    }

    pub fn has_volatile_part(&self, ty: Type) -> bool {
        let element = self.innermost_element(ty);
        element.is_volatile()
            || self.as_record(element).is_some_and(|record| record.has_volatile_member)
    }

    pub fn has_flexible_member(&self, ty: Type) -> bool {
        let last = self.as_record(ty).and_then(|record| record.members.last());
        last.is_some_and(|last| self.is_open_array(last.ty))
    }

    /// Lays out a record, which completes it.
    pub fn complete_record(&mut self, id: RecordId, declared: &[UnplacedMember], packing: Packing) {
        let is_union = self.records[id].is_union;
        let mut alignment = packing.alignment.unwrap_or(1);
        let mut end = 0;
        let mut placed = Vec::with_capacity(declared.len());
        for member in declared {
            let (bit, member_alignment) =
                self.place(member, if is_union { 0 } else { end }, packing);
            end =
                end.max(bit + member.width.map_or(u64::from(self.bytes(member.ty)) * 8, u64::from));
            if member.name.is_some() || member.width.is_none() {
                alignment = alignment.max(member_alignment);
            }
            placed.push(bit);
        }
        let size = end.div_ceil(8).next_multiple_of(alignment.into());
        let members = describe_members(declared, &placed, is_union, size, alignment, self);

        let (mut by_name, mut anonymous_depth) = (FxHashMap::default(), 0);
        for (position, member) in members.iter().enumerate() {
            match (member.name, self.as_record(member.ty)) {
                (Some(name), _) => by_name.extend([(name, position)]),
                (None, Some(anonymous)) => {
                    by_name.extend(anonymous.by_name.keys().map(|&name| (name, position)));
                    anonymous_depth = anonymous_depth.max(anonymous.anonymous_depth + 1);
                }
                (None, None) => {}
            }
        }
        self.records[id] = Record {
            size: Some(size),
            alignment,
            has_const_member: members.iter().any(|member| self.has_const_part(member.ty)),
            has_volatile_member: members.iter().any(|member| self.has_volatile_part(member.ty)),
            members,
            by_name,
            anonymous_depth,
            ..self.records[id]
        };
    }

    /// The first bit of a member that may start at `free` or later, and the member's alignment.
    fn place(&self, member: &UnplacedMember, free: u64, packing: Packing) -> (u64, u32) {
        let natural = self.align_of(member.ty);
        // For a bit-field, gcc lets `#pragma pack` overrule the attribute.
        let is_overruled = member.width.is_some() && packing.member_alignment_limit.is_some();
        let packed = (packing.packed || member.packed) && !is_overruled;
        let limit = packing.member_alignment_limit.unwrap_or(u32::MAX);
        let alignment =
            member.alignment.unwrap_or(1).max(if packed { 1 } else { natural }).min(limit);
        let round = |bit: u64, bytes: u32| bit.next_multiple_of(u64::from(bytes) * 8);
        let bit = match member.width {
            None => round(free, alignment),
            Some(0) => round(free, natural),
            Some(width) => {
                let bit = member.alignment.map_or(free, |asked| round(free, asked.min(limit)));
                let crosses = bit % (u64::from(natural) * 8) + u64::from(width)
                    > u64::from(self.bytes(member.ty)) * 8;
                let may_cross = packed || packing.member_alignment_limit.is_some();
                if crosses && !may_cross { round(bit, natural) } else { bit }
            }
        };
        (bit, alignment)
    }
}

/// Turns positions into [`Member`]s, finding for each bit-field the gap between ordinary members.
fn describe_members(
    declared: &[UnplacedMember],
    placed: &[u64],
    is_union: bool,
    size: u64,
    record_alignment: u32,
    types: &Types,
) -> Vec<Member> {
    let mut gap_ends = vec![size; declared.len()];
    if !is_union {
        for index in (1..declared.len()).rev() {
            gap_ends[index - 1] =
                if declared[index].width.is_some() { gap_ends[index] } else { placed[index] / 8 };
        }
    }
    let unit = u64::from(record_alignment.min(4));
    let mut gap_start = 0;
    let mut members = Vec::with_capacity(declared.len());
    for ((member, &bit), gap_end) in declared.iter().zip(placed).zip(gap_ends) {
        let UnplacedMember { name, ty, .. } = *member;
        match member.width {
            None => {
                members.push(Member { name, ty, offset: (bit / 8) as u32, bits: None });
                if !is_union {
                    gap_start = bit / 8 + u64::from(types.bytes(ty));
                }
            }
            Some(width) if name.is_some() => {
                let offset = bit / 8 / unit * unit;
                let bits = BitField {
                    first_bit: (bit - offset * 8) as u8,
                    width: width as u8,
                    unit: unit as u8,
                    free_start: gap_start.saturating_sub(offset) as u8,
                    free_end: (gap_end - offset).min(u8::MAX.into()) as u8,
                };
                members.push(Member { name, ty, offset: offset as u32, bits: Some(bits) });
            }
            Some(_) => {}
        }
    }
    members
}
