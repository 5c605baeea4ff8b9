//! The Cpu0 back end: from legalised IR to an assembly unit.
//!
//! `pipeline.rs` lists the steps that each function takes. In short: instructions are selected into
//! a machine IR in SSA form, tidied and scheduled; registers are allocated; then come the frame,
//! the order of the blocks, a second scheduling, the delay slots and the long branches.

mod allocate;
mod convention;
mod emit;
mod mir;
mod module;
mod options;
mod physical;
mod pipeline;
mod schedule;
mod select;
mod statistics;
mod virtual_code;

use std::fmt::{self, Write};

use cpu0_ir::Location;

pub use emit::{FrameDescription, FrameRow};
pub use module::compile;
pub use options::{FEWEST_REGISTERS, Goal, MOST_REGISTERS, Options};
pub use statistics::Statistics;

/// A compiled module.
#[derive(Debug, Default)]
pub struct Output {
    /// The assembly.
    pub unit: cpu0_elf::Unit,
    pub statistics: Statistics,
    /// One for each function, if [`Options::debug`] was set.
    pub frames: Vec<FrameDescription>,
    /// One for each function, if [`Options::listings`] was set.
    pub listings: Vec<Listing>,
}

impl Output {
    /// The machine IR of every function, if [`Options::listings`] was set.
    pub fn machine_ir(&self) -> String {
        let mut text = String::new();
        for listing in &self.listings {
            for (stage, lines) in [("before", &listing.selected), ("after", &listing.finished)] {
                let _ =
                    writeln!(text, "function @{}, {stage} register allocation", listing.function);
                text.extend(lines.iter().flat_map(|line| [line.text.as_str(), "\n"]));
                text.push('\n');
            }
        }
        text
    }
}

/// One function's machine IR at two stages, and what the allocator did in between.
#[derive(Debug)]
pub struct Listing {
    pub function: String,
    /// As the allocator saw it: its block *n* is the *n*th label here, its instruction *n* the
    /// *n*th indented line, and its variable *n* is `v`*n*.
    pub selected: Vec<Line>,
    pub allocation: cpu0_regalloc::Report,
    /// In address order, with its frame and its delay slots.
    pub finished: Vec<Line>,
    /// The instructions that only move values about, each with its offset in bytes from the
    /// function's start. The offsets leave the text of `asm` statements out.
    pub overheads: Vec<(u32, Overhead)>,
}

/// A kind of instruction that better allocation might have avoided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overhead {
    Spill,
    Reload,
    Copy,
}

/// A label, or an indented instruction, of the machine IR.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub location: Location,
}

/// Why a function cannot be compiled.
#[derive(Debug)]
pub struct Error {
    pub function: String,
    /// Its line is 0 where no more than the function is known.
    pub location: Location,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in function `{}`: {}", self.function, self.message)
    }
}

impl std::error::Error for Error {}
