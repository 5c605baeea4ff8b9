//! The machine against the Verilog core's vectors, against its definition, and against itself.

mod support;
mod vectors;
