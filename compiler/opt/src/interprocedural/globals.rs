//! Finds the internal variables whose address never escapes, which no pointer from elsewhere can
//! then reach, and those of them that are never written, which are constants.

use cpu0_ir::analysis::{Aliases, Cfg, Origin};
use cpu0_ir::{Function, Module, Op, Symbol, SymbolKind, Symbols, Table, Value};

use crate::calls::known_elsewhere;
use crate::context::ModuleContext;
use crate::support::is_volatile;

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
    let at_first = |is_known| if is_known { Use::Escapes } else { Use::Read };
    let mut uses: Table<Symbol, Use> = known_elsewhere(module).into_iter().map(at_first).collect();
    module.functions.iter().for_each(|function| note_uses(function, &module.symbols, &mut uses));
    let mut changed = false;
    for (symbol, &most) in uses.iter() {
        let data = &mut module.symbols[symbol];
        let SymbolKind::Variable(variable) = &mut data.kind else { continue };
        // The linker may put a chosen section anywhere, beside other variables of it.
        if most == Use::Escapes || data.section.is_some() || data.alias.is_some() {
            continue;
        }
        let is_small = variable.size <= LARGEST_CONSTANT_OF_ZEROS;
        let is_compact = variable.contents.as_ref().is_some_and(|it| is_small || !it.is_empty());
        let is_constant = most == Use::Read && is_compact;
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
    for object in function.values.keys().filter(|&value| aliases.escapes(value)) {
        note(object, Use::Escapes);
    }
    for &value in cfg.reverse_postorder().iter().flat_map(|&block| &function[block]) {
        // Something else may write what is read as volatile.
        let volatile =
            aliases.place_read(function, value).filter(|_| is_volatile(&function[value]));
        for place in aliases.place_written(function, value).into_iter().chain(volatile) {
            note(place.base, Use::Written);
        }
        // Calling a variable, by way of a cast, runs its bytes.
        if let Op::Call(call) = &function[value] {
            note(call.callee, Use::Escapes);
        }
    }
}
