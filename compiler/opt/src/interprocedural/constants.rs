//! Adds constant data to a module, under names that nothing else has.

use cpu0_ir::{Linkage, Piece, Symbol, SymbolData, Symbols, Variable};
use rustc_hash::FxHashSet;

/// The names that were taken when the first constant was added.
#[derive(Default)]
pub(crate) struct Constants(Option<FxHashSet<String>>);

impl Constants {
    pub(crate) fn add(
        &mut self,
        symbols: &mut Symbols,
        stem: &str,
        size: u32,
        align: u32,
        pieces: Vec<(u32, Piece)>,
    ) -> Symbol {
        let taken =
            self.0.get_or_insert_with(|| symbols.values().map(|data| data.name.clone()).collect());
        let mut name = format!("{stem}.{}", symbols.len());
        while taken.contains(&name) {
            name.push('_');
        }
        let variable = Variable { size, align, constant: true, contents: Some(pieces) };
        symbols.push(SymbolData::variable(name, Linkage::Internal, variable))
    }
}
