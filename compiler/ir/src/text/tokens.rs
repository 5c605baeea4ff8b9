//! Cuts IR text into tokens, and offers the small steps that both parsers take.
//!
//! Line ends are white space, but each token knows whether it opens a line: that is how labels
//! and definitions can be found ahead of their place.

use super::ParseError;
use super::names::is_name_byte;
use crate::{Location, Type};

pub(super) type Parsed<T> = Result<T, ParseError>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a label or a number.
    Word(String),
    String(Vec<u8>),
    /// `%`, `@` or `$`, and what it names.
    Name(char, String),
    Punctuation(char),
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) opens_line: bool,
    line: u32,
    column: u32,
}

impl Token {
    pub(super) fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError { line: self.line, column: self.column, message: message.into() }
    }
}

/// A cursor in a list of tokens that ends with [`Kind::End`].
pub(super) struct Tokens {
    pub(super) all: Vec<Token>,
    pub(super) position: usize,
}

/// Reads one token from the start of `rest`, and steps past it.
fn scan(rest: &mut &[u8]) -> Result<Kind, &'static str> {
    let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let first = rest[0];
    if first == b'"' {
        return scan_string(rest).map(Kind::String);
    }
    if is_name_byte(first) || first == b'-' {
        return Ok(Kind::Word(lossy(scan_word(rest))));
    }
    *rest = &rest[1..];
    match (first, rest.first()) {
        (b'%' | b'@' | b'$', Some(b'"')) => {
            Ok(Kind::Name(first.into(), lossy(&scan_string(rest)?)))
        }
        (b'%' | b'@' | b'$', Some(&next)) if is_name_byte(next) => {
            Ok(Kind::Name(first.into(), lossy(scan_word(rest))))
        }
        (b'%' | b'@' | b'$', _) => Err("a name must follow this sign"),
        _ if b"(){}[],:=+!".contains(&first) => Ok(Kind::Punctuation(first.into())),
        _ => Err("this character has no meaning here"),
    }
}

fn scan_word<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let length = rest.iter().take_while(|&&byte| is_name_byte(byte) || byte == b'-').count();
    let word;
    (word, *rest) = rest.split_at(length);
    word
}

fn scan_string(rest: &mut &[u8]) -> Result<Vec<u8>, &'static str> {
    let mut bytes = Vec::new();
    let digit =
        |byte: u8| char::from(byte).to_digit(16).ok_or("two hexadecimal digits must follow a '\\'");
    *rest = &rest[1..];
    loop {
        let (byte, length) = match **rest {
            [] => return Err("this string does not end on its line"),
            [b'"', ..] => break,
            [b'\\', high, low, ..] => ((digit(high)? * 16 + digit(low)?) as u8, 3),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        *rest = &rest[length..];
    }
    *rest = &rest[1..];
    Ok(bytes)
}

impl Tokens {
    pub(super) fn new(text: &[u8]) -> Parsed<Tokens> {
        let mut all = Vec::new();
        let mut token = Token { kind: Kind::End, opens_line: true, line: 0, column: 1 };
        for line in text.split(|&byte| byte == b'\n') {
            (token.line, token.opens_line) = (token.line + 1, true);
            let mut rest = line.trim_ascii_start();
            while !rest.is_empty() && rest[0] != b';' {
                token.column = (line.len() - rest.len() + 1) as u32;
                let kind = scan(&mut rest).map_err(|message| token.error(message))?;
                all.push(Token { kind, ..token.clone() });
                token.opens_line = false;
                rest = rest.trim_ascii_start();
            }
        }
        if all.is_empty() && !text.trim_ascii().is_empty() {
            return Err(Token { line: 1, ..token }.error("this file holds nothing but comments"));
        }
        all.push(Token { column: 1, opens_line: true, ..token });
        Ok(Tokens { all, position: 0 })
    }

    pub(super) fn peek(&self) -> &Token {
        &self.all[self.position]
    }

    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match &self.peek().kind {
            Kind::Word(word) => format!("'{word}'"),
            Kind::String(_) => "a string".to_owned(),
            Kind::Name(sign, name) => format!("'{sign}{}'", name.escape_debug()),
            Kind::Punctuation(sign) => format!("'{sign}'"),
            Kind::End => "the end of the file".to_owned(),
        };
        Err(self.peek().error(format!("expected {what}, found {found}")))
    }

    /// Takes the next token if `read` makes something of it.
    pub(super) fn accept<T>(&mut self, read: impl FnOnce(&Kind) -> Option<T>) -> Option<T> {
        let result = read(&self.peek().kind)?;
        self.position += 1;
        Some(result)
    }

    /// Takes the next token, which must be `what`.
    pub(super) fn take<T>(
        &mut self,
        what: &str,
        read: impl FnOnce(&Kind) -> Option<T>,
    ) -> Parsed<T> {
        self.accept(read).map_or_else(|| self.expected(what), Ok)
    }

    pub(super) fn word<T>(
        &mut self,
        what: &str,
        read: impl FnOnce(&str) -> Option<T>,
    ) -> Parsed<T> {
        self.take(what, |kind| if let Kind::Word(word) = kind { read(word) } else { None })
    }

    /// Takes this keyword or punctuation, if it comes next.
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let matches = |kind: &Kind| match kind {
            Kind::Word(word) => word == text,
            Kind::Punctuation(sign) => text.len() == 1 && text.starts_with(*sign),
            _ => false,
        };
        self.accept(|kind| matches(kind).then_some(())).is_some()
    }

    /// Takes this keyword, if it comes next on the same line.
    pub(super) fn option(&mut self, text: &str) -> bool {
        !self.peek().opens_line && self.eat(text)
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("'{text}'")) }
    }

    pub(super) fn number<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        self.word("a number in range", |word| integer(word)?.try_into().ok())
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        self.word("a type", Type::from_name)
    }

    pub(super) fn bytes(&mut self) -> Option<Vec<u8>> {
        self.accept(|kind| if let Kind::String(bytes) = kind { Some(bytes.clone()) } else { None })
    }

    pub(super) fn string(&mut self) -> Parsed<String> {
        self.bytes().map_or_else(
            || self.expected("a string"),
            |bytes| Ok(String::from_utf8_lossy(&bytes).into_owned()),
        )
    }

    pub(super) fn name(&mut self, sign: char) -> Option<String> {
        self.accept(|kind| match kind {
            Kind::Name(found, name) if *found == sign => Some(name.clone()),
            _ => None,
        })
    }

    /// Whether an item of a list that ends with `close` comes next. It takes the separator.
    pub(super) fn more(&mut self, close: &str, is_first: bool) -> Parsed<bool> {
        match () {
            () if self.eat(close) => Ok(false),
            () if is_first || self.eat(",") => Ok(true),
            () => self.expected(&format!("',' or '{close}'")),
        }
    }

    /// An optional `!file:line:column`, in a module that has named `files` files.
    pub(super) fn location(&mut self, files: usize) -> Parsed<Location> {
        if !self.eat("!") {
            return Ok(Location::default());
        }
        let file = self.word("the number of a file", |word| {
            word.parse().ok().filter(|&file| usize::from(file) < files)
        })?;
        self.expect(":")?;
        let line = self.number()?;
        self.expect(":")?;
        Ok(Location { file, line, column: self.number()? })
    }
}

pub(super) fn integer(word: &str) -> Option<i128> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(i128::from),
        None => word.parse().ok(),
    }
}
