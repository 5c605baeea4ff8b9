//! The command line of cpu0sim.
