//! Typed ids, and the tables that they index.
//!
//! Nothing in the IR points at anything else: it names it by a small integer of a type of its
//! own. An analysis is then a side table keyed by such ids, and needs no field in the IR.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A small integer that names an entry of a [`Table`].
pub trait Id: Copy + Eq {
    /// The id of the entry at `index`.
    fn new(index: usize) -> Self;
    /// The entry's position in its table.
    fn index(self) -> usize;
}

macro_rules! define_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $crate::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

define_id! {
    /// An instruction, or a leaf such as a constant or a parameter. An instruction *is* its result.
    Value
}
define_id! {
    /// A basic block of a function.
    Block
}
define_id! {
    /// A piece of a function's stack frame.
    Slot
}
define_id! {
    /// A function or a global variable of a module, defined there or not.
    Symbol
}
define_id! {
    /// A natural loop of a function.
    Loop
}

/// A vector indexed by one kind of id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table<K, V> {
    entries: Vec<V>,
    key: PhantomData<K>,
}

impl<K: Id, V> Table<K, V> {
    /// A table of `count` copies of `entry`.
    pub fn filled(count: usize, entry: V) -> Self
    where
        V: Clone,
    {
        Self { entries: vec![entry; count], key: PhantomData }
    }

    /// Appends an entry, and returns its id.
    pub fn push(&mut self, entry: V) -> K {
        self.entries.push(entry);
        K::new(self.entries.len() - 1)
    }

    /// Lengthens the table to `count` entries, if it is shorter.
    pub fn grow(&mut self, count: usize, entry: V)
    where
        V: Clone,
    {
        if self.entries.len() < count {
            self.entries.resize(count, entry);
        }
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there is no entry.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entry of `key`, or `None` for an id that is newer than the table.
    pub fn get(&self, key: K) -> Option<&V> {
        self.entries.get(key.index())
    }

    /// Every id, in order. The iterator does not borrow the table.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = K> + use<K, V> {
        (0..self.entries.len()).map(K::new)
    }

    /// Every entry, in order.
    pub fn values(&self) -> std::slice::Iter<'_, V> {
        self.entries.iter()
    }

    /// Every entry, in order, to be changed.
    pub fn values_mut(&mut self) -> std::slice::IterMut<'_, V> {
        self.entries.iter_mut()
    }

    /// Every entry with its id, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> {
        self.entries.iter().enumerate().map(|(index, entry)| (K::new(index), entry))
    }
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), key: PhantomData }
    }
}

impl<K, V> FromIterator<V> for Table<K, V> {
    fn from_iter<I: IntoIterator<Item = V>>(entries: I) -> Self {
        Self { entries: entries.into_iter().collect(), key: PhantomData }
    }
}

impl<K, V> IntoIterator for Table<K, V> {
    type Item = V;
    type IntoIter = std::vec::IntoIter<V>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl<K: Id, V> Index<K> for Table<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        &self.entries[key.index()]
    }
}

impl<K: Id, V> IndexMut<K> for Table<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.entries[key.index()]
    }
}
