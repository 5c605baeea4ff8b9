//! The static linker.
//!
//! It works in four steps, one a module: bind each external name to a definition (`resolve`, with
//! `archives`), find the sections that the program reaches (`reach`), give them addresses
//! (`layout`), and copy and patch them (`relocate`). The GOT and the call stubs are sections of an
//! object that the linker makes up (`tables`), so the later steps treat them like any other. The
//! result is one more object, whose sections have addresses (`executable`).
//!
//! For a core of the user's own, `addresses` says where things must lie, `units` refuses what it
//! cannot run, and `map` tells where everything went.

mod addresses;
mod archives;
mod executable;
mod layout;
mod map;
mod reach;
mod relocate;
mod resolve;
mod tables;
mod units;

use crate::{Archive, Errors, Object};
use cpu0_isa::{Abi, Cpu, Endian, MissingUnits, Opcodes};
use std::sync::Arc;

pub use addresses::{Addresses, Region};
pub use executable::Executable;

/// The machine to link for.
#[derive(Clone, Copy, Debug, Default)]
pub struct LinkOptions {
    /// What the executable is marked with, whoever made the objects.
    pub cpu: Cpu,
    pub endian: Endian,
    pub opcodes: Opcodes,
    /// An object that declares another is refused.
    pub abi: Abi,
    /// Code that needs one of these is refused.
    pub missing: MissingUnits,
    pub addresses: Addresses,
    /// Fill in [`Executable::map`].
    pub map: bool,
    /// Keep even the sections that nothing reaches.
    pub keep_everything: bool,
    /// Leave out the symbol table's local symbols, and the debugging information.
    pub strip: bool,
}

/// A file of the command line.
#[derive(Clone, Debug)]
pub enum Linkable {
    Object(Arc<Object>),
    Archive(Archive),
}

impl Linkable {
    pub fn objects(&self) -> &[Arc<Object>] {
        match self {
            Linkable::Object(object) => std::slice::from_ref(object),
            Linkable::Archive(archive) => &archive.members,
        }
    }
}

impl From<Object> for Linkable {
    fn from(object: Object) -> Linkable {
        Linkable::Object(Arc::new(object))
    }
}

/// The last resort for undefined symbols: given their names, it returns objects that define some
/// of them. It stands after all files, and the program's own definitions override its objects'.
pub type Library<'a> = &'a dyn Fn(&[&str]) -> Result<Vec<Arc<Object>>, Errors>;

/// Links the files in their order, as GNU ld would.
///
/// The entry point is `_start`, or else the start of the code.
pub fn link(
    files: &[Linkable],
    library: Library<'_>,
    options: &LinkOptions,
) -> Result<Executable, Errors> {
    let mut program = resolve::Program { options: *options, ..Default::default() };
    program.load(files, library)?;
    program.reach(library)?;
    program.refuse_missing_units()?;
    let tables = tables::Tables::add_to(&mut program);
    let layout = layout::Layout::of(&program, &tables).map_err(crate::Error::new)?;
    let executable = relocate::build(&program, &tables, &layout)?;
    let map = options.map.then(|| map::describe(&program, &layout, &executable));
    Ok(Executable { map, ..executable })
}
