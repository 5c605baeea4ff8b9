//! The optimiser of `cpu0cc`: passes over the IR, and the manager that runs them.
//!
//! A pass is a function in a module of its own. [`PASSES`] lists them all, and `levels.rs` says
//! which of them each [`Level`] runs. This crate knows what instructions cost on Cpu0, but neither
//! C nor any encoding.

mod control;
mod facts;
mod interprocedural;
mod legalise;
mod levels;
mod loops;
mod manager;
mod memory;
mod options;
mod pipeline;
mod rewrite;
mod scalar;
mod support;

use std::fmt;

use cpu0_ir::Module;

pub use loops::licm::{Decision, Verdict, hoist_invariants};
use manager::Manager;
pub use manager::{Analysis, Event, Moment, Pass, Report};
pub use memory::promote::{PromotedSlot, phi_placement};
pub use options::{Level, Options, Tune};
pub use pipeline::{PASSES, find_pass, schedule};

/// Optimises a well-formed module, and legalises it for the back end.
pub fn optimise(module: &mut Module, options: &Options) -> Result<Report, Error> {
    Manager::new(options, None).run(module, &schedule(options)?)
}

/// Does what [`optimise`] does, on one thread, and calls `observer` before and after each pass.
pub fn optimise_observed(
    module: &mut Module,
    options: &Options,
    mut observer: impl FnMut(Event),
) -> Result<Report, Error> {
    Manager::new(options, Some(&mut observer)).run(module, &schedule(options)?)
}

/// Why the optimiser stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The options name a pass that does not exist.
    UnknownPass(String),
    /// The options disable a pass that the back end needs.
    RequiredPass(&'static str),
    /// A pass left the IR malformed, which is a bug in that pass.
    Broken {
        /// The pass.
        pass: &'static str,
        /// What the verifier found, with the function and the instruction.
        message: String,
    },
}

impl Error {
    fn broken_by(pass: &Pass, error: impl fmt::Display) -> Error {
        Error::Broken { pass: pass.name, message: error.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::UnknownPass(name) => write!(formatter, "there is no pass named '{name}'"),
            Error::RequiredPass(name) => write!(formatter, "the pass '{name}' cannot be disabled"),
            Error::Broken { pass, message } => {
                write!(formatter, "the pass '{pass}' left malformed IR: {message}")
            }
        }
    }
}

impl std::error::Error for Error {}
