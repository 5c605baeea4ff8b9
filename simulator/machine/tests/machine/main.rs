//! The machine against the Verilog core's vectors, against its definition, and against itself.

mod checks;
mod engines;
mod instructions;
mod interrupts;
mod services;
mod stale;
mod support;
mod vectors;
