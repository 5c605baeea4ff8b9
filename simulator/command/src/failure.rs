//! Why a command failed.

use std::process::ExitStatus;
use std::time::Duration;
use std::{fmt, io};

use crate::{Output, Stream};

/// How many lines of standard error a failure shows, and how many characters of each.
const LINES: usize = 20;
const WIDTH: usize = 300;

/// It prints as the rest of a sentence that starts "the command".
#[derive(Debug)]
pub enum Cause {
    NotStarted {
        program: String,
        error: io::Error,
    },
    /// It ended with a status other than 0.
    Status(i32),
    /// A signal ended it.
    Crashed(ExitStatus),
    TimedOut(Duration),
    Flooded {
        stream: Stream,
        limit: usize,
    },
    /// The system could not say how it ended.
    Lost(io::Error),
}

impl Cause {
    pub(crate) fn check(status: ExitStatus) -> Result<(), Self> {
        match status.code() {
            Some(0) => Ok(()),
            Some(code) => Err(Self::Status(code)),
            None => Err(Self::Crashed(status)),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotStarted { program, error } => {
                write!(out, "could not start: `{program}`: {error}")
            }
            Self::Status(code) => write!(out, "ended with status {code}"),
            Self::Crashed(status) => write!(out, "crashed with {status}"),
            Self::TimedOut(time) => {
                write!(out, "was stopped at its time limit of {} s", time.as_secs_f64())
            }
            Self::Flooded { stream, limit } => {
                let stream = if *stream == Stream::Output { "output" } else { "error" };
                write!(out, "was stopped for writing more than {limit} bytes to standard {stream}")
            }
            Self::Lost(error) => write!(out, "could not be waited for: {error}"),
        }
    }
}

/// It prints as the cause, then the last lines of standard error.
#[derive(Debug)]
pub struct Failure {
    pub cause: Cause,
    /// What the command had written by then.
    pub output: Output,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the command {}", self.cause)?;
        let lines: Vec<_> = self.output.stderr.trim_end().lines().collect();
        if !lines.is_empty() {
            write!(out, "; its standard error ends:")?;
        }
        for line in &lines[lines.len().saturating_sub(LINES)..] {
            let shown: String =
                line.chars().take(WIDTH).map(|c| if c.is_control() { ' ' } else { c }).collect();
            write!(out, "\n  | {shown}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Failure {}
