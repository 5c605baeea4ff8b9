//! `cpu0lab` judges other people's work. Every lab is a suite of inputs, an oracle, and a report of
//! the first difference.
//!
//! `frame` holds all that labs share, and each module of `labs` describes one. `commands` does what
//! the command line asks.

mod commands;
mod frame;
mod labs;
mod options;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

/// The status is 0 if the work passes, 1 if it does not, and 2 for a wrong call.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    commands::obey(options::Options::parse_from(arguments)).unwrap_or_else(|cause| {
        eprintln!("cpu0lab: error: {}", cpu0_text::printable(cause.trim_end()));
        ExitCode::from(2)
    })
}
