//! Adds DWARF 4 to a compiled module: `.debug_info` with its companions, and `.debug_frame`.
//!
//! The sections become ordinary items of the assembly unit, with labels wherever an address is
//! meant. So `-S` shows them, and assembling that text gives the object of `-c`. The line table is
//! not made here: the assembler builds it from `.file` and `.loc`. The text of those files goes
//! into a section of our own, so that the simulator need open none.
//!
//! With `-g` or without, [`record_types`] adds the types of the globals in brief.

mod brief;
mod entries;
mod extents;
mod frames;
mod sections;
mod sources;
mod types;
mod variables;

use cpu0_codegen::Output;
use cpu0_ir::Module;
use gimli::RunTimeEndian;

pub use brief::{Audience, function_type, record_types};
pub use extents::Detail;

/// Each prefix of a path that is to be replaced, with its replacement.
type PrefixMap = [(String, String)];

/// Appends the description of `module` to its assembly, which was generated with
/// [`cpu0_codegen::Options::debug`].
pub fn describe(module: &Module, output: &mut Output, detail: Detail, prefix_map: &PrefixMap) {
    let Output { unit, frames, .. } = output;
    let endian = if module.little_endian { RunTimeEndian::Little } else { RunTimeEndian::Big };
    let functions = extents::mark(module, unit, frames, detail);
    if !module.files.is_empty() {
        let name = cpu0_elf::mapped_path(&module.files[0], prefix_map);
        let (mut dwarf, symbols) =
            entries::build(module, &name, &functions, &mut unit.names, detail);
        sections::append(&mut dwarf, &symbols, endian, unit);
        sources::rename(unit, prefix_map);
        sources::append(module, unit);
    }
    frames::append(&functions, unit);
}
