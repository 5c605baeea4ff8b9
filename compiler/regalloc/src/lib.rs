//! Register allocation. It knows the names of Cpu0's registers, and none of its instructions.
//!
//! The client describes a [`Function`] and a [`Machine`], and an [`Algorithm`] gives it an
//! [`Allocation`]. The way there:
//!
//! 1. `liveness` finds each variable's live range, and `coalesce` merges variables into `webs`.
//!    Each web is one live interval of the [`Problem`].
//! 2. An [`Allocator`] gives each interval a register, or spills it. Read `fifo` first, then
//!    `priority`, then `greedy`.
//! 3. `locations` hands out spill slots, `transfers` and `stores` find the moves between places, and
//!    `resolve` and `moves` put them in order.
//!
//! [`check`] proves the result right, without trusting any of that.

mod algorithm;
mod allocation;
mod allocator;
mod checker;
mod coalesce;
mod cut;
mod decision;
mod description;
mod error;
mod fifo;
mod flow;
mod function;
mod greedy;
mod hints;
mod ids;
mod interference;
mod liveness;
mod locations;
mod matrix;
mod mention;
mod moves;
mod position;
mod priority;
mod problem;
mod report;
mod resolve;
mod spans;
mod stores;
#[cfg(test)]
mod tests;
mod transfers;
mod webs;

pub use algorithm::Algorithm;
pub use allocation::{Allocation, Edit, Location};
pub use allocator::Allocator;
pub use checker::check;
pub use cpu0_isa::{Reg, RegSet};
pub use decision::{Action, Decision, Reason};
pub use description::{Description, VariableDescription};
pub use error::Error;
pub use function::{Function, Machine, Operand, Role};
pub use hints::Hints;
pub use ids::{Block, Edge, Instruction, IntervalId, Loop, Slot, Variable};
pub use position::{LiveRange, Point, Segment};
pub use problem::{Interval, Intervals, Problem};
pub use report::{IntervalReport, Report};
