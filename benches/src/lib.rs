//! The benchmark corpus and benchmarks of cpu0.

pub mod overheads;
