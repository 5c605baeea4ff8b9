//! What the caches hold, and what became of each access. None of this changes a cycle.

use serde::Serialize;

use super::{Cache, Caches, DIRTY, FLAG_BITS, Level, MissKind, Penalty, Tag, Traffic, VALID};

/// How much the caches note of their accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// They count each miss under its kind.
    Kinds,
    /// They also keep the lookups of the latest instruction.
    Lookups,
}

/// A line in a cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Line {
    pub tag: u32,
    /// Of its first byte.
    pub address: u32,
    pub is_dirty: bool,
}

/// One access to one cache. The address is its tag, its set and its offset, side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lookup {
    pub level: Level,
    pub address: u32,
    pub is_store: bool,
    pub tag: u32,
    pub set: u32,
    pub offset: u32,
    /// `None` is a hit.
    pub miss: Option<MissKind>,
    pub victim: Option<Line>,
}

impl Caches {
    /// To be called before the first access.
    pub fn explain(&mut self, detail: Detail) {
        self.detail = Some(detail);
    }

    /// Under [`Detail::Lookups`], those that the latest fetch made, in order.
    pub fn latest_fetch(&self) -> &[Lookup] {
        &self.lookups[Level::Instruction as usize]
    }

    /// The same for the latest load or store.
    pub fn latest_access(&self) -> &[Lookup] {
        &self.lookups[Level::Data as usize]
    }

    /// The valid lines of each set of a cache. The next victim of LRU or FIFO is last.
    pub fn sets(&self, level: Level) -> Option<impl ExactSizeIterator<Item = Vec<Line>>> {
        let cache = self.cache(level)?;
        let sets = cache.tags.chunks(cache.model.ways as usize);
        Some(sets.map(|set| set.iter().filter_map(|&held| cache.line(held)).collect()))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn serve_and_explain(
        &mut self,
        side: Level,
        address: u32,
        size: u32,
        is_store: bool,
    ) -> Penalty {
        let cache = if side == Level::Data { &mut self.data } else { &mut self.instruction };
        let cache = cache.as_mut().expect("a side without a cache is not served");
        let (keeps, lookups) =
            (self.detail == Some(Detail::Lookups), &mut self.lookups[side as usize]);
        // The shortcut for a fetch from the same line would leave no lookup.
        if !keeps {
            cache.latest_line = address >> cache.line_bits;
        }
        lookups.clear();
        let mut witness = |cache: &mut Cache, address: u32, is_store: bool, traffic: &Traffic| {
            let lookup = cache.classify(address, is_store, traffic);
            lookups.extend(keeps.then_some(lookup));
        };
        let (below, frozen_cycles) = (&mut self.second, &mut self.frozen_cycles);
        cache.serve_bytes(address, size, is_store, below, frozen_cycles, &mut witness)
    }
}

impl Cache {
    fn classify(&mut self, address: u32, is_store: bool, traffic: &Traffic) -> Lookup {
        let line = address >> self.line_bits;
        let kind = self.classifier.access(line, !is_store || self.model.write_allocate);
        if traffic.is_miss {
            self.counters.kinds.count(kind);
        }
        Lookup {
            level: self.level,
            address,
            is_store,
            tag: line >> self.set_mask.count_ones(),
            set: line & self.set_mask,
            offset: address & (self.model.line - 1),
            miss: traffic.is_miss.then_some(kind),
            victim: self.line(traffic.victim),
        }
    }

    fn line(&self, held: Tag) -> Option<Line> {
        let number = held >> FLAG_BITS;
        (held & VALID != 0).then(|| Line {
            tag: number >> self.set_mask.count_ones(),
            address: number << self.line_bits,
            is_dirty: held & DIRTY != 0,
        })
    }
}
