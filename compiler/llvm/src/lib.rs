//! LLVM's notation, both ways: translates between our IR and the text of a `.ll` file.
//!
//! [`write`] uses typed pointers, which LLVM 12 needs. [`read`] takes typed or opaque ones, for
//! the 32-bit MIPS or Cpu0 target. `docs/llvm.md` says what each covers.

mod read;
mod write;

pub use read::outline::{Outline, Role, Statement, outlines};
pub use read::read;
pub use read::retarget::retarget;
pub use read::source_lines::locate_in_source;
pub use write::write;
