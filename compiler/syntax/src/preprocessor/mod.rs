//! Translation phase 4 (C11 6.10): directives and macros.
//!
//! Tokens come from one stack, `pending`, and when that is empty from the innermost open file. To
//! expand a macro is to push its replacement on the stack, so rescanning needs no code of its own.
//! Directives are met only in files, and so run only while the stack is empty.

mod builtin;
mod condition;
mod conditional;
mod define;
mod directive;
mod embed;
mod expand;
mod include;
mod pragma;
mod predefined;
mod print;
mod substitute;

use std::path::Path;

use rustc_hash::FxHashSet;

pub use define::Macros;
pub use pragma::Pragma;

use crate::token::{Kind, Token};
use crate::{
    Diagnostic, Files, Name, Names, Options, Preprocessed, SourceMap, Span, Standard, limits,
};

/// Preprocesses the file at `path`, whose contents are `text`.
pub fn preprocess(
    path: &Path,
    text: Vec<u8>,
    options: &Options,
    files: &dyn Files,
) -> Preprocessed {
    let mut preprocessor = Preprocessor::new(options, files);
    preprocessor.define_builtins();
    preprocessor.open_main_file(path, text);
    preprocessor.read_all();
    Preprocessed {
        sources: preprocessor.sources,
        diagnostics: preprocessor.diagnostics,
        dependencies: preprocessor.includes.dependencies,
        tokens: preprocessor.tokens,
        names: preprocessor.names,
        pragmas: preprocessor.pragmas.seen,
        macros: preprocessor.macros,
        complete: !preprocessor.stopped,
        standard: options.standard,
        strict: options.strict,
    }
}

struct Preprocessor<'a> {
    options: &'a Options,
    files: &'a dyn Files,

    names: Names,
    sources: SourceMap,
    diagnostics: Vec<Diagnostic>,
    tokens: Vec<Token>,

    /// The files being read, the innermost last.
    open_files: Vec<include::OpenFile>,
    includes: include::Includes,
    macros: Macros,
    pragmas: pragma::Pragmas,
    /// The tokens to read before the file goes on, the next one last.
    pending: Vec<Token>,
    /// The spacing before a macro's name, which passes to whichever token comes next.
    carried_spacing: u8,
    /// What `#pragma GCC poison` forbids.
    poisoned: FxHashSet<Name>,
    /// Whether an `#if` is being expanded, where `defined` is an operator.
    in_condition: bool,
    nesting: usize,
    expanded_tokens: usize,
    counter: u32,
    errors: usize,
    /// Set by an error after which nothing sensible can follow. Every token is then `End`.
    stopped: bool,
}

impl<'a> Preprocessor<'a> {
    fn new(options: &'a Options, files: &'a dyn Files) -> Self {
        Preprocessor {
            options,
            files,
            names: Names::default(),
            sources: SourceMap::default(),
            diagnostics: Vec::new(),
            tokens: Vec::new(),
            open_files: Vec::new(),
            includes: include::Includes::default(),
            macros: Macros::default(),
            pragmas: pragma::Pragmas::default(),
            pending: Vec::new(),
            carried_spacing: 0,
            poisoned: FxHashSet::default(),
            in_condition: false,
            nesting: 0,
            expanded_tokens: 0,
            counter: 0,
            errors: 0,
            stopped: false,
        }
    }

    fn read_all(&mut self) {
        while !self.open_files.is_empty() && !self.stopped {
            let token = self.next_expanded();
            if token.kind == Kind::End {
                self.close_file();
            } else if token.is_word(Name::PRAGMA) {
                self.pragma_operator(token);
            } else if self.tokens.len() < limits::TOKENS {
                self.tokens.push(token);
            } else {
                let message = format!("the program is longer than {} tokens", limits::TOKENS);
                self.stop(Diagnostic::error(token.span, message));
            }
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// For `-pedantic`.
    fn since_c23(&mut self, span: Span, what: &str) {
        if !self.options.standard.has(Standard::C23) {
            self.report(Diagnostic::since(Standard::C23, span, what));
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.stopped {
            return;
        }
        self.errors += usize::from(diagnostic.is_error());
        self.diagnostics.push(diagnostic);
        if self.errors == limits::ERRORS {
            self.diagnostics.push(Diagnostic::too_many_errors());
            self.stopped = true;
        }
    }

    fn stop(&mut self, diagnostic: Diagnostic) {
        self.report(diagnostic);
        self.stopped = true;
    }
}
