//! The meaning of C: from the syntax tree of a translation unit to a module of IR.
//!
//! There are two passes. `check` resolves names, works out `types`, folds constants, reports what
//! is wrong, and builds the typed `tree`. `lower` turns that tree into IR, and has no decision
//! about the language left to make. The crate knows the sizes and the calling convention of the
//! target, but none of its instructions.

mod check;
mod library;
mod lower;
mod tree;
mod types;

use cpu0_ir::Module;
use cpu0_syntax::ast::Ast;
use cpu0_syntax::{Diagnostic, SourceMap, Standard, WarningOptions, with_stack};

/// What the command line says about the meaning of a program.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `-EL`.
    pub little_endian: bool,
    /// `-std=`.
    pub standard: Standard,
    /// `-fgnu89-inline` or its opposite. Without either, only C89 has GNU's older `inline`.
    pub gnu_inline: Option<bool>,
    /// `-fno-strict-aliasing`: an access of any type may reach any object.
    pub no_strict_aliasing: bool,
    /// `-fwrapv`: the program may rely on signed arithmetic to wrap, as ours always does.
    pub wraps: bool,
    /// Where C leaves open the order of evaluation or the padding, do the opposite of our usual.
    pub contrary: bool,
    /// `-fcommon`: tentative definitions in several files are merged.
    pub common: bool,
    /// `-ffreestanding` or `-fno-builtin`: the names of the C library mean nothing special.
    pub freestanding: bool,
    /// `-g`: describe the scopes and local variables of the source too, and keep its text.
    pub debug: bool,
    /// The `-W` options. Warnings that are off are not looked for.
    pub warnings: WarningOptions,
}

/// The outcome of [`translate`].
pub struct Translation {
    /// `None` if there was an error.
    pub module: Option<Module>,
    /// Every error and warning, not yet filtered by [`WarningOptions`].
    pub diagnostics: Vec<Diagnostic>,
}

/// Checks a translation unit, and lowers it if it has no error.
pub fn translate(ast: &Ast, sources: &SourceMap, options: &Options) -> Translation {
    let options = &Options { warnings: options.warnings.with_pragmas(sources), ..*options };
    let (program, mut diagnostics) = with_stack(|| check::check(ast, sources, options));
    let lower = |program| lower::lower(&program, ast, sources, options, &mut diagnostics);
    let module = with_stack(|| program.map(lower));
    let module = module.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
    Translation { module, diagnostics }
}
