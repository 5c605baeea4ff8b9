//! Why a call did not lead to the summary of a run.

use std::io;
use std::path::Path;

use cpu0_image::LoadError;
use cpu0_machine::Stop;
use cpu0_views::SCHEMA;
use serde::Serialize;

pub type Outcome<T = ()> = Result<T, Failure>;

/// Serialised, it is the JSON of such a call.
#[derive(Debug, Serialize)]
pub struct Failure {
    schema: u32,
    outcome: &'static str,
    pub exit_code: u8,
    limit: Option<&'static str>,
    pub message: String,
}

impl Failure {
    fn new(outcome: &'static str, exit_code: u8, message: impl Into<String>) -> Failure {
        Failure { schema: SCHEMA, outcome, exit_code, limit: None, message: message.into() }
    }

    pub fn usage(message: impl Into<String>) -> Failure {
        Failure::new("wrong-call", 2, message)
    }

    /// A file that the call names cannot be used.
    pub fn file(path: &Path, error: &io::Error) -> Failure {
        Failure::usage(format!("{}: {}", path.display(), cpu0_files::cause(error)))
    }

    pub fn build(message: &str) -> Failure {
        Failure::new("build-failed", 1, message)
    }

    pub fn load(path: &Path, error: &LoadError) -> Failure {
        let space = if error.position.is_some() { "" } else { " " };
        Failure::new("load-failed", 126, format!("{}:{space}{error}", path.display()))
    }

    pub fn write(path: &Path, error: &io::Error) -> Failure {
        Failure { outcome: "write-failed", ..Failure::file(path, error) }
    }

    /// What the JSON says until there is a result. The status is a shell's for `SIGKILL`.
    pub fn unfinished() -> Failure {
        Failure::new("unfinished", 137, "the run was killed, or is still under way")
    }

    /// A run that was told to stop, and could not.
    pub fn blocked(stop: Stop) -> Failure {
        let (outcome, limit, reason) = match stop {
            Stop::Limit(limit) => ("limit", Some(limit.name()), "stopped by --max-seconds"),
            _ => ("interrupted", None, "interrupted"),
        };
        let message = format!("{reason} while waiting for the host");
        Failure { limit, ..Failure::new(outcome, stop.exit_code(), message) }
    }
}
