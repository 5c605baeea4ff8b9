//! Reads objects and archives, whoever wrote them, and refuses those that are damaged.

use super::{Home, LARGEST_ALIGNMENT, LARGEST_CONTENTS, LARGEST_SIZE, Object, Section, Symbol};

use crate::relocation::{Kind, Relocation, read_word};
use crate::{Binding, Error, SectionKind, SymbolType};
use cpu0_isa::{ELF_MACHINE, Endian};
use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{Endianness, SymbolIndex, archive, elf};
use rustc_hash::FxHashMap;
use std::sync::Arc;

type Header = elf::FileHeader32<Endianness>;
type Heading = elf::SectionHeader32<Endianness>;
type Symbols<'a> = SymbolTable<'a, Header>;

/// The cause of a refusal, without the file's name.
struct Refusal(String);

impl From<String> for Refusal {
    fn from(cause: String) -> Refusal {
        Refusal(cause)
    }
}

impl From<object::Error> for Refusal {
    fn from(error: object::Error) -> Refusal {
        damaged(&error.to_string())
    }
}

fn damaged(detail: &str) -> Refusal {
    Refusal(format!("the file is truncated or damaged ({detail})"))
}

impl Object {
    /// Reads an ELF object. `name` is for errors.
    pub fn from_elf(name: &str, bytes: &[u8]) -> Result<Object, Error> {
        read_object(name, bytes).map_err(|Refusal(cause)| Error::new(format!("{name}: {cause}")))
    }
}

/// The objects of an archive, as `ar` writes it. Its symbol index is not needed, so a host's `ar`
/// need not know Cpu0.
#[derive(Clone, Debug)]
pub struct Archive {
    pub members: Vec<Arc<Object>>,
}

impl Archive {
    /// Whether the file starts like an archive.
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.starts_with(&archive::MAGIC) || bytes.starts_with(&archive::THIN_MAGIC)
    }

    /// Reads an archive. Members that are not ELF files are passed over.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Archive, Error> {
        let refuse = |error| Error::new(format!("{name}: {}", Refusal::from(error).0));
        let archive = ArchiveFile::parse(bytes).map_err(refuse)?;
        if archive.is_thin() {
            let advice = "thin archives are not supported; make it without `ar`'s T option";
            return Err(Error::new(format!("{name}: {advice}")));
        }
        let mut members = Vec::new();
        for member in archive.members() {
            let member = member.map_err(refuse)?;
            let contents = member.data(bytes).map_err(refuse)?;
            if contents.starts_with(&elf::ELFMAG) {
                let name = format!("{name}({})", text(member.name()));
                members.push(Arc::new(Object::from_elf(&name, contents)?));
            }
        }
        Ok(Archive { members })
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn read_object(name: &str, bytes: &[u8]) -> Result<Object, Refusal> {
    let header = read_header(bytes)?;
    let order = header.endian()?;
    let table = header.sections(order, bytes)?;
    let endian = if order == Endianness::Big { Endian::Big } else { Endian::Little };
    let object = Object::new(name, endian, header.e_flags(order));
    let mut reader = Reader { bytes, order, table, object, ..Reader::default() };
    reader.read_sections()?;
    let symbols = table.symbols(order, bytes, elf::SHT_SYMTAB)?;
    reader.read_symbols(symbols)?;
    for header in table.iter() {
        reader.read_group(header, symbols)?;
        reader.read_relocations(header)?;
    }
    Ok(reader.object)
}

fn read_header(bytes: &[u8]) -> Result<&Header, Refusal> {
    ensure!(bytes.starts_with(&elf::ELFMAG), "not an ELF object or an archive");
    let is_wide = bytes.get(4) == Some(&elf::ELFCLASS64);
    ensure!(!is_wide, "a 64-bit object, so not for Cpu0; was it made by the host's compiler?");
    let header = Header::parse(bytes)?;
    let (machine, kind) = (header.e_machine(header.endian()?), header.e_type(header.endian()?));
    ensure!(machine == ELF_MACHINE, "made for ELF machine {machine}, not Cpu0 ({ELF_MACHINE})");
    ensure!(kind != elf::ET_EXEC, "an executable cannot be linked; run it with cpu0sim");
    ensure!(kind == elf::ET_REL, "not a relocatable object");
    Ok(header)
}

#[derive(Default)]
struct Reader<'a> {
    bytes: &'a [u8],
    order: Endianness,
    table: SectionTable<'a, Header>,
    object: Object,
    /// For each of the file's sections and symbols, its index in the object if it is kept.
    sections: Vec<Option<usize>>,
    symbols: Vec<Option<usize>>,
}

impl Reader<'_> {
    fn read_sections(&mut self) -> Result<(), Refusal> {
        let order = self.order;
        let mut total = 0;
        for header in self.table.iter() {
            let flags = header.sh_flags(order);
            let Some(kind) = section_kind(header.sh_type(order), flags) else {
                self.sections.push(None);
                continue;
            };
            let mut section = Section::new(text(self.table.section_name(order, header)?), kind);
            ensure!(flags & elf::SHF_COMPRESSED == 0, "section {} is compressed", section.name);
            section.align = section.align.max(alignment(header.sh_addralign(order))?);
            section.holds_data = flags & Section::FLAG_HOLDS_DATA != 0;
            section.needs_units = flags & Section::FLAG_NEEDS_UNITS != 0;
            section.size = header.sh_size(order);
            section.bytes = header.data(order, self.bytes)?.to_vec();
            total += section.bytes.len();
            let fits = section.size <= LARGEST_SIZE && total <= LARGEST_CONTENTS as usize;
            ensure!(fits, "section {} is too large", section.name);
            self.sections.push(Some(self.object.sections.len()));
            self.object.sections.push(section);
        }
        Ok(())
    }

    fn read_symbols(&mut self, table: Symbols<'_>) -> Result<(), Refusal> {
        let order = self.order;
        for (index, entry) in table.enumerate() {
            let name = text(table.symbol_name(order, entry)?);
            if entry.st_type() == elf::STT_FILE && !name.is_empty() {
                self.object.source.get_or_insert_with(|| name.clone());
            }
            let home = match (table.symbol_section(order, entry, index)?, entry.st_shndx(order)) {
                _ if index.0 == 0 || entry.st_type() == elf::STT_FILE => None,
                (Some(section), _) => {
                    let missing = || damaged("a symbol lies in a section that does not exist");
                    self.sections.get(section.0).ok_or_else(missing)?.map(Home::Section)
                }
                (None, elf::SHN_UNDEF) => Some(Home::Undefined),
                (None, elf::SHN_ABS) => Some(Home::Absolute),
                (None, elf::SHN_COMMON) => Some(Home::Common),
                (None, _) => None,
            };
            self.symbols.push(home.map(|_| self.object.symbols.len()));
            let Some(home) = home else { continue };
            let binding = match entry.st_bind() {
                _ if home == Home::Common => Binding::Global,
                elf::STB_LOCAL if home != Home::Undefined => Binding::Local,
                elf::STB_WEAK | elf::STB_GNU_UNIQUE => Binding::Weak,
                _ => Binding::Global,
            };
            let kind = match entry.st_type() {
                elf::STT_FUNC => SymbolType::Function,
                elf::STT_OBJECT | elf::STT_COMMON => SymbolType::Object,
                _ => SymbolType::None,
            };
            let name = if entry.st_type() == elf::STT_SECTION { String::new() } else { name };
            let (value, size) = (entry.st_value(order), entry.st_size(order));
            let value = if home == Home::Common { alignment(value)? } else { value };
            self.object.symbols.push(Symbol { name, binding, kind, home, value, size });
        }
        Ok(())
    }

    fn read_group(&mut self, header: &Heading, symbols: Symbols<'_>) -> Result<(), Refusal> {
        let order = self.order;
        let Some((elf::GRP_COMDAT, members)) = header.group(order, self.bytes)? else {
            return Ok(());
        };
        let signature = symbols.symbol(SymbolIndex(header.sh_info(order) as usize))?;
        let signature = text(symbols.symbol_name(order, signature)?);
        let kept = members.iter().filter_map(|it| *self.sections.get(it.get(order) as usize)?);
        for index in kept {
            let section = &mut self.object.sections[index];
            // A section's own symbol has no name but the section's.
            let name = if signature.is_empty() { &section.name } else { &signature };
            section.group = Some(name.clone());
        }
        Ok(())
    }

    fn read_relocations(&mut self, header: &Heading) -> Result<(), Refusal> {
        let order = self.order;
        let explicit = header.rela(order, self.bytes)?.map(|found| found.0);
        let implicit = header.rel(order, self.bytes)?.map(|found| found.0);
        if explicit.is_none() && implicit.is_none() {
            return Ok(());
        }
        let missing = || damaged("relocations for a section that does not exist");
        let target = self.sections.get(header.sh_info(order) as usize).ok_or_else(missing)?;
        let Some(target) = *target else { return Ok(()) };

        let entries = implicit.into_iter().flatten().map(|&entry| elf::Rela32::from(entry));
        let entries = entries.chain(explicit.into_iter().flatten().copied());
        let mut relocations = Vec::new();
        for entry in entries.filter(|entry| Kind(entry.r_type(order)) != Kind::NONE) {
            let (offset, kind) = (entry.r_offset(order), Kind(entry.r_type(order)));
            if u64::from(offset) + 4 > self.object.sections[target].bytes.len() as u64 {
                return Err(damaged("a relocation lies outside its section"));
            }
            let symbol = self.relocation_symbol(entry.r_sym(order))?;
            relocations.push(Relocation { offset, kind, symbol, addend: entry.r_addend(order) });
        }
        if implicit.is_some() {
            extract_addends(&self.object, target, &mut relocations);
        }
        let kept = &mut self.object.sections[target].relocations;
        kept.append(&mut relocations);
        kept.sort_by_key(|relocation| relocation.offset);
        Ok(())
    }

    fn relocation_symbol(&mut self, number: u32) -> Result<usize, Refusal> {
        let missing = || damaged("a relocation names a symbol that does not exist");
        let known = self.symbols.get_mut(number as usize).ok_or_else(missing)?;
        // Symbol 0 stands for the number 0.
        if number == 0 && known.is_none() {
            *known = Some(self.object.symbols.len());
            self.object.symbols.push(Symbol::anonymous(Home::Absolute));
        }
        known.ok_or_else(missing)
    }
}

fn section_kind(section_type: u32, flags: u32) -> Option<SectionKind> {
    let has = |flag| flags & flag != 0;
    Some(match section_type {
        elf::SHT_NULL => return None,
        elf::SHT_PROGBITS if !has(elf::SHF_ALLOC) => SectionKind::Note,
        _ if !has(elf::SHF_ALLOC) => return None,
        elf::SHT_NOBITS => SectionKind::Zeros,
        _ if has(elf::SHF_EXECINSTR) => SectionKind::Code,
        _ if has(elf::SHF_WRITE) => SectionKind::Data,
        _ => SectionKind::ReadOnly,
    })
}

fn alignment(value: u32) -> Result<u32, Refusal> {
    let valid = value.max(1).is_power_of_two() && value <= LARGEST_ALIGNMENT;
    valid.then_some(value.max(1)).ok_or_else(|| damaged(&format!("an alignment of {value}")))
}

/// Takes REL addends from their fields. A high half gets the low half of its addend from the next
/// `LO16` of the same symbol, so this walks backwards.
fn extract_addends(object: &Object, section: usize, relocations: &mut [Relocation]) {
    let mut next_low = FxHashMap::default();
    for relocation in relocations.iter_mut().rev() {
        let word = read_word(&object.sections[section].bytes, relocation.offset, object.endian);
        let is_local = object.symbols[relocation.symbol].binding == Binding::Local;
        let low = next_low.get(&relocation.symbol).copied().unwrap_or(0);
        relocation.addend = match relocation.kind {
            Kind::LO16 => {
                next_low.insert(relocation.symbol, word & 0xffff);
                (word & 0xffff) as i32
            }
            Kind::HI16 => (word << 16 | low) as i32,
            Kind::GOT16 if is_local => (word << 16 | low) as i32,
            kind if kind.uses_got() => 0,
            kind => {
                let unused = 32 - kind.bits().unwrap_or(32);
                (word << unused) as i32 >> unused
            }
        };
    }
}
