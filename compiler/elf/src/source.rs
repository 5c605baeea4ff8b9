//! Cuts text into statements, without their comments.
//!
//! Text is bytes, so that strings and comments may be in any encoding.

use crate::Place;
use std::rc::Rc;

/// One statement: labels, then an instruction, a directive or a use of a macro.
#[derive(Debug)]
pub(crate) struct Statement {
    pub file: Rc<str>,
    pub line: u32,
    /// How many bytes of its line come before the text.
    pub indent: u32,
    pub text: Vec<u8>,
}

impl Statement {
    /// Other text that is to be blamed on the same place.
    pub fn with_text(&self, text: Vec<u8>) -> Rc<Statement> {
        Rc::new(Statement { text, file: self.file.clone(), ..*self })
    }
}

/// A place in a statement, kept for errors that are found later.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub statement: Rc<Statement>,
    pub offset: usize,
}

impl Origin {
    pub fn place(&self) -> Place {
        let Statement { file, line, indent, text } = &*self.statement;
        Place {
            file: file.to_string(),
            line: *line,
            column: indent + self.offset as u32 + 1,
            text: " ".repeat(*indent as usize) + String::from_utf8_lossy(text).trim_end(),
        }
    }
}

/// The statements of `source`, and whether it ends inside a comment.
pub(crate) fn split(file: &str, first_line: u32, source: &[u8]) -> (Vec<Rc<Statement>>, bool) {
    let mut splitter = Splitter { file: file.into(), line: first_line, ..Splitter::default() };
    for line in cpu0_text::decode(source).split(|&byte| byte == b'\n') {
        match line_marker(line).filter(|_| !splitter.in_comment) {
            Some((number, file)) => (splitter.line, splitter.file) = (number, file.into()),
            None => splitter.split_line(line),
        }
    }
    (splitter.statements, splitter.in_comment)
}

/// Reads the preprocessor's `# 12 "file"`.
pub(crate) fn line_marker(line: &[u8]) -> Option<(u32, String)> {
    let rest = str::from_utf8(line.strip_prefix(b"# ")?).ok()?;
    let (number, rest) = rest.split_once(" \"")?;
    let (file, flags) = rest.rsplit_once('"')?;
    let is_marker = flags.bytes().all(|byte| byte == b' ' || byte.is_ascii_digit());
    is_marker.then_some((number.parse().ok()?, file.replace("\\\\", "\\")))
}

#[derive(Default)]
struct Splitter {
    file: Rc<str>,
    line: u32,
    in_comment: bool,
    statements: Vec<Rc<Statement>>,
}

impl Splitter {
    fn split_line(&mut self, line: &[u8]) {
        let (mut text, mut at) = (Vec::new(), 0);
        while at < line.len() {
            let rest = &line[at..];
            let (length, is_blank) = match rest {
                [b'*', b'/', ..] if self.in_comment => {
                    self.in_comment = false;
                    (2, true)
                }
                _ if self.in_comment => (1, true),
                [b'/', b'*', ..] => {
                    self.in_comment = true;
                    (2, true)
                }
                // A no-break space, as in text copied from a web page.
                [0xc2, 0xa0, ..] => (2, true),
                [b'#', ..] | [b'/', b'/', ..] => break,
                [b';', ..] => {
                    self.end_statement(std::mem::take(&mut text), at);
                    at += 1;
                    continue;
                }
                _ => (quoted_length(rest).unwrap_or(1), false),
            };
            // A comment becomes spaces, which keeps the columns.
            text.extend(rest[..length].iter().map(|&byte| if is_blank { b' ' } else { byte }));
            at += length;
        }
        self.end_statement(text, at);
        self.line = self.line.saturating_add(1);
    }

    fn end_statement(&mut self, text: Vec<u8>, end: usize) {
        if !text.trim_ascii().is_empty() {
            let (file, indent) = (self.file.clone(), (end - text.len()) as u32);
            self.statements.push(Rc::new(Statement { file, line: self.line, indent, text }));
        }
    }
}

/// The length of the string or character constant that `text` starts with, if it does.
pub(crate) fn quoted_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'\'', b'\\', _, b'\'', ..] => Some(4),
        [b'\'', _, b'\'', ..] | [b'\'', b'\\', _, ..] => Some(3),
        [b'\'', _, ..] => Some(2),
        [b'"', ..] => {
            let mut at = 1;
            while at < text.len() && text[at] != b'"' {
                at += if text[at] == b'\\' { 2 } else { 1 };
            }
            Some(text.len().min(at + 1))
        }
        _ => None,
    }
}
