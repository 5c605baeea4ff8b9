//! Names for addresses, and addresses for names.

use std::collections::BTreeSet;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// As it stands in the file.
    pub name: String,
    /// As it is shown to people, if that differs.
    pub readable_name: Option<String>,
    pub address: u32,
    /// 0 where the file does not say.
    pub size: u32,
    pub kind: SymbolKind,
    pub is_global: bool,
}

/// In rising order of how well a symbol describes its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolKind {
    /// A number that the linker or the assembler defined, which need not be an address.
    Absolute,
    Label,
    Object,
    Function,
}

/// An address as a symbol and an offset from it.
#[derive(Clone, Copy, Debug)]
pub struct Location<'a> {
    pub symbol: &'a Symbol,
    pub offset: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    /// By address, and at one address the best description last.
    all: Vec<Symbol>,
    /// Indices of the symbols that own memory: all but absolute ones, and labels inside another.
    owners: Vec<usize>,
    /// The end of the code, to which a last routine without a size reaches.
    code_end: u32,
}

impl Symbol {
    /// The name to show.
    pub fn shown(&self) -> &str {
        self.readable_name.as_deref().unwrap_or(&self.name)
    }

    /// Whether either of its names is `name`.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.shown() == name
    }

    fn covers(&self, address: u32) -> bool {
        address.wrapping_sub(self.address) < self.size
    }
}

impl Symbols {
    pub fn new(mut all: Vec<Symbol>) -> Symbols {
        all.sort_by_key(|symbol| (symbol.address, symbol.size > 0, symbol.kind, symbol.is_global));
        let mut owners: Vec<usize> = Vec::new();
        for (index, symbol) in all.iter().enumerate() {
            // Of two such labels at one address, the first names the routine and the second its loop.
            let key = |symbol: &Symbol| (symbol.address, symbol.kind, symbol.is_global);
            let outer = owners.last().map(|&outer| &all[outer]);
            let is_inner =
                outer.is_some_and(|it| it.covers(symbol.address) || key(it) == key(symbol));
            if symbol.kind != SymbolKind::Absolute && (symbol.size > 0 || !is_inner) {
                owners.push(index);
            }
        }
        Symbols { all, owners, code_end: 0 }
    }

    /// The symbols that own memory, in order of address.
    pub(crate) fn owners(&self) -> impl Iterator<Item = &Symbol> {
        self.owners.iter().map(|&index| &self.all[index])
    }

    /// The highest of those. If it has no size, no next symbol tells how far it reaches.
    pub(crate) fn last_owner(&self) -> Option<&Symbol> {
        self.owners.last().map(|&index| &self.all[index])
    }

    /// Gives the memory of the labels at these addresses to the routines around them.
    pub(crate) fn dissolve(&mut self, labels: &BTreeSet<u32>, code_end: u32) {
        self.owners.retain(|&index| !labels.contains(&self.all[index].address));
        self.code_end = code_end;
    }

    /// In order of address.
    pub fn iter(&self) -> impl Iterator<Item = &Symbol> {
        self.all.iter()
    }

    /// The symbol of that name, a global one for preference.
    pub fn named(&self, name: &str) -> Option<&Symbol> {
        let matching = self.iter().filter(|symbol| symbol.is_called(name));
        matching.min_by_key(|symbol| !symbol.is_global)
    }

    /// The function or object that holds `address`. One without a size reaches to the next symbol.
    pub fn locate(&self, address: u32) -> Option<Location<'_>> {
        let after = self.owners.partition_point(|&index| self.all[index].address <= address);
        let symbol = &self.all[*self.owners[..after].last()?];
        let is_open_ended =
            symbol.size == 0 && (after < self.owners.len() || address < self.code_end);
        (symbol.covers(address) || symbol.address == address || is_open_ended)
            .then(|| Location { symbol, offset: address - symbol.address })
    }

    /// The symbol of that location.
    pub fn owner(&self, address: u32) -> Option<&Symbol> {
        self.locate(address).map(|location| location.symbol)
    }

    /// The location as text, or else the bare address.
    pub fn name_of(&self, address: u32) -> String {
        self.locate(address).map_or_else(|| format!("{address:#010x}"), |at| at.to_string())
    }

    /// Like `locate`, but a label inside a function stands for itself, as the target of a branch does.
    pub fn locate_label(&self, address: u32) -> Option<Location<'_>> {
        let inner = |outer: &Location<'_>| self.at(address).next().filter(|_| outer.offset > 0);
        self.locate(address)
            .map(|outer| inner(&outer).map_or(outer, |symbol| Location { symbol, offset: 0 }))
    }

    /// The end of a message on a misaligned access, if a label of assembly tells its cause.
    pub fn alignment_advice(&self, address: u32, size: u32) -> String {
        let place = self.locate(address).filter(|it| it.symbol.kind == SymbolKind::Label);
        match place.map(|it| (it.symbol.shown(), it.symbol.address % size, it.offset % size)) {
            Some((_, 0, _)) => {
                format!("; an offset counts bytes, so it must go in steps of {size}")
            }
            Some((name, _, 0)) => format!(
                "; `{name}` follows data of another size, so put `.align {}` before it",
                size.ilog2()
            ),
            _ => String::new(),
        }
    }

    /// The symbols that start exactly at `address`.
    pub fn at(&self, address: u32) -> impl Iterator<Item = &Symbol> {
        let first = self.all.partition_point(|symbol| symbol.address < address);
        let here = self.all[first..].iter().take_while(move |symbol| symbol.address == address);
        here.filter(|symbol| symbol.kind != SymbolKind::Absolute)
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.offset {
            0 => f.pad(self.symbol.shown()),
            offset => f.pad(&format!("{}+{offset:#x}", self.symbol.shown())),
        }
    }
}
