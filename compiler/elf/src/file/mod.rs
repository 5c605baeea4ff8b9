//! Relocatable objects in memory, and their ELF form.
//!
//! An [`Object`] comes from the assembler or from a file, and is consistent either way: every
//! index is in range and every relocation lies inside its section, so the linker need not check.

mod read;
mod write;

use crate::placement::{PLAIN, Placement};
use crate::relocation::Relocation;
use crate::{Binding, SectionKind, SymbolType};
use cpu0_isa::Endian;

pub use read::Archive;

/// The largest section or program. Beyond it, addresses are negative and halt the machine.
pub(crate) const LARGEST_SIZE: u32 = 0x7fff_ffff;
/// The most bytes that an object or a program may spell out, which excludes `.bss`.
pub(crate) const LARGEST_CONTENTS: u32 = 256 << 20;
pub(crate) const LARGEST_ALIGNMENT: u32 = 1 << 24;
/// No data lies below this, so that an access there is known to be through a null pointer.
pub(crate) const LOWEST_DATA: u32 = 256;

/// A relocatable object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object {
    /// What errors call it.
    pub(crate) name: String,
    pub(crate) endian: Endian,
    /// ELF's `e_flags`.
    pub(crate) flags: u32,
    /// The source file's name, if it was given.
    pub(crate) source: Option<String>,
    pub(crate) sections: Vec<Section>,
    pub(crate) symbols: Vec<Symbol>,
    /// Where its text first uses each undefined symbol, if it has lines. No file holds this.
    pub(crate) first_uses: std::collections::BTreeMap<String, crate::Place>,
}

impl Object {
    pub(crate) fn new(name: &str, endian: Endian, flags: u32) -> Object {
        Object { name: name.to_owned(), endian, flags, ..Object::default() }
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn endian(&self) -> Endian {
        self.endian
    }

    /// The names that it shares with other objects, whether it defines them or only uses them.
    pub fn external_names(&self) -> impl Iterator<Item = &str> {
        self.externals().map(|symbol| &*symbol.name)
    }

    /// The names that it defines for other objects.
    pub fn defined_names(&self) -> impl Iterator<Item = &str> {
        self.definitions().map(|symbol| &*symbol.name)
    }

    /// The names that it defines or uses weakly.
    pub fn weak_names(&self) -> impl Iterator<Item = &str> {
        self.externals().filter(|it| it.binding == Binding::Weak).map(|symbol| &*symbol.name)
    }

    /// Whether it adds to a section that is linked whole, such as the table of constructors.
    pub fn adds_to_a_table(&self) -> bool {
        self.sections.iter().any(Section::is_part_of_a_whole)
    }

    /// The size of its code sections.
    pub fn code_size(&self) -> u64 {
        let code = self.sections.iter().filter(|section| section.kind == SectionKind::Code);
        code.map(|section| u64::from(section.size)).sum()
    }

    /// The bytes of each section of constants or variables.
    pub fn data(&self) -> impl Iterator<Item = &[u8]> {
        self.loaded().filter(|it| it.kind != SectionKind::Code).map(|it| &it.bytes[..])
    }

    /// The sections that take room in memory.
    pub(crate) fn loaded(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.kind != SectionKind::Note)
    }

    pub(crate) fn definitions(&self) -> impl Iterator<Item = &Symbol> {
        self.externals().filter(|symbol| symbol.home != Home::Undefined)
    }

    pub(crate) fn externals(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter().filter(|symbol| symbol.binding != Binding::Local)
    }
}

/// Memory from `start` to the end of the initialised data, given linked sections in their order.
pub(crate) fn image(start: u32, sections: &[&Section]) -> Vec<u8> {
    let mut image = Vec::new();
    for section in sections.iter().filter(|section| section.kind != SectionKind::Zeros) {
        image.resize((section.address - start) as usize, 0);
        image.extend(&section.bytes);
    }
    image
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Section {
    pub name: String,
    pub kind: SectionKind,
    /// 0 until it is linked, and for good if it is not loaded.
    pub address: u32,
    /// A power of two.
    pub align: u32,
    pub size: u32,
    /// `size` bytes, or none for [`SectionKind::Zeros`].
    pub bytes: Vec<u8>,
    /// In the order of their offsets.
    pub relocations: Vec<Relocation>,
    /// Whether it is code with data among the instructions.
    pub holds_data: bool,
    /// Whether it holds data, and also an instruction for the multiplier, the divider, HI or LO.
    /// In any other section the words themselves tell.
    pub needs_units: bool,
    /// The signature of its COMDAT group. Of the groups with one signature, the first is linked.
    pub group: Option<String>,
}

impl Section {
    /// The bit of `sh_flags` for `holds_data`, from those that ELF leaves to the processor.
    pub const FLAG_HOLDS_DATA: u32 = 0x1000_0000;
    pub const FLAG_NEEDS_UNITS: u32 = 0x2000_0000;

    /// The first address above it.
    pub fn end(&self) -> u32 {
        self.address + self.size
    }

    /// Whether `next` comes after it in memory with no more than padding between them.
    pub fn adjoins(&self, next: &Section) -> bool {
        let is_in_order = self.kind != SectionKind::Zeros || next.kind == SectionKind::Zeros;
        is_in_order && next.address - self.end() <= next.align.max(LOWEST_DATA)
    }

    /// Whether it is loaded, and of use only with the other sections of its name.
    pub fn is_part_of_a_whole(&self) -> bool {
        self.kind != SectionKind::Note && !PLAIN.contains(&Placement::of(&self.name).output)
    }

    pub fn new(name: impl Into<String>, kind: SectionKind) -> Section {
        let align = if kind == SectionKind::Code { 4 } else { 1 };
        Section { name: name.into(), kind, align, ..Section::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Symbol {
    /// Empty for the symbol that stands for the start of a section.
    pub name: String,
    pub binding: Binding,
    pub kind: SymbolType,
    pub home: Home,
    /// The offset in its section, the absolute value, or a common symbol's alignment. Once it is
    /// linked, its address.
    pub value: u32,
    pub size: u32,
}

/// Where a symbol is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Home {
    Section(usize),
    Absolute,
    Common,
    Undefined,
}

impl Symbol {
    pub fn global(name: String, home: Home, value: u32) -> Symbol {
        Symbol { name, binding: Binding::Global, value, ..Symbol::anonymous(home) }
    }

    /// The nameless local symbol for the start of `home`.
    pub fn anonymous(home: Home) -> Symbol {
        let (binding, kind) = (Binding::Local, SymbolType::None);
        Symbol { name: String::new(), binding, kind, home, value: 0, size: 0 }
    }
}
