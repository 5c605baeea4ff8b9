//! Places in the source, and the map that explains them.
//!
//! As in clang, a [`Position`] is one number in a space that all the text shares. Each *inclusion* of
//! a file takes a range of the lower half, so a position knows its include trail. Each *expansion* of
//! a macro takes a range of the upper half as long as the macro's body, so a position there knows both
//! where its token was spelled and where the macro was called. Arguments keep their own positions.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::diagnostic::message::Severity;
use crate::text::Text;

const FIRST_EXPANDED: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position(pub(crate) u32);

impl Position {
    /// The start of the main file. Position 0 is nowhere.
    pub(crate) const FIRST: Position = Position(1);

    /// The span of the one character here.
    pub fn span(self) -> Span {
        Span { start: self, end: Position(self.0 + 1) }
    }

    /// Whether the token here came from the body of a macro.
    pub fn is_from_macro(self) -> bool {
        self.0 >= FIRST_EXPANDED
    }
}

/// A stretch of source. Its ends may lie in different macro expansions. The default span is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

impl Span {
    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The position of the last character.
    pub fn last(self) -> Position {
        Position(self.end.0.saturating_sub(1))
    }

    /// The span of the character after this one.
    pub(crate) fn after(self) -> Span {
        self.end.span()
    }
}

/// A place as the user counts it: from 1, in bytes, and obeying `#line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

/// One reading of a file.
pub(crate) struct Inclusion {
    pub name: Arc<str>,
    pub text: Arc<Text>,
    pub start: u32,
    pub included_at: Option<Position>,
    /// From this offset on, the file is a system header.
    pub system_from: Option<usize>,
    pub renumberings: Vec<Renumbering>,
}

impl Inclusion {
    /// The last `#line` directive before an offset.
    fn renumbering(&self, offset: usize) -> Option<&Renumbering> {
        let is_earlier =
            |change: &Renumbering| change.first_line_index <= self.text.line_index(offset);
        self.renumberings[..self.renumberings.partition_point(is_earlier)].last()
    }
}

/// The effect of a `#line` directive.
pub(crate) struct Renumbering {
    pub first_line_index: usize,
    pub line: u32,
    pub name: Arc<str>,
    pub is_system: bool,
}

pub(crate) struct Expansion {
    start: u32,
    /// Where the macro's body is spelled.
    body: Position,
    /// The macro's name where it was called.
    pub call: Span,
}

#[derive(Default)]
pub struct SourceMap {
    pub(crate) inclusions: Vec<Inclusion>,
    expansions: Vec<Expansion>,
    expanded_length: u32,
    /// The `#pragma GCC diagnostic` directives, in the order read.
    pub(crate) warning_pragmas: Vec<WarningPragma>,
    /// Where the tokens start that an `__extension__` governs.
    pub(crate) extensions: FxHashSet<Position>,
}

impl SourceMap {
    /// Where a position is. One from a macro's body counts as the place where the macro was called.
    pub fn location(&self, position: Position) -> Option<Location<'_>> {
        let (inclusion, offset) = self.find(self.outside_macros(position))?;
        let index = inclusion.text.line_index(offset);
        let column = (offset - inclusion.text.line_range(index).start) as u32 + 1;
        Some(match inclusion.renumbering(offset) {
            Some(change) => {
                let line = change.line.saturating_add((index - change.first_line_index) as u32);
                Location { file: &change.name, line, column }
            }
            None => Location { file: &inclusion.name, line: index as u32 + 1, column },
        })
    }

    /// The name and text of each file that was read, with every line at the number that
    /// [`SourceMap::location`] gives it. A number that `#line` gives to different lines has none.
    pub fn texts(&self) -> Vec<(String, Vec<u8>)> {
        const LAST_LINE: u32 = 1 << 22;
        let mut files: BTreeMap<&str, BTreeMap<u32, &[u8]>> =
            self.inclusions.iter().map(|read| (&*read.name, BTreeMap::new())).collect();
        for Inclusion { text, start, .. } in &self.inclusions {
            for index in 0..text.line_index(text.bytes().len()) {
                let range = text.line_range(index);
                if let Some(place) = self.location(Position(start + range.start as u32))
                    && let Some(lines) =
                        files.get_mut(place.file).filter(|_| place.line <= LAST_LINE)
                {
                    let line = &text.bytes()[range];
                    let known = lines.entry(place.line).or_insert(line);
                    *known = if *known == line { line } else { b"" };
                }
            }
        }
        let join = |lines: BTreeMap<u32, &[u8]>| {
            let numbers = 1..=lines.keys().next_back().copied().unwrap_or(0);
            let lines = numbers.map(|number| lines.get(&number).copied().unwrap_or_default());
            lines.flat_map(|line| line.iter().chain(b"\n")).copied().collect()
        };
        files.into_iter().map(|(name, lines)| (name.to_owned(), join(lines))).collect()
    }

    /// The text from where the token at a position is spelled to the end of that file.
    pub fn text_from(&self, position: Position) -> &[u8] {
        self.find(self.spelling(position))
            .map_or(&[], |(inclusion, offset)| &inclusion.text.bytes()[offset..])
    }

    /// Whether the token at a position was spelled in a system header, or in one of its macros.
    pub fn is_in_system_header(&self, position: Position) -> bool {
        self.find(self.spelling(position)).is_some_and(|(inclusion, offset)| {
            inclusion.system_from.is_some_and(|from| from <= offset)
                || inclusion.renumbering(offset).is_some_and(|change| change.is_system)
        })
    }

    /// The position at which the next inclusion starts. The limit on the size of the source keeps
    /// it in the lower half.
    pub(crate) fn next_start(&self) -> u32 {
        // Each file has a position for its end.
        let after = |last: &Inclusion| last.start + last.text.bytes().len() as u32 + 1;
        self.inclusions.last().map_or(Position::FIRST.0, after)
    }

    /// Records an expansion, and returns what to add to a position in the body to get its position
    /// in this expansion. Returns `None` if the positions have run out.
    pub(crate) fn add_expansion(&mut self, body: Span, call: Span) -> Option<u32> {
        let start = FIRST_EXPANDED + self.expanded_length;
        let end = start.checked_add(body.end.0 - body.start.0 + 2)?;
        self.expanded_length = end - FIRST_EXPANDED;
        self.expansions.push(Expansion { start, body: body.start, call });
        Some(start - body.start.0)
    }

    pub(crate) fn expansion(&self, position: Position) -> Option<&Expansion> {
        if !position.is_from_macro() {
            return None;
        }
        let count = self.expansions.partition_point(|expansion| expansion.start <= position.0);
        self.expansions[..count].last()
    }

    /// The position in a file at which a token's text stands.
    pub(crate) fn spelling(&self, position: Position) -> Position {
        self.expansion(position)
            .map_or(position, |found| Position(found.body.0 + (position.0 - found.start)))
    }

    /// The position of the outermost macro call that produced a token, or the token's own.
    pub(crate) fn outside_macros(&self, position: Position) -> Position {
        self.outermost(position.span()).start
    }

    /// The name of the outermost macro call that produced a span, or the span itself.
    pub(crate) fn outermost(&self, mut span: Span) -> Span {
        while let Some(expansion) = self.expansion(span.start) {
            span = expansion.call;
        }
        span
    }

    /// The inclusion that holds a position outside macros, and the offset in its text.
    pub(crate) fn find(&self, position: Position) -> Option<(&Inclusion, usize)> {
        let count = self.inclusions.partition_point(|inclusion| inclusion.start <= position.0);
        let inclusion = self.inclusions[..count].last()?;
        let offset = (position.0 - inclusion.start) as usize;
        Some((inclusion, offset.min(inclusion.text.bytes().len())))
    }

    /// The `#include` directives that led to a position, innermost first.
    pub(crate) fn include_trail(&self, position: Position) -> impl Iterator<Item = Position> {
        let includer = |position: &Position| self.find(*position)?.0.included_at;
        std::iter::successors(includer(&self.outside_macros(position)), includer)
    }
}

/// A `#pragma GCC diagnostic`.
pub(crate) struct WarningPragma {
    pub position: Position,
    pub kind: WarningPragmaKind,
}

pub(crate) enum WarningPragmaKind {
    Push,
    Pop,
    /// A severity of `None` is `ignored`.
    Set {
        name: String,
        severity: Option<Severity>,
    },
}
