//! What the user asks for: `FUNCTION,ARGUMENT,…`.

use cpu0_text::Number;
use std::mem::replace;
use std::str::FromStr;

/// A function to call in place of `main`, which is parsed from text such as `gcd,12,18` or
/// `double scale(double, const char *),2.5,"up"`.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub(crate) name: String,
    /// The function's declaration in C, if the user gave it.
    pub(super) prototype: Option<String>,
    pub(super) arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Argument {
    Integer(i128),
    Float(f64),
    /// These two are literals of C, with their quotes.
    Character(String),
    String(String),
}

impl FromStr for Call {
    type Err = String;

    fn from_str(text: &str) -> Result<Call, String> {
        let parts = split(text)?;
        let (name, prototype) = match parts[0].split_once('(') {
            Some((start, _)) => {
                let mut words = start.trim_end().rsplit([' ', '*']);
                let name = words.next().unwrap_or_default();
                let hint = || format!("expected the result's type too, as in 'int {}'", parts[0]);
                words.next().ok_or_else(hint)?;
                (name, Some(parts[0].to_owned()))
            }
            None => (parts[0], None),
        };
        if name.is_empty() {
            return Err("expected a function's name".into());
        }
        let arguments = parts[1..].iter().map(|part| part.parse()).collect::<Result<_, _>>()?;
        Ok(Call { name: name.to_owned(), prototype, arguments })
    }
}

/// Cuts at the commas that are neither in brackets nor in quotes.
fn split(text: &str) -> Result<Vec<&str>, String> {
    let (mut parts, mut start, mut depth, mut at) = (Vec::new(), 0, 0u32, 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        match byte {
            b'"' | b'\'' => at += literal_length(&text[at..]).ok_or("a quote is not closed")? - 1,
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            b',' if depth == 0 => parts.push(text[replace(&mut start, at + 1)..at].trim()),
            _ => {}
        }
        at += 1;
    }
    parts.push(text[start..].trim());
    Ok(parts)
}

/// `text` starts with a quote.
fn literal_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

impl FromStr for Argument {
    type Err = String;

    fn from_str(word: &str) -> Result<Argument, String> {
        let is_literal = || literal_length(word) == Some(word.len());
        let literal = word.replace('\n', "\\n");
        match cpu0_text::number(word) {
            Some(Number::Integer(integer)) => Ok(Argument::Integer(integer)),
            Some(Number::Float(float)) => Ok(Argument::Float(float)),
            None if word.starts_with('"') && is_literal() => Ok(Argument::String(literal)),
            None if word.starts_with('\'') && is_literal() => Ok(Argument::Character(literal)),
            None => Err(format!(
                "'{word}' is not an integer of 64 bits, a floating number, a 'character' or a \
                 \"string\"; a shell needs quotes around the quotes"
            )),
        }
    }
}
