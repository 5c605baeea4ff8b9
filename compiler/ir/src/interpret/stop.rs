//! The ways in which a run ends early.

use std::fmt;

/// Why a run ended other than by returning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program exited with this status.
    Exit(i32),
    /// It used up its steps.
    Limit,
    /// It did something that has no meaning, as this sentence says.
    Fault(String),
}

#[cold]
pub(super) fn fault(cause: impl fmt::Display) -> Stop {
    Stop::Fault(cause.to_string())
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Exit(status) => write!(formatter, "the program exited with status {status}"),
            Stop::Limit => formatter.write_str("the program reached its limit of instructions"),
            Stop::Fault(message) => formatter.write_str(message),
        }
    }
}

impl std::error::Error for Stop {}
