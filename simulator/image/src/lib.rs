//! Programs as files: ELF executables and hex images in, memory contents and symbols out.
//!
//! Nothing here reads the file system or runs an instruction.

mod dwarf;
mod element;
mod elf;
mod hex;
mod inlined;
mod lines;
mod listing;
mod routines;
mod spelling;
mod symbols;
mod variables;

use std::fmt;
use std::ops::Range;

use cpu0_isa::{Abi, Cpu, Endian, Opcodes};

pub use element::{Element, Meaning};
pub use elf::printable;
pub use inlined::InlinedCall;
pub use lines::{LineTable, SourceLine};
pub use listing::{Listing, disassemble};
pub use symbols::{Location, Symbol, SymbolKind, Symbols};
pub use variables::{Shape, Variable};

/// The machine halts at a negative address, so no memory can lie at or above this one.
pub const ADDRESS_LIMIT: u32 = 1 << 31;

/// A program, ready to be put into memory.
#[derive(Clone, Debug, Default)]
pub struct Image {
    pub endian: Endian,
    /// cpu032II, unless the file is marked as needing less.
    pub cpu: Cpu,
    /// The current table, unless the file is marked for the legacy one.
    pub opcodes: Opcodes,
    /// o32, unless the file is marked for s32.
    pub abi: Abi,
    pub entry: u32,
    /// In order of address. None is empty, and no two overlap.
    pub segments: Vec<Segment>,
    pub symbols: Symbols,
    pub lines: LineTable,
    declarations: Vec<variables::Declaration>,
    /// The whole ELF file, for those who read its other sections. A hex image has none.
    pub elf: Option<Vec<u8>>,
}

/// A run of memory that the file fills. Those of a hex image are writable and executable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub address: u32,
    pub bytes: Vec<u8>,
    /// At least the length of `bytes`. The rest is zero.
    pub size: u32,
    pub is_writable: bool,
    pub is_executable: bool,
}

/// Why a file cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    /// The line and column, from 1, in a file of text.
    pub position: Option<(usize, usize)>,
    pub cause: String,
}

impl Image {
    /// An image of `words` at address 0, with no symbols.
    pub fn from_words(words: &[u32], endian: Endian) -> Image {
        let bytes = words.iter().flat_map(|&word| endian.word_bytes(word)).collect();
        Image::without_structure(vec![(0, bytes)], endian)
    }

    fn without_structure(runs: Vec<(u32, Vec<u8>)>, endian: Endian) -> Image {
        let segment = |(address, bytes): (u32, Vec<u8>)| Segment {
            address,
            size: bytes.len() as u32,
            bytes,
            is_writable: true,
            is_executable: true,
        };
        let segments = runs.into_iter().filter(|run| !run.1.is_empty()).map(segment).collect();
        Image { endian, segments, ..Image::default() }
    }

    /// The first address above everything that is loaded.
    pub fn end(&self) -> u32 {
        self.segments.last().map_or(0, |segment| segment.range().end)
    }

    pub fn segment_at(&self, address: u32) -> Option<&Segment> {
        self.segments.iter().find(|segment| segment.range().contains(&address))
    }

    /// The symbol that holds `address`. One without a size reaches to the end of its segment at most.
    pub fn locate(&self, address: u32) -> Option<Location<'_>> {
        let last = || self.symbols.last_owner().filter(|it| it.size == 0 && it.address <= address);
        let (segment, symbol) =
            (self.segment_at(address)?, self.symbols.owner(address).or_else(last)?);
        let offset = address - symbol.address;
        (symbol.address >= segment.address).then_some(Location { symbol, offset })
    }

    /// The bytes from `address` to the next symbol, or to the end of its segment if that is nearer.
    pub fn room_at(&self, address: u32) -> Option<u32> {
        let segment = self.segment_at(address)?;
        let mut later = self.symbols.iter().filter(|symbol| symbol.address > address);
        let next = later.find(|symbol| symbol.kind != SymbolKind::Absolute);
        Some(next.map_or(u32::MAX, |next| next.address).min(segment.range().end) - address)
    }

    /// The code of the function at `address` that runs before its first statement, while its
    /// parameters are not yet in their places. By convention that is its first row in the line table.
    pub fn prologue(&self, address: u32) -> Range<u32> {
        let function = self.symbols.owner(address).filter(|it| it.kind == SymbolKind::Function);
        let Some(&Symbol { address: start, size, .. }) = function else { return address..address };
        let is_compiled = self.lines.at(start).is_some_and(|line| !line.is_assembly());
        let second = self.lines.second_row_from(start);
        start..second.filter(|&row| is_compiled && row - start < size).unwrap_or(start)
    }

    /// The address of the function, or else of the label, that holds `address`.
    pub fn function_at(&self, address: u32) -> Option<u32> {
        self.symbols.owner(address).map(|symbol| symbol.address)
    }

    /// The word that the file gives for `address`.
    pub fn word(&self, address: u32) -> Option<u32> {
        let after = self.segments.partition_point(|segment| segment.address <= address);
        let segment = self.segments[..after].last()?;
        let bytes = segment.bytes.get((address - segment.address) as usize..)?;
        Some(self.endian.word(*bytes.first_chunk()?))
    }
}

impl Segment {
    pub fn range(&self) -> Range<u32> {
        self.address..self.address + self.size
    }
}

/// Whether `file` starts as an ELF file does.
pub fn is_elf(file: &[u8]) -> bool {
    file.starts_with(&object::elf::ELFMAG)
}

impl LoadError {
    pub fn new(cause: impl Into<String>) -> LoadError {
        LoadError { position: None, cause: cause.into() }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.position {
            write!(f, "{line}:{column}: ")?;
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for LoadError {}
