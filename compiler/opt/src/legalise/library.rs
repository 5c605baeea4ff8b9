//! Calls into the runtime library, declaring each function when it is first needed.

use cpu0_ir::{
    Builder, Effects, Helper, Linkage, Parameter, Signature, Symbol, SymbolData, SymbolKind,
    Symbols, Type, Value,
};

pub(super) struct Library<'a> {
    symbols: &'a mut Symbols,
    known: Vec<(&'static str, Symbol)>,
}

impl<'a> Library<'a> {
    pub(super) fn new(symbols: &'a mut Symbols) -> Self {
        Library { symbols, known: Vec::new() }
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
        self.call(
            builder,
            name,
            arguments,
            super::floats::softened(helper.signature().result),
            Effects::None,
        )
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
        let symbol = self
            .known
            .iter()
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1)
            .unwrap_or_else(|| {
                let parameters = arguments
                    .iter()
                    .map(|&value| Parameter::Scalar(builder.function.ty(value)))
                    .collect();
                let symbol =
                    self.declare(name, Signature { parameters, result, variadic: false }, effects);
                self.known.push((name, symbol));
                symbol
            });
        let callee = builder.function.global(symbol);
        builder.call(callee, arguments, result)
    }

    fn declare(&mut self, name: &str, signature: Signature, effects: Effects) -> Symbol {
        if let Some(symbol) = self.symbols.keys().find(|&symbol| self.symbols[symbol].name == name)
        {
            if self.symbols[symbol].linkage != Linkage::Internal {
                return symbol;
            }
            // The program's static function of this name may do anything, and must step aside.
            while self
                .symbols
                .values()
                .filter(|data| data.name == self.symbols[symbol].name)
                .count()
                > 1
                || self.symbols[symbol].name == name
            {
                self.symbols[symbol].name += ".static";
            }
        }
        let mut data = SymbolData::function(name, Linkage::External, signature);
        if let SymbolKind::Function(_, attributes) = &mut data.kind {
            attributes.effects = effects;
        }
        self.symbols.push(data)
    }
}
