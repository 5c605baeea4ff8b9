//! The text form of the IR, which prints and parses back. `docs/ir.md` describes it.

mod body;
mod names;
mod parse;
mod print;
mod tokens;

pub use names::unquote;
pub use parse::parse;
pub use print::{Printer, print, print_with_locations};
pub use tokens::ParseError;

/// The version of the format, which a file states in its first line.
const VERSION: u32 = 1;
