//! Passes over machine code whose registers are physical.

mod delay_slots;
mod frame;
mod jumps;
mod liveness;
mod placement;
mod redundant;
mod shrink_wrap;
mod sink;
mod tails;

pub use delay_slots::fill_delay_slots;
pub use frame::{Frame, build_frame};
pub use jumps::simplify_jumps;
pub use placement::{place_blocks, settle_branches};
pub use redundant::remove_redundant;
pub use sink::sink_instructions;
pub use tails::{duplicate_tails, merge_tails};
