//! A debugger that runs a program forwards and backwards.
//!
//! - A [`Timeline`] is the run itself. It goes back by replaying from a snapshot.
//! - `source` reads the functions, variables and types from DWARF, and `expression` computes with
//!   them as C does.
//! - A [`Prompt`] obeys typed commands, and [`serve_gdb`] obeys gdb.
//!
//! Nothing here opens a file or a port.

mod expression;
mod gdb;
mod prompt;
mod source;
mod timeline;

pub use gdb::{GDB_SETTINGS, serve_gdb};
pub use prompt::Prompt;
pub use timeline::Timeline;
