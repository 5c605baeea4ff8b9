//! The one place where our convention is not that of LLVM's Cpu0 back end: it returns three or four
//! words in registers, and we return them through memory.
//!
//! So an object of ours has a weak, undefined symbol `f.wide_result` for each such function `f` that
//! it defines or uses. An object with `f` and without that mark probably expects the registers.

use cpu0_elf::{Binding, Item, Object, Unit};
use cpu0_ir::{Linkage, Module};
use rustc_hash::FxHashSet;

const MARK: &str = ".wide_result";

pub(crate) fn mark(module: &Module, unit: &mut Unit) {
    let shared = module.symbols.values().filter(|it| it.linkage != Linkage::Internal);
    for function in shared.filter(|it| it.attributes().wide_result) {
        let symbol = unit.names.intern(&format!("{}{MARK}", function.name));
        unit.items.push(Item::Bind(symbol, Binding::Weak));
    }
}

fn marked(object: &Object) -> impl Iterator<Item = &str> {
    object.weak_names().filter_map(|name| name.strip_suffix(MARK))
}

/// A warning for each function of an object that only other objects mark.
pub(crate) fn clashes(objects: &[&Object]) -> Vec<String> {
    let all = FxHashSet::from_iter(objects.iter().flat_map(|object| marked(object)));
    let mut warnings = Vec::new();
    for object in objects.iter().filter(|_| !all.is_empty()) {
        let own = FxHashSet::from_iter(marked(object));
        let names = object.external_names().filter(|it| all.contains(it) && !own.contains(it));
        warnings.extend(names.map(|name| {
            format!(
                "'{name}' returns three or four words through memory here, but {} does not say so; \
                 if LLVM compiled that, it uses registers and the call will go wrong",
                object.name()
            )
        }));
    }
    warnings
}
