//! The optimiser of `cpu0cc`: passes over the IR, and the manager that runs them.
//!
//! A pass is a function in a module of its own. [`passes`] makes a [`Pass`] of each, `levels.rs`
//! says which of them each [`Level`] runs, and [`Options::add_pass`] adds one of yours. This crate
//! knows what instructions cost on Cpu0, but neither C nor any encoding.
//!
//! Where a module opens with IR in two columns, a test runs the passes that it names on the left
//! one, and expects the right one.

mod calls;
mod context;
mod control;
mod cost;
mod error;
mod facts;
mod goal;
mod interprocedural;
mod legalise;
mod levels;
mod loops;
mod manager;
mod memory;
mod options;
mod pass;
pub mod passes;
mod rewrite;
mod scalar;
mod support;

pub use context::{Context, Meter, ModuleContext};
pub use error::Error;
pub use goal::{Goal, Level, Tune};
pub use loops::licm::{Decision, Verdict, hoist_invariants};
pub use manager::{Event, Moment, Report, optimise, optimise_observed};
pub use memory::promote::{PromotedSlot, phi_placement};
pub use options::{Options, Position, position_of};
pub use pass::{Changed, Failure, Pass};
