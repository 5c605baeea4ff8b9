//! Reads the words, numbers and strings of one statement.

use crate::mistakes;
use cpu0_isa::Reg;

/// What is wrong, and at which byte of the statement.
#[derive(Debug)]
pub(super) struct Fault {
    /// `None` blames the whole instruction or directive.
    pub offset: Option<usize>,
    pub message: String,
}

impl<T: Into<String>> From<T> for Fault {
    fn from(message: T) -> Fault {
        Fault { offset: None, message: message.into() }
    }
}

pub(super) type Parsed<T = ()> = Result<T, Fault>;

/// A position in a statement. It never rests on white space, except inside a string.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a [u8],
    pub offset: usize,
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Cursor<'a> {
        let mut cursor = Cursor { text, offset: 0 };
        cursor.advance(0);
        cursor
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.offset..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    pub fn at_end(&self) -> bool {
        self.rest().is_empty()
    }

    /// Passes that many bytes and the white space after them.
    pub fn advance(&mut self, length: usize) {
        self.offset = self.text.len() - self.text[self.offset + length..].trim_ascii_start().len();
    }

    pub fn take_rest(&mut self) -> &'a [u8] {
        let rest = self.rest();
        self.advance(rest.len());
        rest.trim_ascii_end()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token.as_bytes());
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { offset: Some(self.offset), message: message.into() }
    }

    pub fn expected(&self, what: &str) -> Fault {
        let found = match (self.clone().word(), self.peek()) {
            (Some(word), _) if word.starts_with(['“', '”', '‘', '’']) => {
                "a curly quote, as word processors make them".to_owned()
            }
            (Some(word), _) => format!("`{word}`"),
            (None, Some(byte)) if byte.is_ascii_graphic() => format!("`{}`", byte as char),
            (None, Some(byte)) => format!("the byte {byte:#04x}"),
            (None, None) => "the end of the line".to_owned(),
        };
        self.fault(format!("expected {what}, found {found}"))
    }

    /// A run of the characters that make up names and numbers.
    pub fn word(&mut self) -> Option<&'a str> {
        let length = self.rest().iter().take_while(|&&byte| is_word_byte(byte)).count();
        let word = str::from_utf8(&self.rest()[..length]).ok().filter(|word| !word.is_empty())?;
        self.advance(length);
        Some(word)
    }

    /// A symbol's or a section's name, bare or in quotes.
    pub fn name(&mut self) -> Parsed<String> {
        let start = *self;
        let name = match self.peek() {
            Some(b'"') => Some(self.text()?),
            Some(b'0'..=b'9') => None,
            _ => self.word().map(str::to_owned),
        };
        name.filter(|name| !name.is_empty() && !name.contains('\0'))
            .ok_or_else(|| start.expected("a name"))
    }

    /// A register, if one comes next.
    pub fn try_register(&mut self) -> Option<Reg> {
        let mut ahead = *self;
        let register = Reg::from_name(ahead.word().filter(|word| word.starts_with('$'))?)?;
        *self = ahead;
        Some(register)
    }

    pub fn register(&mut self) -> Parsed<Reg> {
        self.try_register().ok_or_else(|| {
            let word = self.clone().word().unwrap_or_default();
            match mistakes::foreign_register(word) {
                Some(message) => self.fault(message),
                None if mistakes::lacks_dollar(word) => {
                    self.fault(format!("a register's name starts with `$`: write `${word}`"))
                }
                None => self.expected("a register such as `$2` or `$sp`"),
            }
        })
    }

    pub fn string(&mut self) -> Parsed<Vec<u8>> {
        let start = *self;
        if self.peek() != Some(b'"') {
            return Err(self.expected("a string in double quotes"));
        }
        self.offset += 1;
        let mut bytes = Vec::new();
        let fault = || start.fault("this string has no closing quote, or a bad escape");
        while self.peek() != Some(b'"') {
            bytes.push(self.character().ok_or_else(fault)?);
        }
        self.advance(1);
        Ok(bytes)
    }

    /// A string that holds a name or a message.
    pub fn text(&mut self) -> Parsed<String> {
        Ok(String::from_utf8_lossy(&self.string()?).into_owned())
    }

    /// `'c'`, whose closing quote may be left out.
    pub fn character_constant(&mut self) -> Parsed<u8> {
        let start = *self;
        self.offset += 1;
        let fault = || start.fault("this is no valid character constant");
        let byte = self.character().ok_or_else(fault)?;
        self.advance((self.peek() == Some(b'\'')).into());
        Ok(byte)
    }

    /// One byte of a string, or one escape.
    fn character(&mut self) -> Option<u8> {
        // The length and the value of an escape that has up to `most` digits from `start` on.
        let number = |start: usize, radix: u8, most| {
            let text = self.rest()[start..].iter().take(most);
            let digits = text.map_while(|&byte| char::from(byte).to_digit(radix.into()));
            digits.fold((start, 0u8), |(length, value), digit| {
                (length + 1, value.wrapping_mul(radix) | digit as u8)
            })
        };
        let control = |letter| b"abtnvfr".iter().position(|&known| known == letter);
        let (length, byte) = match *self.rest() {
            [b'\\', b'0'..=b'7', ..] => number(1, 8, 3),
            [b'\\', b'x' | b'X', first, ..] if first.is_ascii_hexdigit() => {
                number(2, 16, usize::MAX)
            }
            [b'\\', b'e', ..] => (2, 27),
            [b'\\', sign, ..] if sign.is_ascii_punctuation() => (2, sign),
            [b'\\', letter, ..] => (2, 7 + control(letter)? as u8),
            [] | [b'\\'] => return None,
            [byte, ..] => (1, byte),
        };
        self.offset += length;
        Some(byte)
    }
}
