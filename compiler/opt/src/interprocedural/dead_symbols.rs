//! Deletes the internal functions and variables that nothing visible leads to.
//!
//! Ids must stay as they are, so a deleted symbol remains as a declaration that nothing names.

use cpu0_ir::{Linkage, Module, Symbol, SymbolKind};

use crate::calls::{addresses_in, visible_outside};
use crate::context::ModuleContext;

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext) -> bool {
    let bodies = module.bodies();
    let mut needed = visible_outside(module);
    let mut pending: Vec<Symbol> = needed.keys().filter(|&symbol| needed[symbol]).collect();
    while let Some(symbol) = pending.pop() {
        let mut need = |used: Symbol| {
            if !std::mem::replace(&mut needed[used], true) {
                pending.push(used);
            }
        };
        addresses_in(&module.symbols[symbol]).for_each(&mut need);
        if let Some(function) = bodies[symbol].map(|position| &module.functions[position]) {
            function.operands().filter_map(|operand| function.as_global(operand)).for_each(need);
        }
    }
    // The dead name one another, so they go all together or not at all.
    let dead: Vec<Symbol> = needed.keys().filter(|&symbol| !needed[symbol]).collect();
    if dead.is_empty() || !context.meter.spend_on_many("symbols", dead.len()) {
        return false;
    }
    module.functions.retain(|function| needed[function.symbol]);
    for symbol in dead {
        let data = &mut module.symbols[symbol];
        (data.linkage, data.confined, data.alias) = (Linkage::External, false, None);
        match &mut data.kind {
            SymbolKind::Variable(variable) => variable.contents = None,
            SymbolKind::Function(_, attributes) => *attributes = Default::default(),
        }
    }
    true
}
