//! Why a function has no allocation.

use crate::ids::Instruction;

/// An allocator gave up, or its answer is wrong. `Err("why".into())` makes one.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{message}{}", instruction.map_or(String::new(), |at| format!(" at instruction {}", at.0)))]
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

impl std::error::Error for Error {}
