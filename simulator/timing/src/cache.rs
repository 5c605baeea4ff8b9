//! Set-associative caches. They hold tags only: the data always lives in the machine's memory.
//!
//! They see the accesses in program order, an instruction's fetch before its load or store, and
//! nothing from a path that was fetched and abandoned.

use crate::{CacheModel, Cause, Model, Replacement, Stalls, WritePolicy};

/// The cycles that one access lost in each level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, derive_more::AddAssign)]
pub struct Penalty {
    pub first_level: u32,
    pub second_level: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct CacheCounters {
    pub reads: u64,
    pub writes: u64,
    pub read_misses: u64,
    pub write_misses: u64,
    /// Dirty lines that were evicted.
    pub write_backs: u64,
    /// The cycles lost to this cache.
    #[serde(skip)]
    pub stall_cycles: u64,
}

/// The caches of one machine. A side that has no first level has ideal memory.
#[derive(Clone, Debug)]
pub struct Caches {
    instruction: Option<Cache>,
    data: Option<Cache>,
    second: Option<Cache>,
    pub(crate) frozen_cycles: u64,
}

impl Caches {
    /// Empty caches, if the model has any.
    pub fn new(model: &Model) -> Option<Caches> {
        (model.instruction_cache.is_some() || model.data_cache.is_some()).then(|| Caches {
            instruction: model.instruction_cache.map(Cache::new),
            data: model.data_cache.map(Cache::new),
            second: model.second_level_cache.map(Cache::new),
            frozen_cycles: 0,
        })
    }

    #[inline(always)]
    pub fn fetch(&mut self, address: u32) -> Penalty {
        let Some(cache) = &mut self.instruction else { return Penalty::default() };
        if cache.latest_line == address >> cache.line_bits {
            cache.counters.reads += 1;
            return Penalty::default();
        }
        cache.latest_line = address >> cache.line_bits;
        cache.serve(address, false, &mut self.second, &mut self.frozen_cycles)
    }

    /// A load or store of `size` bytes in memory. One that straddles two lines touches both.
    #[inline(always)]
    pub fn access(&mut self, address: u32, size: u32, is_store: bool) -> Penalty {
        let Some(cache) = &mut self.data else { return Penalty::default() };
        let mut penalty = cache.serve(address, is_store, &mut self.second, &mut self.frozen_cycles);
        let last = address.wrapping_add(size - 1);
        if (address ^ last) >> cache.line_bits != 0 {
            penalty += cache.serve(last, is_store, &mut self.second, &mut self.frozen_cycles);
        }
        penalty
    }

    /// The counters of each cache that exists, under the cause that its stalls are put down to.
    pub fn counters(&self) -> impl Iterator<Item = (Cause, CacheCounters)> {
        let causes = [Cause::InstructionCache, Cause::DataCache, Cause::SecondLevelCache];
        let caches = causes.into_iter().zip([&self.instruction, &self.data, &self.second]);
        caches.filter_map(|(cause, cache)| Some((cause, cache.as_ref()?.counters)))
    }

    pub fn stalls(&self) -> Stalls {
        let mut stalls = Stalls::default();
        for (cause, counters) in self.counters() {
            stalls[cause] = counters.stall_cycles;
        }
        stalls
    }
}

/// One way of one set: the number of the line that it holds, above a valid and a dirty bit.
type Tag = u32;
const DIRTY: Tag = 1;
const VALID: Tag = 2;
const FLAG_BITS: u32 = 2;

#[derive(Clone, Debug)]
struct Cache {
    model: CacheModel,
    line_bits: u32,
    set_mask: u32,
    /// Set after set. Within a set the next victim of LRU or FIFO is last.
    tags: Vec<Tag>,
    /// The line of the latest fetch. Fetching from it again hits and changes nothing.
    latest_line: u32,
    random: u32,
    counters: CacheCounters,
}

/// What an access asks of the next level.
#[derive(Default)]
struct Traffic {
    /// The line of the access must be read.
    fill: bool,
    /// An address that must be written.
    write: Option<u32>,
}

impl Cache {
    fn new(model: CacheModel) -> Cache {
        let lines = model.size / model.line;
        Cache {
            model,
            line_bits: model.line.ilog2(),
            set_mask: lines / model.ways - 1,
            tags: vec![0; lines as usize],
            latest_line: u32::MAX,
            random: 0x2545_f491,
            counters: CacheCounters::default(),
        }
    }

    /// Makes a first-level access, with all that follows from it in the level below.
    #[inline(always)]
    fn serve(
        &mut self,
        address: u32,
        is_store: bool,
        below: &mut Option<Cache>,
        frozen_cycles: &mut u64,
    ) -> Penalty {
        let traffic = self.access(address, is_store);
        if !traffic.fill && traffic.write.is_none() {
            return Penalty::default();
        }
        let penalty = self.pass_down(address, &traffic, below);
        *frozen_cycles += u64::from(penalty.first_level + penalty.second_level);
        penalty
    }

    fn pass_down(&mut self, address: u32, traffic: &Traffic, below: &mut Option<Cache>) -> Penalty {
        let mut penalty = Penalty { first_level: self.charge(traffic), second_level: 0 };
        let Some(below) = below else { return penalty };
        if traffic.fill {
            let further = below.access(address, false);
            penalty.second_level = below.charge(&further);
        }
        if let Some(written) = traffic.write {
            // The processor has handed the write over, and does not wait for what becomes of it.
            below.access(written, true);
        }
        penalty
    }

    fn charge(&mut self, traffic: &Traffic) -> u32 {
        let cycles = u32::from(traffic.fill) * self.model.miss_penalty
            + u32::from(traffic.write.is_some()) * self.model.write_penalty;
        self.counters.stall_cycles += u64::from(cycles);
        cycles
    }

    #[inline(always)]
    fn access(&mut self, address: u32, is_store: bool) -> Traffic {
        self.counters.reads += u64::from(!is_store);
        self.counters.writes += u64::from(is_store);
        let line = address >> self.line_bits;
        let ways = self.model.ways as usize;
        let first = (line & self.set_mask) as usize * ways;
        let writes_back = self.model.write_policy == WritePolicy::WriteBack;
        let tag = line << FLAG_BITS | VALID | Tag::from(is_store && writes_back);
        let written_through = (is_store && !writes_back).then_some(address);

        let set = &mut self.tags[first..first + ways];
        let Some(mut way) = set.iter().position(|held| held | DIRTY == tag | DIRTY) else {
            return self.miss(first, tag, address, is_store);
        };
        let refreshed = set[way] | tag;
        while way > 0 && self.model.replacement == Replacement::Lru {
            set[way] = set[way - 1];
            way -= 1;
        }
        set[way] = refreshed;
        Traffic { fill: false, write: written_through }
    }

    fn miss(&mut self, first: usize, tag: Tag, address: u32, is_store: bool) -> Traffic {
        self.counters.read_misses += u64::from(!is_store);
        self.counters.write_misses += u64::from(is_store);
        if is_store && !self.model.write_allocate {
            return Traffic { fill: false, write: Some(address) };
        }
        let ways = self.model.ways as usize;
        let is_full = self.tags[first + ways - 1] & VALID != 0;
        let way = match self.model.replacement {
            Replacement::Random if is_full => self.next_random() as usize % ways,
            _ => ways - 1,
        };
        let victim = self.tags[first + way];
        self.tags.copy_within(first..first + way, first + 1);
        self.tags[first] = tag;
        let write = if victim & DIRTY != 0 {
            self.counters.write_backs += 1;
            Some(victim >> FLAG_BITS << self.line_bits)
        } else {
            (is_store && self.model.write_policy == WritePolicy::WriteThrough).then_some(address)
        };
        Traffic { fill: true, write }
    }

    /// Marsaglia's xorshift.
    fn next_random(&mut self) -> u32 {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 17;
        self.random ^= self.random << 5;
        self.random
    }
}
