//! Character constants and string literals. A narrow one keeps the bytes of the file as they are.

use crate::ast::{Encoding, ExprKind};
use crate::token::Token;
use crate::{Diagnostic, Names, Span, Warning, warnings};

pub fn character(
    spelling: &[u8],
    span: Span,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<ExprKind, String> {
    let (encoding, body) = split(spelling);
    let mut decoder = Decoder { encoding, bytes: Vec::new(), span, diagnostics };
    decoder.decode(body)?;
    // A plain constant keeps its last four bytes, and any other its last unit.
    let (bytes, size) = (decoder.bytes, encoding.unit_size() as usize);
    let kept = if encoding == Encoding::Plain { 4 } else { size };
    let bits = bytes[bytes.len().saturating_sub(kept)..]
        .iter()
        .fold(0, |bits, &byte| bits << 8 | u32::from(byte));
    let value = match (encoding, bytes.len()) {
        (_, 0) => return Err("empty character constant".to_owned()),
        (Encoding::Utf8, 2..) => return Err("a 'u8' character must fit in one byte".to_owned()),
        (Encoding::Plain, 1) => i64::from(bits as i8),
        (Encoding::Plain | Encoding::Wide, _) => i64::from(bits as i32),
        _ => i64::from(bits),
    };
    if bytes.len() > size {
        let warning =
            Diagnostic::warning(warnings::MULTICHAR, span, "multi-character character constant");
        diagnostics.push(warning.with_hint("a string is written in double quotes"));
    }
    Ok(ExprKind::Character { value, encoding })
}

/// Joins adjacent string literals into code units. A prefix on one of them holds for all.
pub fn string(
    pieces: impl Iterator<Item = Token> + Clone,
    names: &Names,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Encoding, Vec<u8>) {
    let mut encoding = Encoding::Plain;
    for piece in pieces.clone() {
        let (own, _) = split(names.bytes(piece.name));
        if encoding == Encoding::Plain {
            encoding = own;
        } else if own != Encoding::Plain && own != encoding {
            let message = "string literals with different prefixes cannot be joined";
            diagnostics.push(Diagnostic::error(piece.span, message));
        }
    }
    let mut decoder = Decoder { encoding, bytes: Vec::new(), span: Span::default(), diagnostics };
    for piece in pieces {
        decoder.span = piece.span;
        if let Err(message) = decoder.decode(split(names.bytes(piece.name)).1) {
            decoder.diagnostics.push(Diagnostic::error(piece.span, message));
        }
    }
    (encoding, decoder.bytes)
}

/// The prefix, and the text between the quotes.
fn split(spelling: &[u8]) -> (Encoding, &[u8]) {
    let (encoding, quoted) = match spelling {
        [b'u', b'8', rest @ ..] => (Encoding::Utf8, rest),
        [b'u', rest @ ..] => (Encoding::Utf16, rest),
        [b'U', rest @ ..] => (Encoding::Utf32, rest),
        [b'L', rest @ ..] => (Encoding::Wide, rest),
        _ => (Encoding::Plain, spelling),
    };
    (encoding, &quoted[1..quoted.len() - 1])
}

struct Decoder<'a> {
    encoding: Encoding,
    /// The code units, each with its most significant byte first.
    bytes: Vec<u8>,
    span: Span,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Decoder<'_> {
    fn decode(&mut self, mut body: &[u8]) -> Result<(), String> {
        while let Some(backslash) = memchr::memchr(b'\\', body) {
            self.plain_text(&body[..backslash]);
            body = self.escape(&body[backslash + 1..])?;
        }
        self.plain_text(body);
        Ok(())
    }

    fn push(&mut self, unit: u32) {
        self.bytes.extend_from_slice(&unit.to_be_bytes()[4 - self.encoding.unit_size() as usize..]);
    }

    fn plain_text(&mut self, text: &[u8]) {
        if self.encoding.unit_size() == 1 {
            return self.bytes.extend_from_slice(text);
        }
        for chunk in text.utf8_chunks() {
            chunk.valid().chars().for_each(|character| self.encode(character));
            // What is not UTF-8 is taken for Latin-1.
            chunk.invalid().iter().for_each(|&byte| self.push(byte.into()));
        }
    }

    fn encode(&mut self, character: char) {
        match self.encoding.unit_size() {
            1 => self.bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            2 => {
                character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.push(unit.into()))
            }
            _ => self.push(character.into()),
        }
    }

    /// Decodes the escape after a backslash, and returns the text that follows it.
    fn escape<'t>(&mut self, text: &'t [u8]) -> Result<&'t [u8], String> {
        let (letter, rest) = (text[0], &text[1..]);
        let unit = match letter {
            b'0'..=b'7' => return self.numeric(text, 8, 3),
            b'x' => return self.numeric(rest, 16, usize::MAX),
            b'u' => return self.universal(rest, 4),
            b'U' => return self.universal(rest, 8),
            // These stand for the codes from 7 to 13.
            _ if let Some(index) = memchr::memchr(letter, b"abtnvfr") => 7 + index as u8,
            b'e' | b'E' => {
                self.diagnostics.push(Diagnostic::extension(self.span, "the escape '\\e'"));
                27
            }
            b'\\' | b'\'' | b'"' | b'?' => letter,
            _ => {
                let message = format!("unknown escape sequence '\\{}'", letter.escape_ascii());
                self.warn(warnings::UNKNOWN_ESCAPE, message);
                return Ok(text);
            }
        };
        self.push(unit.into());
        Ok(rest)
    }

    fn numeric<'t>(&mut self, text: &'t [u8], radix: u32, most: usize) -> Result<&'t [u8], String> {
        let (value, count) = leading_digits(text, radix, most);
        if count == 0 {
            return Err("'\\x' needs hexadecimal digits after it".to_owned());
        }
        let mask = u32::MAX >> (32 - 8 * self.encoding.unit_size());
        if value > mask.into() {
            let message = "this escape sequence is out of range".to_owned();
            self.warn(warnings::OVERFLOW.required_if(true), message);
        }
        self.push(value as u32);
        Ok(&text[count..])
    }

    fn universal<'t>(&mut self, text: &'t [u8], length: usize) -> Result<&'t [u8], String> {
        let (value, count) = leading_digits(text, 16, length);
        if count < length {
            return Err(format!("this universal character name needs {length} hexadecimal digits"));
        }
        let character = char::from_u32(value as u32)
            .filter(|&character| character >= '\u{a0}' || "$@`".contains(character))
            .ok_or_else(|| format!("U+{value:04X} is not a valid universal character name"))?;
        self.encode(character);
        Ok(&text[count..])
    }

    /// Warns once for each literal.
    fn warn(&mut self, warning: Warning, message: String) {
        let last = self.diagnostics.last().map(|last| (last.span, last.warning));
        if last != Some((self.span, Some(warning))) {
            self.diagnostics.push(Diagnostic::warning(warning, self.span, message));
        }
    }
}

/// The value of the digits at the start of some text, and their number.
fn leading_digits(text: &[u8], radix: u32, most: usize) -> (u64, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, count), digit| {
        (value.wrapping_mul(radix.into()) | u64::from(digit), count + 1)
    })
}
