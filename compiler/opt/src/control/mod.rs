//! The passes that reshape the CFG.

mod forwarding;
pub(crate) mod selects;
pub(crate) mod simplify;
