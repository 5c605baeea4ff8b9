//! Predecoded instructions, so that a word is taken apart once however often it runs.
//!
//! The table starts at address 0 and reaches as far as the highest instruction met so far. Every
//! write to memory below that end must call [`Code::forget`].

use cpu0_isa::Instruction;
use cpu0_timing::Demand;

/// Beyond this the table would take more room than it is worth.
const LARGEST: u32 = 64 << 20;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Decoded {
    pub instruction: Instruction,
    pub demand: Demand,
    pub transfers_control: bool,
    /// Whether `$sp` or `$sw` must be looked at afterwards.
    pub is_watched: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Code {
    table: Vec<Option<Decoded>>,
    /// Code from here up, as in the heap or on the stack, is decoded every time it runs.
    limit: u32,
    /// Changes whenever an instruction in the table is overwritten.
    pub generation: u64,
}

impl Code {
    pub fn new(image_end: u32) -> Code {
        Code { table: Vec::new(), limit: image_end.min(LARGEST), generation: 0 }
    }

    #[inline(always)]
    pub fn get(&self, address: u32) -> Option<&Decoded> {
        // Rotating makes the index of a misaligned address too large.
        self.table.get(address.rotate_right(2) as usize)?.as_ref()
    }

    /// Keeps `decoded` if the table has a place for that address, and says whether it has.
    pub fn insert(&mut self, address: u32, decoded: Decoded) -> bool {
        if address >= self.limit || !address.is_multiple_of(4) {
            return false;
        }
        let index = address as usize / 4;
        if index >= self.table.len() {
            self.table.resize(index + 1, None);
        }
        self.table[index] = Some(decoded);
        true
    }

    /// The first address above the table.
    pub fn end(&self) -> u32 {
        4 * self.table.len() as u32
    }

    pub fn forget(&mut self, address: u32, length: u32) {
        let words = address.saturating_add(length).div_ceil(4) as usize;
        for entry in self.table.iter_mut().take(words).skip(address as usize / 4) {
            if entry.take().is_some() {
                self.generation += 1;
            }
        }
    }
}
