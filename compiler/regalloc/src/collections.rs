//! Two small containers over dense indexes.

/// Items grouped by a dense key, in one allocation. Each group keeps the order of its items.
pub(crate) struct Groups<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Groups<T> {
    /// A counting sort of `pairs`, whose keys are below `key_count`.
    pub fn new(key_count: usize, pairs: &[(u32, T)]) -> Self {
        let mut starts = vec![0; key_count + 2];
        for &(key, _) in pairs {
            starts[key as usize + 2] += 1;
        }
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = pairs.first().map_or(Vec::new(), |&(_, filler)| vec![filler; pairs.len()]);
        for &(key, item) in pairs {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Self { starts, items }
    }

    pub fn get(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }

    pub fn get_mut(&mut self, key: usize) -> &mut [T] {
        &mut self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

/// Disjoint sets, with path halving.
pub(crate) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn find(&mut self, member: usize) -> usize {
        let mut member = member;
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    /// Merges two sets. The representative of `into` represents the whole.
    pub fn merge(&mut self, member: usize, into: usize) {
        let (member, into) = (self.find(member), self.find(into));
        self.0[member] = into as u32;
    }
}
