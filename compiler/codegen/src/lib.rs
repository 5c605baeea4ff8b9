//! The Cpu0 back end of cpu0cc.
