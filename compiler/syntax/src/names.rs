//! Interned spellings: equal text gets an equal four-byte [`Name`].
//!
//! Spellings are bytes, since a string literal in a Latin-1 file is not UTF-8. Identifiers always are.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);

impl Name {
    /// The empty spelling.
    pub(crate) const EMPTY: Name = Name(0);
    // The identifiers that mean something to the preprocessor outside a directive's first word.
    pub(crate) const DEFINED: Name = Name(1);
    pub(crate) const PRAGMA: Name = Name(2);
    pub(crate) const VA_ARGS: Name = Name(3);
    pub(crate) const VA_OPT: Name = Name(4);

    pub(crate) const fn from_index(index: usize) -> Name {
        Name(index as u32)
    }

    /// A dense number below [`Names::count`], for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Names {
    /// All the spellings, end to end.
    bytes: Vec<u8>,
    /// Where each spelling starts and ends in `bytes`.
    ranges: Vec<(u32, u32)>,
    table: HashTable<Name>,
}

impl Default for Names {
    fn default() -> Names {
        let mut names = Names { bytes: Vec::new(), ranges: Vec::new(), table: HashTable::new() };
        // In the order of the constants of `Name`.
        for spelling in ["", "defined", "_Pragma", "__VA_ARGS__", "__VA_OPT__"] {
            names.intern(spelling.as_bytes());
        }
        names
    }
}

impl Names {
    pub fn intern(&mut self, spelling: &[u8]) -> Name {
        let key = FxBuildHasher.hash_one(spelling);
        if let Some(&name) = self.table.find(key, |&name| self.bytes(name) == spelling) {
            return name;
        }
        let name = Name::from_index(self.ranges.len());
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(spelling);
        self.ranges.push((start, self.bytes.len() as u32));
        self.table.insert_unique(key, name, |name| {
            let (start, end) = self.ranges[name.index()];
            FxBuildHasher.hash_one(&self.bytes[start as usize..end as usize])
        });
        name
    }

    /// The name with this spelling, if the translation unit has one.
    pub fn get(&self, spelling: &str) -> Option<Name> {
        let spelling = spelling.as_bytes();
        self.table
            .find(FxBuildHasher.hash_one(spelling), |&name| self.bytes(name) == spelling)
            .copied()
    }

    /// The spelling of an identifier.
    pub fn text(&self, name: Name) -> &str {
        str::from_utf8(self.bytes(name)).unwrap_or("\u{fffd}")
    }

    pub fn count(&self) -> usize {
        self.ranges.len()
    }

    /// The spelling of a literal, or the bytes of an `#embed`.
    pub fn bytes(&self, name: Name) -> &[u8] {
        let (start, end) = self.ranges[name.index()];
        &self.bytes[start as usize..end as usize]
    }
}
