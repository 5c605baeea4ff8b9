//! What a stretch of the run costs.

use derive_more::{Add, AddAssign, Sub, Sum};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, Serialize, Add, AddAssign, Sub, Sum)]
pub struct Cost {
    pub cycles: u64,
    pub instructions: u64,
    /// Fetches, and loads and stores, that lost cycles to a cache.
    pub fetch_stalls: u64,
    pub data_stalls: u64,
    pub mispredictions: u64,
}
