//! The assembler, the ELF object writer, the linker and hex images for Cpu0.

mod expr;
mod print;
mod unit;

pub use expr::{BinaryOp, Expr};
pub use unit::{
    Binding, Convention, Item, Names, Operator, Section, SectionKind, Symbol, SymbolType, Text,
    Unit,
};

/// An upper bound on the bytes that assembly text adds to the current section, or `None` if it
/// cannot be told from the text alone: then every branch across it must be a long one.
pub fn text_size_bound(source: &str) -> Option<u32> {
    (!source.contains('.')).then(|| 8 * source.split(['\n', ';']).count() as u32)
}
