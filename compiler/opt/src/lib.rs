//! The optimiser of cpu0cc.
