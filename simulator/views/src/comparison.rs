//! What came of running a program beside its source.

use std::fmt;

use serde::Serialize;

use crate::Frame;

/// The kind of the finding where the two part.
pub const WRONG_VALUE: &str = "wrong-value";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Comparison {
    pub verdict: Verdict,
    /// The verdict as a sentence, with its reason.
    pub message: String,
    /// The source's functions that the program lacks, which were compared as parts of their callers.
    pub inlined: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The program did all that its source does, and nothing else.
    Agrees,
    /// It did not, and a `wrong-value` finding says where.
    Differs,
    /// From some point on the source does not say what must happen. Up to there they agreed.
    Undefined,
    /// They agreed until a limit, a broken rule or the interpreter's reach ended the comparison.
    Unfinished,
}

/// An instruction that may be the wrong one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Suspect {
    #[serde(flatten)]
    pub place: Frame,
    pub instruction: Option<String>,
}

/// An instruction of the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SourcePlace {
    pub function: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// That line, or without one the instruction in our IR's notation.
    pub text: String,
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.place)?;
        self.instruction.iter().try_for_each(|text| write!(f, ": {text}"))
    }
}

impl fmt::Display for SourcePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.function)?;
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            write!(f, " ({file}:{line})")?;
        }
        write!(f, ": {}", cpu0_text::printable(&self.text))
    }
}
