//! Lowers the typed tree to IR.
//!
//! Every local is a stack slot, which the optimiser later promotes to SSA values. Lowering starts
//! from the definitions that other files can see and follows their references, so a static or
//! inline function that nothing uses costs nothing here.

mod assembly;
mod blocks;
mod call;
mod describe;
mod expression;
mod function;
mod overflow;
mod padding;
mod place;
mod results;
mod statement;
mod symbols;
mod uninitialized;
mod update;

use std::collections::BTreeMap;

use cpu0_ir::{self as ir, Module, Table, Value};
use cpu0_syntax::ast::Ast;
use cpu0_syntax::{Diagnostic, SourceMap, Span};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::tree::{Contents, LabelId, LocalId, Program};
use symbols::Symbols;

/// The state that lasts for the whole translation unit.
struct Unit<'a> {
    program: &'a Program,
    ast: &'a Ast,
    sources: &'a SourceMap,
    options: &'a Options,
    diagnostics: &'a mut Vec<Diagnostic>,
    module: Module,
    symbols: Symbols,
    /// Positions in the module's list of files, and the one that was asked for last.
    files: FxHashMap<&'a str, u16>,
    last_file: Option<(&'a str, u16)>,
    /// The address of each local and the block of each label, within their own function.
    addresses: Table<LocalId, Option<Value>>,
    blocks: Table<LabelId, Option<ir::Block>>,
}

pub(crate) fn lower(
    program: &Program,
    ast: &Ast,
    sources: &SourceMap,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Module {
    let (little_endian, assembly) = (options.little_endian, program.assembly.clone());
    let mut unit = Unit {
        program,
        ast,
        sources,
        options,
        diagnostics,
        module: Module { little_endian, assembly, ..Module::default() },
        symbols: Symbols::new(program),
        files: FxHashMap::default(),
        last_file: None,
        addresses: Table::filled(program.locals.len(), None),
        blocks: Table::filled(program.labels.len(), None),
    };
    unit.declare_roots();
    // Statements are numbered as they are read, so this keeps the order of the source.
    let mut functions = BTreeMap::new();
    let (mut defined, mut aliases) = (Vec::new(), FxHashMap::default());
    while let Some((global, symbol)) = unit.symbols.undefined.pop_front() {
        if let Contents::Alias(target) = program.globals[global].contents {
            let target = unit.symbol(target);
            unit.module.symbols[symbol].alias = Some((target, 0));
            aliases.insert(symbol, global);
            continue;
        }
        defined.push((global, symbol));
        match &program.globals[global].contents {
            Contents::Code(definition) => {
                functions.insert(definition.body, unit.function(global, definition, symbol));
            }
            _ => unit.define_variable(global, symbol),
        }
    }
    unit.module.functions = functions.into_values().collect();
    unit.describe(&defined);
    if let Err(alias) = unit.module.settle_aliases() {
        let global = &program.globals[aliases[&alias]];
        let message =
            format!("the alias '{}' leads to nothing that is defined in this file", global.name);
        unit.diagnostics.push(Diagnostic::error(global.span, message));
    }
    unit.module
}

impl Unit<'_> {
    fn location(&mut self, span: Span) -> ir::Location {
        let Some(found) = self.sources.location(span.start) else { return ir::Location::default() };
        let file = match self.last_file {
            Some((name, file)) if std::ptr::eq(name, found.file) => file,
            _ => *self.files.entry(found.file).or_insert_with(|| {
                self.module.files.push(found.file.to_owned());
                u16::try_from(self.module.files.len() - 1).unwrap_or(u16::MAX)
            }),
        };
        self.last_file = Some((found.file, file));
        ir::Location { file, line: found.line, column: found.column.try_into().unwrap_or(0) }
    }
}
