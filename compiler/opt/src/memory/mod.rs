//! The passes that keep values out of memory.

pub(crate) mod aggregates;
pub(crate) mod constant_slots;
mod copies;
pub(crate) mod loads;
pub(crate) mod promote;
pub(crate) mod stores;
mod survey;
