//! `@file`, which stands for the words in that file.

use bstr::{ByteSlice, ByteVec};
use cpu0_driver::LARGEST_FILE;
use cpu0_files::{Outputs, cause};
use std::collections::VecDeque;
use std::ffi::OsString;

const MOST_RESPONSE_FILES: usize = 100;

/// Replaces each `@file` before the `--`, and protects that file from being overwritten.
pub(crate) fn expand(given: &[OsString], outputs: &mut Outputs) -> Result<Vec<OsString>, String> {
    let (mut pending, mut expanded) = (VecDeque::from(given.to_vec()), Vec::new());
    let mut files = 0;
    while let Some(argument) = pending.pop_front_if(|argument| argument != "--") {
        let Some(path) = argument.as_encoded_bytes().strip_prefix(b"@") else {
            expanded.push(argument);
            continue;
        };
        let path = path.to_path_lossy();
        files += 1;
        if files > MOST_RESPONSE_FILES {
            let question = format!("does {} name itself?", path.display());
            return Err(format!("more than {MOST_RESPONSE_FILES} response files; {question}"));
        }
        let bytes = cpu0_files::read(&path, LARGEST_FILE)
            .map_err(|error| format!("cannot read {}: {}", path.display(), cause(&error)))?;
        outputs.protect(&path);
        for word in words(cpu0_text::decode(&bytes)).into_iter().rev() {
            pending.push_front(word.into_os_string_lossy());
        }
    }
    expanded.extend(pending);
    Ok(expanded)
}

/// As with gcc, quotes group, and a backslash takes the next character as it is.
fn words(text: Vec<u8>) -> Vec<Vec<u8>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.into_iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => {
                (quote, _) = (Some(byte), word.get_or_insert_default())
            }
            _ if byte.is_ascii_whitespace() && quote.is_none() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word);
    words
}
