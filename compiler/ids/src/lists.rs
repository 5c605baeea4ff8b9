//! Many short lists in one allocation, which is how graphs are stored.

use std::ops::Range;

use crate::{Id, Table};

/// For each key, a list of items.
#[derive(Clone, Debug)]
pub struct Lists<K, V> {
    /// Where each key's items end. They start where those of the key before it end.
    ends: Table<K, u32>,
    items: Vec<V>,
}

impl<K: Id, V: Copy> Lists<K, V> {
    /// Sorts pairs into lists for `count` keys, by counting. Each list keeps the pairs' order.
    pub fn from_pairs(count: usize, pairs: &[(K, V)]) -> Self {
        let mut next = Table::<K, u32>::filled(count, 0);
        for &(key, _) in pairs {
            next[key] += 1;
        }
        let mut start = 0;
        for entry in next.values_mut() {
            start += std::mem::replace(entry, start);
        }
        let mut items = pairs.first().map_or(Vec::new(), |&(_, filler)| vec![filler; pairs.len()]);
        for &(key, item) in pairs {
            items[next[key] as usize] = item;
            next[key] += 1;
        }
        Lists { ends: next, items }
    }

    /// The items of `key`; none for a key that is newer than the lists.
    #[inline]
    pub fn get(&self, key: K) -> &[V] {
        &self.items[self.range(key)]
    }

    /// The items of `key`, to be changed.
    pub fn get_mut(&mut self, key: K) -> &mut [V] {
        let range = self.range(key);
        &mut self.items[range]
    }

    #[inline]
    fn range(&self, key: K) -> Range<usize> {
        let Some(&end) = self.ends.get(key) else { return 0..0 };
        let start = key.index().checked_sub(1).map_or(0, |before| self.ends[K::new(before)]);
        start as usize..end as usize
    }
}
