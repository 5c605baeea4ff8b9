//! A vector that only its own kind of id can index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::Id;

/// A vector indexed by one kind of id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table<K, V> {
    entries: Vec<V>,
    key: PhantomData<K>,
}

impl<K: Id, V: Clone> Table<K, V> {
    /// A table of `count` copies of `entry`.
    pub fn filled(count: usize, entry: V) -> Self {
        Self { entries: vec![entry; count], key: PhantomData }
    }

    /// Lengthens the table to `count` entries, if it is shorter.
    pub fn grow(&mut self, count: usize, entry: V) {
        if self.entries.len() < count {
            self.entries.resize(count, entry);
        }
    }
}

impl<K: Id, V> Table<K, V> {
    /// Appends an entry, and returns its id.
    pub fn push(&mut self, entry: V) -> K {
        self.entries.push(entry);
        K::new(self.entries.len() - 1)
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Forgets all but the first `count` entries. Their ids will be given out again.
    pub fn truncate(&mut self, count: usize) {
        self.entries.truncate(count);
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

    /// The entries, for a client that keeps runs of them together.
    pub fn as_slice(&self) -> &[V] {
        &self.entries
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

impl<K, V> Extend<V> for Table<K, V> {
    fn extend<I: IntoIterator<Item = V>>(&mut self, entries: I) {
        self.entries.extend(entries);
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
