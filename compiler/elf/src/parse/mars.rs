//! What the MARS simulator spells in its own way: `.eqv`, lists of several lines, and macros
//! that end in `.end_macro`.

use super::argument::unquoted;
use super::cursor::{Cursor, Parsed, is_word_byte};
use super::{Label, Line, Parser, label};
use crate::source::{Statement, quoted_length};
use cpu0_isa::Reg;
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// The directives whose numbers may go on in the lines below.
pub(super) const LISTS: [&str; 5] = [".byte", ".half", ".word", ".float", ".double"];

/// The text with some of its words replaced. A `%` is part of the word after it, if `replace` wants.
fn replace_words(text: &[u8], mut replace: impl FnMut(&[u8]) -> Option<Vec<u8>>) -> Vec<u8> {
    let (mut result, mut rest) = (Vec::new(), text);
    while let [first, tail @ ..] = rest {
        let word = 1 + tail.iter().take_while(|&&byte| is_word_byte(byte)).count();
        let starts_word = is_word_byte(*first) || *first == b'%';
        let replacement = if starts_word { replace(&rest[..word]) } else { None };
        let is_taken_whole = is_word_byte(*first) || replacement.is_some();
        let length = if is_taken_whole { word } else { quoted_length(rest).unwrap_or(1) };
        result.extend(replacement.as_deref().unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    result
}

/// The parts of `a, b` or of `(a, b)`. Strings keep their quotes.
pub(super) fn list(text: &[u8]) -> Vec<&[u8]> {
    let inner = text.strip_prefix(b"(").and_then(|rest| rest.strip_suffix(b")")).unwrap_or(text);
    let ends = unquoted(inner).filter(|&at| inner[at] == b',').chain([inner.len()]);
    let mut start = 0;
    let parts = ends.map(|end| inner[std::mem::replace(&mut start, end + 1)..end].trim_ascii());
    parts.filter(|part| !part.is_empty()).collect()
}

/// A macro's body in the GNU style. The parameter `%a` is called `$a`, which no escape in a string
/// looks like, and each use of the macro gets labels of its own.
pub(super) fn translate_body(body: &[Rc<Statement>], parameters: &[&str]) -> Vec<Rc<Statement>> {
    let mut labels = FxHashSet::default();
    for statement in body {
        let mut cursor = Cursor::new(&statement.text);
        while let Some(Label::Named(name)) = label(&mut cursor) {
            labels.insert(name.into_bytes());
        }
    }
    let translate = |word: &[u8]| match word {
        [b'%', name @ ..] => {
            let is_it = |it: &&&str| it.as_bytes().strip_prefix(b"$") == Some(name);
            parameters.iter().find(is_it).map(|name| format!("\\{name}").into_bytes())
        }
        _ => labels.contains(word).then(|| [word, b"_M\\@"].concat()),
    };
    body.iter().map(|it| it.with_text(replace_words(&it.text, translate))).collect()
}

impl Parser<'_> {
    /// The statement with the text that `.eqv` has given to its words.
    pub(super) fn with_equivalents(&mut self, statement: &Rc<Statement>) -> Parsed<Rc<Statement>> {
        if self.equivalents.is_empty() || self.recording.is_some() {
            return Ok(statement.clone());
        }
        let mut verdict = Ok(());
        let text = replace_words(&statement.text, |word| {
            let text = self.equivalents.get(word).filter(|_| verdict.is_ok())?.clone();
            verdict = self.charge(text.len() as u64);
            Some(text)
        });
        verdict.map(|()| statement.with_text(text))
    }
}

impl Line<'_, '_> {
    /// The directive that a line of numbers belongs to. What follows a `;` may be meant as a comment.
    pub(super) fn continued_list(
        &self,
        start: Cursor<'_>,
        statement: &Statement,
    ) -> Option<&'static str> {
        let is_number = matches!(start.peek(), Some(b'0'..=b'9' | b'-' | b'\''));
        self.parser.open_list.filter(|_| is_number && statement.indent == 0)
    }

    /// `.eqv name[,] value`. An expression makes a symbol; anything else is replaced as text.
    pub(super) fn equivalent(&mut self) -> Parsed {
        let start = self.cursor;
        let name = self.cursor.name()?;
        let symbol = self.builder.names.intern(&name);
        if self.is_defined(symbol) || name.starts_with('$') && Reg::from_name(&name).is_some() {
            return Err(start.fault(format!("`{name}` is already defined")));
        }
        self.cursor.eat(",");
        let value = self.cursor;
        ensure!(!value.at_end(), "`.eqv` needs a name, and then what that stands for");
        let is_expression = !matches!(value.peek(), Some(b'"' | b'$'))
            && value.clone().word().is_none_or(|word| !super::instruction::is_mnemonic(word))
            && self.expression().is_ok()
            && self.cursor.at_end();
        self.cursor = value;
        if is_expression {
            return self.assign(symbol);
        }
        self.parser.equivalents.insert(name.into_bytes(), self.cursor.take_rest().to_vec());
        Ok(())
    }
}
