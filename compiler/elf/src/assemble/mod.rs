//! The assembler: from items, or from text, to an object.
//!
//! No Cpu0 instruction changes its size later, so one pass places everything. A value that names a
//! symbol leaves a *fixup*; at the end each is either filled in or handed on as a relocation.

mod builder;
mod finish;
mod halves;
mod line_table;
mod sections;
mod symbols;

use crate::parse::Parser;
use crate::{Error, Errors, Item, Names, Object, Unit};
use cpu0_isa::{Cpu, Endian, Opcodes};

pub(crate) use builder::Builder;
pub(crate) use line_table::leb128;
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

/// Assembles what a code generator built. `name` is for errors.
pub fn assemble(name: &str, unit: &Unit, options: &AssemblerOptions<'_>) -> Result<Object, Errors> {
    let mut builder = Builder::new(name, unit.names.clone(), options);
    let mut parser = Parser::new(options);
    for item in &unit.items {
        if item.is_instruction() {
            parser.modes.reorder = false;
        }
        if let Item::Text(text) = item {
            parser.run(&mut builder, &text.origin, text.line, text.source.as_bytes());
        } else if let Err(message) = builder.push(item) {
            builder.report(format!("{message}, in `{}`", item.display(&builder.names)));
        }
        if builder.has_given_up() {
            break;
        }
    }
    parser.finish(&mut builder);
    builder.finish()
}

/// Assembles the text of the file `name`.
pub fn assemble_text(
    name: &str,
    source: &[u8],
    options: &AssemblerOptions<'_>,
) -> Result<Object, Errors> {
    let mut builder = Builder::new(name, Names::default(), options);
    builder.own_lines = options.debug.then(|| line_table::LineTable::of_text(options));
    builder.keep_source(name, source);
    let mut parser = Parser::new(options);
    parser.run(&mut builder, name, 1, source);
    parser.finish(&mut builder);
    builder.finish()
}
