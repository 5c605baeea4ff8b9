//! Text as people save and mistype it. Every kind of input is read through [`decode`], so no lexer
//! knows of byte-order marks or carriage returns.

use std::io::Read;

/// A text file's bytes without a byte-order mark, UTF-16 as UTF-8, and `\n` for each end of line.
/// Other bytes stay as they are, since a literal in Latin-1 means its own bytes.
///
/// ```
/// assert_eq!(cpu0_text::decode(b"\xff\xfea\0\r\0\n\0\xe9\0"), "a\né".as_bytes());
/// assert_eq!(cpu0_text::decode(b"\xef\xbb\xbfa\rb\r\n\xe9"), b"a\nb\n\xe9");
/// ```
pub fn decode(file: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(file.len() + 1);
    let mut reader = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(file);
    reader.read_to_end(&mut text).expect("reading from memory cannot fail");
    if text.contains(&b'\r') {
        text.dedup_by(|byte, before| {
            let is_pair = (*before, *byte) == (b'\r', b'\n');
            *before = if *before == b'\r' { b'\n' } else { *before };
            is_pair
        });
        if let Some(last @ b'\r') = text.last_mut() {
            *last = b'\n';
        }
    }
    text
}

/// [`decode`], for text in which no byte outside UTF-8 has a meaning.
pub fn decode_lossy(file: &[u8]) -> String {
    String::from_utf8_lossy(&decode(file)).into_owned()
}

/// Keeps a file's control characters from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t' && c != '\n', "?")
}

/// The candidate that a misspelled word was most likely meant to be: it differs only in case, or by
/// one slip of the finger for every three letters and three at most. The first in alphabetical order wins a tie.
///
/// ```
/// assert_eq!(cpu0_text::closest("pritnf", ["puts", "printf"]), Some("printf"));
/// assert_eq!(cpu0_text::closest("x", ["y"]), None);
/// ```
pub fn closest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let (word, allowed) = (word.to_lowercase(), (word.len() / 3).min(3));
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().len().abs_diff(word.len()) <= allowed)
        .map(|candidate| {
            (strsim::osa_distance(&word, &candidate.as_ref().to_lowercase()), candidate)
        })
        .filter(|&(slips, _)| slips <= allowed)
        .min_by(|one, other| (one.0, one.1.as_ref()).cmp(&(other.0, other.1.as_ref())))
        .map(|(_, candidate)| candidate)
}

/// The end of a message that names the [`closest`] candidate, or nothing.
pub fn did_you_mean<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> String {
    closest(word, candidates)
        .map(|it| format!("; did you mean '{}'?", it.as_ref()))
        .unwrap_or_default()
}

/// A number from a command line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Its magnitude fits 64 bits.
    Integer(i128),
    Float(f64),
}

/// Reads `-12`, `0x1f`, `0b101`, `2.5e3`, `inf` or `nan`. What is too large is no number.
pub fn number(text: &str) -> Option<Number> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let digits = digits.to_ascii_lowercase();
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        _ if digits.contains(['.', 'e', 'n']) => {
            let is_held = |float: &f64| float.is_finite() || digits.contains('n');
            return text.parse().ok().filter(is_held).map(Number::Float);
        }
        _ => (10, digits.as_str()),
    };
    let has_inner_sign = digits.starts_with('+') && !text.starts_with('+');
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !has_inner_sign)?;
    Some(Number::Integer(sign * i128::from(magnitude)))
}

/// Why a run ends at a `throw`, given the mangled name of the exception's type.
pub fn describe_throw(mangled_type: &[u8]) -> String {
    let mangled = String::from_utf8_lossy(mangled_type);
    let full = demangle(&format!("_ZTS{mangled}"));
    let name = full.as_deref().and_then(|it| it.strip_prefix("typeinfo name for "));
    let name = printable(name.unwrap_or(&mangled));
    format!(
        "an exception of type `{name}` is thrown; exceptions are not supported, so nothing can catch it"
    )
}

/// The C++ name that `symbol` stands for, if it is a mangled one.
pub fn demangle(symbol: &str) -> Option<String> {
    // Substitutions let a short symbol stand for a name of any length.
    struct Bounded(String);
    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() <= 4096 { Ok(()) } else { Err(std::fmt::Error) }
        }
    }
    let parsed = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok())??;
    let mut name = Bounded(String::new());
    parsed.structured_demangle(&mut name, &Default::default()).ok()?;
    Some(name.0)
}
