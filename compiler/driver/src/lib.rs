//! The compiler's engine: bytes and typed options in, values out.
//!
//! ```
//! use std::sync::Arc;
//! use cpu0_driver::{Compiler, Input, MemoryFiles, Options};
//!
//! let files = MemoryFiles::from_iter([("answer.h", "#define ANSWER 42")]);
//! let mut compiler = Compiler::with_host(Options::from_flags(["-O2"])?, Arc::new(files));
//! let input = Input::new("a.c", "#include \"answer.h\"\nint main(void) { return ANSWER; }");
//! assert!(compiler.link(&[input])?.to_elf().starts_with(b"\x7fELF"));
//!
//! let error = compiler.to_ir(&Input::new("b.c", "int x = ;")).unwrap_err();
//! assert_eq!(error.messages[0].place.as_ref().map(|at| (at.line, at.column)), Some((1, 9)));
//! # Ok::<(), cpu0_driver::Error>(())
//! ```
//!
//! `compiler` takes one input through the stages, and `program` takes several to an executable,
//! with the files of the `runtime` that it reaches. Whatever else they need, a [`Host`] supplies.
//! Only `disk` reaches outside, for callers who want that; nothing in here calls it.

mod call;
mod compiler;
mod disk;
mod error;
pub mod flags;
mod formats;
mod host;
mod input;
mod inspect;
mod interpret;
mod join;
mod near;
mod options;
mod parts;
mod program;
mod reference;
mod runtime;
mod statistics;
mod wide_results;

pub use call::Call;
pub use compiler::{Compiler, Preprocess};
pub use cpu0_syntax::{Dependency, Message, Place, Severity};
pub use disk::Disk;
pub use error::{Error, Result, gather};
pub use host::{Host, MemoryFiles};
pub use input::{Input, LARGEST_FILE, Language};
pub use inspect::Notation;
pub use options::Options;
pub use reference::Reference;
pub use statistics::Statistics;
