//! The benchmark corpus and benchmarks of cpu0.
