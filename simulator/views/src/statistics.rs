//! The counts of a run, or of a part of it, under the names that the JSON gives them.

use std::collections::BTreeMap;

use cpu0_isa::{Class, Op};
use cpu0_timing::{CacheCounters, Level, MissKinds, Tally};
use itertools::Itertools;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Statistics {
    pub instructions: u64,
    pub cycles: u64,
    pub fill: u64,
    pub stalls: BTreeMap<&'static str, u64>,
    /// By class of instruction.
    pub mix: BTreeMap<&'static str, u64>,
    /// By mnemonic, for those that ran.
    pub operations: BTreeMap<&'static str, u64>,
    pub branches: Branches,
    pub caches: BTreeMap<&'static str, CacheStatistics>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Branches {
    pub conditional: u64,
    pub taken: u64,
    pub mispredicted: u64,
    pub unpredicted_targets: u64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct CacheStatistics {
    #[serde(flatten)]
    pub counters: CacheCounters,
    /// Unless the run did not tell its misses apart.
    #[serde(flatten)]
    pub kinds: Option<MissKinds>,
    /// In cycles; of a cache that was never used, none.
    pub average_access_time: Option<f64>,
}

/// The part of a run that lay in a [`crate::Scope`].
#[derive(Clone, Debug, Serialize)]
pub struct Confined {
    pub name: String,
    /// How often the run came into it.
    pub entries: u64,
    #[serde(flatten)]
    pub statistics: Statistics,
}

impl Statistics {
    pub fn new(tally: &Tally) -> Statistics {
        let Tally { instructions, cycles, ref counters, caches } = *tally;
        let operations = || Op::ALL.iter().zip(counters.mix);
        let by_class = operations().map(|(op, count)| (<&str>::from(op.class()), count));
        let mix = BTreeMap::from_iter(by_class.into_grouping_map().sum());
        let used = operations().filter(|&(_, count)| count > 0);
        let caches = Level::ALL.into_iter().zip(caches).filter_map(|(level, counters)| {
            let counters = counters?;
            let kinds = Some(counters.kinds).filter(|kinds| kinds.total() == counters.misses());
            let average_access_time = counters.average_access_time(level);
            Some((level.cause().name(), CacheStatistics { counters, kinds, average_access_time }))
        });
        Statistics {
            instructions,
            cycles,
            fill: cycles.saturating_sub(instructions + counters.stalls.total()),
            stalls: counters.stalls.iter().map(|(cause, cycles)| (cause.name(), cycles)).collect(),
            operations: used.map(|(op, count)| (op.name(), count)).collect(),
            branches: Branches {
                conditional: mix[<&str>::from(Class::Branch)],
                taken: counters.taken,
                mispredicted: counters.mispredicted,
                unpredicted_targets: counters.unpredicted_targets,
            },
            mix,
            caches: caches.collect(),
        }
    }

    pub fn cycles_per_instruction(&self) -> f64 {
        self.cycles as f64 / self.instructions.max(1) as f64
    }
}
