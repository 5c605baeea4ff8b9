//! The interpreter's memory: bytes in the module's order, with nothing at the null pointer.

use std::ops::Range;

use super::datum::Datum;
use super::fences::Fences;
use super::stop::{Stop, fault, out_of_reach};

/// No data lies below this address.
pub(super) const FIRST_ADDRESS: u32 = 256;

const DEVICES: Range<u32> = 0xff00_0000..0xff10_0000;

pub(super) struct Memory {
    pub(super) bytes: Vec<u8>,
    /// For each byte, which of its bits are defined. Both lists start as zeros, which cost the host
    /// nothing until they are touched.
    defined: Vec<u8>,
    pub(super) little_endian: bool,
    /// The addresses below this one hold functions and constants.
    pub(super) writable_from: u32,
    pub(super) fences: Fences,
}

impl Memory {
    pub(super) fn new(size: u32, little_endian: bool) -> Memory {
        let zeros = || vec![0; size as usize];
        let fences = Fences::default();
        Memory { bytes: zeros(), defined: zeros(), little_endian, writable_from: 0, fences }
    }

    #[inline]
    pub(super) fn readable(&self, address: u32, size: u32) -> Result<Range<usize>, Stop> {
        match address.checked_add(size).filter(|&end| end as usize <= self.bytes.len()) {
            _ if size == 0 => Ok(0..0),
            _ if address < FIRST_ADDRESS => {
                Err(fault(format_args!("an access through a null pointer, at {address:#x}")))
            }
            Some(end) if self.fences.bar(address as usize..end as usize) => {
                Err(fault("an access outside any object, or to one that is gone"))
            }
            Some(end) => Ok(address as usize..end as usize),
            None if DEVICES.contains(&address) => {
                Err(out_of_reach(format_args!("an access outside memory, at {address:#x}")))
            }
            None => Err(fault(format_args!("an access outside memory, at {address:#x}"))),
        }
    }

    #[inline]
    fn writable(&self, address: u32, size: u32) -> Result<Range<usize>, Stop> {
        let range = self.readable(address, size)?;
        if address < self.writable_from && size > 0 {
            return Err(fault(format_args!("a write to a constant, at {address:#x}")));
        }
        Ok(range)
    }

    #[inline]
    pub(super) fn read(&self, address: u32, size: u32) -> Result<Datum, Stop> {
        let range = self.readable(address, size)?;
        let pairs = self.bytes[range.clone()].iter().zip(&self.defined[range]);
        let append = |datum: Datum, (&byte, &defined): (&u8, &u8)| Datum {
            bits: datum.bits << 8 | u64::from(byte),
            undefined: datum.undefined << 8 | u64::from(!defined),
        };
        let zero = Datum::defined(0u8);
        match self.little_endian {
            true => Ok(pairs.rev().fold(zero, append)),
            false => Ok(pairs.fold(zero, append)),
        }
    }

    #[inline]
    pub(super) fn write(&mut self, address: u32, size: u32, datum: Datum) -> Result<(), Stop> {
        for (position, place) in self.writable(address, size)?.enumerate() {
            let shift =
                8 * if self.little_endian { position } else { size as usize - 1 - position };
            self.bytes[place] = (datum.bits >> shift) as u8;
            self.defined[place] = !(datum.undefined >> shift) as u8;
        }
        Ok(())
    }

    pub(super) fn write_bytes(&mut self, address: u32, bytes: &[u8]) -> Result<(), Stop> {
        self.define(address, bytes.len() as u32)?;
        self.bytes[address as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    /// Takes the bytes for defined, as they are.
    pub(super) fn define(&mut self, address: u32, size: u32) -> Result<(), Stop> {
        self.writable(address, size).map(|range| self.defined[range].fill(u8::MAX))
    }

    pub(super) fn fill(&mut self, address: u32, byte: Datum, size: u32) -> Result<(), Stop> {
        let range = self.writable(address, size)?;
        self.bytes[range.clone()].fill(byte.bits as u8);
        self.defined[range].fill(!byte.undefined as u8);
        Ok(())
    }

    /// The ranges may overlap.
    pub(super) fn copy(&mut self, destination: u32, source: u32, size: u32) -> Result<(), Stop> {
        let destination = self.writable(destination, size)?;
        let source = self.readable(source, size)?;
        self.bytes.copy_within(source.clone(), destination.start);
        self.defined.copy_within(source, destination.start);
        Ok(())
    }
}
