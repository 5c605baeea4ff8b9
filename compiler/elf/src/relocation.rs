//! The relocation types, and the fields that they fill.

use cpu0_isa::Endian;
use smallvec::SmallVec;

/// A place in a section that the linker completes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Relocation {
    pub offset: u32,
    pub kind: Kind,
    /// An index into the object's symbols.
    pub symbol: usize,
    /// Always explicit here, wherever the file kept it.
    pub addend: i32,
}

/// A relocation type by its ELF number. Objects may carry numbers that are not listed here, which
/// are an error only in a section that the program reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind(pub u32);

impl Kind {
    pub const NONE: Kind = Kind(0);
    pub const WORD: Kind = Kind(2);
    pub const HI16: Kind = Kind(5);
    pub const LO16: Kind = Kind(6);
    pub const GPREL16: Kind = Kind(7);
    pub const GOT16: Kind = Kind(9);
    pub const PC16: Kind = Kind(10);
    pub const CALL16: Kind = Kind(11);
    pub const GPREL32: Kind = Kind(12);
    pub const PC24: Kind = Kind(13);
    pub const GOT_HI16: Kind = Kind(22);
    pub const GOT_LO16: Kind = Kind(23);
    /// Ours: the high half with the carry that a sign-extended low half needs.
    pub const HI16_ADJ: Kind = Kind(200);
    /// Ours: a whole address that fits a signed 16-bit field.
    pub const NEAR16: Kind = Kind(201);

    pub fn is_thread_local(self) -> bool {
        (42..=50).contains(&self.0)
    }

    pub fn uses_got(self) -> bool {
        matches!(self, Kind::GOT16 | Kind::CALL16 | Kind::GOT_HI16 | Kind::GOT_LO16)
    }

    /// How many low bits of the word it fills, or `None` for a type that we do not know.
    pub fn bits(self) -> Option<u32> {
        match self {
            Kind::WORD | Kind::GPREL32 => Some(32),
            Kind::PC24 => Some(24),
            Kind::HI16 | Kind::LO16 | Kind::HI16_ADJ | Kind::NEAR16 => Some(16),
            Kind::PC16 | Kind::GPREL16 => Some(16),
            _ => self.uses_got().then_some(16),
        }
    }
}

/// The high half that gives `value` when the sign-extended low half is added to it.
pub(crate) fn adjusted_high(value: u32) -> u32 {
    value.wrapping_add(0x8000) >> 16
}

/// The word at `offset`, which must lie inside `bytes`.
pub(crate) fn read_word(bytes: &[u8], offset: u32, endian: Endian) -> u32 {
    endian.word(*bytes[offset as usize..].first_chunk().expect("the word lies in its section"))
}

/// Replaces the low `bits` of the word at `offset` with those of `value`.
pub(crate) fn patch(bytes: &mut [u8], offset: u32, endian: Endian, bits: u32, value: u32) {
    let mask = u32::MAX >> (32 - bits);
    let word = read_word(bytes, offset, endian) & !mask | value & mask;
    bytes[offset as usize..][..4].copy_from_slice(&endian.word_bytes(word));
}

/// The low `size` bytes of `value`, in memory order.
pub(crate) fn integer_bytes(value: u64, size: u8, endian: Endian) -> SmallVec<[u8; 8]> {
    let bytes = value.to_le_bytes().into_iter().take(size.into());
    if endian == Endian::Big { bytes.rev().collect() } else { bytes.collect() }
}
