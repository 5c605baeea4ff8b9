//! What a lab must tell the frame.

use serde::Serialize;

use super::submission::Submission;

pub trait Lab: Sync {
    fn takes(&self) -> Takes {
        Takes::Command
    }

    /// The handout, the skeleton, and any files that support it.
    fn starter(&self) -> Vec<File>;

    /// From tiny inputs to real ones, since the first failure is the one that is shown. The same
    /// seed gives the same suite. An error is a fault of the lab.
    fn suite(&self, random: &mut fastrand::Rng) -> Result<Suite, String>;
}

/// What a student hands in.
#[derive(Clone, Copy)]
pub enum Takes {
    Command,
    /// C or assembly, which we build.
    Sources,
}

/// Cases by name. `--case` takes a name, or the group that precedes its `/`.
pub type Suite = Vec<(String, Box<dyn Case>)>;

pub type Cases<'a> = Box<dyn Iterator<Item = Box<dyn Case>> + 'a>;

/// One input with its oracle. It is made once, and judges every submission.
pub trait Case: Send + Sync {
    fn judge(&self, submission: &Submission) -> Result<Verdict, Failure>;

    /// The input as a student should read it.
    fn input(&self) -> String;

    /// The input as a program reads it, for `--save`. Each name starts with `failing`.
    fn files(&self) -> Vec<File>;

    /// Valid cases that are strictly smaller, the boldest cut first.
    fn smaller(&self) -> Cases<'_> {
        Box::new(std::iter::empty())
    }
}

/// How a case ends when it does not fail.
pub enum Verdict {
    Passed(Vec<Figure>),
    /// It tests something optional, which this submission does not offer.
    Skipped(&'static str),
}

/// A cost of a right answer, such as its cycles. Figures of one name add up over a suite.
#[derive(Clone, Serialize)]
pub struct Figure {
    pub name: String,
    pub value: u64,
    /// The same cost of other solutions, by name.
    pub references: std::collections::BTreeMap<String, u64>,
}

#[derive(Clone, Serialize)]
pub struct Failure {
    /// A stable word for the kind of mistake. A case shrinks only to one that fails in the same kind.
    pub kind: &'static str,
    /// Its first line can stand alone.
    pub cause: String,
    pub expected: Option<String>,
    pub got: Option<String>,
}

impl Failure {
    /// The kind of a failure that is too slow to repeat, and so is not shrunk.
    pub const TIMEOUT: &str = "timeout";

    pub fn new(kind: &'static str, cause: impl ToString) -> Failure {
        Failure { kind, cause: clipped(cause), expected: None, got: None }
    }

    /// Only its errors, so that the first line is not a warning.
    pub fn of_build(error: cpu0_driver::Error) -> Failure {
        let errors = error.messages.iter().filter(|it| it.severity == cpu0_driver::Severity::Error);
        Failure::new("build", String::from_iter(errors.map(ToString::to_string)))
    }

    /// With more lines of cause.
    pub fn and(self, more: impl ToString) -> Failure {
        Failure { cause: format!("{}\n{}", self.cause, clipped(more)), ..self }
    }

    pub fn with(self, expected: impl ToString, got: impl ToString) -> Failure {
        Failure { expected: Some(clipped(expected)), got: Some(clipped(got)), ..self }
    }

    pub fn headline(&self) -> &str {
        self.cause.lines().next().unwrap_or_default()
    }
}

/// A submission chooses much of this text, so it must not flood the report.
fn clipped(text: impl ToString) -> String {
    const MOST_BYTES: usize = 2000;
    let text = text.to_string();
    let kept = &text[..text.floor_char_boundary(MOST_BYTES)];
    cpu0_text::printable(kept.trim_end()) + if kept.len() < text.len() { "…" } else { "" }
}

#[derive(Clone)]
pub struct File {
    pub name: String,
    pub contents: Vec<u8>,
}

impl File {
    pub fn new(name: &str, contents: impl Into<Vec<u8>>) -> File {
        File { name: name.into(), contents: contents.into() }
    }
}
