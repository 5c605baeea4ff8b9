//! The names and the text of the source files.

use cpu0_elf::{Item, SOURCES_SECTION, SectionKind, Unit, mapped_path, source_record};
use cpu0_ir::Module;
use gimli::SectionId;
use rustc_hash::FxHashMap;

use crate::sections::start_of;

/// Applies `-fdebug-prefix-map` to each `.file`.
pub fn rename(unit: &mut Unit, prefix_map: &[(String, String)]) {
    for item in &mut unit.items {
        if let Item::File(_, path) = item {
            *path = mapped_path(path, prefix_map).into();
        }
    }
}

/// Stores the files that the front end read. IR that came as text has only their names.
pub fn append(module: &Module, unit: &mut Unit) {
    let texts = module.source_units().into_iter().flat_map(|source| &source.texts);
    let texts: FxHashMap<_, _> = texts.map(|(name, text)| (name, text)).collect();
    if texts.is_empty() {
        return;
    }
    let table = start_of(SectionId::DebugLine, unit);
    unit.items.push(Item::section(SOURCES_SECTION, SectionKind::Note));
    for (number, name) in (1..).zip(&module.files) {
        let records = texts.get(name).map(|text| source_record(table, number, text));
        unit.items.extend(records.into_iter().flatten());
    }
}
