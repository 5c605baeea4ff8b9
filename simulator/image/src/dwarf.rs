//! Reads DWARF's line programs into a [`LineTable`], with the text that `cpu0cc -g` stores.
//!
//! The programs are taken one after another from `.debug_line`, and not through the compilation
//! units, since assembly has a line program and no unit. Lines are a courtesy, so damage to them
//! does not keep a program from running: what can be read is kept.

use std::collections::BTreeMap;
use std::sync::Arc;

use cpu0_isa::Endian;
use gimli::{AttributeValue, Dwarf, EndianSlice, LineProgramHeader, RunTimeEndian, Section};
use object::read::elf::SectionHeader;

use crate::elf::{File, printable};
use crate::lines::{Row, Text};
use crate::{ADDRESS_LIMIT, Image, LineTable, SourceLine};

type Bytes<'a> = EndianSlice<'a, RunTimeEndian>;

/// A path is cut to this many bytes, so that a small file cannot ask for much memory.
const LONGEST_PATH: usize = 1024;

impl Image {
    /// The contents of the ELF file's section of that name.
    pub fn section(&self, name: &str) -> Option<&[u8]> {
        File::parse(self.elf.as_ref()?).ok()?.section(name)
    }

    /// The debugging information, which may be empty.
    pub fn dwarf(&self) -> Dwarf<Bytes<'_>> {
        dwarf(self.endian, |name| self.section(name))
    }
}

/// DWARF's sections, of which those that `section` lacks are empty.
fn dwarf<'a>(endian: Endian, section: impl Fn(&str) -> Option<&'a [u8]>) -> Dwarf<Bytes<'a>> {
    let endian = if endian == Endian::Big { RunTimeEndian::Big } else { RunTimeEndian::Little };
    let bytes = |name| EndianSlice::new(section(name).unwrap_or_default(), endian);
    let Ok(dwarf) = Dwarf::load(|id| Ok::<_, std::convert::Infallible>(bytes(id.name())));
    dwarf
}

impl<'a> File<'a> {
    fn section(&self, name: &str) -> Option<&'a [u8]> {
        let (_, section) = self.sections.section_by_name(self.order, name.as_bytes())?;
        section.data(self.order, self.bytes).ok()
    }

    pub(crate) fn lines(&self) -> LineTable {
        let dwarf = dwarf(self.endian(), |name| self.section(name));
        let mut stored = self.stored_sources();
        let (mut rows, mut texts, mut offset) = (Vec::new(), BTreeMap::new(), 0);
        while let Ok(program) =
            dwarf.debug_line.program(gimli::DebugLineOffset(offset), 4, None, None)
        {
            let header = program.header();
            let mut paths = paths(&dwarf, header);
            for (number, path) in paths.iter_mut().enumerate() {
                if let Some((path, text)) = path.as_mut().zip(stored.remove(&(offset, number))) {
                    file_text(path, Text::new(text), &mut texts);
                }
            }
            offset += usize::from(header.format().initial_length_size()) + header.unit_length();
            rows.extend(read_rows(program, &paths));
        }
        LineTable::new(rows, texts)
    }

    /// By the offset of a line program, and a file's number in that.
    fn stored_sources(&self) -> BTreeMap<(usize, usize), &'a [u8]> {
        let records = self.records(".debug_cpu0_sources").filter_map(|(table, [heading, text])| {
            let number = str::from_utf8(heading).ok()?.strip_prefix("1 ")?.parse().ok()?;
            Some(((table as usize, number), text))
        });
        records.collect()
    }

    /// The records of one of our own sections: each is an address and `N` strings.
    pub(crate) fn records<const N: usize>(
        &self,
        name: &str,
    ) -> impl Iterator<Item = (u32, [&'a [u8]; N])> {
        let (mut rest, endian) = (self.section(name).unwrap_or_default(), self.endian());
        std::iter::from_fn(move || {
            let address = endian.word(*rest.split_off(..4)?.first_chunk()?);
            let mut strings = [rest; N];
            for string in &mut strings {
                *string = rest.split_off(..rest.iter().position(|&byte| byte == 0)?)?;
                rest = &rest[1..];
            }
            Some((address, strings))
        })
    }
}

/// Files of one name may come from several folders or moments. A later one that differs is renamed.
fn file_text(path: &mut Arc<str>, text: Text, texts: &mut BTreeMap<Arc<str>, Text>) {
    if texts.get(path).is_some_and(|known| *known != text) {
        *path = format!("({})/{path}", texts.len() + 1).into();
    }
    texts.insert(path.clone(), text);
}

/// The sequences that are complete, and that describe code which the linker kept.
fn read_rows(program: gimli::IncompleteLineProgram<Bytes>, paths: &[Option<Arc<str>>]) -> Vec<Row> {
    let (mut rows, mut sequence) = (Vec::new(), Vec::<Row>::new());
    let mut machine = program.rows();
    while let Ok(Some((_, row))) = machine.next_row() {
        let address = row.address() as u32;
        // A row at the very end would claim whatever follows the sequence.
        while sequence.pop_if(|last| row.end_sequence() && last.0 == address).is_some() {}
        let file = paths.get(row.file_index() as usize).cloned().flatten();
        let line = row.line().filter(|_| !row.end_sequence()).map(|line| line.get() as u32);
        sequence.push((address, file.zip(line).map(|(file, line)| SourceLine { file, line })));
        if row.end_sequence() {
            let is_kept = sequence[0].0 < ADDRESS_LIMIT;
            rows.extend(sequence.drain(..).filter(|_| is_kept));
        }
    }
    rows
}

/// By file number. Folder 0 is the compiler's own, and a path in it stays relative.
fn paths(dwarf: &Dwarf<Bytes>, header: &LineProgramHeader<Bytes>) -> Vec<Option<Arc<str>>> {
    let text = |value: AttributeValue<Bytes>| {
        let bytes = match value {
            AttributeValue::String(bytes) => bytes.slice(),
            AttributeValue::DebugStrRef(offset) => dwarf.debug_str.reader().get(offset.0..)?,
            AttributeValue::DebugLineStrRef(at) => dwarf.debug_line_str.reader().get(at.0..)?,
            _ => return None,
        };
        bytes[..bytes.len().min(LONGEST_PATH)].split(|&byte| byte == 0).next().map(printable)
    };
    let path = |number| {
        let file = header.file(number)?;
        let name = text(file.path_name())?;
        Some(match file.directory(header).filter(|_| file.directory_index() != 0).and_then(text) {
            Some(folder) if !name.starts_with('/') => format!("{folder}/{name}").into(),
            _ => name.into(),
        })
    };
    (0..=header.file_names().len() as u64).map(path).collect()
}
