//! The link map: which file's section went where, and what was left out.

use super::Executable;
use super::layout::{Boundary, Layout};
use super::resolve::{Program, Role, SectionId, SymbolId};
use crate::SectionKind;
use cpu0_text::printable;
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(super) fn describe(program: &Program, layout: &Layout, executable: &Executable) -> String {
    let mut lines =
        vec![format!("{:10} {:>10}  Section, its parts, their symbols", "Address", "Size")];
    let mut symbols = symbols_by_section(program);
    for output in layout.in_memory() {
        lines.extend([String::new(), row(output.address, output.size, &output.name)]);
        for &id in output.members.iter().filter(|&&id| program.section(id).size > 0) {
            let start = layout.start(id);
            lines.push(row(start, program.section(id).size, &part(program, id)));
            let own = symbols.remove(&id).into_iter().flatten().map(|id| program.symbol(id));
            for symbol in own.sorted_by_key(|symbol| symbol.value) {
                let address = start.wrapping_add(symbol.value);
                lines.push(row(address, symbol.size, &format!("    {}", symbol.name)));
            }
        }
    }

    lines.extend([String::new(), row(executable.entry, 0, "The entry point")]);
    lines.push(row(layout.boundary(Boundary::Heap), 0, "The start of the heap"));
    lines.extend(executable.stack.map(|top| row(top, 0, "The top of the stack, on a bare core")));

    let mut dropped = program.sections().filter(|&id| is_dropped(program, id)).peekable();
    lines.extend(dropped.peek().map(|_| "\nLeft out, since nothing reaches them".to_owned()));
    let sized = |id| format!("{:10} {:10}  {}", "", program.section(id).size, part(program, id));
    lines.extend(dropped.map(|id| printable(&sized(id))));
    lines.join("\n") + "\n"
}

/// A size of 0 is not shown.
fn row(address: u32, size: u32, what: &str) -> String {
    let size = if size == 0 { String::new() } else { size.to_string() };
    format!("{address:#010x} {size:>10}  {}", printable(what))
}

fn part(program: &Program, id: SectionId) -> String {
    format!("  {} of {}", program.section(id).name, program.objects[id.object].name)
}

/// The definitions that are in force, but for private labels.
fn symbols_by_section(program: &Program) -> FxHashMap<SectionId, Vec<SymbolId>> {
    let mut symbols: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (object, contents) in program.objects.iter().enumerate() {
        for (index, symbol) in contents.symbols.iter().enumerate() {
            let (id, name) = (SymbolId { object, index }, &symbol.name);
            let is_private = name.is_empty() || name.starts_with('$') || name.starts_with(".L");
            if let Some(home) = program.home(id)
                && !is_private
                && program.bind(object, index) == id
            {
                symbols.entry(home).or_default().push(id);
            }
        }
    }
    symbols
}

/// Whether it is code or data of the user's that did not stay.
fn is_dropped(program: &Program, id: SectionId) -> bool {
    let section = program.section(id);
    let takes_room = section.kind != SectionKind::Note && section.size > 0;
    takes_room && program.roles[id.object] != Role::BuiltIn && !program.live[id.object][id.index]
}
