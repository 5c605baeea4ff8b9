//! Our own sections about a program, which are not loaded. `docs/abi.md` gives their format.
//!
//! Each is a row of records, so the linker has only to join them. A record is an address and some
//! strings, of which the first opens with the format's version.

use crate::{Expr, Item, Symbol};

/// The section that holds the text of the source. By its name, `-s` strips it.
pub const SOURCES_SECTION: &str = ".debug_cpu0_sources";

/// The record of the file that has `number` in the line program at `table`.
pub fn source_record(table: Symbol, number: u32, text: &[u8]) -> Vec<Item> {
    let heading = format!("1 {number}\0").into_bytes();
    let lines = text.split_inclusive(|&byte| byte == b'\n').map(|line| {
        Item::Bytes(line.iter().map(|&byte| if byte == 0 { b' ' } else { byte }).collect())
    });
    let opening = [Item::Integer(4, Expr::from(table)), Item::Bytes(heading)];
    opening.into_iter().chain(lines).chain([Item::Zeros(1)]).collect()
}

/// The name under which debugging information knows a file. As with gcc, the last pair whose old
/// prefix fits decides.
pub fn mapped_path(path: &str, prefix_map: &[(String, String)]) -> String {
    let apply = |(old, new): &(String, String)| Some(format!("{new}{}", path.strip_prefix(old)?));
    prefix_map.iter().rev().find_map(apply).unwrap_or_else(|| path.to_owned())
}
