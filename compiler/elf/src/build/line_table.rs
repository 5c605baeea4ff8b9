//! Turns `.file` and `.loc` into a DWARF 4 line program, with one sequence a section.
//!
//! The table of a text's own lines comes with that text. A file that is only named is never read.

use super::{AssemblerOptions, Builder};
use crate::source::line_marker;
use crate::{Expr, Item, SOURCES_SECTION, SectionKind, mapped_path, source_record};
use std::collections::BTreeMap;

const MOST_FILES: u32 = 1 << 16;

// The parameters of special opcodes, which advance the address and the line in one byte.
const LINE_BASE: i64 = -5;
const LINE_RANGE: i64 = 14;
const OPCODE_BASE: i64 = 13;

const COPY: u8 = 1;
const ADVANCE_PC: u8 = 2;
const ADVANCE_LINE: u8 = 3;
const SET_FILE: u8 = 4;
const SET_COLUMN: u8 = 5;
const SET_ADDRESS: [u8; 3] = [0, 5, 2];
const END_SEQUENCE: [u8; 3] = [0, 1, 1];

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub offset: u32,
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Default)]
pub(crate) struct LineTable {
    files: BTreeMap<u32, String>,
    numbers: BTreeMap<String, u32>,
    rows: BTreeMap<usize, Vec<Row>>,
    /// The files that were read, by name.
    texts: BTreeMap<String, Vec<u8>>,
    prefix_map: Vec<(String, String)>,
}

impl LineTable {
    /// A table for the lines of the assembly text itself.
    pub fn of_text(options: &AssemblerOptions<'_>) -> LineTable {
        let texts = options.originals.iter().cloned().collect();
        LineTable { texts, prefix_map: options.prefix_map.to_vec(), ..LineTable::default() }
    }

    pub fn add_file(&mut self, number: u32, path: &str) -> Result<(), String> {
        ensure!(number <= MOST_FILES, "file numbers go up to {MOST_FILES}");
        self.numbers.insert(path.to_owned(), number);
        self.files.insert(number, mapped_path(path, &self.prefix_map).replace('\0', ""));
        Ok(())
    }

    pub fn add_row(&mut self, section: usize, row: Row) -> Result<(), String> {
        ensure!(self.files.contains_key(&row.file), "no `.file` has given number {}", row.file);
        self.rows.entry(section).or_default().push(row);
        Ok(())
    }

    /// The number of a file of assembly, which is added if it is new.
    pub fn own_file(&mut self, path: &str) -> Result<u32, String> {
        let known = self.numbers.get(path).copied();
        let number = self.files.len() as u32 + 1;
        known.map_or_else(|| self.add_file(number, path).map(|()| number), Ok)
    }

    /// DWARF 5 numbers files from 0, and version 4 cannot: that file goes after the others.
    fn number_of(&self, file: u32) -> u32 {
        if file == 0 { self.files.keys().next_back().map_or(1, |last| last + 1) } else { file }
    }

    /// The header after its two lengths and the version.
    fn header(&self) -> Vec<u8> {
        let mut bytes = vec![1, 1, 1, LINE_BASE as u8, LINE_RANGE as u8, OPCODE_BASE as u8];
        bytes.extend([0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1]); // Operands of the standard opcodes.
        bytes.push(0); // No folders: paths are given whole.
        let numbered = (1..self.number_of(0)).map(|number| self.files.get(&number));
        for path in numbered.chain(self.files.get(&0).map(Some)) {
            bytes.extend(path.filter(|path| !path.is_empty()).map_or("?", |path| path).bytes());
            bytes.extend([0; 4]); // The name's end; no folder, time or size.
        }
        bytes.push(0);
        bytes
    }

    /// A sequence after its start address.
    fn sequence(&self, rows: &[Row], end: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        let command =
            |opcode, operand: u32| [vec![opcode], unsigned_leb128(operand.into())].concat();
        let mut state = Row { offset: rows[0].offset, file: 1, line: 1, column: 0 };
        for &row in rows {
            if row.file != state.file {
                bytes.extend(command(SET_FILE, self.number_of(row.file)));
            }
            if row.column != state.column {
                bytes.extend(command(SET_COLUMN, row.column));
            }
            let lines = i64::from(row.line) - i64::from(state.line);
            let distance = row.offset - state.offset;
            let special = lines - LINE_BASE + LINE_RANGE * i64::from(distance) + OPCODE_BASE;
            match u8::try_from(special) {
                Ok(opcode) if (0..LINE_RANGE).contains(&(lines - LINE_BASE)) => bytes.push(opcode),
                _ => {
                    bytes.extend([ADVANCE_LINE].into_iter().chain(signed_leb128(lines)));
                    bytes.extend(command(ADVANCE_PC, distance).into_iter().chain([COPY]));
                }
            }
            state = row;
        }
        [bytes, command(ADVANCE_PC, end - state.offset), END_SEQUENCE.into()].concat()
    }
}

impl Builder {
    /// Notes a file that has been read. One with line markers is not what its rows count lines in.
    pub fn keep_source(&mut self, name: &str, file: &[u8]) {
        let Some(lines) = &mut self.own_lines else { return };
        let text = cpu0_text::decode(file);
        if !text.split(|&byte| byte == b'\n').any(|line| line_marker(line).is_some()) {
            lines.texts.entry(name.to_owned()).or_insert(text);
        }
    }

    pub(super) fn write_line_table(&mut self) -> Result<(), String> {
        let own = self.own_lines.take().filter(|_| self.lines.files.is_empty());
        let table = own.unwrap_or_else(|| std::mem::take(&mut self.lines));
        if table.files.is_empty() {
            return Ok(());
        }
        let header = table.header();
        let mut length = 2 + 4 + header.len();
        let mut program = Vec::new();
        for (&section, rows) in &table.rows {
            let start = self.label_at((section, rows[0].offset));
            let sequence = table.sequence(rows, self.object.sections[section].size);
            length += SET_ADDRESS.len() + 4 + sequence.len();
            program.extend([Item::Bytes(SET_ADDRESS.into()), Item::Integer(4, start.into())]);
            program.push(Item::Bytes(sequence));
        }
        let number = |size, value: usize| Item::Integer(size, Expr::Number(value as i64));
        let start = self.names.make_up(".");
        let mut items = vec![Item::Label(start), number(4, length), number(2, 4)];
        items.extend([number(4, header.len()), Item::Bytes(header)].into_iter().chain(program));
        self.push_aside(".debug_line", SectionKind::Note, &items)?;
        let texts = table.texts.iter();
        let used = texts.filter_map(|(name, text)| Some((*table.numbers.get(name)?, text)));
        let records =
            Vec::from_iter(used.flat_map(|(file, text)| source_record(start, file, text)));
        if records.is_empty() {
            return Ok(());
        }
        self.push_aside(SOURCES_SECTION, SectionKind::Note, &records)
    }
}

/// DWARF's variable-length encoding: seven bits a byte, the lowest first.
pub(crate) fn unsigned_leb128(value: i64) -> Vec<u8> {
    let mut bytes = Vec::new();
    gimli::leb128::write::unsigned(&mut bytes, value as u64).expect("a vector grows");
    bytes
}

pub(crate) fn signed_leb128(value: i64) -> Vec<u8> {
    let mut bytes = Vec::new();
    gimli::leb128::write::signed(&mut bytes, value).expect("a vector grows");
    bytes
}
