//! Symbols, which are small ids, and their names.

use rustc_hash::FxHashMap;

/// A name for an address or a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    /// An entry of [`Names`]. A name that starts with `$` or `.L` is private: unless it is made
    /// global, it stays out of the object's symbol table.
    Named(u32),
    /// The private label `$BB<function>_<index>`, which needs no interning. It is visible in the
    /// whole unit.
    Block { function: u32, index: u32 },
}

impl Symbol {
    /// The block label that prints as `name`.
    fn block_named(name: &str) -> Option<Symbol> {
        let number = |digits: &str| {
            let is_plain = digits == "0" || digits.starts_with(|first| matches!(first, '1'..='9'));
            digits.parse().ok().filter(|_| is_plain)
        };
        let (function, index) = name.strip_prefix("$BB")?.split_once('_')?;
        Some(Symbol::Block { function: number(function)?, index: number(index)? })
    }
}

/// The interned names of a unit's symbols.
#[derive(Clone, Debug, Default)]
pub struct Names {
    texts: Vec<Box<str>>,
    ids: FxHashMap<Box<str>, Symbol>,
}

impl Names {
    /// The symbol of that name. A symbol that no item mentions leaves no trace in the output.
    pub fn intern(&mut self, name: &str) -> Symbol {
        let known = Symbol::block_named(name).or_else(|| self.ids.get(name).copied());
        known.unwrap_or_else(|| {
            let symbol = self.add(name.into());
            self.ids.insert(name.into(), symbol);
            symbol
        })
    }

    fn add(&mut self, text: Box<str>) -> Symbol {
        self.texts.push(text);
        Symbol::Named(self.texts.len() as u32 - 1)
    }

    /// A new private symbol that no text can name. Messages call it `shown`.
    pub(crate) fn make_up(&mut self, shown: &str) -> Symbol {
        self.add(format!(".L{shown}\0").into())
    }

    /// Passes the symbol's name on to a new symbol, and makes the old one private.
    pub(crate) fn renew(&mut self, symbol: Symbol) -> Symbol {
        let Symbol::Named(old) = symbol else { return symbol };
        let private = format!(".L{}\0", self.texts[old as usize]);
        let name = std::mem::replace(&mut self.texts[old as usize], private.into());
        self.ids.remove(&name);
        self.intern(&name)
    }

    /// The symbol's name, unquoted.
    pub fn text(&self, symbol: Symbol) -> std::borrow::Cow<'_, str> {
        match symbol {
            Symbol::Named(id) => (*self.texts[id as usize]).into(),
            Symbol::Block { function, index } => format!("$BB{function}_{index}").into(),
        }
    }
}
