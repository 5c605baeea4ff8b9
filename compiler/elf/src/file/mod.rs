//! Relocatable objects in memory, and their ELF form.
//!
//! An [`Object`] comes from the assembler or from a file, and is consistent either way: every
//! index is in range and every relocation lies inside its section, so the linker need not check.

mod read;
pub(crate) mod write;

use crate::relocation::Relocation;
use crate::unit::{Binding, SectionKind, SymbolType};
use cpu0_isa::Endian;

pub use read::Archive;

/// The largest section or program. Beyond it, addresses are negative and halt the machine.
pub(crate) const LARGEST_SIZE: u32 = 0x7fff_ffff;
/// The most bytes that an object or a program may spell out, which excludes `.bss`.
pub(crate) const LARGEST_CONTENTS: u32 = 256 << 20;
pub(crate) const LARGEST_ALIGNMENT: u32 = 1 << 24;

/// A relocatable object.
#[derive(Clone, Debug, PartialEq, Eq)]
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
}

impl Object {
    /// The name that it was assembled or read under.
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
        self.externals().filter(|symbol| symbol.home != Home::Undefined).map(|symbol| &*symbol.name)
    }

    /// The size of its code sections.
    pub fn code_size(&self) -> u64 {
        let code = self.sections.iter().filter(|section| section.kind == SectionKind::Code);
        code.map(|section| u64::from(section.size)).sum()
    }

    pub(crate) fn externals(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter().filter(|symbol| symbol.binding != Binding::Local)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Section {
    pub name: String,
    pub kind: SectionKind,
    /// A power of two.
    pub align: u32,
    pub size: u32,
    /// `size` bytes, or none for [`SectionKind::Zeros`].
    pub bytes: Vec<u8>,
    /// In the order of their offsets.
    pub relocations: Vec<Relocation>,
    /// Whether it is code with data among the instructions.
    pub holds_data: bool,
}

impl Section {
    /// The bit of `sh_flags` for `holds_data`, from those that ELF leaves to the processor.
    pub const FLAG_HOLDS_DATA: u32 = 0x1000_0000;

    pub fn new(name: impl Into<String>, kind: SectionKind) -> Section {
        let align = if kind == SectionKind::Code { 4 } else { 1 };
        let (bytes, relocations) = Default::default();
        Section { name: name.into(), kind, align, size: 0, bytes, relocations, holds_data: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Symbol {
    /// Empty for the symbol that stands for the start of a section.
    pub name: String,
    pub binding: Binding,
    pub kind: SymbolType,
    pub home: Home,
    /// The offset in its section, the absolute value, or a common symbol's alignment.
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
    /// The nameless local symbol for the start of `home`.
    pub fn anonymous(home: Home) -> Symbol {
        let (binding, kind) = (Binding::Local, SymbolType::None);
        Symbol { name: String::new(), binding, kind, home, value: 0, size: 0 }
    }
}

/// Whether `name` is `family` itself or `family.SUFFIX`.
pub(crate) fn in_family(name: &str, family: &str) -> bool {
    name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
