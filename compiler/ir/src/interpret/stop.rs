//! The ways in which a run ends early.

/// Why a run ended other than by returning.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
pub enum Stop {
    /// The program exited with this status.
    #[display("the program exited with status {_0}")]
    Exit(#[error(ignore)] i32),
    /// It used up its steps.
    #[display("the program reached its limit of instructions")]
    Limit,
    /// It did something that has no meaning, as this sentence says.
    #[display("{_0}")]
    Fault(#[error(ignore)] String),
    /// It did something that may have one, but not here: it ran assembly, say, or used a device.
    #[display("{_0}")]
    OutOfReach(#[error(ignore)] String),
}

#[cold]
pub(super) fn out_of_reach(cause: impl std::fmt::Display) -> Stop {
    Stop::OutOfReach(cause.to_string())
}

#[cold]
pub(super) fn fault(cause: impl std::fmt::Display) -> Stop {
    Stop::Fault(cause.to_string())
}
