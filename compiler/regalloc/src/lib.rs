//! Register allocation, independent of the target.
//!
//! The client describes a [`Function`] and a [`Machine`], and gets an [`Allocation`]. The way there:
//!
//! 1. `liveness` finds each variable's live range, and `coalesce` merges variables into `webs`.
//! 2. One of `fifo`, `priority` and `greedy` gives registers to `intervals`, recorded in the `matrix`.
//! 3. `locations` hands out spill slots, `transfers` and `stores` find the moves between places, and
//!    `resolve` and `moves` put them in order.
//!
//! [`check`] proves the result right, without trusting any of that.

mod allocation;
mod checker;
mod coalesce;
mod collections;
mod cut;
mod fifo;
mod flow;
mod function;
mod greedy;
mod intervals;
mod liveness;
mod locations;
mod matrix;
mod mention;
mod moves;
mod position;
mod priority;
mod registers;
pub mod report;
mod resolve;
mod spans;
mod stores;
#[cfg(test)]
mod tests;
mod transfers;
mod webs;

use std::fmt;

pub use allocation::{Allocation, Edit};
pub use checker::{CheckError, check};
pub use function::{Block, Edge, Function, Instruction, Loop, Operand, Role, Slot, Variable};
pub use intervals::IntervalId;
pub use locations::Location;
pub use position::{Point, Segment};
pub use registers::{Machine, Register, RegisterSet};
pub use report::Report;

use flow::Flow;
use intervals::State;
use locations::Locations;
use webs::Webs;

/// Which allocator to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// Intervals in the order in which they start; evicts lighter ones, or spills.
    Fifo,
    /// Intervals in the order of their spill costs; spills what finds no register.
    Priority,
    /// Evicts, splits and rematerialises, by estimated cost.
    #[default]
    Greedy,
}

/// One instruction needs more registers at once than the machine offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooFewRegisters {
    pub instruction: Instruction,
}

impl fmt::Display for TooFewRegisters {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "instruction {} needs more registers than there are", self.instruction.0)
    }
}

impl std::error::Error for TooFewRegisters {}

/// Gives every operand a register, and says what code to insert.
pub fn allocate(
    function: &Function,
    machine: &Machine,
    algorithm: Algorithm,
) -> Result<Allocation, TooFewRegisters> {
    run(function, machine, algorithm, false, |_, _| ()).map(|(allocation, ())| allocation)
}

/// The same allocation as [`allocate`] gives, with an account of how it came about.
pub fn allocate_with_report(
    function: &Function,
    machine: &Machine,
    algorithm: Algorithm,
) -> Result<(Allocation, Report), TooFewRegisters> {
    run(function, machine, algorithm, true, Report::new)
}

fn run<T>(
    function: &Function,
    machine: &Machine,
    algorithm: Algorithm,
    keep_decisions: bool,
    inspect: fn(&State, &Locations) -> T,
) -> Result<(Allocation, T), TooFewRegisters> {
    let flow = Flow::new(function);
    let webs = Webs::new(&flow);
    let mut state = State::new(&flow, &webs, machine, keep_decisions)?;
    match algorithm {
        Algorithm::Fifo => fifo::run(&mut state)?,
        Algorithm::Priority => priority::run(&mut state)?,
        Algorithm::Greedy => greedy::run(&mut state)?,
    }
    let locations = Locations::new(&state);
    Ok((resolve::resolve(&state, &locations), inspect(&state, &locations)))
}
