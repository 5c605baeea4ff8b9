//! Why a function cannot be compiled.

use std::fmt;

use cpu0_ir::Location;

/// Why a function cannot be compiled.
#[derive(Debug)]
pub struct Error {
    pub function: String,
    /// Its line is 0 where no more than the function is known.
    pub location: Location,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in function `{}`: {}", self.function, self.message)
    }
}

impl std::error::Error for Error {}
