//! Translation phase 3 (C11 5.1.1.2): from text to preprocessing tokens.
//!
//! The automaton that logos builds from [`Kind`] finds each token. [`Lexer`] adds what an automaton
//! cannot know: the token's place, the space before it, and which characters an identifier may hold.

use std::sync::Arc;

use logos::Logos;
use memchr::memchr;

use crate::text::Text;
use crate::token::{Kind, Token, flag};
use crate::{Name, Names, Options, Position, Span, Standard};

pub struct Lexer {
    pub text: Arc<Text>,
    pub offset: usize,
    /// The position of the start of the text.
    base: u32,
    starts_line: bool,
    /// In assembly, `$` starts a register and is no part of an identifier.
    assembler: bool,
    /// `1'000` and `u8'a'` are single tokens.
    has_c23_tokens: bool,
}

impl Lexer {
    pub fn new(text: Arc<Text>, base: u32, options: &Options) -> Lexer {
        let assembler = options.assembler;
        let has_c23_tokens = options.standard.has(Standard::C23) && !assembler;
        Lexer { text, offset: 0, base, starts_line: true, assembler, has_c23_tokens }
    }

    /// The next token, which may be `Newline` or `End`.
    pub fn next(&mut self, names: &mut Names) -> Token {
        let (mut kind, start, mut end) = scan(self.text.bytes(), self.offset);
        if !self.has_c23_tokens {
            (kind, end) = match (kind, &self.text.bytes()[start..end]) {
                (Kind::Number, text) => (kind, memchr(b'\'', text).map_or(end, |at| start + at)),
                (Kind::Character, [b'u', b'8', ..]) => (Kind::Identifier, start + 2),
                _ => (kind, end),
            };
        }
        let mut flags = if start > self.offset { flag::SPACE_BEFORE } else { 0 };
        if std::mem::replace(&mut self.starts_line, kind == Kind::Newline) {
            flags |= flag::STARTS_LINE;
        }
        self.offset = end;
        let spelling = &self.text.bytes()[start..end];
        let name = match kind {
            Kind::Identifier if spelling.iter().any(|&byte| is_unusual(byte)) => {
                let (word, length) = unusual_identifier(spelling, self.assembler);
                self.offset = start + length;
                if word.is_empty() {
                    kind = Kind::Stray;
                }
                names.intern(if word.is_empty() { &spelling[..length] } else { word.as_bytes() })
            }
            Kind::Newline | Kind::End | Kind::UnclosedComment => Name::EMPTY,
            _ if spelling.len() == kind.spelling().len() => Name::EMPTY,
            _ => names.intern(spelling),
        };
        Token { kind, flags, name, span: self.span(start, self.offset) }
    }

    /// The kind and position of the next token on this line or a later one.
    pub fn peek(&self) -> (Kind, Position) {
        let mut offset = self.offset;
        loop {
            match scan(self.text.bytes(), offset) {
                (Kind::Newline, _, end) => offset = end,
                (kind, start, end) => return (kind, self.span(start, end).start),
            }
        }
    }

    /// Skips to the next line that starts with `#`. It also stops at the end, and at a comment
    /// without one.
    pub fn skip_to_directive(&mut self) {
        loop {
            let (kind, _, end) = scan(self.text.bytes(), self.offset);
            let is_directive = kind == Kind::Hash && self.starts_line;
            if is_directive || matches!(kind, Kind::End | Kind::UnclosedComment) {
                return;
            }
            self.starts_line = kind == Kind::Newline;
            self.offset = end;
        }
    }

    /// Reads `<name>` or `"name"` as a string, if one is next. No escape or comment works inside.
    pub fn header_name(&mut self, names: &mut Names) -> Option<Token> {
        let (_, start, _) = scan(self.text.bytes(), self.offset);
        let rest = &self.text.bytes()[start..];
        let closer = match rest.first()? {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let length = memchr(closer, &rest[1..memchr(b'\n', rest)?])? + 2;
        self.offset = start + length;
        Some(Token::new(Kind::String, names.intern(&rest[..length]), self.span(start, self.offset)))
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { start: Position(self.base + start as u32), end: Position(self.base + end as u32) }
    }
}

/// The kind of the one token that is spelled so, if there is one.
pub fn single_token(spelling: &[u8]) -> Option<Kind> {
    match scan(spelling, 0) {
        (Kind::End | Kind::UnclosedComment | Kind::UnclosedQuote, ..) => None,
        (kind, start, end) => (start == 0 && end == spelling.len()).then_some(kind),
    }
}

/// The kind, start and end of the first token from an offset on that is no comment.
pub fn scan(text: &[u8], offset: usize) -> (Kind, usize, usize) {
    let mut lexer = Kind::lexer(text);
    lexer.bump(offset);
    loop {
        match lexer.next() {
            Some(Ok(Kind::Comment)) => {}
            Some(Ok(kind)) => return (kind, lexer.span().start, lexer.span().end),
            Some(Err(())) => return (Kind::Stray, lexer.span().start, lexer.span().start + 1),
            None => return (Kind::End, text.len(), text.len()),
        }
    }
}

fn is_unusual(byte: u8) -> bool {
    byte == b'$' || byte == b'\\' || !byte.is_ascii()
}

/// The identifier at the start of some text, with each `\u` replaced by its character, and its
/// length in the text. If there is none, the length is that of the stray character.
fn unusual_identifier(text: &[u8], assembler: bool) -> (String, usize) {
    let mut word = String::new();
    let mut offset = 0;
    while offset < text.len() {
        let (character, length) = first_character(&text[offset..]);
        match character {
            Some('$') if !assembler => word.push('$'),
            Some(letter) if is_letter(letter) => word.push(letter),
            _ if offset == 0 => return (word, length),
            _ => break,
        }
        offset += length;
    }
    (word, offset)
}

/// A character in UTF-8 or as a universal character name, and the number of its bytes.
fn first_character(text: &[u8]) -> (Option<char>, usize) {
    let length = match text {
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        _ => {
            let chunk = text[..text.len().min(4)].utf8_chunks().next();
            let character = chunk.and_then(|chunk| chunk.valid().chars().next());
            return (character, character.map_or(1, char::len_utf8));
        }
    };
    let digits = text.get(2..length).and_then(|digits| str::from_utf8(digits).ok());
    let code = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    match code.and_then(char::from_u32) {
        Some(character) if !character.is_ascii() => (Some(character), length),
        _ => (None, 1),
    }
}

/// The characters of identifiers (Annex D.1), but for the invisible ones.
fn is_letter(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || matches!(character as u32,
            0x5f | 0xa8 | 0xaa | 0xaf | 0xb2..=0xb5 | 0xb7..=0xba | 0xbc..=0xbe | 0xc0..=0xd6
            | 0xd8..=0xf6 | 0xf8..=0x167f | 0x1681..=0x180d | 0x180f..=0x1fff | 0x203f..=0x2040
            | 0x2054 | 0x2070..=0x218f | 0x2460..=0x24ff | 0x2776..=0x2793 | 0x2c00..=0x2dff
            | 0x2e80..=0x2fff | 0x3004..=0x3007 | 0x3021..=0x302f | 0x3031..=0xd7ff
            | 0xf900..=0xfd3d | 0xfd40..=0xfdcf | 0xfdf0..=0xfe44 | 0xfe47..=0xfefe
            | 0xff10..=0xff19 | 0xff21..=0xff3a | 0xff41..=0xff5a | 0xff66..=0xfffc
            | 0x10000..=0xefffd)
}
