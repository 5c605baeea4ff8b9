//! Why the optimiser stopped.

/// Why the optimiser stopped.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
pub enum Error {
    /// The options name a pass that does not exist. `advice` suggests another, or is empty.
    #[display("there is no pass named '{name}'{}", if advice.is_empty() { SEE_LIST } else { advice })]
    UnknownPass { name: String, advice: String },
    /// A user's pass has a name that options could not refer to.
    #[display("a pass cannot be named '{_0}': {NAMING_RULE}")]
    BadName(#[error(ignore)] String),
    /// The options disable or replace a pass that the back end needs.
    #[display("the pass '{_0}' cannot be disabled or replaced")]
    RequiredPass(#[error(ignore)] String),
    /// The options put a pass where it could do nothing.
    #[display(
        "the pass '{_0}' may make what the back end lacks, so it must come before 'legalise'"
    )]
    TooLate(#[error(ignore)] String),
    /// The options refer to a run of a pass that runs only this often.
    #[display("{}{SEE_LIST}", describe_runs(pass, *runs))]
    NotScheduled { pass: String, runs: usize },
    /// A pass gave up, on this function if it works on one at a time.
    #[display("the pass '{pass}' failed{}: {message}", describe_place(function))]
    Failed { pass: String, function: Option<String>, message: String },
    /// A pass left the IR malformed. The verifier's message names the function and the instruction.
    #[display("the pass '{pass}' left malformed IR: {message}")]
    Broken { pass: String, message: String },
}

const SEE_LIST: &str = "; see --list-passes";
const NAMING_RULE: &str =
    "use letters, digits, '-', '_' and '.', but not 'all', 'input', 'end' or 'legalise'";

fn describe_runs(pass: &str, runs: usize) -> String {
    match runs {
        0 => format!("these options do not run the pass '{pass}'"),
        _ => format!("the last run of the pass '{pass}' is {pass}:{runs}"),
    }
}

fn describe_place(function: &Option<String>) -> String {
    function.as_ref().map(|name| format!(" in @{name}")).unwrap_or_default()
}
