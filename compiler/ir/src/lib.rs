//! The typed SSA intermediate representation of cpu0cc, with its analyses.
