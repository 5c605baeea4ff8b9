//! How the module uses each symbol: the facts that all interprocedural passes start from.

use cpu0_ir::{
    Call, Function, Linkage, Module, Op, Piece, Signature, Symbol, SymbolData, Table, Type,
};

/// The calls of each symbol, and whether there may be other uses.
pub(crate) struct References {
    calls: Table<Symbol, u32>,
    /// It is visible outside, or its address is used for anything but a well-typed call.
    exposed: Table<Symbol, bool>,
}

impl References {
    pub(crate) fn new(module: &Module) -> References {
        let mut references = References {
            calls: Table::filled(module.symbols.len(), 0),
            exposed: visible_outside(module),
        };
        for symbol in module.symbols.values().flat_map(addresses_in) {
            references.exposed[symbol] = true;
        }
        for function in &module.functions {
            references.scan(module, function);
        }
        references
    }

    fn scan(&mut self, module: &Module, function: &Function) {
        for value in function.instructions() {
            let mut is_callee = false;
            if let (Some(callee), Op::Call(call)) =
                (function.direct_callee(value), &function[value])
            {
                self.calls[callee] += 1;
                is_callee = module.symbols[callee]
                    .signature()
                    .is_some_and(|signature| call_fits(call, function.ty(value), signature));
            }
            // The callee is the first operand.
            function[value].for_each_operand(|operand| {
                if !std::mem::take(&mut is_callee)
                    && let Op::Global(symbol) = function[operand]
                {
                    self.exposed[symbol] = true;
                }
            });
        }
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

/// Whether a call passes and expects exactly what a function that is not variadic declares.
pub(crate) fn call_fits(call: &Call, result: Type, signature: &Signature) -> bool {
    !signature.variadic
        && call.named_arguments.is_none()
        && result == signature.result
        && call.arguments.iter().map(|argument| &argument.0).eq(&signature.parameters)
}

/// The symbols whose addresses are among a variable's initial contents.
pub(crate) fn addresses_in(data: &SymbolData) -> impl Iterator<Item = Symbol> {
    let contents = data.as_variable().and_then(|variable| variable.contents.as_ref());
    contents.into_iter().flatten().filter_map(|(_, piece)| match piece {
        Piece::Address(symbol, _) => Some(*symbol),
        Piece::Bytes(_) => None,
    })
}

/// The symbols that other objects or assembly text may use.
pub(crate) fn visible_outside(module: &Module) -> Table<Symbol, bool> {
    let is_separator = |character: char| !character.is_alphanumeric() && !"_.$".contains(character);
    let words: rustc_hash::FxHashSet<&str> =
        module.assembly_texts().flat_map(|text| text.split(is_separator)).collect();
    let is_visible = |data: &SymbolData| {
        data.linkage != Linkage::Internal || data.keep || words.contains(data.name.as_str())
    };
    module.symbols.values().map(is_visible).collect()
}
