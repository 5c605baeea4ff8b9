//! For every bit of the registers and the memory, whether it holds a value; and for every word that
//! has an undefined bit, where that came from.

use std::ops::Range;

use cpu0_isa::{Endian, RegSet, status};

use crate::bits::{Bits, Outcomes};

/// Members of a [`RegSet`], as indices.
pub const SW: usize = 15;
pub const HI: usize = 16;
pub const LO: usize = 17;
pub const EPC: usize = 18;

pub const FLAGS: u32 = status::NEGATIVE | status::ZERO;

const PAGE_WORDS: usize = 256;

/// Why a value is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
pub enum Cause {
    /// The register has not been written since reset.
    Reset = 1,
    /// The register carried no argument of the call.
    NoArgument,
    /// The call was free to destroy the register.
    Clobbered,
    /// The load read what nothing had written, in the stack, the heap or elsewhere.
    Stack,
    Heap,
    Memory,
}

/// A [`Cause`], with the register and the instruction that it speaks of. It is packed into a word,
/// because every word of memory has one. No origin is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin(u32);

impl Origin {
    /// Stands for any instruction beyond the first 64 MiB.
    const FAR: u32 = (1 << 24) - 1;

    #[inline(always)]
    pub fn new(cause: Cause, register: usize, instruction: u32) -> Origin {
        Origin((cause as u32) << 29 | (register as u32) << 24 | (instruction / 4).min(Origin::FAR))
    }

    #[inline(always)]
    pub fn cause(self) -> Option<Cause> {
        Cause::from_repr((self.0 >> 29) as usize)
    }

    pub fn register(self) -> usize {
        (self.0 >> 24 & 31) as usize
    }

    pub fn instruction(self) -> Option<u32> {
        Some(self.0 & Origin::FAR).filter(|&word| word != Origin::FAR).map(|word| 4 * word)
    }
}

/// The undefined bits of a value. The origin means something only if there are some.
#[derive(Clone, Copy, Debug, Default)]
pub struct Doubt {
    pub bits: u32,
    pub origin: Origin,
}

impl Doubt {
    pub const NONE: Doubt = Doubt { bits: 0, origin: Origin(0) };

    #[inline(always)]
    pub fn with_bits(self, bits: u32) -> Doubt {
        Doubt { bits, ..self }
    }

    /// Both, with one origin. Padding is often undefined and innocent, so a lost register wins.
    #[inline(always)]
    pub fn merge(self, other: Doubt) -> Doubt {
        let is_lost = other.bits != 0 && other.origin.cause() == Some(Cause::Clobbered);
        let origin = if self.bits == 0 || is_lost { other.origin } else { self.origin };
        Doubt { bits: self.bits | other.bits, origin }
    }
}

#[derive(Clone, Debug)]
pub struct ShadowRegisters {
    members: [Doubt; RegSet::CAPACITY],
    /// If the flags come straight from a comparison of undefined values, how that could have gone.
    /// This says more than the flags do: `a <= b` may be sure where neither `<` nor `==` is.
    pub comparison: Option<Outcomes>,
    /// For each general register, the operands of the latest addition that left it undefined.
    pub addends: [[Bits; 2]; 16],
}

impl ShadowRegisters {
    pub fn at_reset() -> ShadowRegisters {
        let unset = |member| Doubt { bits: u32::MAX, origin: Origin::new(Cause::Reset, member, 0) };
        let mut members = std::array::from_fn(unset);
        members[0] = Doubt::NONE;
        ShadowRegisters { members, comparison: None, addends: Default::default() }
    }

    #[inline(always)]
    pub fn get(&self, member: usize) -> Doubt {
        self.members[member]
    }

    #[inline(always)]
    pub fn define(&mut self, member: usize) {
        self.members[member].bits = 0;
    }

    #[inline(always)]
    pub fn set(&mut self, member: usize, doubt: Doubt) {
        self.members[member] = doubt;
        self.members[0].bits = 0;
        if member == SW {
            self.comparison = None;
        }
    }

    /// Makes `lost` undefined on account of the call at `site`; of `$sw`, only the flags.
    #[inline]
    pub fn lose(&mut self, lost: RegSet, cause: Cause, site: u32) {
        for member in lost.indices() {
            let bits = if member == SW { self.members[SW].bits | FLAGS } else { u32::MAX };
            self.members[member] = Doubt { bits, origin: Origin::new(cause, member, site) };
        }
        self.comparison = None;
    }
}

/// For each word, its *defined* bits and an origin. So a word that nothing has written is all
/// zeros, and the host need not provide the pages of memory that the program never uses.
#[derive(Clone, Debug)]
pub struct ShadowMemory {
    words: Vec<[u32; 2]>,
    /// For each page, whether it may be other than zeros. So to forget a large frame of which a
    /// call used little takes little time.
    is_written: Vec<bool>,
    endian: Endian,
}

impl ShadowMemory {
    /// Fails if the host cannot spare the room.
    pub fn new(size: u32, endian: Endian) -> Option<ShadowMemory> {
        let words = size.div_ceil(4) as usize;
        let is_written = vec![false; words.div_ceil(PAGE_WORDS)];
        Some(ShadowMemory { words: bytemuck::try_zeroed_vec(words).ok()?, is_written, endian })
    }

    /// Of 1, 2 or 4 bytes. Outside memory nothing is undefined.
    #[inline(always)]
    pub fn load(&self, address: u32, size: u32) -> Doubt {
        if address & (size - 1) != 0 {
            return self.load_bytewise(address, size);
        }
        let Some(&[defined, origin]) = self.words.get(address as usize / 4) else {
            return Doubt::NONE;
        };
        let bits = !defined >> self.lane(address % 4, size, 4) & low_bytes(size);
        Doubt { bits, origin: Origin(origin) }
    }

    #[inline(always)]
    pub fn store(&mut self, address: u32, size: u32, doubt: Doubt) {
        if address & (size - 1) != 0 {
            return self.store_bytewise(address, size, doubt);
        }
        let lane = self.lane(address % 4, size, 4);
        let Some([defined, origin]) = self.words.get_mut(address as usize / 4) else { return };
        let undefined = doubt.bits & low_bytes(size);
        *defined = (*defined | low_bytes(size) << lane) & !(undefined << lane);
        if undefined != 0 {
            *origin = doubt.origin.0;
        }
        self.is_written[address as usize / 4 / PAGE_WORDS] = true;
    }

    #[cold]
    fn load_bytewise(&self, address: u32, size: u32) -> Doubt {
        (0..size).fold(Doubt::NONE, |whole, offset| {
            let byte = self.load(address.wrapping_add(offset), 1);
            whole.merge(byte.with_bits(byte.bits << self.lane(offset, 1, size)))
        })
    }

    #[cold]
    fn store_bytewise(&mut self, address: u32, size: u32, doubt: Doubt) {
        for offset in 0..size {
            let byte = doubt.with_bits(doubt.bits >> self.lane(offset, 1, size));
            self.store(address.wrapping_add(offset), 1, byte);
        }
    }

    /// How many bits lie below the `size` bytes at `offset` in a value of `whole` bytes.
    #[inline(always)]
    fn lane(&self, offset: u32, size: u32, whole: u32) -> u32 {
        8 * if self.endian == Endian::Big { whole - size - offset } else { offset }
    }

    pub fn define(&mut self, range: Range<u32>) {
        self.fill(range, u32::MAX);
    }

    /// Makes it as if nothing had ever written `range`.
    #[inline]
    pub fn forget(&mut self, range: Range<u32>) {
        self.fill(range, 0);
    }

    #[inline]
    fn fill(&mut self, range: Range<u32>, defined: u32) {
        let end = range.end.min(4 * self.words.len() as u32);
        if range.start >= end {
            return;
        }
        let first = range.start.next_multiple_of(4).min(end);
        let last = (end & !3).max(first);
        self.fill_words(first as usize / 4..last as usize / 4, defined);
        for address in (range.start..first).chain(last..end) {
            self.store(address, 1, Doubt::NONE.with_bits(!defined));
        }
    }

    #[inline]
    fn fill_words(&mut self, words: Range<usize>, defined: u32) {
        for page in words.start / PAGE_WORDS..words.end.div_ceil(PAGE_WORDS) {
            if defined != 0 || self.is_written[page] {
                let part =
                    words.start.max(page * PAGE_WORDS)..words.end.min((page + 1) * PAGE_WORDS);
                self.is_written[page] = defined != 0 || part.len() < PAGE_WORDS;
                self.words[part].fill([defined, 0]);
            }
        }
    }
}

#[inline(always)]
fn low_bytes(size: u32) -> u32 {
    u32::MAX >> (32 - 8 * size)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SIZE: u32 = 4096;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn the_memory_agrees_with_a_plain_list_of_bytes(
            endian in prop_oneof![Just(Endian::Big), Just(Endian::Little)],
            steps in prop::collection::vec((0..5u32, 0..SIZE - 4, any::<u32>()), 1..12),
        ) {
            let (mut memory, mut bytes) = (ShadowMemory::new(SIZE, endian).unwrap(), [0xff; SIZE as usize]);
            for (kind, address, number) in steps {
                let (start, end) = (address as usize, SIZE.min(address + number % SIZE));
                match kind {
                    3 => memory.define(address..end),
                    4 => memory.forget(address..end),
                    _ => memory.store(address, 1 << kind, Doubt::NONE.with_bits(number)),
                }
                if kind >= 3 {
                    bytes[start..end as usize].fill(if kind == 3 { 0 } else { 0xff });
                } else {
                    let size = 1 << kind;
                    let skipped = if endian == Endian::Big { 4 - size } else { 0 };
                    bytes[start..][..size].copy_from_slice(&endian.word_bytes(number)[skipped..][..size]);
                }
            }
            for (address, word) in (0..).zip(bytes.windows(4)) {
                prop_assert_eq!(memory.load(address, 4).bits, endian.word(word.try_into().unwrap()));
            }
        }
    }
}
