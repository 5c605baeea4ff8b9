//! How the module uses each symbol: the facts that all interprocedural passes start from.

use cpu0_ir::{Function, Linkage, Module, Op, Piece, Symbol, SymbolData, Symbols, Table, Value};
use rustc_hash::FxHashSet;

/// The calls of each symbol, and whether there may be other uses.
pub(crate) struct References {
    calls: Table<Symbol, u32>,
    /// It is visible outside, or its address is used for anything but a well-typed call.
    exposed: Table<Symbol, bool>,
}

impl References {
    pub(crate) fn new(module: &Module) -> References {
        let mut calls = Table::filled(module.symbols.len(), 0);
        let mut exposed = known_elsewhere(module);
        for function in &module.functions {
            for value in function.instructions() {
                let call = function.direct_call(value);
                call.inspect(|&(callee, _)| calls[callee] += 1);
                let mut is_callee = call.is_some() && call_fits(function, &module.symbols, value);
                // The callee is the first operand.
                function[value].for_each_operand(|operand| {
                    if !std::mem::take(&mut is_callee)
                        && let Op::Global(symbol) = function[operand]
                    {
                        exposed[symbol] = true;
                    }
                });
            }
        }
        References { calls, exposed }
    }

    /// The number of direct calls.
    pub(crate) fn calls(&self, symbol: Symbol) -> u32 {
        self.calls[symbol]
    }

    /// Whether the only uses are direct calls in this module that fit the signature.
    pub(crate) fn are_all_calls(&self, symbol: Symbol) -> bool {
        !self.exposed[symbol]
    }
}

/// Whether it is a direct call that passes and expects exactly what its callee declares. None of a
/// variadic function does.
pub(crate) fn call_fits(function: &Function, symbols: &Symbols, instruction: Value) -> bool {
    let Some((callee, call)) = function.direct_call(instruction) else { return false };
    let Some(signature) = symbols[callee].signature() else { return false };
    !signature.variadic
        && call.named_arguments.is_none()
        && function.ty(instruction) == signature.result
        && call.arguments.iter().map(|argument| &argument.0).eq(&signature.parameters)
}

/// The symbols that are [`visible_outside`], or whose address some variable starts out with.
pub(crate) fn known_elsewhere(module: &Module) -> Table<Symbol, bool> {
    let mut known = visible_outside(module);
    module.symbols.values().flat_map(addresses_in).for_each(|symbol| known[symbol] = true);
    known
}

/// The symbols whose addresses are among a variable's initial contents, or an alias's target.
pub(crate) fn addresses_in(data: &SymbolData) -> impl Iterator<Item = Symbol> {
    let contents = data.as_variable().and_then(|variable| variable.contents.as_ref());
    let held = contents.into_iter().flatten().filter_map(|(_, piece)| match piece {
        Piece::Address(symbol, _) => Some(*symbol),
        Piece::Bytes(_) => None,
    });
    held.chain(data.alias.map(|(target, _)| target))
}

/// The symbols that other objects or assembly text may use.
pub(crate) fn visible_outside(module: &Module) -> Table<Symbol, bool> {
    let is_separator = |character: char| !character.is_alphanumeric() && !"_.$".contains(character);
    let words: FxHashSet<&str> =
        module.assembly_texts().flat_map(|text| text.split(is_separator)).collect();
    let is_visible = |data: &SymbolData| {
        data.linkage != Linkage::Internal || data.keep || words.contains(data.name.as_str())
    };
    module.symbols.values().map(is_visible).collect()
}
