//! Gives every live section its address.
//!
//! Memory runs: the vectors, the other code, read-only data, data, zeros, except where
//! [`Addresses`] says otherwise. Within each, sections keep the order of their objects, but those
//! reached by a 16-bit address or offset come first, the smallest leading, so that as many as
//! possible are in reach. The tables of constructors and destructors are always there, and follow
//! each other without a gap.

use super::addresses::{Addresses, Region};
use super::resolve::{Program, SectionId, SymbolId};
use super::tables::Tables;
use crate::file::{Home, LARGEST_CONTENTS, LARGEST_SIZE, LOWEST_DATA, Section};
use crate::placement::{GOT, PLAIN, Placement, TABLES, VECTORS};
use crate::relocation::{Kind, read_word};
use crate::{GP_DISPLACEMENT, SectionKind};
use cpu0_isa::{Instruction, Op};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt;

/// A symbol that the linker defines, unless the program does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Boundary<'a> {
    /// The start of an output section.
    Start(&'a str),
    Stop(&'a str),
    /// The end of everything of this kind, and of the kinds before it.
    End(SectionKind),
    /// The start of the zeros.
    Zeros,
    GotPointer,
    /// Above every section, in whatever order they lie.
    Heap,
    Stack,
}

impl Boundary<'_> {
    pub fn named(name: &str) -> Option<Boundary<'_>> {
        Some(match name {
            "_end" => Boundary::End(SectionKind::Zeros),
            "_edata" => Boundary::End(SectionKind::Data),
            "__bss_start" => Boundary::Zeros,
            "__heap_start" => Boundary::Heap,
            "__stack" => Boundary::Stack,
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

impl Output {
    fn end(&self) -> u32 {
        self.address + self.size
    }

    fn region(&self) -> Option<Region> {
        Region::of(&self.name, self.kind)
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:#x} to {:#x})", self.name, self.address, self.end())
    }
}

pub(super) struct Layout {
    addresses: Addresses,
    /// In the order of their regions; those that are not loaded come last.
    pub outputs: Vec<Output>,
    /// For each live section, the number of its output and its address.
    pub places: FxHashMap<SectionId, (usize, u32)>,
    /// What position-independent code holds in `$gp`.
    pub gp: u32,
}

impl Layout {
    pub fn of(program: &Program, tables: &Tables) -> Result<Layout, String> {
        let (addresses, outputs) = (program.options.addresses, gather(program));
        let mut layout = Layout { addresses, outputs, places: FxHashMap::default(), gp: 0 };
        layout.assign_addresses(program)?;
        layout.check_distances()?;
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

    /// The outputs that take room in memory, by address.
    pub fn in_memory(&self) -> Vec<&Output> {
        let loaded = self.outputs.iter().filter(|it| it.kind != SectionKind::Note && it.size > 0);
        loaded.sorted_by_key(|output| output.address).collect()
    }

    fn assign_addresses(&mut self, program: &Program) -> Result<(), String> {
        let origin = self.addresses.start(Region::Vectors).unwrap_or(0);
        // `spelled_out` counts the bytes that the file must hold.
        let (mut next, mut spelled_out) = (u64::from(origin), 0);
        for number in 0..self.outputs.len() {
            let chosen = self.chosen_address(number).map(u64::from);
            let output = &mut self.outputs[number];
            let alignments = output.members.iter().map(|&id| alignment(program.section(id)));
            output.align = alignments.max().unwrap_or(1);
            let lowest = match output.kind {
                SectionKind::Note => 0,
                SectionKind::Code => next,
                _ => next.max(LOWEST_DATA.into()),
            };
            let start = chosen.unwrap_or(lowest.next_multiple_of(output.align.into()));
            // A chosen address is kept exactly, and the padding goes inside.
            output.align = output.align.min(1 << start.trailing_zeros().min(31));
            let limit = match output.kind {
                SectionKind::Zeros => u64::MAX,
                _ => chosen.unwrap_or(lowest) + u64::from(LARGEST_CONTENTS) - spelled_out,
            };
            let is_zeros = output.kind == SectionKind::Zeros;
            next = self.fill(program, number, start, limit)?;
            spelled_out += if is_zeros { 0 } else { next - chosen.unwrap_or(lowest) };
        }
        Ok(())
    }

    /// The address that the user gave for the region that this output opens.
    fn chosen_address(&self, number: usize) -> Option<u32> {
        let region = self.outputs[number].region()?;
        let address = self.addresses.start(region)?;
        match number.checked_sub(1).map(|before| &self.outputs[before]) {
            Some(before) if before.region() == Some(region) => None,
            // The vectors are code too, so `-Ttext=0` asks for what is so already.
            Some(before) if region == Region::Code && before.address == address => None,
            _ => Some(address),
        }
    }

    /// Places the members of an output from `start` on, and gives their end.
    fn fill(
        &mut self,
        program: &Program,
        number: usize,
        start: u64,
        limit: u64,
    ) -> Result<u64, String> {
        let (output, mut next) = (&mut self.outputs[number], start);
        for &id in &output.members {
            let section = program.section(id);
            let (object, name) = (&program.objects[id.object].name, &section.name);
            ensure!(
                !TABLES.contains(&&*output.name) || section.size.is_multiple_of(4),
                "{object}: section {name} must hold whole addresses, of 4 bytes each"
            );
            // Whatever it holds, the code at which the machine starts must stay where it is.
            let is_first = next == 0 || number == 0 && next == start;
            if section.holds_data && !is_first && output.name != VECTORS {
                next = next.max(LOWEST_DATA.into());
            }
            next = next.next_multiple_of(alignment(section).into());
            self.places.insert(id, (number, next as u32));
            next += u64::from(section.size);
            if output.members.last() != Some(&id) && is_open_ended(program, section) {
                output.barriers.push(next as u32);
                next += 4;
            }
            let (fits_file, fits_memory) = (next <= limit, next <= (LARGEST_SIZE - 7).into());
            ensure!(
                fits_file && fits_memory,
                "the program is too large: section {name} of {object} ends beyond {} MiB",
                if fits_file { LARGEST_SIZE } else { LARGEST_CONTENTS }.div_ceil(1 << 20)
            );
        }
        (output.address, output.size) = (start as u32, (next - start) as u32);
        Ok(next)
    }

    /// Refuses chosen addresses that put two things in one place, or the code beyond a jump.
    fn check_distances(&self) -> Result<(), String> {
        for (one, next) in self.in_memory().into_iter().tuple_windows() {
            ensure!(one.end() <= next.address, "section {next} overlaps section {one}");
        }
        if let [vectors, code, ..] = &self.outputs[..]
            && (vectors.region(), code.region()) == (Some(Region::Vectors), Some(Region::Code))
        {
            let reach = Op::Jmp.form().immediate_range().end().unsigned_abs();
            ensure!(
                self.addresses.start(Region::Code).is_none()
                    || vectors.address.abs_diff(code.address) <= reach,
                "section {code} is over 8 MiB from the vectors at {:#x}, too far for a jump; \
                 -Wl,-Ttext-segment moves both",
                vectors.address
            );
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
        match boundary {
            Boundary::GotPointer => self.gp,
            Boundary::Start(name) => named(name).next().map_or(0, |output| output.address),
            Boundary::Stop(name) => named(name).next_back().map_or(0, Output::end),
            Boundary::Stack => self.addresses.stack(),
            Boundary::Heap => {
                let highest = self.in_memory().last().map_or(0, |output| output.end());
                highest.next_multiple_of(8).max(self.boundary(Boundary::End(SectionKind::Zeros)))
            }
            Boundary::Zeros => {
                let has_zeros = self.outputs.iter().any(|it| it.kind == SectionKind::Zeros);
                let chosen = self.addresses.start(Region::Zeros).filter(|_| has_zeros);
                chosen.unwrap_or(self.boundary(Boundary::End(SectionKind::Data)))
            }
            Boundary::End(kind) => {
                let last =
                    self.outputs.iter().rfind(|output| output.kind <= kind).map_or(0, Output::end);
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
            ".data" if program.options.addresses.start(Region::Data).is_some() => -1,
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
