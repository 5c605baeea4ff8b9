//! From an address to the line of source that it was compiled from.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    /// A path by which the file can be opened, as far as the executable knows.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
}

/// Each row holds from its address up to that of the next row.
#[derive(Clone, Debug, Default)]
pub struct LineTable {
    rows: Vec<(u32, Option<SourceLine>)>,
}

impl LineTable {
    /// A row without a line ends a sequence. Of rows at one address, the last with a line holds.
    pub fn new(mut rows: Vec<(u32, Option<SourceLine>)>) -> LineTable {
        rows.sort_by_key(|(address, line)| (*address, line.is_some()));
        LineTable { rows }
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
