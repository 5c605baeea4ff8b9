//! Builds an object from items.
//!
//! No Cpu0 instruction changes its size later, so one pass places everything. A value that names a
//! symbol leaves a *fixup*; at the end each is either filled in or handed on as a relocation.

mod builder;
mod finish;
mod halves;
mod line_table;
mod sections;
mod symbols;

use crate::Error;
use cpu0_isa::{Cpu, Endian, MissingUnits, Opcodes};

pub(crate) use builder::Builder;
pub(crate) use line_table::{LineTable, signed_leb128, unsigned_leb128};
pub(crate) use sections::SectionState;
pub(crate) use symbols::Definition;

/// Finds the file that `.include` or `.incbin` names. It is given that name and the including
/// file's, and returns the path and the contents, or the cause of its failure.
pub type FileLoader<'a> = &'a (dyn Fn(&str, &str) -> Result<(String, Vec<u8>), String> + Sync);

/// Is told of each statement that assembles, but hardly to what its author meant.
pub type WarningHandler<'a> = &'a (dyn Fn(Error) + Sync);

/// The machine to assemble for.
#[derive(Clone, Copy, Default)]
pub struct AssemblerOptions<'a> {
    pub cpu: Cpu,
    pub missing: MissingUnits,
    pub endian: Endian,
    pub opcodes: Opcodes,
    /// Marks the object as position-independent. One that uses the GOT is marked in any case.
    pub position_independent: bool,
    /// Give text that has no `.file` and `.loc` a line table of its own lines, and store them.
    pub debug: bool,
    /// The names and texts of the files that a preprocessor made the text from.
    pub originals: &'a [(String, Vec<u8>)],
    /// For the names of those lines' files: see [`crate::mapped_path`].
    pub prefix_map: &'a [(String, String)],
    /// Without this, `.include` and `.incbin` are errors.
    pub files: Option<FileLoader<'a>>,
    pub warn: Option<WarningHandler<'a>>,
}
