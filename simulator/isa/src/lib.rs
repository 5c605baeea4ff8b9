//! The Cpu0 instruction table.
