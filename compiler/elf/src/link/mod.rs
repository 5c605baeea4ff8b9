//! The static linker.
//!
//! It works in four steps, one a module: bind each external name to a definition (`resolve`), find
//! the sections that the program reaches (`reach`), give them addresses (`layout`), and copy and
//! patch them (`relocate`). The GOT and the call stubs are sections of an object that the linker
//! makes up (`tables`), so the later steps treat them like any other.

mod executable;
mod hex;
mod layout;
mod reach;
mod relocate;
mod resolve;
mod tables;

use crate::{Archive, Errors, Object};
use cpu0_isa::{Cpu, Endian, Opcodes};
use std::sync::Arc;

pub use executable::Executable;

/// The machine to link for.
#[derive(Clone, Copy, Debug, Default)]
pub struct LinkOptions {
    /// What the executable is marked with, whoever made the objects.
    pub cpu: Cpu,
    pub endian: Endian,
    pub opcodes: Opcodes,
    /// Keep even the sections that nothing reaches.
    pub keep_everything: bool,
    /// Leave out the symbol table's local symbols, and the debugging information.
    pub strip: bool,
}

/// The last resort for undefined symbols: given their names, it returns objects that define some
/// of them. It is asked only about what the program reaches, and once about each name. The
/// program's own definitions override its objects'.
pub type Library<'a> = &'a dyn Fn(&[&str]) -> Result<Vec<Arc<Object>>, Errors>;

/// Links the objects, with the archive members that they need, in whatever order they come.
///
/// The entry point is `_start`, or else address 0.
pub fn link(
    objects: &[Arc<Object>],
    archives: &[Archive],
    library: Library<'_>,
    options: &LinkOptions,
) -> Result<Executable, Errors> {
    let mut program = resolve::Program::new(*options);
    program.load(objects, archives)?;
    program.reach(library)?;
    let tables = tables::Tables::add_to(&mut program);
    let layout = layout::Layout::of(&program, &tables)?;
    relocate::build(&program, &tables, &layout)
}
