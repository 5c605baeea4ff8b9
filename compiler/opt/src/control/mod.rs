//! The passes that reshape the CFG.

mod forwarding;
pub(crate) mod selects;
pub(crate) mod simplify;
pub(crate) mod switch_tables;
pub(crate) mod tail_recursion;
pub(crate) mod threading;
