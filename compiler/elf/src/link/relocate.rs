//! Copies the live sections into the executable and applies their relocations.

use super::executable::Executable;
use super::layout::{Boundary, Layout, Output, is_ori};
use super::resolve::{ENTRY, Program, Role, SectionId, SymbolId};
use super::tables::{self, Slot, Tables};
use crate::error::MOST_ERRORS;
use crate::file::{Home, Object, Section, Symbol};
use crate::relocation::{Kind, Relocation, adjusted_high, patch, read_word};
use crate::{Binding, Convention, Culprit, Error, Errors, GP_DISPLACEMENT, Placement, SectionKind};
use cpu0_isa::{Cpu, ELF_FLAG_CPU032I, ELF_FLAG_PIC, END_OF_CODE};
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// What debugging information holds for an address in a dropped section. 0 is a real address.
const TOMBSTONE: u32 = u32::MAX;

/// The width and the content of a relocation's field, or what is wrong with its symbol.
type Field = Result<(u32, u32), String>;

struct Relocator<'a> {
    program: &'a Program,
    tables: &'a Tables,
    layout: &'a Layout,
    /// Whether any object can have loaded `$gp`.
    has_got_pointer: bool,
    errors: Errors,
    blamed: FxHashSet<SymbolId>,
}

pub(super) fn build(
    program: &Program,
    tables: &Tables,
    layout: &Layout,
) -> Result<Executable, Errors> {
    let mut names = program.objects.iter().flat_map(|object| object.external_names());
    let has_got_pointer = names.any(|name| Boundary::named(name) == Some(Boundary::GotPointer));
    let (errors, blamed) = Default::default();
    let mut relocator = Relocator { program, tables, layout, has_got_pointer, errors, blamed };
    let (mut sections, mut homes) = (Vec::new(), vec![Home::Absolute; layout.outputs.len()]);
    let place = |output: &Output| (output.kind == SectionKind::Note, output.address);
    for (number, output) in layout.outputs.iter().enumerate().sorted_by_key(|it| place(it.1)) {
        // An empty section is left out, and its symbols become absolute.
        let section = relocator.output(output);
        if section.size > 0 {
            homes[number] = Home::Section(sections.len());
            sections.push(section);
        }
    }
    if !relocator.errors.is_empty() {
        return Err(relocator.errors);
    }
    let options = program.options;
    let inherited = program.objects.iter().fold(0, |flags, it| flags | it.flags) & ELF_FLAG_PIC;
    let cpu = if options.cpu == Cpu::Cpu032I { ELF_FLAG_CPU032I } else { 0 };
    let abi = if options.abi == cpu0_isa::Abi::S32 { cpu0_isa::ELF_FLAG_S32 } else { 0 };
    let blank =
        Object::new("", options.endian, inherited | cpu | abi | options.opcodes.elf_flags());
    let code = layout.outputs.first().filter(|output| output.kind == SectionKind::Code);
    let entry = program.lookup(ENTRY).and_then(|entry| layout.address(program, entry));
    Ok(Executable {
        contents: Object { sections, symbols: relocator.symbols(&homes), ..blank },
        entry: entry.or(code.map(|code| code.address)).unwrap_or(0),
        stack: stack_top(program, layout),
        is_for_reference_core: !options.addresses.are_chosen(),
        map: None,
    })
}

/// The value of `__stack`, if the runtime's start-up code takes its stack from there.
fn stack_top(program: &Program, layout: &Layout) -> Option<u32> {
    program.lookup(ENTRY).filter(|entry| program.roles[entry.object] == Role::BuiltIn)?;
    let own = program.lookup("__stack").and_then(|symbol| layout.address(program, symbol));
    own.or(Some(layout.boundary(Boundary::Stack)))
}

impl Relocator<'_> {
    fn output(&mut self, output: &Output) -> Section {
        let Output { kind, address, mut size, align, .. } = *output;
        let mut bytes = Vec::new();
        if kind != SectionKind::Zeros {
            bytes.resize(size as usize, 0);
            for &id in &output.members {
                let (start, member) = (self.layout.start(id), self.program.section(id));
                let copy = &mut bytes[(start - address) as usize..][..member.bytes.len()];
                copy.copy_from_slice(&member.bytes);
                self.relocate(id, start, copy);
                if Placement::of(&member.name).is_reversed {
                    copy.as_chunks_mut::<4>().0.reverse();
                }
            }
            for barrier in &output.barriers {
                patch(&mut bytes, barrier - address, self.program.options.endian, 32, END_OF_CODE);
            }
        }
        if output.name == Convention::SECTION && kind == SectionKind::Note {
            let is_live = |record: &&[u8]| !record.starts_with(&TOMBSTONE.to_be_bytes());
            bytes =
                bytes.chunks(Convention::RECORD_SIZE).filter(is_live).flatten().copied().collect();
            size = bytes.len() as u32;
        }
        Section { address, size, align, bytes, ..Section::new(&output.name, kind) }
    }

    fn relocate(&mut self, id: SectionId, start: u32, bytes: &mut [u8]) {
        let (program, endian) = (self.program, self.program.options.endian);
        if id == self.tables.got {
            self.fill_got(bytes);
        } else if id == self.tables.stub_section {
            self.fill_stubs(start, bytes);
        }
        // The address of the latest `lui` of `_gp_disp`, to which both halves are relative.
        let mut anchor = start;
        for relocation in &program.section(id).relocations {
            let symbol = program.bind(id.object, relocation.symbol);
            let place = start + relocation.offset;
            let Some(mut target) = self.layout.address(program, symbol) else {
                // In a range or location list, -1 would select a base address.
                let is_list = [".debug_ranges", ".debug_loc"].contains(&&*program.section(id).name);
                patch(bytes, relocation.offset, endian, 32, TOMBSTONE - u32::from(is_list));
                continue;
            };
            if program.symbol(symbol).name == GP_DISPLACEMENT {
                anchor = if relocation.kind == Kind::LO16 { anchor } else { place };
                target = self.layout.gp.wrapping_sub(anchor);
            }
            let word = read_word(bytes, relocation.offset, endian);
            let target = target.wrapping_add_signed(relocation.addend);
            match self.value(id, relocation, target, word) {
                Ok((bits, value)) => patch(bytes, relocation.offset, endian, bits, value),
                Err(cause) => self.report(id, relocation, symbol, &cause),
            }
        }
    }

    /// `target` is the symbol's address plus the addend, and `word` holds the field.
    fn value(&self, id: SectionId, relocation: &Relocation, target: u32, word: u32) -> Field {
        let (program, tables, layout) = (self.program, self.tables, self.layout);
        let (kind, gp) = (relocation.kind, layout.gp);
        let unknown = || format!("has a relocation of the unknown type {}", kind.0);
        let bits = kind.bits().ok_or_else(unknown)?;
        let signed = |value: u32, what: &str| -> Result<u32, String> {
            let (value, limit) = (i64::from(value as i32), 1 << (bits - 1));
            ensure!(
                (-limit..limit).contains(&value),
                "is out of range: {what} is {value}, which does not fit in {bits} signed bits"
            );
            Ok(value as u32)
        };
        let slot = || {
            let offset = tables.slots[&Slot::of(program, id.object, relocation)];
            (layout.start(tables.got) + offset).wrapping_sub(gp)
        };
        let value = match kind {
            Kind::WORD | Kind::LO16 => target,
            Kind::HI16 => target >> 16,
            Kind::HI16_ADJ => adjusted_high(target),
            Kind::NEAR16 => {
                signed(target, "its address").map_err(|it| it + "; use %hi and %lo, or `la`")?
            }
            Kind::PC16 | Kind::PC24 => {
                let entry = tables::destination(program, id.object, relocation);
                let stub = entry.and_then(|entry| tables.stubs.get(&entry));
                let stub = stub.map(|offset| layout.start(tables.stub_section) + offset - 4);
                let place = layout.start(id) + relocation.offset;
                signed(stub.unwrap_or(target).wrapping_sub(place), "the distance to it")?
            }
            Kind::GPREL32 => target.wrapping_sub(gp),
            Kind::GPREL16 if !self.has_got_pointer => {
                return Err("is addressed as small data, but nothing loads `$gp` with `_gp`; compile without LLVM's small-data mode".into());
            }
            Kind::GPREL16 if is_ori(word) => match target.wrapping_sub(gp) {
                offset @ 0..=0xffff => offset,
                _ => return Err("is out of range: `ori` cannot add its offset to `$gp`".into()),
            },
            Kind::GPREL16 => signed(target.wrapping_sub(gp), "its offset from `$gp`")?,
            Kind::GOT16 | Kind::CALL16 => signed(slot(), "the offset of its GOT slot")?,
            Kind::GOT_HI16 => adjusted_high(slot()),
            Kind::GOT_LO16 => slot(),
            _ => unreachable!("every type with a width is listed"),
        };
        Ok((bits, value))
    }

    fn report(&mut self, id: SectionId, relocation: &Relocation, symbol: SymbolId, cause: &str) {
        if self.errors.len() >= MOST_ERRORS || !self.blamed.insert(symbol) {
            return;
        }
        let name = match (&*self.program.symbol(symbol).name, self.program.home(symbol)) {
            ("", Some(section)) => &self.program.section(section).name,
            (name, _) => name,
        };
        let message = format!("{}: `{name}` {cause}", self.program.describe(id, relocation.offset));
        let far = |address| Box::new(Culprit::Far { name: name.to_owned(), address });
        let address = self.layout.address(self.program, symbol);
        let culprit = address.filter(|_| relocation.kind == Kind::NEAR16).map(far);
        self.errors.push(Error { culprit, ..Error::new(message) });
    }

    fn fill_got(&self, bytes: &mut [u8]) {
        for (slot, &offset) in &self.tables.slots {
            let address = self.layout.address(self.program, slot.symbol).unwrap_or(0);
            let address = address.wrapping_add_signed(slot.addend);
            let value = if slot.is_page { address & !0xffff } else { address };
            patch(bytes, offset, self.program.options.endian, 32, value);
        }
    }

    fn fill_stubs(&mut self, start: u32, bytes: &mut [u8]) {
        let options = self.program.options;
        let mut is_in_reach = true;
        for (&(section, entry), &offset) in &self.tables.stubs {
            let code = tables::stub(start + offset, self.layout.start(section) + entry);
            for (instruction, offset) in code.into_iter().zip((offset..).step_by(4)) {
                let range = instruction.op.form().immediate_range();
                is_in_reach &= range.contains(&instruction.immediate);
                let word = instruction.encode_in(options.opcodes).expect("both tables have these");
                patch(bytes, offset, options.endian, 32, word);
            }
        }
        if !is_in_reach {
            let message = "a position-independent function is more than 8 MiB from its call stub";
            self.errors.push(Error::new(message));
        }
    }

    /// The executable's symbols, the local ones first. `homes` has an entry for each output.
    fn symbols(&self, homes: &[Home]) -> Vec<Symbol> {
        let (program, layout) = (self.program, self.layout);
        let mut symbols = Vec::new();
        for (object, contents) in program.objects.iter().enumerate() {
            for (index, symbol) in contents.symbols.iter().enumerate() {
                let (id, name) = (SymbolId { object, index }, &symbol.name);
                let is_private =
                    program.options.strip || name.starts_with('$') || name.starts_with(".L");
                let is_hidden = name.is_empty() || symbol.binding == Binding::Local && is_private;
                if !is_hidden
                    && symbol.home != Home::Undefined
                    && program.bind(object, index) == id
                    && let Some(value) = layout.address(program, id)
                {
                    let home =
                        program.home(id).map_or(Home::Absolute, |it| homes[layout.places[&it].0]);
                    symbols.push(Symbol { home, value, ..symbol.clone() });
                }
            }
        }
        let own = [Some("_end"), self.has_got_pointer.then_some("_gp")];
        for name in own.into_iter().flatten().filter(|name| program.lookup(name).is_none()) {
            let address = layout.boundary(Boundary::named(name).expect("the linker defines it"));
            symbols.push(Symbol::global(name.into(), Home::Absolute, address));
        }
        symbols.sort_by_key(|symbol| symbol.binding != Binding::Local);
        symbols
    }
}
