//! Writes an object or an executable as ELF.
//!
//! Addends go into the relocations (RELA), so that the halves of an address need not stay in pairs
//! once a scheduler has been at them. The loaded part of an executable is a copy of its memory, less
//! the gaps between sections that were placed apart.

use super::{Home, Object, Section, Symbol};
use crate::placement::in_family;
use crate::{Binding, SectionKind, SymbolType};
use cpu0_isa::{ELF_MACHINE, Endian};
use object::write::StringId;
use object::write::elf::{FileHeader, ProgramHeader, Rel, SectionHeader, Sym, Writer};
use object::{Endianness, elf};
use std::collections::BTreeMap;

impl Object {
    /// The object as an ELF file.
    pub fn to_elf(&self) -> Vec<u8> {
        self.write(None)
    }

    /// With an entry point, it is an executable. The writer takes two passes: everything is
    /// reserved, and then written in the same order.
    pub(crate) fn write(&self, entry: Option<u32>) -> Vec<u8> {
        let is_linked = entry.is_some();
        let (loaded, image_alignment, relocated) = match entry {
            Some(_) => (Vec::from_iter(self.loaded()), 16, &[][..]),
            None => (Vec::new(), 1, &self.sections[..]),
        };
        let (image, offsets) = pack(&loaded);
        let segments =
            loaded.chunk_by(|one, next| one.adjoins(next) && permissions(one) == permissions(next));
        let is_in_image = |section: &Section| is_linked && section.kind != SectionKind::Note;
        let table_names = Vec::from_iter(relocated.iter().map(|it| format!(".rela{}", it.name)));
        let mut file = Vec::new();
        let order = if self.endian == Endian::Big { Endianness::Big } else { Endianness::Little };
        let mut writer = Writer::new(order, false, &mut file);

        // Reserve the headers and the image.
        writer.reserve_file_header();
        writer.reserve_program_headers(segments.clone().count() as u32);
        let base = writer.reserve(image.len(), image_alignment);
        let offset_of = |section: &Section| base + offsets[&section.address];

        // Reserve the sections. A group comes before its members.
        let signatures = self.sections.iter().filter_map(|section| section.group.as_deref());
        let mut groups = BTreeMap::from_iter(signatures.map(|signature| (signature, Vec::new())));
        let group_indices = Vec::from_iter(groups.keys().map(|_| writer.reserve_section_index()));
        let mut placed = Vec::new();
        for (number, section) in self.sections.iter().enumerate() {
            let mut members = vec![writer.reserve_section_index()];
            let name = writer.add_section_name(section.name.as_bytes());
            let offset = (!is_in_image(section)).then(|| writer.reserve(section.bytes.len(), 4));
            let table_name = (!section.relocations.is_empty()).then(|| {
                members.push(writer.reserve_section_index());
                writer.add_section_name(table_names[number].as_bytes())
            });
            placed.push((
                members[0],
                name,
                offset.unwrap_or_else(|| offset_of(section)),
                table_name,
            ));
            if let Some(signature) = &section.group {
                groups.entry(signature).or_default().extend(members);
            }
        }

        // Reserve the symbols: the source's name, the groups' signatures, the local ones, the rest.
        writer.reserve_null_symbol_index();
        let blank = |home| symbol_entry(&Symbol::anonymous(home));
        let mut entries = Vec::new();
        if let Some(source) = &self.source {
            writer.reserve_symbol_index(None);
            let name = Some(writer.add_string(source.as_bytes()));
            entries.push(Sym { name, st_info: elf::STT_FILE, ..blank(Home::Absolute) });
        }
        let mut group_headers = Vec::new();
        for ((signature, members), index) in groups.iter().zip(group_indices) {
            let symbol = writer.reserve_symbol_index(Some(index));
            let name = Some(writer.add_string(signature.as_bytes()));
            entries.push(Sym { name, section: Some(index), ..blank(Home::Undefined) });
            let name = writer.add_section_name(b".group");
            group_headers.push((name, symbol, writer.reserve_comdat(members.len()), members.len()));
        }
        let mut symbols = Vec::from_iter(self.symbols.iter().enumerate());
        symbols.sort_by_key(|(_, symbol)| symbol.binding != Binding::Local);
        let mut numbers = vec![0; symbols.len()];
        for (index, symbol) in symbols {
            let section =
                if let Home::Section(it) = symbol.home { Some(placed[it].0) } else { None };
            numbers[index] = writer.reserve_symbol_index(section).0;
            let name = (!symbol.name.is_empty()).then(|| writer.add_string(symbol.name.as_bytes()));
            entries.push(Sym { name, section, ..symbol_entry(symbol) });
        }

        // Reserve the tables of symbols, names, relocations and sections.
        let symbol_table = writer.reserve_symtab_section_index();
        writer.reserve_symtab();
        if writer.symtab_shndx_needed() {
            writer.reserve_symtab_shndx_section_index();
        }
        writer.reserve_symtab_shndx();
        writer.reserve_strtab_section_index();
        writer.reserve_strtab();
        let counts = relocated.iter().map(|section| section.relocations.len());
        let tables = Vec::from_iter(counts.map(|it| (writer.reserve_relocations(it, true), it)));
        writer.reserve_shstrtab_section_index();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();

        // Write the contents.
        let header = FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type: if is_linked { elf::ET_EXEC } else { elf::ET_REL },
            e_machine: ELF_MACHINE,
            e_entry: entry.unwrap_or(0).into(),
            e_flags: self.flags,
        };
        writer.write_file_header(&header).expect("a vector grows");
        writer.write_align_program_headers();
        segments.for_each(|run| writer.write_program_header(&segment(run, offset_of(run[0]))));
        writer.write_align(image_alignment);
        writer.write(&image);
        for section in self.sections.iter().filter(|section| !is_in_image(section)) {
            writer.write_align(4);
            writer.write(&section.bytes);
        }
        for members in groups.values() {
            writer.write_comdat_header();
            members.iter().for_each(|&member| writer.write_comdat_entry(member));
        }
        writer.write_null_symbol();
        entries.iter().for_each(|entry| writer.write_symbol(entry));
        writer.write_symtab_shndx();
        writer.write_strtab();
        for section in relocated {
            writer.write_align_relocation();
            for relocation in &section.relocations {
                let (r_offset, r_addend) = (relocation.offset.into(), relocation.addend.into());
                let (r_sym, r_type) = (numbers[relocation.symbol], relocation.kind.0);
                writer.write_relocation(true, &Rel { r_offset, r_sym, r_type, r_addend });
            }
        }
        writer.write_shstrtab();

        // Write the sections' headers.
        writer.write_null_section_header();
        for (name, symbol, offset, count) in group_headers {
            writer.write_comdat_section_header(name, symbol_table, symbol, offset, count);
        }
        for (number, (index, name, offset, table_name)) in placed.into_iter().enumerate() {
            writer.write_section_header(&section_header(&self.sections[number], name, offset));
            if let Some(name) = table_name {
                let (at, count) = tables[number];
                writer.write_relocation_section_header(name, index, symbol_table, at, count, true);
            }
        }
        let locals = entries.iter().filter(|entry| entry.st_info >> 4 == elf::STB_LOCAL).count();
        writer.write_symtab_section_header(1 + locals as u32);
        writer.write_symtab_shndx_section_header();
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
        file
    }
}

/// The loaded part of the file, and for each section's address its offset in that.
fn pack(loaded: &[&Section]) -> (Vec<u8>, BTreeMap<u32, usize>) {
    let (mut packed, mut offsets) = (Vec::new(), BTreeMap::new());
    for run in loaded.chunk_by(|one, next| one.adjoins(next)) {
        packed.resize(packed.len().next_multiple_of(4), 0);
        let (start, base) = (run[0].address, packed.len());
        packed.extend(super::image(start, run));
        let offset = |address: u32| packed.len().min(base + (address - start) as usize);
        offsets.extend(run.iter().map(|section| (section.address, offset(section.address))));
    }
    (packed, offsets)
}

fn permissions(section: &Section) -> u32 {
    match section.kind {
        SectionKind::Code => elf::PF_R | elf::PF_X,
        SectionKind::ReadOnly => elf::PF_R,
        _ => elf::PF_R | elf::PF_W,
    }
}

/// The header for a run of sections with the same permissions. The file leaves out its last zeros.
fn segment(run: &[&Section], offset: usize) -> ProgramHeader {
    let size_up_to = |last: &&Section| u64::from(last.address + last.size - run[0].address);
    ProgramHeader {
        p_type: elf::PT_LOAD,
        p_flags: permissions(run[0]),
        p_offset: offset as u64,
        p_vaddr: run[0].address.into(),
        p_paddr: run[0].address.into(),
        p_filesz: run.iter().rfind(|it| it.kind != SectionKind::Zeros).map_or(0, size_up_to),
        p_memsz: run.last().map_or(0, size_up_to),
        p_align: 1,
    }
}

/// A symbol's table entry, without its name and section.
fn symbol_entry(symbol: &Symbol) -> Sym {
    let binding = match symbol.binding {
        Binding::Local => elf::STB_LOCAL,
        Binding::Global => elf::STB_GLOBAL,
        Binding::Weak => elf::STB_WEAK,
    };
    let st_info = match symbol.kind {
        _ if symbol.name.is_empty() && matches!(symbol.home, Home::Section(_)) => elf::STT_SECTION,
        SymbolType::None => binding << 4 | elf::STT_NOTYPE,
        SymbolType::Function => binding << 4 | elf::STT_FUNC,
        SymbolType::Object => binding << 4 | elf::STT_OBJECT,
    };
    let st_shndx = match symbol.home {
        Home::Absolute => elf::SHN_ABS,
        Home::Common => elf::SHN_COMMON,
        Home::Section(_) | Home::Undefined => elf::SHN_UNDEF,
    };
    let (st_value, st_size) = (symbol.value.into(), symbol.size.into());
    Sym { name: None, section: None, st_info, st_other: 0, st_shndx, st_value, st_size }
}

fn section_header(section: &Section, name: StringId, offset: usize) -> SectionHeader {
    let sh_type = match section.kind {
        SectionKind::Zeros => elf::SHT_NOBITS,
        SectionKind::Note => elf::SHT_PROGBITS,
        _ if section.name == ".preinit_array" => elf::SHT_PREINIT_ARRAY,
        _ if in_family(&section.name, ".init_array") => elf::SHT_INIT_ARRAY,
        _ if in_family(&section.name, ".fini_array") => elf::SHT_FINI_ARRAY,
        _ => elf::SHT_PROGBITS,
    };
    let access = match section.kind {
        SectionKind::Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        SectionKind::ReadOnly => elf::SHF_ALLOC,
        SectionKind::Data | SectionKind::Zeros => elf::SHF_ALLOC | elf::SHF_WRITE,
        SectionKind::Note => 0,
    };
    let grouped = if section.group.is_some() { elf::SHF_GROUP } else { 0 };
    let mixed = if section.holds_data { Section::FLAG_HOLDS_DATA } else { 0 };
    let units = if section.needs_units { Section::FLAG_NEEDS_UNITS } else { 0 };
    SectionHeader {
        name: Some(name),
        sh_type,
        sh_flags: (access | grouped | mixed | units).into(),
        sh_addr: section.address.into(),
        sh_offset: offset as u64,
        sh_size: section.size.into(),
        sh_link: 0,
        sh_info: 0,
        sh_addralign: section.align.into(),
        sh_entsize: 0,
    }
}
