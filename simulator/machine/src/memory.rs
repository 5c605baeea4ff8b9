//! Main memory.
//!
//! The core's memory starts out as 0xFF bytes, while the host hands out zeroed pages for nothing
//! until they are touched. So every byte is kept complemented, and the size of the memory has no
//! bearing on how long a short run takes.

use std::ops::Range;

use cpu0_isa::Endian;

#[derive(Debug, PartialEq, Eq)]
pub struct Memory {
    complemented: Vec<u8>,
    endian: Endian,
}

impl Memory {
    /// Fails if the host cannot spare the room.
    pub(crate) fn new(size: u32, endian: Endian) -> Option<Memory> {
        Some(Memory { complemented: bytemuck::try_zeroed_vec(size as usize).ok()?, endian })
    }

    pub fn size(&self) -> u32 {
        self.complemented.len() as u32
    }

    pub fn endian(&self) -> Endian {
        self.endian
    }

    #[inline]
    pub fn contains(&self, address: u32, length: u32) -> bool {
        span(address, length as usize).end <= self.complemented.len()
    }

    /// The unsigned value of `SIZE` bytes, which is 1, 2 or 4.
    #[inline(always)]
    pub fn load<const SIZE: usize>(&self, address: u32) -> Option<u32> {
        let mut bytes = [0; 4];
        bytes[..SIZE].copy_from_slice(self.complemented.get(span(address, SIZE))?);
        let unused = 32 - 8 * SIZE as u32;
        Some(match self.endian {
            Endian::Big => !u32::from_be_bytes(bytes) >> unused,
            Endian::Little => !u32::from_le_bytes(bytes) & u32::MAX >> unused,
        })
    }

    #[inline(always)]
    pub(crate) fn store<const SIZE: usize>(&mut self, address: u32, value: u32) -> Option<()> {
        let bytes = match self.endian {
            Endian::Big => (!value << (32 - 8 * SIZE as u32)).to_be_bytes(),
            Endian::Little => (!value).to_le_bytes(),
        };
        self.complemented.get_mut(span(address, SIZE))?.copy_from_slice(&bytes[..SIZE]);
        Some(())
    }

    #[inline]
    pub fn word(&self, address: u32) -> Option<u32> {
        self.load::<4>(address)
    }

    pub fn read(&self, address: u32, length: u32) -> Option<Vec<u8>> {
        let bytes = self.complemented.get(span(address, length as usize))?;
        Some(bytes.iter().map(|byte| !byte).collect())
    }

    /// The bytes before the next zero, if there are at most `longest`.
    pub fn string(&self, address: u32, longest: u32) -> Option<Vec<u8>> {
        let rest = self.complemented.get(address as usize..)?;
        let length = rest.iter().take(longest as usize + 1).position(|&byte| !byte == 0)?;
        self.read(address, length as u32)
    }

    pub(crate) fn write(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        let place = self.complemented.get_mut(span(address, bytes.len()))?;
        place.iter_mut().zip(bytes).for_each(|(held, byte)| *held = !byte);
        Some(())
    }

    #[cfg(all(unix, target_arch = "x86_64"))]
    pub(crate) fn complemented_bytes(&mut self) -> &mut [u8] {
        &mut self.complemented
    }

    pub(crate) fn clear(&mut self, address: u32, length: u32) -> Option<()> {
        self.complemented.get_mut(span(address, length as usize))?.fill(!0);
        Some(())
    }
}

#[inline(always)]
fn span(address: u32, length: usize) -> Range<usize> {
    address as usize..(address as usize).saturating_add(length)
}

/// A copy takes room only for the pages that are in use.
impl Clone for Memory {
    fn clone(&self) -> Memory {
        const PAGE: usize = 4096;
        let mut copy = Memory { complemented: vec![0; self.complemented.len()], ..*self };
        for (to, from) in copy.complemented.chunks_mut(PAGE).zip(self.complemented.chunks(PAGE)) {
            if from != &[0; PAGE][..from.len()] {
                to.copy_from_slice(from);
            }
        }
        copy
    }
}
