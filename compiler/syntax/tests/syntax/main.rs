//! Tests of the front end, through its public interface and on files held in memory.

mod diagnostics;
mod directives;
mod grammar;
mod limits;
mod literals;
mod macros;
mod outline;
mod robustness;
mod support;
