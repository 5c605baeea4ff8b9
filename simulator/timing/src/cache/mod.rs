//! Set-associative caches. They hold tags only: the data always lives in the machine's memory.
//!
//! They see the accesses in program order, an instruction's fetch before its load or store, and
//! nothing from a path that was fetched and abandoned.
//!
//! `explain` tells of each access and shows the sets, and `misses` finds the kind of a miss.

mod explain;
mod misses;

use derive_more::{AddAssign, Sub};

use crate::{CacheModel, Cause, Model, Replacement, Stalls, WritePolicy};
pub use explain::{Detail, Line, Lookup};
use misses::Classifier;
pub use misses::{MissKind, MissKinds};

/// One of a machine's three caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Instruction,
    Data,
    Second,
}

impl Level {
    pub const ALL: [Level; 3] = [Level::Instruction, Level::Data, Level::Second];

    /// What its stalls are put down to, which also names it.
    pub fn cause(self) -> Cause {
        [Cause::InstructionCache, Cause::DataCache, Cause::SecondLevelCache][self as usize]
    }
}

/// The cycles that one access lost in each level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, AddAssign)]
pub struct Penalty {
    pub first_level: u32,
    pub second_level: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, AddAssign, Sub, serde::Serialize)]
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
    /// The cycles for which the processor waited on its accesses, whichever level they were lost to.
    #[serde(skip)]
    pub waited_cycles: u64,
    /// Counted only after [`Caches::explain`].
    #[serde(skip)]
    pub kinds: MissKinds,
}

impl CacheCounters {
    pub fn accesses(&self) -> u64 {
        self.reads + self.writes
    }

    pub fn misses(&self) -> u64 {
        self.read_misses + self.write_misses
    }

    /// The hit time plus the miss rate times the miss penalty, in cycles. A hit in the first level
    /// takes one. The second level is waited for only when it is read, and a hit there takes the
    /// `miss_penalty` of the cache above.
    pub fn average_access_time(&self, level: Level) -> Option<f64> {
        let (hit_time, accesses) =
            if level == Level::Second { (0.0, self.reads) } else { (1.0, self.accesses()) };
        (accesses > 0).then(|| hit_time + self.waited_cycles as f64 / accesses as f64)
    }
}

/// The caches of one machine. A side that has no first level has ideal memory.
#[derive(Clone, Debug)]
pub struct Caches {
    instruction: Option<Cache>,
    data: Option<Cache>,
    second: Option<Cache>,
    pub(crate) frozen_cycles: u64,
    detail: Option<Detail>,
    /// Those of the latest fetch, and of the latest load or store.
    lookups: [Vec<Lookup>; 2],
}

impl Caches {
    /// Empty caches, if the model has any.
    pub fn new(model: &Model) -> Option<Caches> {
        (model.instruction_cache.is_some() || model.data_cache.is_some()).then(|| Caches {
            instruction: model.instruction_cache.map(|it| Cache::new(it, Level::Instruction)),
            data: model.data_cache.map(|it| Cache::new(it, Level::Data)),
            second: model.second_level_cache.map(|it| Cache::new(it, Level::Second)),
            frozen_cycles: 0,
            detail: None,
            lookups: Default::default(),
        })
    }

    #[inline(always)]
    pub fn fetch(&mut self, address: u32) -> Penalty {
        let Some(cache) = &mut self.instruction else { return Penalty::default() };
        if cache.latest_line == address >> cache.line_bits {
            cache.counters.reads += 1;
            return Penalty::default();
        }
        if self.detail.is_some() {
            return self.serve_and_explain(Level::Instruction, address, 1, false);
        }
        cache.latest_line = address >> cache.line_bits;
        cache.serve(address, false, &mut self.second, &mut self.frozen_cycles, &mut unseen)
    }

    /// A load or store of `size` bytes in memory. One that straddles two lines touches both.
    #[inline(always)]
    pub fn access(&mut self, address: u32, size: u32, is_store: bool) -> Penalty {
        let Some(cache) = &mut self.data else { return Penalty::default() };
        if self.detail.is_some() {
            return self.serve_and_explain(Level::Data, address, size, is_store);
        }
        let (below, frozen_cycles) = (&mut self.second, &mut self.frozen_cycles);
        cache.serve_bytes(address, size, is_store, below, frozen_cycles, &mut unseen)
    }

    #[inline]
    fn cache(&self, level: Level) -> Option<&Cache> {
        [&self.instruction, &self.data, &self.second][level as usize].as_ref()
    }

    #[inline]
    pub fn counters_of(&self, level: Level) -> Option<CacheCounters> {
        self.cache(level).map(|cache| cache.counters)
    }

    /// The counters of each cache that exists, under the cause that its stalls are put down to.
    pub fn counters(&self) -> impl Iterator<Item = (Cause, CacheCounters)> {
        Level::ALL.into_iter().filter_map(|level| Some((level.cause(), self.counters_of(level)?)))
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
    level: Level,
    line_bits: u32,
    set_mask: u32,
    /// Set after set. Within a set the next victim of LRU or FIFO is last.
    tags: Vec<Tag>,
    /// The line of the latest fetch. Fetching from it again hits and changes nothing.
    latest_line: u32,
    random: u32,
    counters: CacheCounters,
    classifier: Classifier,
}

/// What came of an access, and what it asks of the next level.
#[derive(Default)]
struct Traffic {
    /// The line of the access must be read.
    fill: bool,
    /// An address that must be written.
    write: Option<u32>,
    is_miss: bool,
    /// What the way held that was filled.
    victim: Tag,
}

/// Is told of each access to each level: the cache, the address, whether it stores, and the result.
trait Witness: FnMut(&mut Cache, u32, bool, &Traffic) {}
impl<F: FnMut(&mut Cache, u32, bool, &Traffic)> Witness for F {}

/// The witness of a run that explains nothing, which compiles to nothing.
#[inline(always)]
fn unseen(_: &mut Cache, _: u32, _: bool, _: &Traffic) {}

impl Cache {
    fn new(model: CacheModel, level: Level) -> Cache {
        let lines = model.size / model.line;
        Cache {
            model,
            level,
            line_bits: model.line.ilog2(),
            set_mask: lines / model.ways - 1,
            tags: vec![0; lines as usize],
            latest_line: u32::MAX,
            random: 0x2545_f491,
            counters: CacheCounters::default(),
            classifier: Classifier::new(lines as usize),
        }
    }

    #[inline(always)]
    fn serve_bytes(
        &mut self,
        address: u32,
        size: u32,
        is_store: bool,
        below: &mut Option<Cache>,
        frozen_cycles: &mut u64,
        witness: &mut impl Witness,
    ) -> Penalty {
        let mut penalty = self.serve(address, is_store, below, frozen_cycles, witness);
        let last = address.wrapping_add(size - 1);
        if (address ^ last) >> self.line_bits != 0 {
            penalty += self.serve(last, is_store, below, frozen_cycles, witness);
        }
        penalty
    }

    /// Makes a first-level access, with all that follows from it in the level below.
    #[inline(always)]
    fn serve(
        &mut self,
        address: u32,
        is_store: bool,
        below: &mut Option<Cache>,
        frozen_cycles: &mut u64,
        witness: &mut impl Witness,
    ) -> Penalty {
        let traffic = self.access(address, is_store);
        witness(self, address, is_store, &traffic);
        if !traffic.fill && traffic.write.is_none() {
            return Penalty::default();
        }
        let penalty = self.pass_down(address, &traffic, below, witness);
        let cycles = u64::from(penalty.first_level + penalty.second_level);
        self.counters.waited_cycles += cycles;
        *frozen_cycles += cycles;
        penalty
    }

    fn pass_down(
        &mut self,
        address: u32,
        traffic: &Traffic,
        below: &mut Option<Cache>,
        witness: &mut impl Witness,
    ) -> Penalty {
        let mut penalty = Penalty { first_level: self.charge(traffic), second_level: 0 };
        let Some(below) = below else { return penalty };
        if traffic.fill {
            let further = below.access(address, false);
            witness(below, address, false, &further);
            penalty.second_level = below.charge(&further);
            below.counters.waited_cycles +=
                u64::from(self.model.miss_penalty + penalty.second_level);
        }
        if let Some(written) = traffic.write {
            // The processor has handed the write over, and does not wait for what becomes of it.
            let further = below.access(written, true);
            witness(below, written, true, &further);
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
        Traffic { write: written_through, ..Traffic::default() }
    }

    fn miss(&mut self, first: usize, tag: Tag, address: u32, is_store: bool) -> Traffic {
        self.counters.read_misses += u64::from(!is_store);
        self.counters.write_misses += u64::from(is_store);
        if is_store && !self.model.write_allocate {
            return Traffic { write: Some(address), is_miss: true, ..Traffic::default() };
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
        Traffic { fill: true, write, is_miss: true, victim }
    }

    /// Marsaglia's xorshift.
    fn next_random(&mut self) -> u32 {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 17;
        self.random ^= self.random << 5;
        self.random
    }
}
