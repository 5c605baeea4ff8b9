//! The optimiser against the IR interpreter.

mod legalise;
mod loops;
