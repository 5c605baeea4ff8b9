//! The C front end up to the syntax tree: tokens, preprocessor and grammar. It knows no types and no IR.
//!
//! [`preprocess`] turns a file into tokens. Those are then printed, for `-E`, or parsed into an
//! [`ast::Ast`]. Every stage of the compiler reports with a [`Diagnostic`], whose [`Span`] the
//! [`SourceMap`] traces back through macros and includes.

pub mod ast;
mod diagnostic;
mod features;
mod lexer;
mod limits;
mod literal;
mod names;
mod options;
mod parser;
mod preprocessor;
mod source;
mod text;
mod token;

use std::path::PathBuf;

pub use diagnostic::{
    Diagnostic, Message, Note, Place, Severity, Warning, WarningOptions, warnings,
};
pub use features::{changes_meaning, new_limit};
pub use limits::with_stack;
pub use names::{Name, Names};
pub use options::{Files, MacroOption, Options, Standard};
pub use preprocessor::preprocess;
pub use source::{Location, Position, SourceMap, Span};

/// A file that `#include` read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub path: PathBuf,
    /// `-MMD` leaves these out.
    pub is_system: bool,
}

/// The tokens of a translation unit.
pub struct Preprocessed {
    pub sources: SourceMap,
    /// Not yet filtered by [`WarningOptions`].
    pub diagnostics: Vec<Diagnostic>,
    /// Each included file once, in the order first read. The main file is not among them.
    pub dependencies: Vec<Dependency>,
    tokens: Vec<token::Token>,
    names: Names,
    pragmas: Vec<preprocessor::Pragma>,
    macros: preprocessor::Macros,
    /// False if an error stopped the preprocessor before the end of the file.
    complete: bool,
    standard: Standard,
    strict: bool,
}

pub struct Parsed {
    /// `None` if there was an error.
    pub ast: Option<ast::Ast>,
    pub sources: SourceMap,
    /// Those of the preprocessor, then those of the parser; not yet filtered by [`WarningOptions`].
    pub diagnostics: Vec<Diagnostic>,
}
