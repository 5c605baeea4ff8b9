//! What a run counts.

use std::ops::{Index, IndexMut};

use cpu0_isa::{Class, Op};
use serde::{Serialize, Serializer};
use smart_default::SmartDefault;
use strum::{EnumCount, IntoStaticStr, VariantArray};

use crate::CacheCounters;

/// Why a cycle was lost. A cycle with several causes goes to the first of them here.
#[derive(EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// The fetch waited for the target of a jump.
    #[default]
    Jump,
    /// A conditional branch went the way that was not predicted.
    Misprediction,
    /// An operand was still being loaded.
    LoadUse,
    /// An operand from the ALU had no forwarding path to where it was needed.
    Data,
    /// The multiplier was busy, or its result was needed.
    Multiply,
    /// The divider was busy, or its result was needed.
    Divide,
    InstructionCache,
    DataCache,
    SecondLevelCache,
    /// The clocks after the first that an instruction takes on the multicycle core.
    Multicycle,
}

impl Cause {
    /// What it is called to wait for an operation of this class.
    pub(crate) fn waiting_for(class: Class) -> Cause {
        match class {
            Class::Load => Cause::LoadUse,
            Class::Multiply => Cause::Multiply,
            Class::Divide => Cause::Divide,
            _ => Cause::Data,
        }
    }

    /// The name in statistics and in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Lost cycles, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stalls([u64; Cause::COUNT]);

impl Stalls {
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    /// Every cause with its cycles, zero or not.
    pub fn iter(&self) -> impl Iterator<Item = (Cause, u64)> + use<> {
        Cause::VARIANTS.iter().copied().zip(self.0)
    }

    /// What has been added since the counts were `earlier`.
    #[inline]
    pub fn since(&self, earlier: &Stalls) -> Stalls {
        Stalls(std::array::from_fn(|index| self.0[index] - earlier.0[index]))
    }

    #[inline]
    pub fn add_times(&mut self, other: &Stalls, times: u64) {
        for (sum, cycles) in self.0.iter_mut().zip(other.0) {
            *sum += cycles * times;
        }
    }
}

/// A map from the name of each cause that lost any cycles.
impl Serialize for Stalls {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let lost = self.iter().filter(|&(_, cycles)| cycles > 0);
        serializer.collect_map(lost.map(|(cause, cycles)| (cause.name(), cycles)))
    }
}

impl Index<Cause> for Stalls {
    type Output = u64;

    #[inline]
    fn index(&self, cause: Cause) -> &u64 {
        &self.0[cause as usize]
    }
}

impl IndexMut<Cause> for Stalls {
    #[inline]
    fn index_mut(&mut self, cause: Cause) -> &mut u64 {
        &mut self.0[cause as usize]
    }
}

/// The events of a run that do not depend on caches.
#[derive(Clone, Debug, PartialEq, Eq, SmartDefault)]
pub struct Counters {
    pub stalls: Stalls,
    /// How often each operation ran, in the order of [`Op::ALL`].
    #[default([0; Op::ALL.len()])]
    pub mix: [u64; Op::ALL.len()],
    /// Conditional branches that were taken.
    pub taken: u64,
    /// Conditional branches whose direction was predicted wrongly.
    pub mispredicted: u64,
    /// Jumps through a register whose target was not predicted.
    pub unpredicted_targets: u64,
}

/// All that has been counted, of a run or of some stretches of it.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub instructions: u64,
    pub cycles: u64,
    /// Its stalls take in those of the caches.
    pub counters: Counters,
    /// In the order of [`crate::Level::ALL`].
    pub caches: [Option<CacheCounters>; 3],
}

impl Tally {
    /// Adds what a run counted between two of its moments.
    pub fn add_stretch(&mut self, start: &Tally, end: &Tally) {
        self.instructions += end.instructions - start.instructions;
        self.cycles += end.cycles - start.cycles;
        let (sum, before, after) = (&mut self.counters, &start.counters, &end.counters);
        sum.stalls.add_times(&after.stalls.since(&before.stalls), 1);
        sum.taken += after.taken - before.taken;
        sum.mispredicted += after.mispredicted - before.mispredicted;
        sum.unpredicted_targets += after.unpredicted_targets - before.unpredicted_targets;
        for (op, times) in sum.mix.iter_mut().enumerate() {
            *times += after.mix[op] - before.mix[op];
        }
        for (level, sum) in self.caches.iter_mut().enumerate() {
            if let Some((before, after)) = start.caches[level].zip(end.caches[level]) {
                *sum.get_or_insert_default() += after - before;
            }
        }
    }
}
