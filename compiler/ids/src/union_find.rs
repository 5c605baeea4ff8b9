//! Disjoint sets of ids, as a forest whose roots represent the sets.

use crate::{Id, Table};

/// A partition of the ids below some count.
#[derive(Clone, Debug)]
pub struct UnionFind<K> {
    parents: Table<K, K>,
}

impl<K: Id> UnionFind<K> {
    /// Each of `count` ids in a set of its own.
    pub fn new(count: usize) -> Self {
        UnionFind { parents: (0..count).map(K::new).collect() }
    }

    /// The representative of the set of `member`. The walk halves its path, to shorten the next.
    pub fn find(&mut self, mut member: K) -> K {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// Merges two sets. The representative of `into` represents the whole.
    pub fn merge(&mut self, member: K, into: K) {
        let (member, into) = (self.find(member), self.find(into));
        self.parents[member] = into;
    }
}
