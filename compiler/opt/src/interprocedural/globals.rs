//! Finds the internal variables whose address never escapes, which no pointer from elsewhere can
//! then reach, and those of them that are never written, which are constants.

use cpu0_ir::analysis::{Aliases, Cfg, Origin};
use cpu0_ir::{Function, Module, Op, Parameter, Symbol, SymbolKind, Symbols, Table, Value};

use crate::calls::{addresses_in, visible_outside};
use crate::context::ModuleContext;

/// A larger variable of zeros stays where it takes no room in the executable.
const LARGEST_CONSTANT_OF_ZEROS: u32 = 16;

/// The most that is done with a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Read,
    Written,
    Escapes,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext) -> bool {
    let mut uses: Table<Symbol, Use> = visible_outside(module)
        .into_iter()
        .map(|visible| if visible { Use::Escapes } else { Use::Read })
        .collect();
    module.symbols.values().flat_map(addresses_in).for_each(|symbol| uses[symbol] = Use::Escapes);
    module.functions.iter().for_each(|function| note_uses(function, &module.symbols, &mut uses));
    let mut changed = false;
    for (symbol, &most) in uses.iter() {
        let data = &mut module.symbols[symbol];
        // The linker may put a chosen section anywhere, beside other variables of it.
        let (SymbolKind::Variable(variable), None, false) =
            (&mut data.kind, &data.section, most == Use::Escapes)
        else {
            continue;
        };
        let is_constant = most == Use::Read
            && variable.contents.as_ref().is_some_and(|contents| {
                !contents.is_empty() || variable.size <= LARGEST_CONSTANT_OF_ZEROS
            });
        if (!data.confined || is_constant && !variable.constant) && context.spend("variables") {
            data.confined = true;
            variable.constant |= is_constant;
            changed = true;
        }
    }
    changed
}

fn note_uses(function: &Function, symbols: &Symbols, uses: &mut Table<Symbol, Use>) {
    let is_open = |op: &Op| matches!(*op, Op::Global(symbol) if uses[symbol] != Use::Escapes && symbols[symbol].as_variable().is_some());
    if !function.values.values().any(|data| is_open(&data.op)) {
        return;
    }
    let cfg = Cfg::new(function);
    let aliases = Aliases::new(function, symbols, &cfg);
    let mut note = |pointer: Value, how: Use| {
        if let Origin::Global(object) = aliases.origin(function, pointer)
            && let Op::Global(symbol) = function[object]
        {
            uses[symbol] = uses[symbol].max(how);
        }
    };
    for &value in cfg.reverse_postorder().iter().flat_map(|&block| &function[block]) {
        match function[value] {
            Op::Load { address: read, access } | Op::Copy { source: read, access, .. }
                if access.volatile =>
            {
                note(read, Use::Written)
            }
            _ => {}
        }
        match function[value] {
            Op::Load { .. } | Op::Compare(..) => {}
            Op::Copy { destination, .. } | Op::Fill { destination, .. } => {
                note(destination, Use::Written)
            }
            Op::Store { address, value, .. } => {
                note(address, Use::Written);
                note(value, Use::Escapes);
            }
            Op::Call(ref call) => {
                let scalars = call
                    .arguments
                    .iter()
                    .filter(|argument| matches!(argument.0, Parameter::Scalar(_)));
                scalars
                    .map(|argument| argument.1)
                    .chain([call.callee])
                    .for_each(|pointer| note(pointer, Use::Escapes));
            }
            ref op => op.for_each_operand(|operand| {
                if aliases.origin(function, operand) != aliases.origin(function, value) {
                    note(operand, Use::Escapes);
                }
            }),
        }
    }
}
