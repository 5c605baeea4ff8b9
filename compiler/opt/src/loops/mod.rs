//! The passes over natural loops, and the facts about loops that they share.
//!
//! Each pass handles all the loops of a function from one set of analyses, and mends SSA form once
//! at its end, so its time does not grow with the square of the number of loops.

pub(crate) mod dead_loops;
mod duplicate;
pub(crate) mod induction;
pub(crate) mod licm;
mod linear;
mod nest;
pub(crate) mod preheaders;
pub(crate) mod promote_memory;
mod recurrences;
pub(crate) mod rotate;
mod trip_count;
pub(crate) mod unroll;
pub(crate) mod unroll_pairs;
