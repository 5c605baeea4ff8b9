//! A window into `cpu0cc`: [`print()`] writes one analysis, and [`page()`] a whole compilation.
//!
//! Nothing is analysed here. This crate runs the optimiser and the back end, stops where it is
//! asked to, and puts names to the answers of the analyses that they use. It touches no file.

mod page;
mod print;
mod spills;
mod stage;
mod subject;
mod topic;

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
#[derive(Debug, derive_more::Display, derive_more::From)]
pub enum Error {
    /// The input defines no function of this name.
    #[display("no function '{_0}' is defined, or it is static and unused")]
    NoFunction(String),
    /// The optimiser has deleted this function by the point that is asked for.
    #[display(
        "the optimiser has inlined or deleted '{_0}' by then; try -fno-inline, or an earlier --at"
    )]
    Deleted(String),
    /// DOT is asked of something that is no graph.
    #[display("'{}' is not a graph; its formats are text and json", _0.name())]
    NoGraph(Topic),
    /// Iterations are asked of something that has none to show.
    #[display(
        "only liveness, available-expressions and reaching-definitions have iterations, as text or json"
    )]
    NoIterations,
    /// The sets are too many to write out.
    #[display(
        "the sets have over {} million members in all; choose a smaller part with --function",
        print::MOST_MEMBERS / 1_000_000
    )]
    TooLarge,
    /// This function has too many instructions for its sets to be worked out.
    #[display("'{_0}' has over {} instructions, too many for its sets", print::MOST_INSTRUCTIONS)]
    TooLong(String),
    #[from]
    Optimiser(cpu0_opt::Error),
    #[from]
    BackEnd(cpu0_codegen::Error),
}

impl std::error::Error for Error {}
