//! What all the documents share: a version, and errors that say where.

use std::fmt;

use serde::de::DeserializeOwned;
use serde_json::error::Category;

pub(crate) const VERSION: u32 = 1;

/// Why a document is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The line and column, where the text is to blame. Otherwise the message names the place.
    pub position: Option<[u32; 2]>,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)?;
        self.position
            .map_or(Ok(()), |[line, column]| write!(out, " (line {line}, column {column})"))
    }
}

impl std::error::Error for Error {}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error { position: None, message: shorten(&message, 1000) }
    }
}

/// Messages quote what they were given, which may be anything.
pub(crate) fn shorten(text: &str, length: usize) -> String {
    let start = &text[..text.floor_char_boundary(length)];
    cpu0_text::printable(start) + if start.len() < text.len() { "…" } else { "" }
}

/// The version is read first, since another one may have another shape.
#[derive(serde::Deserialize)]
#[serde(expecting = "an object with a `version`")]
struct Header {
    version: u32,
}

/// Reads any document that has a `version`.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let text = cpu0_text::decode(bytes);
    match text.trim_ascii_start() {
        [] => return Err("expected a JSON object, but the text is empty".to_owned().into()),
        [b'{', ..] => {}
        other => {
            let line = other.split(|&byte| byte == b'\n').next().unwrap_or_default();
            let start = shorten(&String::from_utf8_lossy(line), 40);
            let cause = format!("expected a JSON object, but the text starts `{start}`");
            return Err(format!("{cause}; a command's own messages go to standard error").into());
        }
    }
    let Header { version } = deserialise(&text)?;
    if version != VERSION {
        return Err(format!("`version` is {version}, but only {VERSION} is known").into());
    }
    if has_null_character(&text) {
        return Err("no string may hold the character \\u0000".to_owned().into());
    }
    deserialise(&text)
}

/// It would cut a name short in the object file.
fn has_null_character(mut text: &[u8]) -> bool {
    while let Some(backslash) = text.iter().position(|&byte| byte == b'\\') {
        if text[backslash..].starts_with(b"\\u0000") {
            return true;
        }
        text = text.get(backslash + 2..).unwrap_or_default();
    }
    false
}

fn deserialise<T: DeserializeOwned>(text: &[u8]) -> Result<T, Error> {
    let mut reader = serde_json::Deserializer::from_slice(text);
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| describe(error.inner(), &error.path().to_string()))?;
    reader.end().map(|()| value).map_err(|error| describe(&error, "."))
}

fn describe(error: &serde_json::Error, path: &str) -> Error {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(&*text, |parts| parts.0);
    let message = match (error.classify(), path) {
        (Category::Data, ".") => cause.to_owned(),
        (Category::Data, _) => format!("in {path}: {cause}"),
        _ => format!("malformed JSON: {cause}"),
    };
    Error { position: Some([error.line() as u32, error.column().max(1) as u32]), ..message.into() }
}
