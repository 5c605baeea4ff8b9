//! The source of the Cpu0 C library, embedded for cpu0cc.
