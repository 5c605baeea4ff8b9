//! What has become of the variables that last as long as the program.

use cpu0_ir::debug::{Entity, SourceType, Unit, Visibility};
use cpu0_ir::{Module, SymbolData};
use rustc_hash::FxHashMap;

pub struct StaticVariable<'a> {
    pub unit: &'a Unit,
    pub entity: &'a Entity,
    /// `None` if it has been optimised away.
    pub symbol: Option<&'a SymbolData>,
}

/// Whether it is a variable that this module defines.
pub fn has_memory(data: &SymbolData) -> bool {
    data.as_variable().is_some_and(|variable| variable.contents.is_some())
}

/// In the order of the source. A definition that lost to another file's is not among them.
pub fn static_variables(module: &Module) -> Vec<StaticVariable<'_>> {
    let described = module.symbols.values().filter_map(|data| Some((data.source.as_ref()?, data)));
    let symbols: FxHashMap<_, _> =
        described.map(|(source, data)| (std::ptr::from_ref(source.entity()), data)).collect();
    let mut variables = Vec::new();
    for unit in module.source_units() {
        for entity in &unit.entities {
            let symbol = symbols.get(&std::ptr::from_ref(entity)).copied();
            let has_lost = symbol.is_none() && entity.visibility == Visibility::Program;
            if !has_lost && !matches!(unit.types[entity.ty], SourceType::Function { .. }) {
                let symbol = symbol.filter(|data| has_memory(data));
                variables.push(StaticVariable { unit, entity, symbol });
            }
        }
    }
    variables
}
