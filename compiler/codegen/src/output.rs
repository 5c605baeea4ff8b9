//! What the back end hands back.

use crate::emit::{FrameDescription, Overhead};
use crate::mir::Line;
use crate::statistics::Statistics;

/// A compiled module.
#[derive(Debug, Default)]
pub struct Output {
    /// The assembly.
    pub unit: cpu0_elf::Unit,
    pub statistics: Statistics,
    /// One for each function, if [`crate::Options::debug`] was set.
    pub frames: Vec<FrameDescription>,
    /// One for each function, if [`crate::Options::listings`] was set.
    pub listings: Vec<Listing>,
}

impl Output {
    /// The machine IR of every function, if [`crate::Options::listings`] was set.
    pub fn machine_ir(&self) -> String {
        let mut text = String::new();
        for listing in &self.listings {
            for (stage, lines) in [("before", &listing.selected), ("after", &listing.finished)] {
                text += &format!("function @{}, {stage} register allocation\n", listing.function);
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
    /// The virtual registers that hold a variable of the source, by number, each with its name.
    pub names: Vec<(u32, String)>,
    pub allocation: cpu0_regalloc::Report,
    /// In address order, with its frame and its delay slots.
    pub finished: Vec<Line>,
    /// The instructions that only move values about, each with its offset in bytes from the
    /// function's start. The offsets leave the text of `asm` statements out.
    pub overheads: Vec<(u32, Overhead)>,
}
