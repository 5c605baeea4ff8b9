//! A sparse set of ids: the facts of the classic dataflow problems.
//!
//! It is a bit vector that leaves out its words of zeros, so its size follows what it holds and
//! not the size of the function. The words are sorted, and none is zero.

use std::marker::PhantomData;

use crate::Id;

/// A set of ids.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Set<K> {
    /// The number of each word, and its bits.
    words: Vec<(u32, u64)>,
    key: PhantomData<K>,
}

impl<K: Id> Set<K> {
    /// Where the word of `key` is or belongs, and the bit of `key` in it.
    fn locate(&self, key: K) -> (Result<usize, usize>, u64) {
        let number = (key.index() / 64) as u32;
        (self.words.binary_search_by_key(&number, |word| word.0), 1 << (key.index() % 64))
    }

    /// Whether `key` is a member.
    pub fn contains(&self, key: K) -> bool {
        matches!(self.locate(key), (Ok(position), bit) if self.words[position].1 & bit != 0)
    }

    /// Adds a member.
    pub fn insert(&mut self, key: K) {
        match self.locate(key) {
            (Ok(position), bit) => self.words[position].1 |= bit,
            (Err(position), bit) => self.words.insert(position, ((key.index() / 64) as u32, bit)),
        }
    }

    /// Takes a member out, if it is one.
    pub fn remove(&mut self, key: K) {
        if let (Ok(position), bit) = self.locate(key) {
            self.words[position].1 &= !bit;
            if self.words[position].1 == 0 {
                self.words.remove(position);
            }
        }
    }

    /// Adds the members of `other`.
    pub fn union_with(&mut self, other: &Set<K>) {
        self.words.extend_from_slice(&other.words);
        // The stable sort finds the two runs, and merges them in linear time.
        self.words.sort_by_key(|word| word.0);
        self.words.dedup_by(|later, earlier| {
            let is_same_word = later.0 == earlier.0;
            if is_same_word {
                earlier.1 |= later.1;
            }
            is_same_word
        });
    }

    /// Keeps only what is in `other` too.
    pub fn intersect_with(&mut self, other: &Set<K>) {
        let mut others = other.words.iter().peekable();
        self.words.retain_mut(|(number, bits)| {
            while others.next_if(|word| word.0 < *number).is_some() {}
            *bits &= others.next_if(|word| word.0 == *number).map_or(0, |word| word.1);
            *bits != 0
        });
    }

    /// The members, by rising id.
    pub fn iter(&self) -> impl Iterator<Item = K> {
        self.words.iter().flat_map(|&(number, bits)| {
            let without_lowest = |&bits: &u64| Some(bits & (bits - 1)).filter(|&rest| rest != 0);
            std::iter::successors(Some(bits), without_lowest)
                .map(move |bits| K::new(number as usize * 64 + bits.trailing_zeros() as usize))
        })
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.1.count_ones() as usize).sum()
    }

    /// Whether it has no member.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}

impl<K> Default for Set<K> {
    fn default() -> Self {
        Set { words: Vec::new(), key: PhantomData }
    }
}

impl<K: Id> FromIterator<K> for Set<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut set = Set::default();
        keys.into_iter().for_each(|key| set.insert(key));
        set
    }
}
