//! Names for addresses, and addresses for names.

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
            let is_inner = owners.last().is_some_and(|&outer| all[outer].covers(symbol.address));
            if symbol.kind != SymbolKind::Absolute && (symbol.size > 0 || !is_inner) {
                owners.push(index);
            }
        }
        Symbols { all, owners }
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
        let is_open_ended = symbol.size == 0 && after < self.owners.len();
        (symbol.covers(address) || symbol.address == address || is_open_ended)
            .then(|| Location { symbol, offset: address - symbol.address })
    }

    /// The symbols that start exactly at `address`.
    pub fn at(&self, address: u32) -> impl Iterator<Item = &Symbol> {
        let first = self.all.partition_point(|symbol| symbol.address < address);
        let here = self.all[first..].iter().take_while(move |symbol| symbol.address == address);
        here.filter(|symbol| symbol.kind != SymbolKind::Absolute)
    }

    /// Gives each symbol for which `readable` has one a name to be shown by.
    pub fn set_readable_names(&mut self, readable: impl Fn(&str) -> Option<String>) {
        for symbol in &mut self.all {
            symbol.readable_name = readable(&symbol.name);
        }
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
