//! Why a function cannot be compiled.

use cpu0_ir::Location;

/// Why a function cannot be compiled.
#[derive(Debug, derive_more::Display)]
#[display("in function `{function}`: {message}")]
pub struct Error {
    pub function: String,
    /// Its line is 0 where no more than the function is known.
    pub location: Location,
    pub message: String,
}

impl std::error::Error for Error {}
