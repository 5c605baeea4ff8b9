//! The disassembler's listing: code with its symbols, relocations and basic blocks.
//!
//! A block's *leader* is its first instruction: the start of a function, the target of a branch,
//! or what follows a branch, a jump and their delay slot. A call does not end a block. The
//! targets of a jump table are known from their labels or relocations, or else as what follows a
//! jump.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use cpu0_isa::{Class, Endian, Instruction, Opcodes};
use itertools::Itertools;
use object::elf;
use object::read::elf::{FileHeader, SectionHeader, Sym};

use crate::elf::{File, printable};
use crate::{Image, LoadError, SymbolKind, Symbols};

/// The code of an object, an executable or a hex image.
pub struct Listing {
    title: String,
    pub endian: Endian,
    /// The table to decode with; at first, the one that the file is marked for.
    pub opcodes: Opcodes,
    sections: Vec<Section>,
}

struct Section {
    name: String,
    address: u32,
    bytes: Vec<u8>,
    symbols: Symbols,
    /// By address: the type of the relocation, and its symbol.
    relocations: BTreeMap<u32, Vec<(u32, String)>>,
}

/// The text of an instruction at `address`, with the target of a branch spelled out.
pub fn disassemble(instruction: Instruction, address: u32, symbols: &Symbols) -> String {
    let Some(target) = instruction.target(address) else { return instruction.to_string() };
    let mut text = format!("{} ", instruction.mnemonic());
    let written = match symbols.locate_label(target) {
        Some(location) => instruction.write_operands(&mut text, &location),
        None => instruction.write_operands(&mut text, &format_args!("{target:#x}")),
    };
    written.expect("a string takes any text");
    text
}

impl Listing {
    /// The executable sections of any Cpu0 ELF file, or its segments if it has no sections.
    pub fn of_elf(bytes: &[u8]) -> Result<Listing, LoadError> {
        let file = File::parse(bytes)?;
        let is_object = file.header.e_type(file.order) == elf::ET_REL;
        if file.sections.is_empty() {
            return Ok(Listing::of_image(&Image::from_elf(bytes)?));
        }
        let mut symbols = file.defined_symbols()?.into_iter().into_group_map();
        let mut sections = BTreeMap::new();
        for (index, header) in file.sections.enumerate() {
            if header.sh_flags(file.order) & elf::SHF_EXECINSTR != 0 {
                let section = Section {
                    name: printable(file.sections.section_name(file.order, header)?),
                    address: header.sh_addr(file.order),
                    bytes: header.data(file.order, bytes)?.to_vec(),
                    symbols: Symbols::new(symbols.remove(&index.0).unwrap_or_default()),
                    relocations: BTreeMap::new(),
                };
                sections.insert(index.0, section);
            }
        }
        if is_object {
            read_relocations(&file, &mut sections)?;
        } else {
            // A call may lead into another section, so each gets the symbols of all.
            let all = sections.values().flat_map(|section| section.symbols.iter().cloned());
            let all = Symbols::new(all.collect());
            sections.values_mut().for_each(|section| section.symbols = all.clone());
        }
        let kind = if is_object { "object" } else { "executable" };
        Ok(Listing {
            title: format!("ELF {kind}, {}, {}-endian", file.cpu(), file.endian()),
            endian: file.endian(),
            opcodes: file.opcodes(),
            sections: sections.into_values().filter(|section| !section.bytes.is_empty()).collect(),
        })
    }

    /// The executable segments of `image`.
    pub fn of_image(image: &Image) -> Listing {
        let code = image.segments.iter().filter(|segment| segment.is_executable);
        let sections = code.map(|segment| Section {
            name: format!("at {:#x}", segment.address),
            address: segment.address,
            bytes: segment.bytes.clone(),
            symbols: image.symbols.clone(),
            relocations: BTreeMap::new(),
        });
        let Image { endian, opcodes, .. } = *image;
        let title = format!("memory image, {endian}-endian");
        Listing { title, endian, opcodes, sections: sections.collect() }
    }

    pub fn write(&self, out: &mut dyn Write, delay_slots: bool) -> io::Result<()> {
        writeln!(out, "# {}. `>` marks the leader of a basic block.", self.title)?;
        for section in &self.sections {
            writeln!(out, "\n# Section {}", section.name)?;
            let (words, tail) = section.bytes.as_chunks::<4>();
            let line = |(&bytes, index): (_, u32)| {
                let address = section.address.wrapping_add(4 * index);
                let (word, owner) = (self.endian.word(bytes), section.symbols.owner(address));
                let is_code = owner.is_none_or(|owner| owner.kind != SymbolKind::Object);
                let instruction = Instruction::decode(word, self.opcodes).filter(|_| is_code);
                Line { address, word, instruction }
            };
            let lines = words.iter().zip(0..).map(line).collect_vec();
            let leaders = section.leaders(&lines, delay_slots);
            for line in &lines {
                section.write_line(out, line, leaders.contains(&line.address))?;
            }
            for (byte, offset) in tail.iter().zip(4 * words.len() as u32..) {
                let address = section.address.wrapping_add(offset);
                writeln!(out, "  {address:08x}  {byte:02x}        .byte {byte:#04x}")?;
            }
        }
        Ok(())
    }
}

struct Line {
    address: u32,
    word: u32,
    instruction: Option<Instruction>,
}

impl Section {
    fn leaders(&self, lines: &[Line], delay_slots: bool) -> BTreeSet<u32> {
        let mut leaders = BTreeSet::from([self.address]);
        for &Line { address, instruction, .. } in lines {
            let Some(instruction) = instruction else { continue };
            if self.symbols.at(address).next().is_some() {
                leaders.insert(address);
            }
            if !self.relocations.contains_key(&address) {
                leaders.extend(instruction.target(address));
            }
            if instruction.transfers_control() && instruction.op.class() != Class::Call {
                let has_slot = delay_slots && instruction.op.has_delay_slot();
                leaders.insert(address.wrapping_add(if has_slot { 8 } else { 4 }));
            }
        }
        leaders
    }

    fn write_line(&self, out: &mut dyn Write, line: &Line, is_leader: bool) -> io::Result<()> {
        let &Line { address, word, instruction } = line;
        for symbol in self.symbols.at(address) {
            let gap = if symbol.kind == SymbolKind::Label && !symbol.is_global { "" } else { "\n" };
            writeln!(out, "{gap}{}:", symbol.shown())?;
        }
        let relocations = self.relocations.get(&address).map_or(&[][..], Vec::as_slice);
        let note = |(kind, symbol): &(u32, String)| format!("{} {symbol}", relocation_name(*kind));
        let mut notes = relocations.iter().map(note).collect_vec();
        let target = instruction.and_then(|instruction| instruction.target(address));
        if let Some(target) = target.filter(|_| relocations.is_empty()) {
            notes.push(match self.symbols.locate_label(target) {
                Some(location) => format!("{target:08x} <{location}>"),
                None => format!("{target:08x}"),
            });
        }
        let text = instruction.map_or(format!(".word {word:#010x}"), |known| known.to_string());
        let mark = if is_leader && instruction.is_some() { '>' } else { ' ' };
        let text =
            if notes.is_empty() { text } else { format!("{text:<26} # {}", notes.join(", ")) };
        writeln!(out, "{mark} {address:08x}  {word:08x}  {text}")
    }
}

fn read_relocations(file: &File, sections: &mut BTreeMap<usize, Section>) -> Result<(), LoadError> {
    let order = file.order;
    for header in file.sections.iter() {
        let entries: Vec<elf::Rela32<_>> = match header.rel(order, file.bytes)? {
            Some((entries, _)) => entries.iter().map(|&entry| entry.into()).collect(),
            None => header.rela(order, file.bytes)?.map_or(Vec::new(), |table| table.0.to_vec()),
        };
        let Some(section) = sections.get_mut(&(header.sh_info(order) as usize)) else { continue };
        for entry in entries {
            let index = object::SymbolIndex(entry.r_sym(order) as usize);
            let name = match file.symbols.symbol(index) {
                Err(_) if index.0 == 0 => &[][..],
                Ok(symbol) if symbol.st_type() == elf::STT_SECTION => {
                    let index = object::SectionIndex(symbol.st_shndx(order).into());
                    file.sections.section_name(order, file.sections.section(index)?)?
                }
                symbol => file.symbols.symbol_name(order, symbol?)?,
            };
            let address = section.address.wrapping_add(entry.r_offset.get(order));
            let target = match entry.r_addend.get(order) {
                0 => printable(name),
                addend => format!("{}{addend:+}", printable(name)),
            };
            let relocation = (entry.r_type(order), target);
            section.relocations.entry(address).or_default().push(relocation);
        }
    }
    Ok(())
}

fn relocation_name(kind: u32) -> String {
    let name = match kind {
        0 => "NONE",
        2 => "32",
        5 => "HI16",
        6 => "LO16",
        7 => "GPREL16",
        9 => "GOT16",
        10 => "PC16",
        11 => "CALL16",
        12 => "GPREL32",
        13 => "PC24",
        22 => "GOT_HI16",
        23 => "GOT_LO16",
        200 => "HI16_ADJ",
        201 => "NEAR16",
        _ => return format!("relocation {kind}"),
    };
    format!("R_CPU0_{name}")
}
