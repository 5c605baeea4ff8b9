//! The C library, compiled by cpu0cc and run on the simulator, against the host's arithmetic.
//!
//! Each property test draws a seeded batch of operands and has one run of a C program answer them
//! all. `CPU0_CASES` multiplies the size of the batches.

mod accuracy;
mod arithmetic;
mod conversions;
mod objects;
mod operands;
mod support;
