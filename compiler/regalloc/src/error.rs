//! Why a function has no allocation.

use std::fmt;

use crate::ids::Instruction;

/// An allocator gave up, or its answer is wrong. `Err("why".into())` makes one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Where it went wrong, if at one place.
    pub instruction: Option<Instruction>,
    pub message: String,
}

impl Error {
    pub(crate) fn at(instruction: Instruction, message: String) -> Self {
        Self { instruction: Some(instruction), message }
    }
}

impl<T: Into<String>> From<T> for Error {
    fn from(message: T) -> Self {
        Self { instruction: None, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)?;
        self.instruction.map_or(Ok(()), |at| write!(out, " at instruction {}", at.0))
    }
}

impl std::error::Error for Error {}
