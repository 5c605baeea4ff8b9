//! Tests of the back end. Their input is IR text, so nothing depends on the front end or the
//! optimiser. They look at the assembly, and run it on the simulator against the IR interpreter.

mod calls;
mod delay_slots;
mod limits;
mod loops;
mod random;
mod selection;
mod support;
mod textbook;
