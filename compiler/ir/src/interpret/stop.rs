//! The ways in which a run ends early.

/// Why a run ended other than by returning.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// The program exited with this status.
    #[error("the program exited with status {0}")]
    Exit(i32),
    /// It used up its steps.
    #[error("the program reached its limit of instructions")]
    Limit,
    /// It did something that has no meaning, as this sentence says.
    #[error("{0}")]
    Fault(String),
}

#[cold]
pub(super) fn fault(cause: impl std::fmt::Display) -> Stop {
    Stop::Fault(cause.to_string())
}
