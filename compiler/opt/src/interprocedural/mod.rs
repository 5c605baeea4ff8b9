//! The passes that look across functions.

pub(crate) mod arguments;
mod call_order;
mod constants;
pub(crate) mod dead_symbols;
pub(crate) mod effects;
pub(crate) mod globals;
pub(crate) mod inline;
pub(crate) mod library;
mod references;
mod splice;

pub(crate) use call_order::{CallOrder, Callees};
pub(crate) use constants::Constants;
pub(crate) use references::call_fits;
