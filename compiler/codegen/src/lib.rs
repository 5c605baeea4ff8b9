//! The Cpu0 back end: from legalised IR to an assembly unit.
//!
//! `pipeline.rs` lists the steps that each function takes. In short: instructions are selected into
//! a machine IR in SSA form, tidied and scheduled; registers are allocated; then come the frame,
//! the order of the blocks, a second scheduling, the delay slots and the long branches.

mod allocate;
mod context;
mod convention;
mod emit;
mod error;
mod handler;
mod mir;
mod module;
pub mod near;
mod options;
mod output;
mod physical;
mod pipeline;
mod schedule;
mod select;
mod statistics;
mod virtual_code;

pub use emit::{FrameDescription, FrameRow, Overhead};
pub use error::Error;
pub use mir::Line;
pub use module::compile;
pub use options::{FEWEST_REGISTERS, Goal, MOST_REGISTERS, Options};
pub use output::{Listing, Output};
pub use statistics::Statistics;
