//! What people and scripts get to see of a run. Nothing here opens a file or changes a machine.

mod comparison;
mod devices;
mod diagram;
mod dump;
mod finding;
mod profile;
mod report;
mod statistics;
mod summary;
mod sweep;
mod trace;

pub use comparison::{Comparison, SourcePlace, Suspect, Verdict, WRONG_VALUE};
pub use devices::display_png;
pub use diagram::{Diagram, DiagramRow};
pub use dump::Dump;
pub use finding::{Explained, Frame};
pub use profile::{
    BranchCost, Caller, Cost, FunctionCost, InstructionCost, LineCost, Profile, Profiler, Scope,
    VariableCost,
};
pub use report::{Recorder, Report, ReportOptions};
pub use statistics::{Branches, CacheStatistics, Confined, Statistics};
pub use summary::{SCHEMA, Summary};
pub use sweep::{Axis, Sweep};
pub use trace::{Trace, TraceFilter, TraceStyle};

/// A count with its thousands set off by commas.
pub fn grouped(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}
