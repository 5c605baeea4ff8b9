//! A linked program, as an ELF file and as memory images for a bare core.

use super::addresses::MEMORY;
use crate::file::{LARGEST_CONTENTS, Section, image};
use crate::{Object, SectionKind, SymbolType};
use cpu0_isa::Endian;
use std::collections::BTreeMap;
use std::fmt::Write;

/// A linked program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Executable {
    /// Its sections are in the order of their addresses, with those that are not loaded last. None
    /// is empty or has relocations. Its local symbols come first.
    pub(super) contents: Object,
    pub(super) entry: u32,
    /// The top of the stack on a bare core, unless the program sets up its own.
    pub(super) stack: Option<u32>,
    /// No address was chosen, so the core is taken to start at 0 and to have 16 MiB.
    pub(super) is_for_reference_core: bool,
    pub(super) map: Option<String>,
}

impl Executable {
    pub fn endian(&self) -> Endian {
        self.contents.endian
    }

    pub fn entry(&self) -> u32 {
        self.entry
    }

    /// The address of the first word that it fills.
    pub fn lowest_address(&self) -> u32 {
        self.contents.loaded().next().map_or(0, |first| first.address & !3)
    }

    /// The link map, if [`crate::LinkOptions::map`] asked for it.
    pub fn map(&self) -> Option<&str> {
        self.map.as_deref()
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
        image(0, &Vec::from_iter(self.contents.loaded()))
    }

    /// The program as an ELF file.
    pub fn to_elf(&self) -> Vec<u8> {
        self.contents.write(Some(self.entry))
    }

    /// The text of `cpu0.hex`, in the format of `$readmemh`: a word a line, with its address, and
    /// `@address` after a gap. `.bss` is spelled out, because the core's memory starts as all ones.
    pub fn to_hex(&self) -> Result<String, String> {
        let Executable { contents, entry, .. } = self;
        self.check_room()?;
        ensure!(
            *entry == 0 || !self.is_for_reference_core,
            "the core starts at address 0, but `_start` is at {entry:#x}"
        );
        let named = contents.symbols.iter().filter(|symbol| symbol.kind != SymbolType::None);
        let names: BTreeMap<_, _> = named.map(|symbol| (symbol.value, &symbol.name)).collect();
        let mut text = String::new();
        let loaded = Vec::from_iter(contents.loaded());
        // Sections that share a word must share its line.
        for run in loaded.chunk_by(|one, next| one.adjoins(next) || next.address - one.end() < 4) {
            let (start, image) = whole_words(run)?;
            if start != 0 {
                _ = writeln!(text, "@{start:x}");
            }
            for ([a, b, c, d], address) in image.as_chunks().0.iter().zip((start..).step_by(4)) {
                if let Some(name) = names.get(&address) {
                    _ = writeln!(text, "// {}", name.escape_default());
                }
                _ = writeln!(text, "/* {address:6x} */ {a:02x} {b:02x} {c:02x} {d:02x}");
            }
        }
        Ok(text)
    }

    /// The bytes of memory from [`Executable::lowest_address`] to the end of the last section. Gaps
    /// are zeros, and so is `.bss`, which the start-up code does not clear.
    pub fn to_binary(&self) -> Result<Vec<u8>, String> {
        self.check_room()?;
        Ok(whole_words(&Vec::from_iter(self.contents.loaded()))?.1)
    }

    /// A bare core has no loader to find that the program does not fit.
    fn check_room(&self) -> Result<(), String> {
        let end = self.contents.loaded().last().map_or(0, Section::end);
        ensure!(
            end <= MEMORY || !self.is_for_reference_core,
            "the program takes {end} bytes, but the core has only 16 MiB"
        );
        let Some(top) = self.stack else { return Ok(()) };
        ensure!(
            end < top,
            "the program ends at {end:#x}, which leaves no room below the top of its stack at \
             {top:#x}; -Wl,--defsym=__stack=ADDRESS moves that"
        );
        Ok(())
    }
}

/// The address and the bytes of the words that hold these sections, and all between them.
fn whole_words(sections: &[&Section]) -> Result<(u32, Vec<u8>), String> {
    let start = sections.first().map_or(0, |first| first.address & !3);
    let end = sections.last().map_or(0, |last| last.end().next_multiple_of(4));
    ensure!(
        end - start <= LARGEST_CONTENTS,
        "an image from {start:#x} to {end:#x} would spell out more than {} MiB",
        LARGEST_CONTENTS >> 20
    );
    let mut bytes = image(start, sections);
    bytes.resize((end - start) as usize, 0);
    Ok((start, bytes))
}
