//! Infers which functions touch no memory, only read it, or never return, callees first.
//!
//! A call without effects may be deleted, so a function has them unless it is sure to end: it may
//! hold no cycle and no recursion.

use cpu0_ir::analysis::Cfg;
use cpu0_ir::{Effects, Function, Linkage, Module, Op, SymbolKind, Symbols, Value};

use crate::calls::CallOrder;
use crate::context::ModuleContext;
use crate::support::{is_volatile, memory_effects};

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext) -> bool {
    let mut changed = false;
    for &position in CallOrder::new(module).waves.iter().flatten() {
        let function = &module.functions[position];
        let data = &module.symbols[function.symbol];
        let old = data.attributes();
        let mut new = old;
        new.effects = old.effects.min(effects_of(function, &module.symbols));
        // Assembly may hold a return of its own.
        new.no_return |= !function.instructions().any(|value| {
            matches!(function[value], Op::Return(_) | Op::Assembly(_))
                || function.returns_to_handler(&module.symbols, value)
        });
        if new != old
            && data.linkage != Linkage::Weak
            && context.spend("functions")
            && let SymbolKind::Function(_, attributes) = &mut module.symbols[function.symbol].kind
        {
            *attributes = new;
            changed = true;
        }
    }
    changed
}

fn effects_of(function: &Function, symbols: &Symbols) -> Effects {
    let mut effects = Effects::None;
    for value in function.instructions() {
        effects = effects.max(effects_of_instruction(function, symbols, value));
        if effects == Effects::Any {
            return effects;
        }
    }
    let cfg = Cfg::new(function);
    let may_not_end = cfg.reverse_postorder().iter().any(|&block| cfg.closes_cycle(block));
    if may_not_end { Effects::Any } else { effects }
}

fn effects_of_instruction(function: &Function, symbols: &Symbols, value: Value) -> Effects {
    let unless_local = |address, effects| match function[function.split_offset(address).0] {
        Op::Slot(_) => Effects::None,
        _ => effects,
    };
    match function[value] {
        ref op if is_volatile(op) => Effects::Any,
        Op::Load { address, .. } => unless_local(address, Effects::Reads),
        Op::Store { address, .. } | Op::Fill { destination: address, .. } => {
            unless_local(address, Effects::Any)
        }
        Op::Copy { destination, source, .. } => {
            unless_local(destination, Effects::Any).max(unless_local(source, Effects::Reads))
        }
        Op::Call(_) => memory_effects(function, symbols, value),
        Op::Assembly(_) | Op::Frame(_) | Op::Unreachable => Effects::Any,
        _ => Effects::None,
    }
}
