//! The command line of cpu0sim. This is the only part of the simulator that touches the user's
//! files and terminal. `cpu0cc --run` uses it through a [`Simulation`].

mod alarm;
mod debugging;
mod failure;
mod load;
mod options;
mod outputs;
mod session;
mod simulation;
mod sweep;
mod system;
mod terminal;
#[cfg(any(windows, test))]
mod windows;

pub use options::{Options, Switch};
pub use outputs::record_wrong_call;
pub use simulation::{Companion, Simulation, main};
pub use terminal::standard_streams;
