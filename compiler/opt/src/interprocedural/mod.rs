//! The passes that look across functions.

mod call_order;
mod references;

pub(crate) use call_order::{CallOrder, Callees};
