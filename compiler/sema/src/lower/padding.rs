//! Padding, which a structure need not keep when it is initialised or copied (C11 6.2.6.1p6).
//!
//! Ours is zeroed or copied along. Under `contrary` it is set to ones afterwards, so that a
//! program which depends on it shows that.

use std::ops::Range;

use cpu0_ir::{self as ir, BinaryOp};
use cpu0_syntax::with_stack;

use super::function::Lowerer;
use super::place::Place;
use crate::tree::Part;
use crate::types::{BitField, Kind, Type};

/// Of a larger object, only the start is treated.
const MOST_BYTES: u32 = 4096;

impl Lowerer<'_, '_> {
    /// An initializer has its `parts`, and sets no more of a union than those and the first member.
    pub(super) fn spoil_padding(&mut self, place: Place, ty: Type, parts: Option<&[Part]>) {
        if !self.unit.options.contrary {
            return;
        }
        let mut padding = vec![u8::MAX; self.types.bytes(ty).min(MOST_BYTES) as usize];
        self.clear_members(&mut padding, ty, parts.is_none());
        for part in parts.into_iter().flatten() {
            self.clear_bits(&mut padding, part.extent());
        }
        for (offset, bits) in (0..).zip(padding).filter(|it| it.1 != 0) {
            let (address, access) =
                (self.builder.offset(place.address, offset), ir::Access::aligned(1));
            let old = self.builder.load(ir::Type::I8, address, access);
            let new = self.builder.binary_constant(BinaryOp::Or, old, bits.into());
            self.builder.store(address, new, access);
        }
    }

    /// Clears the bits that are no padding, of an object at the start of `bits`.
    fn clear_members(&self, bits: &mut [u8], ty: Type, has_whole_unions: bool) {
        let size = self.types.size_of(ty).unwrap_or(0).min(bits.len() as u64);
        let bits = &mut bits[..size as usize];
        with_stack(|| match (self.types.kind(ty), self.types.as_record(ty)) {
            _ if bits.is_empty() => {}
            (Kind::Array(element, _), _) => {
                let elements = bits.chunks_mut(self.types.bytes(element) as usize);
                elements.for_each(|bits| self.clear_members(bits, element, has_whole_unions));
            }
            (_, Some(record)) if !(record.is_union && has_whole_unions) => {
                for member in
                    record.members.iter().take(if record.is_union { 1 } else { usize::MAX })
                {
                    let bits = bits.get_mut(member.offset as usize..).unwrap_or_default();
                    match member.bits {
                        Some(BitField { first_bit, width, .. }) => self.clear_bits(
                            bits,
                            first_bit.into()..u64::from(first_bit) + u64::from(width),
                        ),
                        None => self.clear_members(bits, member.ty, has_whole_unions),
                    }
                }
            }
            _ => bits.fill(0),
        })
    }

    /// They are numbered in the order of allocation.
    fn clear_bits(&self, bits: &mut [u8], range: Range<u64>) {
        for bit in range.start..range.end.min(8 * bits.len() as u64) {
            let position = if self.unit.options.little_endian { bit % 8 } else { 7 - bit % 8 };
            bits[bit as usize / 8] &= !(1 << position);
        }
    }
}
