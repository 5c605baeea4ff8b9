//! The passes that keep values out of memory.

pub(crate) mod aggregates;
mod copies;
pub(crate) mod loads;
pub(crate) mod promote;
pub(crate) mod stores;
