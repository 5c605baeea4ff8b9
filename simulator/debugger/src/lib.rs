//! A debugger that runs a program forwards and backwards.
//!
//! - The run itself, and its way back, are [`cpu0_sim::Run`].
//! - `source` reads the functions, variables and types from DWARF, and `expression` computes with
//!   them as C does.
//! - A [`Prompt`] obeys typed commands, and [`serve_gdb`] obeys gdb. A [`Notebook`] serves a front
//!   with windows.
//!
//! Nothing here opens a file or a port.

mod expression;
mod gdb;
mod prompt;
mod source;

pub use gdb::{GDB_SETTINGS, serve_gdb};
pub use prompt::{Notebook, Prompt, ShownVariable};
