//! Finds a variable by its name, and tells what is known of its type without DWARF.
//!
//! Our compiler and assembler leave that in `.cpu0.types`, which `docs/abi.md` describes.

use itertools::Itertools;
use std::collections::BTreeSet;

use crate::elf::{File, printable};
use crate::{Element, Image, Symbol, SymbolKind};

pub(crate) const SECTION: &str = ".cpu0.types";

/// What a symbol names.
#[derive(Clone, Debug)]
pub struct Variable<'a> {
    pub symbol: &'a Symbol,
    /// The code may have its value built in.
    pub is_constant: bool,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// An array with these lengths, the outermost first. Without any, a scalar.
    Array(Element, Vec<u32>),
    /// Some number of like elements: a structure of them, or what follows a label.
    Row(Element),
    /// A structure with members of several types, or a variable whose type has been lost.
    Opaque,
    /// A mere name for an address.
    Label,
}

/// A record of `.cpu0.types`.
#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    /// `None` if the optimiser or the linker has dropped it.
    address: Option<u32>,
    name: String,
    is_constant: bool,
    shape: Shape,
}

impl File<'_> {
    /// In order of address.
    pub(crate) fn declarations(&self) -> Vec<Declaration> {
        let all = self.records(SECTION).filter_map(|(at, [text])| Declaration::parse(at, text));
        all.sorted_by_key(|declaration| declaration.address).collect()
    }
}

impl Declaration {
    fn parse(address: u32, text: &[u8]) -> Option<Declaration> {
        let text = printable(text);
        let ("1", kind @ ("variable" | "constant"), ty, name) = text.splitn(4, ' ').next_tuple()?
        else {
            return None;
        };
        let (element, lengths) = ty.split_once('[').unwrap_or((ty, ""));
        let lengths = lengths.trim_end_matches(']').split_terminator("][").map(str::parse);
        let shape = match (Element::named(element), lengths.collect()) {
            (Some(element), _) if ty.ends_with("[]") => Shape::Row(element),
            (Some(element), Ok(lengths)) => Shape::Array(element, lengths),
            _ => Shape::Opaque,
        };
        let address = Some(address).filter(|&address| address != u32::MAX);
        Some(Declaration { address, name: name.into(), is_constant: kind == "constant", shape })
    }

    /// A weak or common definition leaves its record even if one of another size has replaced it.
    fn suits(&self, symbol: &Symbol) -> bool {
        let Shape::Array(element, lengths) = &self.shape else { return true };
        lengths.iter().try_fold(element.size, |size, &length| size.checked_mul(length))
            == Some(symbol.size)
    }
}

impl Image {
    /// Whether the program has, or had before it was optimised, something of that name.
    pub fn knows(&self, name: &str) -> bool {
        self.symbols.named(name).is_some() || self.declarations.iter().any(|it| it.name == name)
    }

    /// The address of each function that keeps a global in a register while a loop runs, with the
    /// name of that global's symbol.
    pub fn held_globals(&self) -> Vec<(u32, String)> {
        let file = self.elf.as_ref().and_then(|bytes| File::parse(bytes).ok());
        let records = file.iter().flat_map(|file| file.records(SECTION));
        let held = |(function, [text]): (u32, [&[u8]; 1])| {
            Some((function, printable(text.strip_prefix(b"1 holds - ")?)))
        };
        records.filter_map(held).collect()
    }

    /// The global of that name or, failing that, the only static one. The error is a sentence.
    pub fn variable_named(&self, name: &str) -> Result<Variable<'_>, String> {
        let symbols = || self.symbols.iter().filter(|symbol| symbol.is_called(name));
        if let Some(global) = symbols().find(|symbol| symbol.is_global) {
            return Ok(self.variable(global));
        }
        let declared = self.declarations.iter().filter(|it| it.name == name);
        let mut addresses: BTreeSet<_> = declared.map(|it| it.address).collect();
        if addresses.is_empty() {
            addresses.extend(symbols().map(|symbol| Some(symbol.address)));
        }
        let at = |address| {
            let own = symbols().find(|symbol| symbol.address == address);
            own.or_else(|| self.symbols.at(address).last()).map(|symbol| self.variable(symbol))
        };
        let place = |address: &Option<u32>| match address {
            Some(address) => format!("at {address:#x}"),
            None => "optimised away".into(),
        };
        Err(match Vec::from_iter(addresses)[..] {
            [Some(address)] if let Some(variable) = at(address) => return Ok(variable),
            [] => {
                let hint = cpu0_text::did_you_mean(name, self.symbols.iter().map(Symbol::shown));
                format!("the program has no symbol `{name}`{hint}")
            }
            [_] => format!(
                "`{name}` has been optimised away; a global that is neither `static` nor `const` stays"
            ),
            ref several => {
                let places = several.iter().map(place).join(", one is ");
                format!("several variables are called `{name}`: one is {places}")
            }
        })
    }

    /// What is known about the memory of a symbol.
    pub fn variable<'a>(&'a self, symbol: &'a Symbol) -> Variable<'a> {
        let address = Some(symbol.address);
        let first = self.declarations.partition_point(|it| it.address < address);
        let here = self.declarations[first..].iter().take_while(|it| it.address == address);
        let declared: Vec<_> = here.filter(|it| it.suits(symbol)).collect();
        let shape = match declared.first() {
            Some(first) if declared.iter().all(|it| it.shape == first.shape) => first.shape.clone(),
            Some(_) => Shape::Opaque,
            None => undeclared_shape(symbol),
        };
        let is_read_only = self.segment_at(symbol.address).is_some_and(|it| !it.is_writable);
        let is_constant = declared.iter().any(|it| it.is_constant)
            || symbol.kind == SymbolKind::Object && is_read_only;
        Variable { symbol, is_constant, shape }
    }
}

/// Another compiler's variable of a word or less is an integer. But a static one of a single byte
/// may be what LLVM has left of a larger one.
fn undeclared_shape(symbol: &Symbol) -> Shape {
    let is_integer = matches!((symbol.size, symbol.is_global), (2 | 4, _) | (1, true));
    match Element::of_size(symbol.size) {
        _ if symbol.kind != SymbolKind::Object => Shape::Label,
        Some(element) if is_integer => Shape::Array(element, Vec::new()),
        _ => Shape::Opaque,
    }
}

impl Shape {
    /// The type of each scalar in it, if that is known.
    pub fn element(&self) -> Option<Element> {
        match *self {
            Shape::Array(element, _) | Shape::Row(element) => Some(element),
            Shape::Opaque | Shape::Label => None,
        }
    }
}
