//! Has gimli encode the entries, and turns its bytes and relocations into assembly items.

use cpu0_elf::{Expr, Item, SectionKind, Symbol, Unit};
use gimli::write::{DwarfUnit, EndianVec, RelocateWriter, Relocation, RelocationTarget, Sections};
use gimli::{RunTimeEndian, SectionId};

/// `symbols` gives the meaning of the numbers in the entries' addresses.
pub fn append(dwarf: &mut DwarfUnit, symbols: &[Symbol], endian: RunTimeEndian, unit: &mut Unit) {
    let mut sections = Sections::new(Section { bytes: EndianVec::new(endian), holes: Vec::new() });
    dwarf.write(&mut sections).expect("the entries are well formed");
    for id in [SectionId::DebugAbbrev, SectionId::DebugInfo, SectionId::DebugRanges] {
        let section = sections.get_mut(id).expect("gimli writes this section");
        if !section.bytes.slice().is_empty() {
            open(id, unit);
            section.append(symbols, unit);
        }
    }
    // The assembler's line program will follow this label.
    open(SectionId::DebugLine, unit);
}

fn open(id: SectionId, unit: &mut Unit) {
    let label = start_of(id, unit);
    unit.items.extend([Item::section(id.name(), SectionKind::Note), Item::Label(label)]);
}

/// The linker joins the sections of all objects, so an offset into one needs a label too.
pub fn start_of(id: SectionId, unit: &mut Unit) -> Symbol {
    unit.names.intern(&id.name().replace('.', ".L"))
}

#[derive(Clone)]
struct Section {
    bytes: EndianVec<RunTimeEndian>,
    /// The words that stand for addresses and offsets.
    holes: Vec<Relocation>,
}

impl Section {
    fn append(&mut self, symbols: &[Symbol], unit: &mut Unit) {
        self.holes.sort_by_key(|hole| hole.offset);
        let literal = |bytes: &[u8]| (!bytes.is_empty()).then(|| Item::Bytes(bytes.into()));
        let mut done = 0;
        for hole in &self.holes {
            let symbol = match hole.target {
                RelocationTarget::Symbol(number) => symbols[number],
                RelocationTarget::Section(id) => start_of(id, unit),
            };
            unit.items.extend(literal(&self.bytes.slice()[done..hole.offset]));
            unit.items.push(Item::Integer(hole.size, Expr::Symbol(symbol, hole.addend as i32)));
            done = hole.offset + usize::from(hole.size);
        }
        unit.items.extend(literal(&self.bytes.slice()[done..]));
    }
}

impl RelocateWriter for Section {
    type Writer = EndianVec<RunTimeEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.holes.push(relocation);
    }
}
