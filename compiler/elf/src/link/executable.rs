//! A linked program, as an ELF file and as a memory image for the Verilog core.

use crate::{Object, SectionKind, SymbolType};
use cpu0_isa::Endian;
use std::collections::BTreeMap;
use std::fmt::Write;

/// The reference machine's memory.
const MEMORY: u32 = 16 << 20;

/// A linked program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Executable {
    /// Its sections are in the order of their addresses, with those that are not loaded last. None
    /// is empty or has relocations. Its local symbols come first.
    pub(super) contents: Object,
    pub(super) entry: u32,
}

impl Executable {
    pub fn endian(&self) -> Endian {
        self.contents.endian
    }

    /// The address of a symbol. An external one comes before a local one of the same name.
    pub fn address_of(&self, name: &str) -> Option<u32> {
        self.contents.symbols.iter().rfind(|symbol| symbol.name == name).map(|symbol| symbol.value)
    }

    /// The bytes in all sections of a kind.
    pub fn size_of(&self, kind: SectionKind) -> u32 {
        self.contents.sections.iter().filter(|it| it.kind == kind).map(|it| it.size).sum()
    }

    /// Memory from address 0 to the end of the initialised data.
    pub fn image(&self) -> Vec<u8> {
        self.contents.image()
    }

    /// The program as an ELF file.
    pub fn to_elf(&self) -> Vec<u8> {
        self.contents.write(Some(self.entry))
    }

    /// The text of `cpu0.hex`, in the format of `$readmemh`: a word a line, with its address.
    /// `.bss` is spelled out, because the core's memory starts as all ones.
    pub fn to_hex(&self) -> Result<String, String> {
        let Executable { contents, entry } = self;
        let end = contents.loaded().last().map_or(0, |section| section.address + section.size);
        ensure!(end <= MEMORY, "the program takes {end} bytes, but the core has only 16 MiB");
        ensure!(*entry == 0, "the core starts at address 0, but `_start` is at {entry:#x}");
        let mut image = self.image();
        image.resize(end.next_multiple_of(4) as usize, 0);
        let named = contents.symbols.iter().filter(|symbol| symbol.kind != SymbolType::None);
        let names: BTreeMap<_, _> = named.map(|symbol| (symbol.value, &symbol.name)).collect();
        let mut text = String::new();
        for ([a, b, c, d], address) in image.as_chunks().0.iter().zip((0u32..).step_by(4)) {
            if let Some(name) = names.get(&address) {
                _ = writeln!(text, "// {}", name.escape_default());
            }
            _ = writeln!(text, "/* {address:6x} */ {a:02x} {b:02x} {c:02x} {d:02x}");
        }
        Ok(text)
    }
}
