//! From an address to the line of source that it was compiled from, and to that line's text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::spelling::Spelling;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    /// The executable's own word, which must not be trusted to name a file that may be opened.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
}

pub(crate) type Row = (u32, Option<SourceLine>);

/// Each row holds from its address up to that of the next row.
#[derive(Clone, Debug, Default)]
pub struct LineTable {
    rows: Vec<Row>,
    texts: BTreeMap<Arc<str>, Text>,
}

/// A source file, with no control character but tabs and line ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Text {
    contents: String,
    line_ends: Vec<u32>,
    /// Worked out when it is first asked for.
    spelling: OnceLock<Spelling>,
}

impl SourceLine {
    pub fn is_assembly(&self) -> bool {
        [".s", ".S", ".sx", ".asm", ".inc"].iter().any(|ending| self.file.ends_with(ending))
    }
}

impl Text {
    pub fn new(file: &[u8]) -> Text {
        let is_harmful = |c: char| c.is_control() && c != '\t' && c != '\n';
        let mut contents = cpu0_text::decode_lossy(file).replace(is_harmful, " ");
        contents.extend((!contents.ends_with('\n')).then_some('\n'));
        let line_ends = contents.match_indices('\n').map(|(end, _)| end as u32).collect();
        Text { contents, line_ends, spelling: OnceLock::new() }
    }
}

impl LineTable {
    /// A row without a line ends a sequence. Of rows at one address, the last with a line holds.
    pub(crate) fn new(mut rows: Vec<Row>, texts: BTreeMap<Arc<str>, Text>) -> LineTable {
        rows.sort_by_key(|(address, line)| (*address, line.is_some()));
        LineTable { rows, texts }
    }

    /// The text of a line, if the executable holds its file or that has been supplied.
    pub fn text(&self, place: &SourceLine) -> Option<&str> {
        let Text { contents, line_ends, .. } = self.texts.get(&place.file)?;
        let end = *line_ends.get(place.line.checked_sub(1)? as usize)?;
        contents[..end as usize].rsplit('\n').next()
    }

    pub(crate) fn spelling(&self, place: &SourceLine) -> Option<&Spelling> {
        let text = self.texts.get(&place.file)?;
        Some(text.spelling.get_or_init(|| Spelling::of_file(&text.contents)))
    }

    /// Asks `read` for each file that the executable names but does not hold.
    pub fn supply_texts(&mut self, mut read: impl FnMut(&str) -> Option<Vec<u8>>) {
        let names: BTreeSet<_> = self.rows().map(|(_, line)| line.file.clone()).collect();
        for name in names {
            if !self.texts.contains_key(&name)
                && let Some(file) = read(&name)
            {
                self.texts.insert(name, Text::new(&file));
            }
        }
    }

    pub fn at(&self, address: u32) -> Option<&SourceLine> {
        let after = self.rows.partition_point(|row| row.0 <= address);
        self.rows[..after].last()?.1.as_ref()
    }

    /// Where the row after the first one at `address` starts, which may be there too.
    pub fn second_row_from(&self, address: u32) -> Option<u32> {
        let first = self.rows.partition_point(|row| (row.0, row.1.is_some()) < (address, true));
        self.rows.get(first + 1).map(|row| row.0)
    }

    /// The first address of each row that has a line, in rising order.
    pub fn rows(&self) -> impl Iterator<Item = (u32, &SourceLine)> {
        self.rows.iter().filter_map(|(address, line)| Some((*address, line.as_ref()?)))
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
