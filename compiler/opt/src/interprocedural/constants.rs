//! Adds constant data to a module, under names that nothing else has.

use cpu0_ir::{Linkage, Piece, Symbol, SymbolData, Symbols, Variable};
use rustc_hash::FxHashSet;

/// A module's symbols, to which constants can be added.
pub(crate) struct Constants<'a> {
    pub(crate) symbols: &'a mut Symbols,
    pub(crate) little_endian: bool,
    /// The names that were taken when the first constant was added.
    taken: Option<FxHashSet<String>>,
}

/// The contents of a variable, each piece after its offset.
type Pieces = Vec<(u32, Piece)>;

impl<'a> Constants<'a> {
    pub(crate) fn new(symbols: &'a mut Symbols, little_endian: bool) -> Self {
        Constants { symbols, little_endian, taken: None }
    }

    pub(crate) fn add(&mut self, stem: &str, size: u32, align: u32, pieces: Pieces) -> Symbol {
        let names = self.symbols.values().map(|data| data.name.clone());
        let taken = self.taken.get_or_insert_with(|| names.collect());
        let mut name = format!("{stem}.{}", self.symbols.len());
        while taken.contains(&name) {
            name.push('_');
        }
        let variable = Variable { size, align, constant: true, contents: Some(pieces) };
        self.symbols.push(SymbolData::variable(name, Linkage::Internal, variable))
    }
}
