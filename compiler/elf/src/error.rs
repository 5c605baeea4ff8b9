//! What can go wrong in assembling and linking.

use std::fmt;

/// Returns an error with this message, which is formatted, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+).into());
        }
    };
}

/// One fault in the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Where in assembly text, if that is where it lies.
    pub place: Option<Place>,
    pub message: String,
    pub culprit: Option<Box<Culprit>>,
}

/// The symbol behind a link error, where a compiler can do something with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Culprit {
    /// It has no definition. The hint may be empty.
    Undefined { name: String, hint: String },
    /// Its address does not fit a `%near` operand.
    Far { name: String, address: u32 },
}

/// A position in assembly text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    pub line: u32,
    /// Counted in bytes from 1.
    pub column: u32,
    /// The statement, as it stood after macro expansion, indented to its column.
    pub text: String,
}

/// The errors of one run, in the order in which they were found. Never empty.
pub type Errors = Vec<Error>;

/// The message for the commonest undefined symbol.
pub const NO_MAIN: &str =
    "undefined symbol `main`: a program needs one, or `--call` to start elsewhere";

/// Past this many errors a run gives up.
pub(crate) const MOST_ERRORS: usize = 20;

impl Error {
    pub fn new(message: impl Into<String>) -> Error {
        Error { place: None, message: message.into(), culprit: None }
    }
}

impl From<Error> for Errors {
    fn from(error: Error) -> Errors {
        vec![error]
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Place { file, line, column, .. }) = &self.place {
            write!(f, "{file}:{line}:{column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
