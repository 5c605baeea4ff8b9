//! `cpu0cc`: the command line, and the whole compiler as a library.
//!
//! ```text
//! let mut compiler = Compiler::new(Options::from_flags(["-O2", "-EL"])?);
//! let input = Input::new("answer.c", "int main(void) { return 42; }");
//! let module = compiler.to_ir(&input)?;         // to look at, or to run a pass on
//! let elf = compiler.link(&[input])?.to_elf();  // with the runtime, ready to simulate
//! ```
//!
//! `compiler` takes one input through the stages, and `program` takes several to an executable,
//! with the files of the `runtime` that it reaches. `cli` is the only part that prints.

mod cache;
mod call;
mod cli;
mod compiler;
mod error;
mod files;
mod input;
mod interpret;
mod near;
mod options;
mod program;
mod runtime;
mod statistics;

pub use call::Call;
pub use cli::main;
pub use compiler::Compiler;
pub use error::{Error, Result};
pub use input::{Input, Language};
pub use options::Options;
pub use statistics::Statistics;
