//! Passes over machine code in SSA form, which tidy up what selection exposed.

mod constants;
mod dead;
mod increments;
mod overlap;
mod repeated;

pub use constants::hoist_constants;
pub use dead::{remove_dead_code, use_counts};
pub use increments::delay_increments;
pub use overlap::overlap_rounds;
pub use repeated::remove_repeated;
