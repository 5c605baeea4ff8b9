//! The passes that look across functions.

mod call_order;
pub(crate) mod dead_symbols;
pub(crate) mod inline;
mod references;
mod splice;

pub(crate) use call_order::{CallOrder, Callees};
