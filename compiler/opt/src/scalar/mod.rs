//! The passes that work on SSA values, and leave the CFG alone unless they say otherwise.

pub(crate) mod constants;
pub(crate) mod dead_code;
pub(crate) mod hoist;
pub(crate) mod partial_redundancy;
pub(crate) mod reassociate;
pub(crate) mod sink;
pub(crate) mod value_numbering;
pub(crate) mod widen;
