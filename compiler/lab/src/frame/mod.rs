//! What all labs share. A lab gives a suite of [`Case`]s, each of which knows its own oracle. The
//! frame runs them, shrinks the first that fails, and reports.

mod exam;
mod lab;
mod lazy;
mod report;
mod submission;
pub mod tables;

use std::io;
use std::path::Path;

pub use exam::Exam;
pub use lab::{Case, Cases, Failure, Figure, File, Lab, Suite, Takes, Verdict};
pub use lazy::{lazy, once};
pub use report::Report;
pub use submission::{Submission, Work};

pub fn cannot(verb: &str, path: &Path, error: &io::Error) -> String {
    format!("cannot {verb} {}: {}", path.display(), cpu0_files::cause(error))
}
