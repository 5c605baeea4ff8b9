//! The limits of the front end. Each is far above real use, and stops a runaway within seconds.

/// Files that include each other, all open at once.
pub const INCLUDE_DEPTH: usize = 500;
/// Readings of files. One that an include guard or `#pragma once` saves does not count.
pub const INCLUSIONS: usize = 100_000;
/// Bytes of all those readings together.
pub const SOURCE_BYTES: usize = 256 << 20;
/// Tokens that macros produce, at every stage of their expansion. A byte made by `#` or `##` counts
/// as a token.
pub const EXPANDED_TOKENS: usize = 20_000_000;
/// Tokens of the translation unit.
pub const TOKENS: usize = 25_000_000;
/// Macro calls within the arguments of macro calls, and operators within operators in an `#if`.
pub const NESTING: usize = 1024;
/// Errors of one stage, after which it stops.
pub const ERRORS: usize = 20;

/// Runs one step of a recursion that is as deep as the program nests. Where the thread's stack is
/// nearly used up, the step runs on a new piece, so the front end needs no special thread.
#[inline]
pub fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, step)
}
