//! The command line of cpu0cc.
