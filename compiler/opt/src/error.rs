//! Why the optimiser stopped.

use std::fmt;

/// Why the optimiser stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The options name a pass that does not exist. `advice` suggests another, or is empty.
    UnknownPass { name: String, advice: String },
    /// A user's pass has a name that options could not refer to.
    BadName(String),
    /// The options disable or replace a pass that the back end needs.
    RequiredPass(String),
    /// The options refer to a run of a pass that runs only this often.
    NotScheduled { pass: String, runs: usize },
    /// A pass gave up, on this function if it works on one at a time.
    Failed { pass: String, function: Option<String>, message: String },
    /// A pass left the IR malformed. The verifier's message names the function and the instruction.
    Broken { pass: String, message: String },
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::UnknownPass { name, advice } => {
                let advice = if advice.is_empty() { "; see --list-passes" } else { advice };
                write!(out, "there is no pass named '{name}'{advice}")
            }
            Error::BadName(name) => write!(
                out,
                "a pass cannot be named '{name}': use letters, digits, '-', '_' and '.', but not 'all', 'input', 'end' or 'legalise'"
            ),
            Error::RequiredPass(name) => {
                write!(out, "the pass '{name}' cannot be disabled or replaced")
            }
            Error::NotScheduled { pass, runs: 0 } => {
                write!(out, "these options do not run the pass '{pass}'; see --list-passes")
            }
            Error::NotScheduled { pass, runs } => {
                write!(out, "the last run of the pass '{pass}' is {pass}:{runs}; see --list-passes")
            }
            Error::Failed { pass, function, message } => {
                let place = function.as_ref().map(|name| format!(" in @{name}"));
                write!(out, "the pass '{pass}' failed{}: {message}", place.unwrap_or_default())
            }
            Error::Broken { pass, message } => {
                write!(out, "the pass '{pass}' left malformed IR: {message}")
            }
        }
    }
}

impl std::error::Error for Error {}
