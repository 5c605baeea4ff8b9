//! What the caller may choose.

use std::collections::BTreeSet;

use cpu0_isa::{Abi, Cpu, MissingUnits, Opcodes};
use cpu0_regalloc::Algorithm;

/// The fewest registers that [`Options::registers`] may offer.
pub const FEWEST_REGISTERS: usize = 4;
/// The most that there are to offer: `$1` to `$12`, and `$lr`.
pub const MOST_REGISTERS: usize = 13;

/// What the code should be good at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    /// Following the source statement by statement, as at `-O0`.
    #[default]
    Plain,
    /// Few cycles on the five-stage pipeline.
    Pipeline,
    /// Few executed instructions, which is time on the multicycle core.
    Multicycle,
    /// Few bytes.
    Size,
}

/// How to compile a module. The byte order is the module's own.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub cpu: Cpu,
    pub abi: Abi,
    /// The optimiser must have been told the same, and so have left only products with constants.
    pub missing: MissingUnits,
    pub goal: Goal,
    /// Reach symbols through the GOT, so that the code runs at any address.
    pub position_independent: bool,
    /// The variables that will start in the first 32 KiB, and so can be reached by a 16-bit offset
    /// alone. The linker reports one that does not.
    pub near: BTreeSet<String>,
    /// The same for all jump tables.
    pub near_tables: bool,
    /// Use only what this opcode table has.
    pub opcodes: Opcodes,
    /// Put a `nop` into every delay slot, so that the code also runs on a core without them.
    pub empty_delay_slots: bool,
    /// Give every conditional branch the form that reaches far, whether it needs that or not.
    pub long_branches: bool,
    /// Turn no call into a jump, so that every caller shows in a backtrace.
    pub no_sibling_calls: bool,
    /// Turn calls into jumps even in plain code.
    pub plain_sibling_calls: bool,
    /// Give every function a frame, with `$fp` as its base.
    pub frame_pointer: bool,
    pub allocator: Algorithm,
    /// How many registers the allocator may use, from [`FEWEST_REGISTERS`] to [`MOST_REGISTERS`].
    /// `None` offers all.
    pub registers: Option<usize>,
    /// Run the allocation checker on every function.
    pub verify: bool,
    /// Emit `.file` and `.loc`, and fill [`crate::Output::frames`].
    pub debug: bool,
    /// Fill [`crate::Output::listings`].
    pub listings: bool,
}
