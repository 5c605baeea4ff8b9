//! The benchmark corpus and benchmarks of cpu0.

pub mod chart;
pub mod comparison;
pub mod corpus;
pub mod overheads;
