//! Uses what the standard says about the functions of the C library.
//!
//! It applies only to a name that the module declares and does not define, called with the
//! standard's types, and never in a freestanding program.

use cpu0_ir::analysis::use_counts;
use cpu0_ir::fold::{self, Loaded};
use cpu0_ir::{
    Access, BinaryOp, Builder, Effects, Function, Linkage, Module, Op, Parameter, Piece, Predicate,
    Replacements, Signature, Symbol, SymbolData, SymbolKind, Symbols, Table, Type, Value,
};
use rustc_hash::FxHashMap;

use super::Constants;
use crate::context::ModuleContext;

/// The functions that only read memory.
const READERS: &[&str] = &[
    "memchr", "memcmp", "strchr", "strcmp", "strcspn", "strlen", "strncmp", "strpbrk", "strrchr",
    "strspn", "strstr",
];

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext) -> bool {
    if context.goal.freestanding {
        return false;
    }
    let bodies = module.bodies();
    let is_library = |(symbol, data): (Symbol, &SymbolData)| {
        bodies[symbol].is_none() && data.linkage == Linkage::External && data.signature().is_some()
    };
    let is_library = module.symbols.iter().map(is_library).collect();
    let constants = Constants::new(&mut module.symbols, module.little_endian);
    let mut folder = Folder { is_library, constants, printers: FxHashMap::default() };
    let mut changed = folder.mark_readers(context);
    for function in &mut module.functions {
        changed |= folder.fold_calls(function, context);
    }
    changed
}

struct Folder<'a> {
    is_library: Table<Symbol, bool>,
    constants: Constants<'a>,
    /// The symbols that [`Folder::printer`] has looked up.
    printers: FxHashMap<&'static str, Symbol>,
}

impl Folder<'_> {
    fn mark_readers(&mut self, context: &mut ModuleContext) -> bool {
        let mut changed = false;
        for (data, &is_library) in self.constants.symbols.values_mut().zip(self.is_library.values())
        {
            if let SymbolKind::Function(_, attributes) = &mut data.kind
                && is_library
                && attributes.effects == Effects::Any
                && READERS.contains(&data.name.as_str())
                && context.spend("readers")
            {
                attributes.effects = Effects::Reads;
                changed = true;
            }
        }
        changed
    }

    fn fold_calls(&mut self, function: &mut Function, context: &mut ModuleContext) -> bool {
        let calls_library = |it| function.direct_callee(it).is_some_and(|it| self.is_library[it]);
        if !function.instructions().any(calls_library) {
            return false;
        }
        let (uses, mut replacements) = (use_counts(function), Replacements::default());
        function.rebuild_blocks(|builder, value| {
            let folded =
                context.meter.has_fuel().then(|| self.fold(builder, value, uses[value] > 0));
            match folded.flatten() {
                Some(result) => {
                    context.spend("calls");
                    replacements.replace(value, result);
                }
                None => builder.place(value),
            }
        });
        replacements.apply(function)
    }

    /// Emits something cheaper than the call, and returns its result.
    fn fold(&mut self, builder: &mut Builder, call: Value, is_used: bool) -> Option<Value> {
        let function = &*builder.function;
        let (callee, operands) = function.direct_call(call).filter(|it| self.is_library[it.0])?;
        let scalar = |&(parameter, value): &(Parameter, Value)| {
            matches!(parameter, Parameter::Scalar(_)).then_some((parameter.ty(), value))
        };
        let arguments: Vec<_> = operands.arguments.iter().map(scalar).collect::<Option<_>>()?;
        let text = |address| string_at(function, self.constants.symbols, address);
        match (self.constants.symbols[callee].name.as_str(), function.ty(call), &arguments[..]) {
            ("abs" | "labs", Type::I32, &[(Type::I32, number)]) => {
                let zero = builder.word(0);
                let negated = builder.binary(BinaryOp::Sub, zero, number);
                let is_negative = builder.compare(Predicate::SignedLess, number, zero);
                Some(builder.select(is_negative, negated, number))
            }
            ("strlen", Type::I32, &[(Type::Ptr, string)]) => {
                text(string).map(|text| builder.word(text.len() as u32))
            }
            ("strcmp", Type::I32, &[(Type::Ptr, left), (Type::Ptr, right)]) => text(left)
                .zip(text(right))
                .map(|(left, right)| builder.word(left.cmp(&right) as u32)),
            ("strcpy", Type::Ptr, &[(Type::Ptr, destination), (Type::Ptr, source)]) => {
                let size = builder.word(text(source)?.len() as u32 + 1);
                let access = Access::aligned(1);
                builder.emit(Op::Copy { destination, source, size, access }, Type::Void);
                Some(destination)
            }
            ("printf", Type::I32, &[(Type::Ptr, format), ref rest @ ..]) if !is_used => {
                let format = text(format)?;
                self.fold_printf(builder, &format, rest)
            }
            _ => None,
        }
    }

    /// A program that only prints text then needs none of the code that formats numbers.
    fn fold_printf(
        &mut self,
        builder: &mut Builder,
        format: &[u8],
        arguments: &[(Type, Value)],
    ) -> Option<Value> {
        let (printer, argument) = match (format, arguments) {
            (b"%c", &[(Type::I32, character)]) => (self.printer("putchar", Type::I32)?, character),
            (b"%s\n", &[(Type::Ptr, string)]) => (self.printer("puts", Type::Ptr)?, string),
            _ if format.contains(&b'%') => return None,
            (&[character], _) => {
                (self.printer("putchar", Type::I32)?, builder.word(character.into()))
            }
            ([line @ .., b'\n'], _) => {
                (self.printer("puts", Type::Ptr)?, builder.function.global(self.add_string(line)))
            }
            _ => return None,
        };
        let printer = builder.function.global(printer);
        Some(builder.call(printer, &[argument], Type::I32))
    }

    /// The library's function of that name, unless the program has its own.
    fn printer(&mut self, name: &'static str, parameter: Type) -> Option<Symbol> {
        let Folder { constants: Constants { symbols, .. }, is_library, printers, .. } = self;
        let symbol = *printers.entry(name).or_insert_with(|| {
            symbols.keys().find(|&symbol| symbols[symbol].name == name).unwrap_or_else(|| {
                let signature = Signature::of_scalars([parameter], Type::I32);
                is_library.push(true);
                symbols.push(SymbolData::function(name, Linkage::External, signature))
            })
        });
        is_library[symbol].then_some(symbol)
    }

    fn add_string(&mut self, text: &[u8]) -> Symbol {
        let pieces = Vec::from_iter((!text.is_empty()).then(|| (0, Piece::Bytes(text.to_vec()))));
        self.is_library.push(false);
        self.constants.add("line", text.len() as u32 + 1, 1, pieces)
    }
}

/// The bytes of the constant string at an address, without its terminator.
fn string_at(function: &Function, symbols: &Symbols, address: Value) -> Option<Vec<u8>> {
    const LONGEST: usize = 4096;
    let (symbol, offset) = function.split_global(address)?;
    let variable = symbols[symbol].as_fixed_constant()?;
    let mut text = Vec::new();
    while text.len() < LONGEST {
        let position = (offset as u32).checked_add(text.len() as u32)?;
        match fold::load(variable, position, Type::I8, false)? {
            Loaded::Bits(0) => return Some(text),
            Loaded::Bits(byte) => text.push(byte as u8),
            Loaded::Address(..) => return None,
        }
    }
    None
}
