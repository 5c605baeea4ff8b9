//! Bytes that no program may touch, as in AddressSanitizer (Serebryany and others, 2012).
//!
//! In a [scattered](super::Layout::Scattered) layout they lie between any two objects, and fill
//! the frames and the heap blocks that are gone. So an access that strays a little stops the run.

use std::ops::Range;

use super::datum::Datum;
use super::state::State;
use super::stop::Stop;

/// The events of the library's allocator, and the bytes that it leaves on each side of a block.
const ALLOCATED: u32 = 16;
const FREED: u32 = 17;
const BOOKKEEPING: u32 = 18;
const RESIZED: u32 = 19;
const HEAP_GUARD: u32 = 16;

#[derive(Default)]
pub(super) struct Fences {
    /// For each byte of memory; or empty, and then nothing is fenced.
    is_fenced: Vec<bool>,
    /// They are down while the allocator works on its own records.
    pub(super) are_up: bool,
}

impl Fences {
    pub(super) fn new(size: u32) -> Fences {
        Fences { is_fenced: vec![false; size as usize], are_up: true }
    }

    /// The room to leave beside an object.
    pub(super) fn width(size: u32) -> u32 {
        size.clamp(4, 64)
    }

    #[inline]
    pub(super) fn set(&mut self, range: Range<u32>, is_fenced: bool) {
        if let Some(bytes) = self.is_fenced.get_mut(range.start as usize..range.end as usize) {
            bytes.fill(is_fenced);
        }
    }

    #[inline]
    pub(super) fn bar(&self, range: Range<usize>) -> bool {
        self.are_up && self.is_fenced[range].contains(&true)
    }

    /// The end of the object that starts at an address.
    fn end_of(&self, start: u32) -> u32 {
        let rest = self.is_fenced.get(start as usize..).unwrap_or_default();
        start + rest.iter().position(|&is_fenced| is_fenced).unwrap_or(0) as u32
    }
}

impl State<'_> {
    /// Follows the heap, if the request is one of the allocator's events.
    pub(super) fn note_heap_event(&mut self, request: [u32; 4]) -> Result<(), Stop> {
        let ([event, block, size, _], fences) = (request, &mut self.memory.fences);
        let end = block.saturating_add(size);
        match event {
            _ if fences.is_fenced.is_empty() => {}
            BOOKKEEPING => fences.are_up = block == 0,
            FREED => fences.set(block..fences.end_of(block), true),
            ALLOCATED | RESIZED => {
                let old_end = if event == RESIZED { fences.end_of(block) } else { block };
                let guard_end = end.max(old_end).saturating_add(HEAP_GUARD);
                fences.set(block.saturating_sub(HEAP_GUARD)..guard_end, true);
                fences.set(block..end, false);
                self.memory.fill(old_end, Datum::UNDEFINED, end.saturating_sub(old_end))?;
            }
            _ => {}
        }
        Ok(())
    }
}
