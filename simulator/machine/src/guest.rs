//! A program's memory, as the services see it.

use cpu0_isa::Endian;

use crate::{Errno, Machine};

const LONGEST_PATH: u32 = 4096;

pub(crate) trait Guest {
    fn byte_order(&self) -> Endian;
    fn clock(&self) -> u64;
    fn fetch(&self, address: u32, length: u32) -> Result<Vec<u8>, Errno>;
    fn path(&self, address: u32) -> Result<Vec<u8>, Errno>;
    fn may_write(&self, address: u32, length: u32) -> bool;
    /// Only where it may write.
    fn put(&mut self, address: u32, bytes: &[u8]);

    fn deliver_words(&mut self, address: u32, words: &[u32]) -> Result<(), Errno> {
        let endian = self.byte_order();
        let bytes = Vec::from_iter(words.iter().flat_map(|&word| endian.word_bytes(word)));
        self.deliver(&bytes, address, u32::MAX).map(drop)
    }

    /// Puts the bytes into a buffer if they fit, and gives their number in any case.
    fn deliver(&mut self, bytes: &[u8], address: u32, room: u32) -> Result<u32, Errno> {
        let size = i32::try_from(bytes.len()).map_err(|_| Errno::Io)? as u32;
        if size <= room {
            self.require_writable(address, size)?;
            self.put(address, bytes);
        }
        Ok(size)
    }

    fn require_writable(&self, address: u32, length: u32) -> Result<(), Errno> {
        if length == 0 || self.may_write(address, length) { Ok(()) } else { Err(Errno::BadAddress) }
    }
}

impl Guest for Machine {
    fn byte_order(&self) -> Endian {
        self.memory.endian()
    }

    fn clock(&self) -> u64 {
        self.cycles()
    }

    fn fetch(&self, address: u32, length: u32) -> Result<Vec<u8>, Errno> {
        let bytes = self.memory.read(address, length);
        bytes.filter(|_| length == 0 || address >= self.layout.null_limit).ok_or(Errno::BadAddress)
    }

    fn path(&self, address: u32) -> Result<Vec<u8>, Errno> {
        let path = self.memory.string(address, LONGEST_PATH);
        path.filter(|_| address >= self.layout.null_limit).ok_or(Errno::BadAddress)
    }

    fn may_write(&self, address: u32, length: u32) -> bool {
        self.memory.contains(address, length)
            && address >= self.layout.null_limit
            && !self.layout.is_read_only(address, length)
    }

    fn put(&mut self, address: u32, bytes: &[u8]) {
        self.write_memory(address, bytes);
    }
}

/// A memory that is one array, in which only address 0 is special.
pub(crate) struct Flat<'a> {
    pub memory: &'a mut [u8],
    pub endian: Endian,
    pub clock: u64,
}

impl Flat<'_> {
    fn part(&self, address: u32, length: u32) -> Option<&[u8]> {
        let rest = self.memory.get(address as usize..).filter(|_| address != 0 || length == 0);
        rest?.get(..length as usize)
    }
}

impl Guest for Flat<'_> {
    fn byte_order(&self) -> Endian {
        self.endian
    }

    fn clock(&self) -> u64 {
        self.clock
    }

    fn fetch(&self, address: u32, length: u32) -> Result<Vec<u8>, Errno> {
        self.part(address, length).map(Vec::from).ok_or(Errno::BadAddress)
    }

    fn path(&self, address: u32) -> Result<Vec<u8>, Errno> {
        let length =
            (0..LONGEST_PATH).find(|&it| self.part(address.saturating_add(it), 1) == Some(&[0]));
        self.fetch(address, length.filter(|_| address != 0).ok_or(Errno::BadAddress)?)
    }

    fn may_write(&self, address: u32, length: u32) -> bool {
        self.part(address, length).is_some()
    }

    fn put(&mut self, address: u32, bytes: &[u8]) {
        self.memory.iter_mut().skip(address as usize).zip(bytes).for_each(|(to, from)| *to = *from);
    }
}
