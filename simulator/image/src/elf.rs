//! Reads ELF files, trusting none of their numbers.

use cpu0_isa::{Abi, Cpu, ELF_FLAG_CPU032I, ELF_FLAG_S32, ELF_MACHINE, Endian, Opcodes};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{Endianness, elf};

use crate::{ADDRESS_LIMIT, Image, LoadError, Segment, Symbol, SymbolKind, Symbols};

type Header = elf::FileHeader32<Endianness>;

/// A Cpu0 ELF file of any type, whose header, section table and symbol table are sound.
pub(crate) struct File<'a> {
    pub bytes: &'a [u8],
    pub header: &'a Header,
    pub order: Endianness,
    pub sections: SectionTable<'a, Header>,
    pub symbols: SymbolTable<'a, Header>,
}

impl Image {
    /// Reads an ELF executable.
    pub fn from_elf(bytes: &[u8]) -> Result<Image, LoadError> {
        let file = File::parse(bytes)?;
        let cause = match file.header.e_type(file.order) {
            elf::ET_EXEC | elf::ET_DYN => return file.image(),
            elf::ET_REL => "this is an object file; link it first, as in `cpu0cc FILE.o --run`",
            other => &format!("ELF type {other} is not that of an executable"),
        };
        Err(LoadError::new(cause))
    }
}

impl From<object::Error> for LoadError {
    fn from(error: object::Error) -> LoadError {
        LoadError::new(format!("the ELF file is truncated or corrupt ({error})"))
    }
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<File<'a>, LoadError> {
        if !crate::is_elf(bytes) {
            let cause = if bytes.is_empty() { "the file is empty" } else { "not an ELF file" };
            return Err(LoadError::new(cause));
        }
        if bytes.get(4) == Some(&elf::ELFCLASS64) {
            return Err(LoadError::new("a 64-bit ELF file is not for Cpu0"));
        }
        let header = Header::parse(bytes)?;
        let order = header.endian()?;
        let machine = header.e_machine(order);
        if machine != ELF_MACHINE {
            let cause = format!("the file is for ELF machine {machine}, and Cpu0 is {ELF_MACHINE}");
            return Err(LoadError::new(cause));
        }
        let sections = header.sections(order, bytes)?;
        for section in sections.iter() {
            section.data(order, bytes)?;
        }
        let symbols = sections.symbols(order, bytes, elf::SHT_SYMTAB)?;
        Ok(File { bytes, header, order, sections, symbols })
    }

    pub fn endian(&self) -> Endian {
        if self.order == Endianness::Big { Endian::Big } else { Endian::Little }
    }

    pub fn cpu(&self) -> Cpu {
        match self.header.e_flags(self.order) & ELF_FLAG_CPU032I {
            0 => Cpu::Cpu032II,
            _ => Cpu::Cpu032I,
        }
    }

    pub fn opcodes(&self) -> Opcodes {
        Opcodes::from_elf_flags(self.header.e_flags(self.order))
    }

    fn image(&self) -> Result<Image, LoadError> {
        let (segments, entry) = (self.segments()?, self.header.e_entry(self.order));
        let holds_entry = |it: &Segment| it.is_executable && it.range().contains(&entry);
        if !entry.is_multiple_of(4) || !segments.iter().any(holds_entry) {
            let cause =
                format!("the entry point {entry:#x} is not a word of an executable segment");
            return Err(LoadError::new(cause));
        }
        let symbols = self.defined_symbols()?.into_iter().map(|(_, symbol)| symbol).collect();
        let image = Image {
            endian: self.endian(),
            cpu: self.cpu(),
            opcodes: self.opcodes(),
            abi: if self.header.e_flags(self.order) & ELF_FLAG_S32 == 0 {
                Abi::O32
            } else {
                Abi::S32
            },
            entry,
            segments,
            symbols: Symbols::new(symbols),
            lines: self.lines(),
            declarations: self.declarations(),
            elf: Some(self.bytes.to_vec()),
        };
        Ok(image.with_routines())
    }

    fn segments(&self) -> Result<Vec<Segment>, LoadError> {
        let order = self.order;
        let mut headers = Vec::new();
        for header in self.header.program_headers(order, self.bytes)? {
            match header.p_type(order) {
                elf::PT_LOAD if header.p_memsz(order) > 0 => headers.push(header),
                elf::PT_INTERP => return Err(LoadError::new("dynamic linking is not supported")),
                _ => {}
            }
        }
        if headers.is_empty() {
            return Err(LoadError::new("the executable has no segment to load"));
        }
        headers.sort_by_key(|header| header.p_vaddr(order));
        let mut segments: Vec<Segment> = Vec::new();
        for header in headers {
            let (address, size) = (header.p_vaddr(order), header.p_memsz(order));
            let complain =
                |what: &str| LoadError::new(format!("the segment at {address:#x} {what}"));
            let Ok(bytes) = header.data(order, self.bytes) else {
                return Err(complain("lies beyond the end of the truncated file"));
            };
            if bytes.len() > size as usize {
                return Err(complain("is larger in the file than in memory"));
            }
            if address.checked_add(size).is_none_or(|end| end > ADDRESS_LIMIT) {
                return Err(complain("reaches the negative addresses, where the machine halts"));
            }
            if let Some(earlier) = segments.last().filter(|earlier| earlier.range().end > address) {
                return Err(complain(&format!("overlaps the one at {:#x}", earlier.address)));
            }
            segments.push(Segment {
                address,
                bytes: bytes.to_vec(),
                size,
                is_writable: header.p_flags(order) & elf::PF_W != 0,
                is_executable: header.p_flags(order) & elf::PF_X != 0,
            });
        }
        Ok(segments)
    }

    /// The named symbols that the file defines, each with the index of its section.
    pub fn defined_symbols(&self) -> Result<Vec<(usize, Symbol)>, LoadError> {
        let mut symbols = Vec::new();
        for symbol in self.symbols.iter() {
            let section = symbol.st_shndx(self.order);
            let kind = match symbol.st_type() {
                _ if section == elf::SHN_UNDEF => continue,
                elf::STT_FUNC => SymbolKind::Function,
                elf::STT_OBJECT => SymbolKind::Object,
                elf::STT_NOTYPE if section == elf::SHN_ABS => SymbolKind::Absolute,
                elf::STT_NOTYPE => SymbolKind::Label,
                _ => continue,
            };
            let name = printable(self.symbols.symbol_name(self.order, symbol)?);
            if !name.is_empty() {
                let (address, size) = (symbol.st_value(self.order), symbol.st_size(self.order));
                let (is_global, readable_name) = (!symbol.is_local(), cpu0_text::demangle(&name));
                let symbol = Symbol { name, readable_name, address, size, kind, is_global };
                symbols.push((usize::from(section), symbol));
            }
        }
        Ok(symbols)
    }
}

/// A name from a file, which can neither break a line nor command a terminal.
pub fn printable(name: &[u8]) -> String {
    String::from_utf8_lossy(name).replace(char::is_control, "\u{fffd}")
}
