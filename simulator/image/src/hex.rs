//! Verilog's `$readmemh` format: bytes in hex, `@address`, and both kinds of comment.

use std::collections::BTreeMap;

use cpu0_isa::Endian;
use itertools::Itertools;

use crate::{ADDRESS_LIMIT, Image, LoadError};

impl Image {
    /// Reads a hex image. The byte order is not in it: see [`Image::endian_from_config`].
    pub fn from_hex(text: &[u8], endian: Endian) -> Result<Image, LoadError> {
        let runs = read_runs(text)?;
        if runs.is_empty() {
            return Err(LoadError::new("the image holds no bytes"));
        }
        Ok(Image::without_structure(merge(runs), endian))
    }

    /// Reads the `cpu0.config` that goes with a hex image.
    pub fn endian_from_config(text: &[u8]) -> Result<Endian, LoadError> {
        match read_runs(text)?.first().map(|(address, bytes)| (*address, bytes[0])) {
            Some((0, 0)) => Ok(Endian::Big),
            Some((0, 1)) => Ok(Endian::Little),
            _ => Err(LoadError::new("expected 0 for big-endian or 1 for little-endian")),
        }
    }
}

/// Consecutive bytes, and the address of the first.
type Run = (u32, Vec<u8>);

fn read_runs(file: &[u8]) -> Result<Vec<Run>, LoadError> {
    let text = &cpu0_text::decode(file)[..];
    let mut runs: Vec<Run> = Vec::new();
    let mut address = 0;
    let mut rest = text;
    loop {
        rest = rest.trim_ascii_start();
        let complain = |cause: &str| Err(error_at(text, text.len() - rest.len(), cause.into()));
        let length = match rest {
            [] | [END_OF_FILE] => return Ok(runs),
            [b'/', b'/', ..] => rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len()),
            [b'/', b'*', inside @ ..] => match inside.windows(2).position(|pair| pair == b"*/") {
                Some(length) => length + 4,
                None => return complain("this comment is never closed"),
            },
            [b'@', after @ ..] => {
                let digits = token(after);
                let Some(value) = number(digits).filter(|&value| value < ADDRESS_LIMIT) else {
                    let text = quote(digits);
                    return complain(&format!("`@{text}` is not an address in hex below 80000000"));
                };
                address = value;
                digits.len() + 1
            }
            _ => {
                let digits = token(rest);
                let byte = number(digits).and_then(|value| u8::try_from(value).ok());
                let byte = byte.filter(|_| digits.iter().filter(|&&c| c != b'_').count() <= 2);
                let Some(byte) = byte else {
                    let text = quote(digits);
                    return complain(&format!("`{text}` is not one byte in hex, such as 3c"));
                };
                if address == ADDRESS_LIMIT {
                    return complain("this byte lies beyond address 7fffffff");
                }
                match runs.last_mut() {
                    Some((start, bytes)) if *start + bytes.len() as u32 == address => {
                        bytes.push(byte)
                    }
                    _ => runs.push((address, vec![byte])),
                }
                address += 1;
                digits.len()
            }
        };
        rest = &rest[length..];
    }
}

/// What some Windows tools leave at the end of a text file.
const END_OF_FILE: u8 = 0x1a;

/// The text up to the next space or comment; at least one byte, if there is one.
fn token(text: &[u8]) -> &[u8] {
    let ends = |byte: &u8| byte.is_ascii_whitespace() || matches!(*byte, b'/' | END_OF_FILE);
    let length = text.iter().skip(1).position(ends).map_or(text.len(), |length| length + 1);
    &text[..length]
}

fn number(digits: &[u8]) -> Option<u32> {
    digits.first().filter(|first| first.is_ascii_hexdigit())?;
    digits.iter().filter(|&&digit| digit != b'_').try_fold(0u32, |value, &digit| {
        value.checked_mul(16)?.checked_add(char::from(digit).to_digit(16)?)
    })
}

fn quote(text: &[u8]) -> String {
    text[..text.len().min(24)].escape_ascii().to_string()
}

fn error_at(text: &[u8], offset: usize, cause: String) -> LoadError {
    let before = &text[..offset];
    let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
    LoadError { position: Some((line, offset - line_start + 1)), cause }
}

/// Sorts the runs and joins those that touch. Where they overlap, the later in the file wins.
fn merge(runs: Vec<Run>) -> Vec<Run> {
    let spans = runs.iter().map(|(at, bytes)| (*at, *at + bytes.len() as u32)).sorted_unstable();
    let mut merged: BTreeMap<u32, Vec<u8>> = BTreeMap::new();
    for (start, end) in spans {
        match merged.iter_mut().next_back() {
            Some((&first, bytes)) if start <= first + bytes.len() as u32 => {
                bytes.resize(bytes.len().max((end - first) as usize), 0);
            }
            _ => drop(merged.insert(start, vec![0; (end - start) as usize])),
        }
    }
    for (address, bytes) in runs {
        let (first, whole) = merged.range_mut(..=address).next_back().expect("spans cover runs");
        whole[(address - first) as usize..][..bytes.len()].copy_from_slice(&bytes);
    }
    merged.into_iter().collect()
}
