//! Differential trials: a program is compiled and simulated, and must print what its judge says.

pub mod csmith;
pub mod generated;

use std::fmt;

/// The outcome of one seed.
#[derive(Debug)]
pub enum Verdict {
    Passed,
    /// The oracle did not finish in its time.
    Slow,
    /// The generator or the oracle is missing or broken.
    Unjudged(String),
    Failed(Failure),
}

/// A wrong result or a crash, with all that it takes to repeat it.
#[derive(Debug)]
pub struct Failure {
    pub source: String,
    pub extension: &'static str,
    pub options: Vec<String>,
    pub problem: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "with {}: {}", self.options.join(" "), self.problem)
    }
}

fn differs(expected: &str, run: Result<String, String>) -> Result<(), String> {
    let printed = run?;
    if printed == expected {
        Ok(())
    } else {
        Err(format!("printed {printed:?} instead of {expected:?}"))
    }
}
