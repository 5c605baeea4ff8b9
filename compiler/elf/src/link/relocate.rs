//! Copies the live sections into the executable and applies their relocations.

use super::executable::{Executable, LinkedSection, LinkedSymbol};
use super::layout::{Boundary, Layout, Output, is_ori};
use super::resolve::{ENTRY, Program, SectionId, SymbolId};
use super::tables::{self, Slot, Tables};
use crate::error::MOST_ERRORS;
use crate::file::Home;
use crate::relocation::{Kind, Relocation, adjusted_high, fits_signed, patch, read_word};
use crate::{
    Binding, Convention, Culprit, Error, Errors, GP_DISPLACEMENT, Placement, SectionKind,
    SymbolType,
};
use cpu0_isa::{Cpu, ELF_FLAG_CPU032I, ELF_FLAG_PIC, END_OF_CODE};
use rustc_hash::FxHashSet;

/// What debugging information holds for an address in a dropped section. 0 is a real address.
const TOMBSTONE: u32 = u32::MAX;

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
    let sections = layout.outputs.iter().map(|output| relocator.output(output)).collect();
    if !relocator.errors.is_empty() {
        return Err(relocator.errors);
    }
    let options = program.options;
    let inherited =
        program.objects.iter().fold(0, |flags, object| flags | object.flags) & ELF_FLAG_PIC;
    let cpu = if options.cpu == Cpu::Cpu032I { ELF_FLAG_CPU032I } else { 0 };
    let opcodes = options.opcodes.elf_flags();
    Ok(Executable {
        endian: options.endian,
        flags: inherited | cpu | opcodes,
        entry: program.lookup(ENTRY).and_then(|entry| layout.address(program, entry)).unwrap_or(0),
        sections,
        symbols: relocator.symbols(),
    })
}

impl Relocator<'_> {
    fn output(&mut self, output: &Output) -> LinkedSection {
        let Output { kind, address, mut size, align, .. } = *output;
        let mut bytes = Vec::new();
        if kind != SectionKind::Zeros {
            bytes.resize(size as usize, 0);
            for &id in &output.members {
                let (start, contents) =
                    (self.layout.places[&id].1, &self.program.section(id).bytes);
                let copy = &mut bytes[(start - address) as usize..][..contents.len()];
                copy.copy_from_slice(contents);
                self.relocate(id, start, copy);
                if Placement::of(&self.program.section(id).name).is_reversed {
                    copy.as_chunks_mut::<4>().0.reverse();
                }
            }
            let word = self.program.options.endian.word_bytes(END_OF_CODE);
            for barrier in &output.barriers {
                bytes[(barrier - address) as usize..][..4].copy_from_slice(&word);
            }
        }
        if output.name == Convention::SECTION && kind == SectionKind::Note {
            let records = bytes
                .chunks(Convention::RECORD_SIZE)
                .filter(|record| !record.starts_with(&TOMBSTONE.to_be_bytes()));
            bytes = records.flatten().copied().collect();
            size = bytes.len() as u32;
        }
        LinkedSection { name: output.name.clone(), kind, address, size, align, bytes }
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
                patch(
                    bytes,
                    relocation.offset,
                    endian,
                    32,
                    if is_list { TOMBSTONE - 1 } else { TOMBSTONE },
                );
                continue;
            };
            if program.symbol(symbol).name == GP_DISPLACEMENT {
                anchor = if relocation.kind == Kind::LO16 { anchor } else { place };
                target = self.layout.gp.wrapping_sub(anchor);
            }
            let word = read_word(bytes, relocation.offset, endian);
            match self.value(
                id.object,
                relocation,
                target.wrapping_add_signed(relocation.addend),
                place,
                word,
            ) {
                Ok((bits, value)) => patch(bytes, relocation.offset, endian, bits, value),
                Err(cause) => self.report(id, relocation, symbol, &cause),
            }
        }
    }

    /// The width and the content of the field. `target` is S + A.
    fn value(
        &self,
        object: usize,
        relocation: &Relocation,
        target: u32,
        place: u32,
        word: u32,
    ) -> Result<(u32, u32), String> {
        let kind = relocation.kind;
        let bits = kind
            .bits()
            .ok_or_else(|| format!("has a relocation of the unknown type {}", kind.0))?;
        let signed = |value: u32, what: &str| match fits_signed((value as i32).into(), bits) {
            true => Ok(value),
            false => Err(format!(
                "is out of range: {what} is {}, which does not fit in {bits} signed bits",
                value as i32
            )),
        };
        let gp = self.layout.gp;
        let slot = || {
            let offset = self.tables.slots[&Slot::of(self.program, object, relocation)];
            (self.layout.places[&self.tables.got].1 + offset).wrapping_sub(gp)
        };
        let value = match kind {
            Kind::WORD | Kind::LO16 => target,
            Kind::HI16 => target >> 16,
            Kind::HI16_ADJ => adjusted_high(target),
            Kind::NEAR16 => {
                signed(target, "its address").map_err(|cause| cause + "; use %hi and %lo")?
            }
            Kind::PC16 | Kind::PC24 => {
                let stub = tables::destination(self.program, object, relocation)
                    .and_then(|entry| self.tables.stubs.get(&entry));
                let stub =
                    stub.map(|offset| self.layout.places[&self.tables.stub_section].1 + offset - 4);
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
        let address =
            self.layout.address(self.program, symbol).filter(|_| relocation.kind == Kind::NEAR16);
        let culprit =
            address.map(|address| Box::new(Culprit::Far { name: name.to_owned(), address }));
        self.errors.push(Error { culprit, ..Error::new(message) });
    }

    fn fill_got(&self, bytes: &mut [u8]) {
        for (slot, &offset) in &self.tables.slots {
            let address = self
                .layout
                .address(self.program, slot.symbol)
                .unwrap_or(0)
                .wrapping_add_signed(slot.addend);
            let value = if slot.is_page { address & !0xffff } else { address };
            patch(bytes, offset, self.program.options.endian, 32, value);
        }
    }

    fn fill_stubs(&mut self, start: u32, bytes: &mut [u8]) {
        let options = self.program.options;
        let mut is_in_reach = true;
        for (&(section, entry), &offset) in &self.tables.stubs {
            let code = tables::stub(start + offset, self.layout.places[&section].1 + entry);
            for (instruction, offset) in code.into_iter().zip((offset..).step_by(4)) {
                is_in_reach &=
                    instruction.op.form().immediate_range().contains(&instruction.immediate);
                let word = instruction.encode_in(options.opcodes).expect("both tables have these");
                patch(bytes, offset, options.endian, 32, word);
            }
        }
        if !is_in_reach {
            self.errors.push(Error::new(
                "a position-independent function is more than 8 MiB from its call stub",
            ));
        }
    }

    /// The executable's symbols, the local ones first.
    fn symbols(&self) -> Vec<LinkedSymbol> {
        let (program, layout) = (self.program, self.layout);
        let mut symbols = Vec::new();
        for (object, contents) in program.objects.iter().enumerate() {
            for (index, symbol) in contents.symbols.iter().enumerate() {
                let id = SymbolId { object, index };
                let is_private = symbol.name.starts_with('$')
                    || symbol.name.starts_with(".L")
                    || program.options.strip;
                let is_hidden =
                    symbol.name.is_empty() || symbol.binding == Binding::Local && is_private;
                if is_hidden || symbol.home == Home::Undefined || program.bind(object, index) != id
                {
                    continue;
                }
                symbols.extend(layout.address(program, id).map(|address| LinkedSymbol {
                    name: symbol.name.clone(),
                    binding: symbol.binding,
                    kind: symbol.kind,
                    section: program.home(id).map(|section| layout.places[&section].0),
                    address,
                    size: symbol.size,
                }));
            }
        }
        let own = [Some("_end"), self.has_got_pointer.then_some("_gp")];
        for name in own.into_iter().flatten().filter(|name| program.lookup(name).is_none()) {
            let address = layout.boundary(Boundary::named(name).expect("the linker defines it"));
            let (binding, kind) = (Binding::Global, SymbolType::None);
            symbols.push(LinkedSymbol {
                name: name.into(),
                binding,
                kind,
                section: None,
                address,
                size: 0,
            });
        }
        symbols.sort_by_key(|symbol| symbol.binding != Binding::Local);
        symbols
    }
}
