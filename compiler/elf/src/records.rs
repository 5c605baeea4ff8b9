//! Our own sections about a program, which are not loaded. `docs/abi.md` gives their format.
//!
//! Each is a row of records, so the linker has only to join them. A record is an address and some
//! strings, of which the first opens with the format's version.

use crate::{Expr, Item, Object, Symbol};
use cpu0_isa::Abi;

/// The section that gives the types of variables and functions, with `-g` or without.
pub const TYPES_SECTION: &str = ".cpu0.types";

/// The section that holds the text of the source. By its name, `-s` strips it.
pub const SOURCES_SECTION: &str = ".debug_cpu0_sources";

/// A record of [`TYPES_SECTION`]. What was optimised away has no symbol.
pub fn type_record(symbol: Option<Symbol>, kind: &str, ty: &str, name: &str) -> [Item; 2] {
    let description = format!("1 {kind} {ty} {}\0", name.replace('\0', ""));
    [Item::Integer(4, symbol.map_or(Expr::Number(-1), Expr::from)), Item::Bytes(description.into())]
}

impl Object {
    /// The type that its records give a function, such as `double(int32_t,pointer)`.
    pub fn function_type(&self, name: &str) -> Option<&str> {
        self.function_records().find_map(|it| it.strip_suffix(name)?.strip_suffix(' '))
    }

    /// The calling convention that it declares. Only the compiler records functions, and it names
    /// only the unusual convention.
    pub fn abi(&self) -> Option<Abi> {
        let is_named = |abi: &Abi| self.sections.iter().any(|it| it.name == abi.section());
        let named = [Abi::S32, Abi::O32].into_iter().find(is_named);
        named.or_else(|| self.function_records().next().map(|_| Abi::O32))
    }

    fn function_records(&self) -> impl Iterator<Item = &str> {
        let section = self.sections.iter().find(|section| section.name == TYPES_SECTION);
        let mut rest = section.map_or(&[][..], |section| &section.bytes);
        let descriptions = std::iter::from_fn(move || {
            let description = std::ffi::CStr::from_bytes_until_nul(rest.get(4..)?).ok()?;
            rest = &rest[4 + description.count_bytes() + 1..];
            description.to_str().ok()
        });
        descriptions.filter_map(|it| it.strip_prefix("1 function "))
    }
}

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
