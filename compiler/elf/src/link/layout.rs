//! Gives every live section its address.
//!
//! Memory runs: the vectors, the other code, read-only data, data, zeros. Within each, sections
//! keep the order of their objects, except that those reached by a 16-bit address or offset come
//! first, the smallest leading, so that as many as possible are in reach. The tables of
//! constructors and destructors are always there, and follow each other without a gap.

use super::resolve::{Program, SectionId, SymbolId};
use super::tables::Tables;
use crate::file::{Home, LARGEST_CONTENTS, LARGEST_SIZE, Section};
use crate::placement::{GOT, PLAIN, Placement, TABLES, VECTORS};
use crate::relocation::{Kind, read_word};
use crate::{GP_DISPLACEMENT, SectionKind};
use cpu0_isa::{Instruction, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// No data lies below this, so that an access there is known to be through a null pointer.
const LOWEST_DATA: u64 = 256;

/// A symbol that the linker defines, unless the program does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Boundary<'a> {
    /// The start of an output section.
    Start(&'a str),
    Stop(&'a str),
    /// The end of everything of this kind, and of the kinds before it.
    End(SectionKind),
    GotPointer,
}

impl Boundary<'_> {
    pub fn named(name: &str) -> Option<Boundary<'_>> {
        Some(match name {
            "_end" => Boundary::End(SectionKind::Zeros),
            "_edata" | "__bss_start" => Boundary::End(SectionKind::Data),
            "_etext" => Boundary::End(SectionKind::Code),
            "_gp" | "__gnu_local_gp" | GP_DISPLACEMENT => Boundary::GotPointer,
            "__preinit_array_start" => Boundary::Start(".preinit_array"),
            "__preinit_array_end" => Boundary::Stop(".preinit_array"),
            "__init_array_start" => Boundary::Start(".init_array"),
            "__init_array_end" => Boundary::Stop(".init_array"),
            "__fini_array_start" => Boundary::Start(".fini_array"),
            "__fini_array_end" => Boundary::Stop(".fini_array"),
            _ => match name.strip_prefix("__start_") {
                Some(section) => Boundary::Start(section),
                None => Boundary::Stop(name.strip_prefix("__stop_")?),
            },
        })
    }
}

#[derive(Default)]
pub(super) struct Output {
    pub name: String,
    pub kind: SectionKind,
    pub members: Vec<SectionId>,
    /// The addresses of the words that keep control from running from one member into the next.
    pub barriers: Vec<u32>,
    /// For a section that is not loaded, 0.
    pub address: u32,
    pub size: u32,
    pub align: u32,
}

pub(super) struct Layout {
    /// In the order of their addresses; those that are not loaded come last.
    pub outputs: Vec<Output>,
    /// For each live section, the number of its output and its address.
    pub places: FxHashMap<SectionId, (usize, u32)>,
    /// What position-independent code holds in `$gp`.
    pub gp: u32,
}

impl Layout {
    pub fn of(program: &Program, tables: &Tables) -> Result<Layout, String> {
        let mut layout = Layout { outputs: gather(program), places: FxHashMap::default(), gp: 0 };
        layout.assign_addresses(program)?;
        let (start, size) = (layout.start(tables.got), program.section(tables.got).size);
        layout.gp = if adds_offsets_with_ori(program) {
            start & !0xffff
        } else {
            // Offsets are signed, so a large table is reached from its middle.
            start + size.saturating_sub(0x8000).min(0x8000)
        };
        Ok(layout)
    }

    /// The address of a live section.
    pub fn start(&self, id: SectionId) -> u32 {
        self.places[&id].1
    }

    fn assign_addresses(&mut self, program: &Program) -> Result<(), String> {
        let (mut next, mut notes) = (0u64, 0);
        for (number, output) in self.outputs.iter_mut().enumerate() {
            let alignments = output.members.iter().map(|&id| alignment(program.section(id)));
            output.align = alignments.max().unwrap_or(1);
            let is_zeros = output.kind == SectionKind::Zeros;
            let limit = if is_zeros { LARGEST_SIZE - 7 } else { LARGEST_CONTENTS };
            let start = match output.kind {
                SectionKind::Note => 0,
                SectionKind::Code => next,
                _ => next.max(LOWEST_DATA),
            };
            let start = start.next_multiple_of(output.align.into());
            next = start;
            for &id in &output.members {
                let section = program.section(id);
                let (object, name) = (&program.objects[id.object].name, &section.name);
                ensure!(
                    !TABLES.contains(&&*output.name) || section.size.is_multiple_of(4),
                    "{object}: section {name} must hold whole addresses, of 4 bytes each"
                );
                // Whatever it holds, the code at which the machine starts must stay where it is.
                if section.holds_data && next > 0 && output.name != VECTORS {
                    next = next.max(LOWEST_DATA);
                }
                next = next.next_multiple_of(alignment(section).into());
                self.places.insert(id, (number, next as u32));
                next += u64::from(section.size);
                if output.members.last() != Some(&id) && is_open_ended(program, section) {
                    output.barriers.push(next as u32);
                    next += 4;
                }
                ensure!(
                    next + notes <= limit.into(),
                    "the program is too large: section {name} of {object} ends beyond {} MiB",
                    limit.div_ceil(1 << 20)
                );
            }
            (output.address, output.size) = (start as u32, (next - start) as u32);
            notes += if output.kind == SectionKind::Note { next } else { 0 };
        }
        Ok(())
    }

    /// The symbol's address, or `None` if its section was dropped. An undefined weak one is 0.
    pub fn address(&self, program: &Program, id: SymbolId) -> Option<u32> {
        let symbol = program.symbol(id);
        match program.home(id) {
            Some(section) => Some(self.places.get(&section)?.1.wrapping_add(symbol.value)),
            None if symbol.home == Home::Absolute => Some(symbol.value),
            None => Some(Boundary::named(&symbol.name).map_or(0, |it| self.boundary(it))),
        }
    }

    pub fn boundary(&self, boundary: Boundary<'_>) -> u32 {
        let named = |name| self.outputs.iter().filter(move |output| output.name == name);
        let end = |output: &Output| output.address + output.size;
        match boundary {
            Boundary::GotPointer => self.gp,
            Boundary::Start(name) => named(name).next().map_or(0, |output| output.address),
            Boundary::Stop(name) => named(name).next_back().map_or(0, end),
            Boundary::End(kind) => {
                let last = self.outputs.iter().rfind(|output| output.kind <= kind).map_or(0, end);
                // The heap starts at `_end`.
                if kind == SectionKind::Zeros { last.next_multiple_of(8) } else { last }
            }
        }
    }
}

/// Sorts the live sections into outputs.
fn gather(program: &Program) -> Vec<Output> {
    let output = |name: &str, kind| Output { name: name.to_owned(), kind, ..Output::default() };
    let tables = TABLES.map(|name| (name, SectionKind::Data));
    let mut outputs = Vec::from(tables.map(|(name, kind)| output(name, kind)));
    let mut numbers = FxHashMap::from_iter(tables.into_iter().zip(0..));
    for id in program.live_sections() {
        let section = program.section(id);
        let (name, kind) = (Placement::of(&section.name).output, section.kind);
        // A section of the user's own naming stays in one piece, whatever its parts hold.
        let is_data = TABLES.contains(&name)
            || !matches!(kind, SectionKind::Code | SectionKind::Note)
                && ![".rodata", ".bss"].contains(&name);
        let key = (name, if is_data { SectionKind::Data } else { kind });
        let number = *numbers.entry(key).or_insert_with(|| {
            outputs.push(output(name, kind));
            outputs.len() - 1
        });
        let output = &mut outputs[number];
        output.kind = if output.kind == kind { kind } else { SectionKind::Data };
        output.members.push(id);
    }

    let first = program.first_section();
    let near = near_sections(program);
    for output in &mut outputs {
        output.members.sort_by_cached_key(|&id| {
            let section = program.section(id);
            let size = if near.contains(&id) { section.size } else { u32::MAX };
            (Some(id) != first, size, Placement::of(&section.name).rank)
        });
    }
    outputs.sort_by_key(|output| {
        let rank = match &*output.name {
            VECTORS | GOT => 0,
            name if TABLES.contains(&name) => 1,
            _ if output.members.first().copied() == first => 2,
            name if PLAIN.contains(&name) => 3,
            _ => 4,
        };
        (output.kind, rank)
    });
    outputs
}

/// The data sections that some instruction reaches with 16 bits.
fn near_sections(program: &Program) -> FxHashSet<SectionId> {
    let is_movable = |it: &Section| it.kind != SectionKind::Code && !it.is_part_of_a_whole();
    let short =
        program.relocations().filter(|it| matches!(it.1.kind, Kind::NEAR16 | Kind::GPREL16));
    let targets = short.filter_map(|(id, it)| program.home(program.bind(id.object, it.symbol)));
    targets.filter(|&id| is_movable(program.section(id))).collect()
}

/// Whether any code does as LLVM's small-data mode, which works only if the low half of `$gp` is 0.
fn adds_offsets_with_ori(program: &Program) -> bool {
    let mut small = program.relocations().filter(|it| it.1.kind == Kind::GPREL16);
    let endian = program.options.endian;
    small.any(|(id, it)| is_ori(read_word(&program.section(id).bytes, it.offset, endian)))
}

/// Whether this is a file's plain `.text`, and control may run off its end.
fn is_open_ended(program: &Program, section: &Section) -> bool {
    let ends_in_jump = |distance| {
        let word = |offset| read_word(&section.bytes, offset, program.options.endian);
        let last = section.size.checked_sub(distance).map(word);
        let last = last.and_then(|word| Instruction::decode(word, program.options.opcodes));
        last.is_some_and(|last| matches!(last.op, Op::Jr | Op::Jmp))
    };
    let is_plain_code = section.name == ".text" && section.kind == SectionKind::Code;
    let has_only_words = !section.holds_data && section.size > 0 && section.size.is_multiple_of(4);
    is_plain_code && has_only_words && !ends_in_jump(4) && !ends_in_jump(8)
}

pub(super) fn is_ori(word: u32) -> bool {
    Instruction::decode(word, Default::default()).is_some_and(|decoded| decoded.op == Op::Ori)
}

fn alignment(section: &Section) -> u32 {
    match Placement::of(&section.name).output {
        // A gap in a table would be called.
        output if TABLES.contains(&output) => 4,
        // People write `.data` and `.space` without `.align`, and expect to store words there.
        _ if PLAIN.contains(&&*section.name) => section.align.max(4),
        _ => section.align,
    }
}
