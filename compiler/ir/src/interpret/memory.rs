//! The interpreter's memory: bytes in the module's order, with nothing at the null pointer.

use std::ops::Range;

use super::Stop;

/// No data lies below this address.
pub(super) const FIRST_ADDRESS: u32 = 256;

pub(super) struct Memory {
    pub(super) all: Vec<u8>,
    pub(super) little_endian: bool,
    /// The addresses below this one hold functions and constants.
    pub(super) writable_from: u32,
}

impl Memory {
    pub(super) fn new(size: u32, little_endian: bool) -> Memory {
        Memory { all: vec![0; size as usize], little_endian, writable_from: 0 }
    }

    #[inline]
    fn range(&self, address: u32, size: u32) -> Result<Range<usize>, Stop> {
        let range = address as usize..address as usize + size as usize;
        match address {
            _ if size == 0 => Ok(0..0),
            ..FIRST_ADDRESS => {
                Err(Stop::Fault(format!("an access through a null pointer, at {address:#x}")))
            }
            _ if range.end > self.all.len() => {
                Err(Stop::Fault(format!("an access outside memory, at {address:#x}")))
            }
            _ => Ok(range),
        }
    }

    #[inline]
    pub(super) fn bytes(&self, address: u32, size: u32) -> Result<&[u8], Stop> {
        self.range(address, size).map(|range| &self.all[range])
    }

    #[inline]
    pub(super) fn bytes_mut(&mut self, address: u32, size: u32) -> Result<&mut [u8], Stop> {
        let range = self.range(address, size)?;
        if address < self.writable_from && size > 0 {
            return Err(Stop::Fault(format!("a write to a constant, at {address:#x}")));
        }
        Ok(&mut self.all[range])
    }

    #[inline]
    pub(super) fn read(&self, address: u32, size: u32) -> Result<u64, Stop> {
        let bytes = self.bytes(address, size)?.iter();
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        Ok(if self.little_endian { bytes.rev().fold(0, append) } else { bytes.fold(0, append) })
    }

    #[inline]
    pub(super) fn write(&mut self, address: u32, size: u32, bits: u64) -> Result<(), Stop> {
        let bytes = if self.little_endian {
            bits.to_le_bytes()
        } else {
            (bits << (64 - 8 * size)).to_be_bytes()
        };
        self.bytes_mut(address, size).map(|place| place.copy_from_slice(&bytes[..size as usize]))
    }

    /// The ranges may overlap.
    pub(super) fn copy(&mut self, destination: u32, source: u32, size: u32) -> Result<(), Stop> {
        self.bytes_mut(destination, size)?;
        let (source, destination) = (self.range(source, size)?, self.range(destination, size)?);
        self.all.copy_within(source, destination.start);
        Ok(())
    }
}
