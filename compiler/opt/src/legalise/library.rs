//! Calls into the runtime library, declaring each function when it is first needed.

use cpu0_ir::{
    Builder, Effects, Helper, Linkage, Parameter, Signature, Symbol, SymbolData, SymbolKind,
    Symbols, Type, Value,
};
use rustc_hash::FxHashMap;

pub(super) struct Library<'a> {
    symbols: &'a mut Symbols,
    known: FxHashMap<&'static str, Symbol>,
}

impl<'a> Library<'a> {
    pub(super) fn new(symbols: &'a mut Symbols) -> Self {
        Library { symbols, known: FxHashMap::default() }
    }

    /// Calls the helper that does an operation. Floats go in and come out as integers.
    pub(super) fn call_helper(
        &mut self,
        builder: &mut Builder,
        helper: Helper,
        arguments: &[Value],
    ) -> Value {
        let (name, _) = Helper::all()
            .find(|entry| entry.1 == helper)
            .expect("each such operation has a helper");
        let result = super::floats::softened(helper.signature().result);
        self.call(builder, name, arguments, result, Effects::None)
    }

    /// Calls `memcpy` or `memset`.
    pub(super) fn call_memory(
        &mut self,
        builder: &mut Builder,
        name: &'static str,
        arguments: [Value; 3],
    ) {
        self.call(builder, name, &arguments, Type::Ptr, Effects::Any);
    }

    fn call(
        &mut self,
        builder: &mut Builder,
        name: &'static str,
        arguments: &[Value],
        result: Type,
        effects: Effects,
    ) -> Value {
        let symbol = *self.known.entry(name).or_insert_with(|| {
            let parameter = |&value: &Value| Parameter::Scalar(builder.function.ty(value));
            let parameters = arguments.iter().map(parameter).collect();
            declare(self.symbols, name, Signature { parameters, result, variadic: false }, effects)
        });
        let callee = builder.function.global(symbol);
        builder.call(callee, arguments, result)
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
    let mut data = SymbolData::function(name, Linkage::External, signature);
    if let SymbolKind::Function(_, attributes) = &mut data.kind {
        attributes.effects = effects;
    }
    symbols.push(data)
}
