//! The C front end up to the syntax tree: tokens, preprocessor and grammar. It knows no types and no IR.
//!
//! [`preprocess`] turns a file into tokens. Those are then printed, for `-E`, or parsed into an
//! [`ast::Ast`]. Every stage of the compiler reports with a [`Diagnostic`], whose [`Span`] the
//! [`SourceMap`] traces back through macros and includes.
#![allow(dead_code)]

pub mod ast;
mod diagnostic;
mod names;
mod options;
mod source;
mod text;

use std::path::{Path, PathBuf};

pub use diagnostic::{Diagnostic, Note, Severity, Warning, WarningLevel, WarningOptions};
pub use names::{Name, Names};
pub use options::{Files, MacroOption, Options, Standard};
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
}

pub struct Parsed {
    /// `None` if there was an error.
    pub ast: Option<ast::Ast>,
    pub sources: SourceMap,
    /// Those of the preprocessor, then those of the parser; not yet filtered by [`WarningOptions`].
    pub diagnostics: Vec<Diagnostic>,
}

/// Preprocesses the file at `path`, whose contents are `text`.
pub fn preprocess(
    _path: &Path,
    _text: Vec<u8>,
    _options: &Options,
    _files: &dyn Files,
) -> Preprocessed {
    todo!()
}

impl Preprocessed {
    /// The output of `-E`, with `# 12 "file"` markers unless it is for `-P`.
    pub fn to_text(&self, _line_markers: bool) -> Vec<u8> {
        todo!()
    }

    /// The output of `-E -dM`: a `#define` for each macro in force at the end, sorted by name.
    pub fn macro_definitions(&self) -> Vec<u8> {
        todo!()
    }

    pub fn parse(self) -> Parsed {
        todo!()
    }
}
