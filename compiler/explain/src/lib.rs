//! A window into `cpu0cc`: [`print()`] writes one analysis, and [`page()`] a whole compilation.
//!
//! Nothing is analysed here. This crate runs the optimiser and the back end, stops where it is
//! asked to, and puts names to the answers of the analyses that they use. It touches no file.

mod page;
mod print;
mod stage;
mod subject;
mod topic;

use std::fmt;

pub use page::page;
pub use print::{Format, Request, print};
pub use stage::Point;
pub use topic::Topic;

/// How to compile, and which functions to show.
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    pub optimiser: &'a cpu0_opt::Options,
    pub back_end: &'a cpu0_codegen::Options,
    /// The names of the functions. An empty list asks for all.
    pub functions: &'a [String],
}

impl Settings<'_> {
    fn wants(&self, name: &str) -> bool {
        self.functions.is_empty() || self.functions.iter().any(|wanted| wanted == name)
    }

    /// The first function that is asked for, but that the module does not define.
    fn missing_from(&self, module: &cpu0_ir::Module) -> Option<String> {
        let defines = |name| module.functions.iter().any(|body| module.name_of(body) == name);
        self.functions.iter().find(|name| !defines(name.as_str())).cloned()
    }
}

/// Why there is nothing to show.
#[derive(Debug)]
pub enum Error {
    /// The input defines no function of this name.
    NoFunction(String),
    /// The optimiser has deleted this function by the point that is asked for.
    Deleted(String),
    /// DOT is asked of something that is no graph.
    NoGraph(Topic),
    /// Iterations are asked of something that has none to show.
    NoIterations,
    /// The sets are too many to write out.
    TooLarge,
    /// This function has too many instructions for its sets to be worked out.
    TooLong(String),
    Optimiser(cpu0_opt::Error),
    BackEnd(cpu0_codegen::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::NoFunction(name) => write!(out, "no function '{name}' is defined, or it is static and unused"),
            Error::Deleted(name) => write!(
                out,
                "the optimiser has inlined or deleted '{name}' by then; try -fno-inline, or an earlier --at"
            ),
            Error::NoGraph(topic) => {
                write!(out, "'{}' is not a graph; its formats are text and json", topic.name())
            }
            Error::NoIterations => out.write_str(
                "only liveness, available-expressions and reaching-definitions have iterations, as text or json",
            ),
            Error::TooLarge => write!(
                out,
                "the sets have over {} million members in all; choose a smaller part with --function",
                print::MOST_MEMBERS / 1_000_000
            ),
            Error::TooLong(name) => {
                write!(out, "'{name}' has over {} instructions, too many for its sets", print::MOST_INSTRUCTIONS)
            }
            Error::Optimiser(error) => error.fmt(out),
            Error::BackEnd(error) => error.fmt(out),
        }
    }
}

impl std::error::Error for Error {}

impl From<cpu0_opt::Error> for Error {
    fn from(error: cpu0_opt::Error) -> Error {
        Error::Optimiser(error)
    }
}

impl From<cpu0_codegen::Error> for Error {
    fn from(error: cpu0_codegen::Error) -> Error {
        Error::BackEnd(error)
    }
}
