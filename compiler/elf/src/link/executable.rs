//! A linked program, and its ELF form.

use crate::file::write::{
    elf_endian, reserve_symbol_table, section_header, symbol_info, write_symbol_table,
    write_table_headers,
};
use crate::{Binding, SectionKind, SymbolType};
use cpu0_isa::{ELF_MACHINE, Endian};
use object::elf;
use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, Sym, Writer};

/// A linked program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Executable {
    pub(super) endian: Endian,
    pub(super) flags: u32,
    pub(super) entry: u32,
    /// In the order of their addresses; those that are not loaded come last.
    pub(super) sections: Vec<LinkedSection>,
    /// The local ones first.
    pub(super) symbols: Vec<LinkedSymbol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct LinkedSection {
    pub name: String,
    pub kind: SectionKind,
    pub address: u32,
    pub size: u32,
    pub align: u32,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct LinkedSymbol {
    pub name: String,
    pub binding: Binding,
    pub kind: SymbolType,
    pub section: Option<usize>,
    pub address: u32,
    pub size: u32,
}

/// A run of sections with the same permissions.
struct Segment {
    flags: u32,
    address: u32,
    /// Where the bytes that the file holds end, and where the zeros after them do.
    filled: u32,
    end: u32,
}

impl Executable {
    pub fn endian(&self) -> Endian {
        self.endian
    }

    /// The address of a symbol. An external one comes before a local one of the same name.
    pub fn address_of(&self, name: &str) -> Option<u32> {
        self.symbols.iter().rfind(|symbol| symbol.name == name).map(|symbol| symbol.address)
    }

    /// The bytes in all sections of a kind.
    pub fn size_of(&self, kind: SectionKind) -> u32 {
        self.sections
            .iter()
            .filter(|section| section.kind == kind)
            .map(|section| section.size)
            .sum()
    }

    /// Memory from address 0 to the end of the initialised data.
    pub fn image(&self) -> Vec<u8> {
        let mut image = Vec::new();
        for section in self.loaded().filter(|section| section.kind != SectionKind::Zeros) {
            image.resize(section.address as usize, 0);
            image.extend(&section.bytes);
        }
        image
    }

    pub(super) fn loaded(&self) -> impl Iterator<Item = &LinkedSection> {
        self.sections.iter().filter(|section| section.kind != SectionKind::Note && section.size > 0)
    }

    fn segments(&self) -> Vec<Segment> {
        let mut segments: Vec<Segment> = Vec::new();
        for &LinkedSection { kind, address, size, .. } in self.loaded() {
            let flags = match kind {
                SectionKind::Code => elf::PF_R | elf::PF_X,
                SectionKind::ReadOnly => elf::PF_R,
                _ => elf::PF_R | elf::PF_W,
            };
            if segments.last().is_none_or(|last| last.flags != flags) {
                segments.push(Segment { flags, address, filled: address, end: address });
            }
            let segment = segments.last_mut().expect("there is one now");
            segment.end = address + size;
            if kind != SectionKind::Zeros {
                segment.filled = segment.end;
            }
        }
        segments
    }

    /// The program as an ELF file. The loaded part is one copy of the memory image.
    pub fn to_elf(&self) -> Vec<u8> {
        const IMAGE_ALIGNMENT: usize = 16;
        let (segments, image) = (self.segments(), self.image());
        let mut file = Vec::new();
        let mut writer = Writer::new(elf_endian(self.endian), false, &mut file);

        // The writer takes two passes: everything is reserved, then written in the same order.
        writer.reserve_file_header();
        writer.reserve_program_headers(segments.len() as u32);
        let base = writer.reserve(image.len(), IMAGE_ALIGNMENT);
        let offset_of = |address: u32| (base + image.len().min(address as usize)) as u64;
        let placed: Vec<_> = self
            .sections
            .iter()
            .map(|section| {
                (section.size > 0).then(|| {
                    let offset = match section.kind {
                        SectionKind::Note => writer.reserve(section.bytes.len(), 4) as u64,
                        _ => offset_of(section.address),
                    };
                    (
                        writer.reserve_section_index(),
                        writer.add_section_name(section.name.as_bytes()),
                        offset,
                    )
                })
            })
            .collect();
        writer.reserve_null_symbol_index();
        let symbols: Vec<_> = self
            .symbols
            .iter()
            .map(|symbol| {
                let section = symbol.section.and_then(|number| placed[number]).map(|place| place.0);
                writer.reserve_symbol_index(section);
                Sym {
                    name: Some(writer.add_string(symbol.name.as_bytes())),
                    section,
                    st_info: symbol_info(symbol.binding, symbol.kind),
                    st_other: elf::STV_DEFAULT,
                    st_shndx: elf::SHN_ABS,
                    st_value: symbol.address.into(),
                    st_size: symbol.size.into(),
                }
            })
            .collect();
        reserve_symbol_table(&mut writer);
        writer.reserve_shstrtab_section_index();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();

        let header = FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type: elf::ET_EXEC,
            e_machine: ELF_MACHINE,
            e_entry: self.entry.into(),
            e_flags: self.flags,
        };
        writer.write_file_header(&header).expect("a vector grows");
        writer.write_align_program_headers();
        for segment in &segments {
            writer.write_program_header(&ProgramHeader {
                p_type: elf::PT_LOAD,
                p_flags: segment.flags,
                p_offset: offset_of(segment.address),
                p_vaddr: segment.address.into(),
                p_paddr: segment.address.into(),
                p_filesz: (segment.filled - segment.address).into(),
                p_memsz: (segment.end - segment.address).into(),
                p_align: 1,
            });
        }
        writer.write_align(IMAGE_ALIGNMENT);
        writer.write(&image);
        for section in self
            .sections
            .iter()
            .filter(|section| section.kind == SectionKind::Note && section.size > 0)
        {
            writer.write_align(4);
            writer.write(&section.bytes);
        }
        write_symbol_table(&mut writer, &symbols);
        writer.write_shstrtab();

        writer.write_null_section_header();
        for (section, place) in self.sections.iter().zip(placed) {
            let Some((_, name, sh_offset)) = place else { continue };
            writer.write_section_header(&SectionHeader {
                name: Some(name),
                sh_addr: section.address.into(),
                sh_offset,
                ..section_header(&section.name, section.kind, section.size, section.align)
            });
        }
        write_table_headers(&mut writer, &symbols);
        file
    }
}
