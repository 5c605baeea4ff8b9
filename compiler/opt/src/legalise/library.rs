//! Calls into the runtime library, declaring each function when it is first needed.

use cpu0_ir::{
    Attributes, Builder, Effects, Helper, Linkage, Signature, Symbol, SymbolData, SymbolKind,
    Symbols, Type, Value,
};
use rustc_hash::FxHashMap;

/// The functions that have been called so far.
pub(super) struct Library<'a> {
    symbols: &'a mut Symbols,
    known: FxHashMap<&'static str, Symbol>,
}

impl<'a> Library<'a> {
    pub(super) fn new(symbols: &'a mut Symbols) -> Self {
        Library { symbols, known: FxHashMap::default() }
    }

    /// Calls a [`Helper`], whose floats go in and come out as integers, or else `memcpy` or `memset`.
    pub(super) fn call(
        &mut self,
        builder: &mut Builder,
        name: &'static str,
        arguments: &[Value],
    ) -> Value {
        let result = Helper::from_name(name).map(|helper| softened(helper.signature().result));
        self.compute(builder, name, arguments, result.unwrap_or(Type::Ptr))
    }

    /// Calls any function of the library. Those that return a number have no effects.
    pub(super) fn compute(
        &mut self,
        builder: &mut Builder,
        name: &'static str,
        arguments: &[Value],
        result: Type,
    ) -> Value {
        let symbol = *self.known.entry(name).or_insert_with(|| {
            let effects = if result == Type::Ptr { Effects::Any } else { Effects::None };
            let signature =
                Signature::of_scalars(arguments.iter().map(|&it| builder.function.ty(it)), result);
            declare(self.symbols, name, signature, effects)
        });
        let callee = builder.function.global(symbol);
        builder.call(callee, arguments, result)
    }
}

/// The type that holds the bits of `ty`.
pub(super) fn softened(ty: Type) -> Type {
    match ty {
        Type::F32 => Type::I32,
        Type::F64 => Type::I64,
        _ => ty,
    }
}

fn declare(symbols: &mut Symbols, name: &str, signature: Signature, effects: Effects) -> Symbol {
    let find = |name: &str| symbols.keys().find(|&symbol| symbols[symbol].name == name);
    if let Some(symbol) = find(name) {
        if symbols[symbol].linkage != Linkage::Internal {
            return symbol;
        }
        // The program's static function of this name may do anything, and must step aside.
        let mut other_name = name.to_owned();
        while find(&other_name).is_some() {
            other_name += ".static";
        }
        symbols[symbol].name = other_name;
    }
    let kind = SymbolKind::Function(signature, Attributes { effects, ..Attributes::default() });
    symbols.push(SymbolData::new(name, Linkage::External, kind))
}
