//! The assembler, the ELF object writer, the linker and hex images for Cpu0.
//!
//! ```text
//! Unit ── assemble ──────┐
//!  │ Display             ├─ Object ── link ── Executable ── to_elf, to_hex, to_binary
//! text ── assemble_text ─┘    ↕ to_elf, from_elf
//! ```
//!
//! Nothing here touches a file.

#[macro_use]
mod error;

mod assemble;
mod build;
mod expr;
mod file;
mod link;
mod mistakes;
mod names;
mod parse;
mod placement;
mod print;
mod records;
mod relocation;
mod source;
mod unit;

pub use assemble::{assemble, assemble_text};
pub use build::AssemblerOptions;
pub use error::{Culprit, Error, Errors, NO_MAIN, Place};
pub use expr::{BinaryOp, Expr};
pub use file::{Archive, Object};
pub use link::{Addresses, Executable, Library, LinkOptions, Linkable, Region, link};
pub use names::{Names, Symbol};
pub use parse::text_size_bound;
pub use placement::Placement;
pub use records::{SOURCES_SECTION, TYPES_SECTION, mapped_path, source_record, type_record};
pub use unit::{Binding, Convention, Item, Operator, Section, SectionKind, SymbolType, Text, Unit};

/// The symbol that stands for the GOT pointer minus the address of the `lui` that names it.
pub const GP_DISPLACEMENT: &str = "_gp_disp";
