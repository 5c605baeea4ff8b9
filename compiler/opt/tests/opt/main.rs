//! The optimiser against the IR interpreter.

mod examples;
mod expressions;
mod files;
mod legalise;
mod library;
mod loops;
mod own_passes;
mod rewrites;
mod support;
