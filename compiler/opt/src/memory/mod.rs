//! The passes that keep values out of memory.

pub(crate) mod aggregates;
mod copies;
pub(crate) mod promote;
