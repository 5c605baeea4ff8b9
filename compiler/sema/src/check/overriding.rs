//! Overrides some of an initialiser (C11 6.7.9p19). A string or a structure that was given whole
//! keeps all that a later designator does not name.

use std::collections::BTreeMap;
use std::ops::Range;

use cpu0_ir::BinaryOp;

use super::Checker;
use crate::tree::{ExprId, ExprKind, Part, Setup};
use crate::types::{BitField, Length, Type};

/// Disjoint parts, each under the number of its first bit.
pub(super) type PartsByBit = BTreeMap<u64, Part>;

impl Checker<'_> {
    /// Removes whatever initialises these bits.
    pub(super) fn make_room(
        &mut self,
        parts: &mut PartsByBit,
        bits: Range<u64>,
        setups: &mut Vec<Setup>,
    ) {
        while !bits.is_empty()
            && let Some((&start, &part)) = parts.range(..bits.end).next_back()
            && part.extent().end > bits.start
        {
            parts.remove(&start);
            let (ty, end) = (self.type_of(part.value), part.extent().end);
            let is_aggregate = self.types().is_array(ty) || self.types().is_in_memory(ty);
            if is_aggregate && (start < bits.start || bits.end < end) {
                let whole = Part { value: self.source_object(part, setups), ..part };
                self.keep(parts, whole, start..bits.start);
                self.keep(parts, whole, bits.end..end);
            }
        }
    }

    /// An object that holds an aggregate's value, and can be read piece by piece.
    fn source_object(&mut self, mut part: Part, setups: &mut Vec<Setup>) -> ExprId {
        setups.extend(self.share_part(&mut part));
        if let ExprKind::Load(object) = self.kind_of(part.value) { object } else { part.value }
    }

    /// Puts back some bits of an aggregate: whole bytes together, and any others one by one.
    fn keep(&mut self, parts: &mut PartsByBit, whole: Part, bits: Range<u64>) {
        let bytes = bits.start.div_ceil(8)..bits.end / 8;
        if !bytes.is_empty() {
            let (offset, size) = (bytes.start as u32, (bytes.end - bytes.start) as u32);
            let ty = self.program.types.array_of(Type::UNSIGNED_CHAR, Length::Fixed(size));
            let value = self.piece(whole, offset, ty);
            parts.insert(bytes.start * 8, Part { offset, size, bits: None, value });
        }
        let leading = bits.start..bits.end.min(bytes.start * 8);
        let trailing = bits.start.max(bytes.end * 8)..bits.end;
        for bit in leading.chain(trailing) {
            parts.insert(bit, self.single_bit(whole, bit));
        }
    }

    fn single_bit(&mut self, whole: Part, bit: u64) -> Part {
        let (offset, position) = ((bit / 8) as u32, bit % 8);
        let byte = self.piece(whole, offset, Type::UNSIGNED_CHAR);
        let byte = self.node(ExprKind::Load(byte), Type::UNSIGNED_CHAR, self.span_of(byte));
        let word = self.convert(byte, Type::UNSIGNED);
        let shift = if self.options.little_endian { position } else { 7 - position };
        let value = self.binary_with(BinaryOp::LogicalShr, word, shift);
        Part { offset, size: 1, bits: Some(BitField::single(position as u8)), value }
    }

    /// Designates what an aggregate gives to the bytes at `offset`, as an object of this type.
    fn piece(&mut self, whole: Part, offset: u32, ty: Type) -> ExprId {
        let (base, start) = match self.kind_of(whole.value) {
            ExprKind::Member { base, offset, .. } => (base, offset),
            _ => (whole.value, 0),
        };
        let kind = ExprKind::Member { base, offset: start + (offset - whole.offset), bits: None };
        self.node(kind, ty, self.span_of(whole.value))
    }
}
