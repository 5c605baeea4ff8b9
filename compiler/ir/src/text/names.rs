//! Unique names for the values, blocks and slots of a function, and how names are quoted.
//!
//! The first to want a name gets it; any other gets its id appended, and what has no name goes by
//! its id alone. Ids are never reused, so two dumps of one function can be compared.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::{Id, Table};

/// Names `count` ids, given the wishes of those that are in use. The rest go by their numbers.
pub(super) fn unique<K: Id>(count: usize, wishes: Vec<(K, &str)>) -> Table<K, String> {
    let mut names = Table::filled(count, String::new());
    let mut taken = FxHashSet::default();
    for &(key, wish) in &wishes {
        if !wish.is_empty() && taken.insert(wish.to_owned()) {
            names[key] = quote_name(wish);
        }
    }
    for &(key, wish) in &wishes {
        if names[key].is_empty() {
            let separator = if wish.is_empty() { "" } else { "." };
            let mut name = format!("{wish}{separator}{}", key.index());
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            names[key] = quote_name(&name);
        }
    }
    names
}

/// The name as it is, or in quotes if it could be taken for anything else.
pub(super) fn quote_name(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
    if !name.is_empty() && name.bytes().all(is_plain) { name.to_owned() } else { quote(name) }
}

/// Any bytes as a string in printable ASCII.
pub(super) fn quote(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::from('"');
    for &byte in bytes.as_ref() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => _ = write!(text, "\\{byte:02x}"),
        }
    }
    text + "\""
}

/// The name that a [`super::Printer`] has spelled so.
pub fn unquote(spelling: &str) -> String {
    let mut parts = spelling.trim_matches('"').split('\\');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(2)) {
        bytes.extend(u8::from_str_radix(digits, 16).into_iter().chain(rest.bytes()));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
