//! Writes an object as ELF. Addends go into the relocations (RELA), so that the halves of an
//! address need not stay in pairs once a scheduler has been at them.

use super::{Home, Object, Symbol};
use crate::placement::in_family;
use crate::unit::{Binding, SectionKind, SymbolType};
use cpu0_isa::{ELF_MACHINE, Endian};
use object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Sym, Writer};
use object::{Endianness, elf};
use std::collections::BTreeMap;

impl Object {
    /// The object as an ELF file.
    pub fn to_elf(&self) -> Vec<u8> {
        let relocation_names: Vec<_> =
            self.sections.iter().map(|section| format!(".rela{}", section.name)).collect();
        let mut file = Vec::new();
        let mut writer = Writer::new(elf_endian(self.endian), false, &mut file);

        // The writer takes two passes: everything is reserved, then written in the same order.
        writer.reserve_file_header();
        let mut groups: BTreeMap<&str, Vec<SectionIndex>> = BTreeMap::new();
        for signature in self.sections.iter().filter_map(|section| section.group.as_deref()) {
            groups.entry(signature).or_default();
        }
        let group_indices = Vec::from_iter(groups.keys().map(|_| writer.reserve_section_index()));
        let mut placed = Vec::new();
        for (section, relocation_name) in self.sections.iter().zip(&relocation_names) {
            let index = writer.reserve_section_index();
            let mut members = vec![index];
            let name = writer.add_section_name(section.name.as_bytes());
            let offset = writer.reserve(section.bytes.len(), 4);
            let relocation_name = (!section.relocations.is_empty()).then(|| {
                members.push(writer.reserve_section_index());
                writer.add_section_name(relocation_name.as_bytes())
            });
            placed.push((index, name, offset, relocation_name));
            if let Some(signature) = &section.group {
                groups.entry(signature).or_default().extend(members);
            }
        }

        writer.reserve_null_symbol_index();
        let mut entries = Vec::new();
        if let Some(source) = &self.source {
            writer.reserve_symbol_index(None);
            let name = Some(writer.add_string(source.as_bytes()));
            let blank = symbol_entry(&Symbol::anonymous(Home::Absolute));
            entries.push(Sym { name, st_info: elf::STT_FILE, ..blank });
        }
        let mut group_headers = Vec::new();
        for ((signature, members), index) in groups.iter().zip(group_indices) {
            let symbol = writer.reserve_symbol_index(Some(index));
            let name = Some(writer.add_string(signature.as_bytes()));
            let blank = symbol_entry(&Symbol::anonymous(Home::Undefined));
            entries.push(Sym { name, section: Some(index), ..blank });
            let (name, offset) =
                (writer.add_section_name(b".group"), writer.reserve_comdat(members.len()));
            group_headers.push((name, symbol, offset, members.len()));
        }
        let mut order: Vec<_> = (0..self.symbols.len()).collect();
        order.sort_by_key(|&index| self.symbols[index].binding != Binding::Local);
        let mut numbers = vec![0; order.len()];
        for index in order {
            let symbol = &self.symbols[index];
            let section = match symbol.home {
                Home::Section(section) => Some(placed[section].0),
                _ => None,
            };
            numbers[index] = writer.reserve_symbol_index(section).0;
            let name = (!symbol.name.is_empty()).then(|| writer.add_string(symbol.name.as_bytes()));
            entries.push(Sym { name, section, ..symbol_entry(symbol) });
        }
        let symbol_table = reserve_symbol_table(&mut writer);
        let relocation_offsets: Vec<_> = (self.sections.iter())
            .map(|section| writer.reserve_relocations(section.relocations.len(), true))
            .collect();
        writer.reserve_shstrtab_section_index();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();

        let header = FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type: elf::ET_REL,
            e_machine: ELF_MACHINE,
            e_entry: 0,
            e_flags: self.flags,
        };
        writer.write_file_header(&header).expect("a vector grows");
        for section in &self.sections {
            writer.write_align(4);
            writer.write(&section.bytes);
        }
        for members in groups.values() {
            writer.write_comdat_header();
            members.iter().for_each(|&member| writer.write_comdat_entry(member));
        }
        write_symbol_table(&mut writer, &entries);
        if !self.sections.is_empty() {
            writer.write_align_relocation();
        }
        for relocation in self.sections.iter().flat_map(|section| &section.relocations) {
            let entry = Rel {
                r_offset: relocation.offset.into(),
                r_sym: numbers[relocation.symbol],
                r_type: relocation.kind.0,
                r_addend: relocation.addend.into(),
            };
            writer.write_relocation(true, &entry);
        }
        writer.write_shstrtab();

        writer.write_null_section_header();
        for (name, symbol, offset, count) in group_headers {
            writer.write_comdat_section_header(name, symbol_table, symbol, offset, count);
        }
        for (number, section) in self.sections.iter().enumerate() {
            let (index, name, offset, relocation_name) = placed[number];
            let mut header =
                section_header(&section.name, section.kind, section.size, section.align);
            if section.group.is_some() {
                header.sh_flags |= u64::from(elf::SHF_GROUP);
            }
            if section.holds_data {
                header.sh_flags |= u64::from(super::Section::FLAG_HOLDS_DATA);
            }
            writer.write_section_header(&SectionHeader {
                name: Some(name),
                sh_offset: offset as u64,
                ..header
            });
            if let Some(name) = relocation_name {
                let (at, count) = (relocation_offsets[number], section.relocations.len());
                writer.write_relocation_section_header(name, index, symbol_table, at, count, true);
            }
        }
        write_table_headers(&mut writer, &entries);
        file
    }
}

pub(crate) fn reserve_symbol_table(writer: &mut Writer<'_>) -> SectionIndex {
    let index = writer.reserve_symtab_section_index();
    writer.reserve_symtab();
    if writer.symtab_shndx_needed() {
        writer.reserve_symtab_shndx_section_index();
    }
    writer.reserve_symtab_shndx();
    writer.reserve_strtab_section_index();
    writer.reserve_strtab();
    index
}

pub(crate) fn write_symbol_table(writer: &mut Writer<'_>, entries: &[Sym]) {
    writer.write_null_symbol();
    entries.iter().for_each(|entry| writer.write_symbol(entry));
    writer.write_symtab_shndx();
    writer.write_strtab();
}

/// Writes the last section headers: those of the symbol table and of the string tables.
pub(crate) fn write_table_headers(writer: &mut Writer<'_>, entries: &[Sym]) {
    let locals = entries.iter().filter(|entry| entry.st_info >> 4 == elf::STB_LOCAL).count();
    writer.write_symtab_section_header(1 + locals as u32);
    writer.write_symtab_shndx_section_header();
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
}

/// A symbol's table entry, without its name and section.
fn symbol_entry(symbol: &Symbol) -> Sym {
    let is_section = symbol.name.is_empty() && matches!(symbol.home, Home::Section(_));
    Sym {
        name: None,
        section: None,
        st_info: if is_section {
            elf::STT_SECTION
        } else {
            symbol_info(symbol.binding, symbol.kind)
        },
        st_other: elf::STV_DEFAULT,
        st_shndx: match symbol.home {
            Home::Absolute => elf::SHN_ABS,
            Home::Common => elf::SHN_COMMON,
            Home::Section(_) | Home::Undefined => elf::SHN_UNDEF,
        },
        st_value: symbol.value.into(),
        st_size: symbol.size.into(),
    }
}

pub(crate) fn symbol_info(binding: Binding, kind: SymbolType) -> u8 {
    let binding = match binding {
        Binding::Local => elf::STB_LOCAL,
        Binding::Global => elf::STB_GLOBAL,
        Binding::Weak => elf::STB_WEAK,
    };
    let kind = match kind {
        SymbolType::None => elf::STT_NOTYPE,
        SymbolType::Function => elf::STT_FUNC,
        SymbolType::Object => elf::STT_OBJECT,
    };
    binding << 4 | kind
}

/// A section's header, without its name, address and place in the file.
pub(crate) fn section_header(
    name: &str,
    kind: SectionKind,
    size: u32,
    align: u32,
) -> SectionHeader {
    let sh_type = match kind {
        SectionKind::Zeros => elf::SHT_NOBITS,
        SectionKind::Note => elf::SHT_PROGBITS,
        _ if name == ".preinit_array" => elf::SHT_PREINIT_ARRAY,
        _ if in_family(name, ".init_array") => elf::SHT_INIT_ARRAY,
        _ if in_family(name, ".fini_array") => elf::SHT_FINI_ARRAY,
        _ => elf::SHT_PROGBITS,
    };
    let flags = match kind {
        SectionKind::Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        SectionKind::ReadOnly => elf::SHF_ALLOC,
        SectionKind::Data | SectionKind::Zeros => elf::SHF_ALLOC | elf::SHF_WRITE,
        SectionKind::Note => 0,
    };
    SectionHeader {
        name: None,
        sh_type,
        sh_flags: flags.into(),
        sh_addr: 0,
        sh_offset: 0,
        sh_size: size.into(),
        sh_link: 0,
        sh_info: 0,
        sh_addralign: align.into(),
        sh_entsize: 0,
    }
}

pub(crate) fn elf_endian(endian: Endian) -> Endianness {
    match endian {
        Endian::Big => Endianness::Big,
        Endian::Little => Endianness::Little,
    }
}
