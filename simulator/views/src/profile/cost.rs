//! What a stretch of the run costs.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Cost {
    pub cycles: u64,
    pub instructions: u64,
    /// Fetches, and loads and stores, that lost cycles to a cache.
    pub fetch_stalls: u64,
    pub data_stalls: u64,
    pub mispredictions: u64,
}

impl Cost {
    #[inline]
    pub fn add(&mut self, other: &Cost) {
        self.cycles += other.cycles;
        self.instructions += other.instructions;
        self.fetch_stalls += other.fetch_stalls;
        self.data_stalls += other.data_stalls;
        self.mispredictions += other.mispredictions;
    }

    /// What has been added to this total since it was `earlier`.
    pub fn since(&self, earlier: &Cost) -> Cost {
        Cost {
            cycles: self.cycles - earlier.cycles,
            instructions: self.instructions - earlier.instructions,
            fetch_stalls: self.fetch_stalls - earlier.fetch_stalls,
            data_stalls: self.data_stalls - earlier.data_stalls,
            mispredictions: self.mispredictions - earlier.mispredictions,
        }
    }
}
