//! The calls that the optimiser replaced by their callees, as `-g` records them in `.cpu0.types`.
//!
//! Inlined code keeps its own lines. So the line of an address tells which callee it is part of, and
//! the records tell where that was called, though not which of several such calls this copy is for.

use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::elf::{File, printable};
use crate::variables::SECTION;
use crate::{Image, SourceLine};

/// Files go by their names without a folder.
#[derive(Clone, Debug)]
pub struct InlinedCall {
    /// The address of the function that holds the code now.
    pub function: u32,
    pub callee: String,
    file: String,
    lines: RangeInclusive<u32>,
    /// Where the call stood. The file has its folder if the line table knows one.
    pub site: SourceLine,
}

impl InlinedCall {
    /// Whether the line is one of the callee's.
    pub fn covers(&self, place: &SourceLine) -> bool {
        self.lines.contains(&place.line) && base_name(&place.file) == self.file
    }
}

impl Image {
    pub fn inlined_calls(&self) -> Vec<InlinedCall> {
        let paths = self.lines.rows().map(|(_, line)| &line.file).unique().collect_vec();
        let parse = |(function, [text]): (u32, [&[u8]; 1])| {
            let text = printable(text.strip_prefix(b"1 inlines ")?);
            let (numbers, callee, files) = text.splitn(3, ' ').next_tuple()?;
            let numbers = numbers.split(['-', ':']).map_while(|number| number.parse().ok());
            let ((first, last, line), (file, caller)) =
                (numbers.collect_tuple()?, files.split_once('/')?);
            let path = paths.iter().filter(|path| base_name(path) == caller).exactly_one();
            let site = SourceLine { file: path.map_or(caller.into(), |&path| path.clone()), line };
            Some(InlinedCall {
                function,
                callee: callee.into(),
                file: file.into(),
                lines: first..=last,
                site,
            })
        };
        let file = self.elf.as_ref().and_then(|bytes| File::parse(bytes).ok());
        file.iter().flat_map(|file| file.records(SECTION)).filter_map(parse).collect()
    }
}

fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
