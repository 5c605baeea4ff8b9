//! The output of `-E`. Reading it again gives the same tokens, on the same lines of the same files.

use std::io::Write;

use super::Pragma;
use crate::lexer::scan;
use crate::token::{Kind, Token, flag};
use crate::{Position, Preprocessed};

/// A gap of up to this many lines is left blank, and a longer one gets a marker.
const BLANK_LINES: u32 = 8;

impl Preprocessed {
    /// The output of `-E`, with `# 12 "file"` markers unless it is for `-P`.
    pub fn to_text(&self, line_markers: bool) -> Vec<u8> {
        let (text, file, line, previous) = Default::default();
        let mut printer = Printer { unit: self, line_markers, text, file, line, previous };
        printer.move_to(Position::FIRST);
        let mut pragmas = self.pragmas.iter().peekable();
        for (index, &token) in self.tokens.iter().enumerate() {
            while let Some(pragma) = pragmas.next_if(|pragma| pragma.before_token == index) {
                printer.pragma(pragma);
            }
            printer.token(token);
        }
        pragmas.for_each(|pragma| printer.pragma(pragma));
        printer.end_line();
        printer.text
    }

    /// The output of `-E -dM`: a `#define` for each macro in force at the end, sorted by name.
    pub fn macro_definitions(&self) -> Vec<u8> {
        let mut macros: Vec<_> = self.macros.iter().filter(|entry| !entry.1.is_builtin).collect();
        macros.sort_by_key(|&(name, _)| self.names.bytes(name));
        let mut text = Vec::new();
        for (_, definition) in macros {
            let Some((inclusion, start)) = self.sources.find(definition.name_span.start) else {
                continue;
            };
            text.extend_from_slice(b"#define ");
            let source = inclusion.text.bytes();
            let mut offset = start;
            while let (kind, start, end) = scan(source, offset)
                && !matches!(kind, Kind::Newline | Kind::End)
            {
                if start > offset {
                    text.push(b' ');
                }
                text.extend_from_slice(&source[start..end]);
                offset = end;
            }
            text.push(b'\n');
        }
        text
    }
}

struct Printer<'a> {
    unit: &'a Preprocessed,
    line_markers: bool,
    text: Vec<u8>,
    /// Where a reader of the text so far would think itself to be.
    file: &'a str,
    line: u32,
    /// The last token, unless the line is empty.
    previous: Option<Token>,
}

impl Printer<'_> {
    fn token(&mut self, token: Token) {
        let names = &self.unit.names;
        match self.previous {
            Some(previous) if !token.has(flag::STARTS_LINE) => {
                if token.has(flag::SPACE_BEFORE) || self.would_join(previous, token) {
                    self.text.push(b' ');
                }
            }
            _ => {
                let column = self.move_to(token.span.start);
                let indent = if token.has(flag::STARTS_LINE) { column - 1 } else { 0 };
                self.text.resize(self.text.len() + indent as usize, b' ');
            }
        }
        match (token.kind, token.spelling(names)) {
            (Kind::Embedded, [first, rest @ ..]) => {
                _ = write!(self.text, "{first}");
                rest.iter().for_each(|byte| _ = write!(self.text, ",{byte}"));
            }
            (_, spelling) => self.text.extend_from_slice(spelling),
        }
        self.previous = Some(token);
    }

    /// Whether two tokens that a macro brought together would read as others without a space.
    fn would_join(&self, left: Token, right: Token) -> bool {
        let names = &self.unit.names;
        let (first, second) = (left.spelling(names), right.spelling(names));
        match (left.kind, right.kind) {
            (Kind::Stray | Kind::String | Kind::Character, _) | (_, Kind::Stray) => false,
            (Kind::Embedded, _) | (_, Kind::Embedded) => false,
            (Kind::Dot, Kind::Dot) => true,
            _ => !matches!(scan(&[first, second].concat(), 0), (_, 0, end) if end == first.len()),
        }
    }

    fn pragma(&mut self, pragma: &Pragma) {
        self.move_to(pragma.span.start);
        self.text.extend_from_slice(b"#pragma ");
        self.text.extend_from_slice(&pragma.text);
        self.text.push(b'\n');
        self.line = self.line.saturating_add(1);
    }

    fn end_line(&mut self) {
        if self.previous.take().is_some() {
            self.text.push(b'\n');
            self.line = self.line.saturating_add(1);
        }
    }

    /// Starts a line that counts as that of a position, and returns the position's column.
    fn move_to(&mut self, position: Position) -> u32 {
        self.end_line();
        let sources = &self.unit.sources;
        let Some(at) = sources.location(position) else { return 1 };
        if self.line_markers {
            match at.line.checked_sub(self.line) {
                Some(gap) if gap <= BLANK_LINES && at.file == self.file => {
                    self.text.resize(self.text.len() + gap as usize, b'\n');
                }
                _ => {
                    let is_system = sources.is_in_system_header(sources.outside_macros(position));
                    let flags = if is_system { " 3" } else { "" };
                    _ = writeln!(self.text, "# {} {}{flags}", at.line, string_literal(at.file));
                }
            }
        }
        (self.file, self.line) = (at.file, at.line);
        at.column
    }
}

pub fn string_literal(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            _ if character.is_ascii_control() => literal += &format!("\\{:03o}", character as u32),
            _ => literal.push(character),
        }
    }
    literal + "\""
}
