//! How a debugger says where a run is to go, and hears why it has stopped.

use cpu0_machine::Stop;

use crate::calls::Frame;
use crate::points::Points;

/// A move through a run.
pub struct Course<'a> {
    pub direction: Direction,
    pub stride: Stride,
    /// How many strides to make.
    pub times: usize,
    pub points: &'a Points,
    /// Asked between spells, a few dozen times a second.
    pub is_interrupted: &'a dyn Fn() -> bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    #[default]
    Forwards,
    Backwards,
}

/// How far a move goes, unless something stops it sooner.
#[derive(Clone, Copy, Default)]
pub enum Stride {
    Instruction,
    /// Likewise, but a call with all that it does is one.
    InstructionOver,
    /// To the start of another line of source.
    Line,
    LineOver,
    /// To the return of this activation, or back to its call.
    Out(Frame),
    /// To a breakpoint or a watchpoint.
    #[default]
    All,
}

/// Why a move ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// All its strides have been made.
    Arrived,
    Breakpoint(u32),
    /// Going forwards the access has been made; going backwards it is about to be.
    Watchpoint(u32),
    Warning,
    Ended(Stop),
    StartOfHistory,
    Interrupted,
}
