//! The passes that look across functions.

pub(crate) mod arguments;
mod constants;
pub(crate) mod dead_symbols;
pub(crate) mod effects;
pub(crate) mod globals;
pub(crate) mod inline;
pub(crate) mod library;
mod splice;

pub(crate) use constants::Constants;
