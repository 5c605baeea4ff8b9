//! The checks that need more than the machine's own state.
//!
//! - [`inspect`] reads the code before it runs.
//! - A [`Validator`] watches a run, for `--check=all`. It keeps three shadows of the machine: the
//!   calls that are under way (`calls`), which bits hold a value (`shadow`, `definedness`), and
//!   which bytes of the heap are live (`heap`).
//! - [`unwind`] finds the calls that led to a finding in a run that nothing watched.
//! - [`catch_endless_return`] ends such a run if it spins for want of a saved `$lr`.
//!
//! A false alarm is a bug. Where the code could mean either something right or something wrong,
//! these checks take it to be right.

mod advice;
mod bits;
mod calls;
mod convention;
mod definedness;
mod handlers;
mod heap;
mod helpers;
mod inspect;
mod leaks;
mod services;
mod shadow;
mod stack_arguments;
mod trap;
mod unwind;
mod validator;

use cpu0_image::Image;

pub use advice::advised;
pub use inspect::inspect;
pub use trap::catch_endless_return;
pub use unwind::unwind;
pub use validator::{Preset, Validator};

/// A backtrace holds at most this many calls, the innermost.
const LONGEST_BACKTRACE: usize = 64;

/// An address of code as a message names it: `main+0x14 (x.c:3)`.
fn place(image: &Image, address: u32) -> String {
    let line = image.lines.at(address).map(|line| format!(" ({line})"));
    image.symbols.name_of(address) + &line.unwrap_or_default()
}
