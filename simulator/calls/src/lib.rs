//! The shadow call stack: the calls that are under way, learnt by watching them happen.
//!
//! The machine knows jumps and no functions. Here alone is decided what a call is, so the
//! validator, the profiler and the debugger agree. It needs no unwind tables, and holds for any
//! compiler's code and for a smashed stack.
//!
//! - A call starts, and ends, when control arrives: after the delay slot.
//! - A tail call changes nothing, since it returns on behalf of the call that is already there.
//! - A `longjmp` ends the calls that it leaves.
//! - An interrupt is a call of the vector, which a write to `$pc` ends.
//! - Each thread has calls of its own, which wait while another runs.
//!
//! `stack` keeps the calls, `threads` those that wait, `classify` tells what a jump means, and `code`
//! reads instructions.

mod classify;
mod code;
mod stack;
mod threads;

pub use code::{call_before, only_reads_pc};
pub use stack::{Call, CallStack, Jump, Meaning, StackMove};
