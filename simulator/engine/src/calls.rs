//! The calls that are under way, as the frames that a debugger moves among.

pub use cpu0_calls::Call;
use cpu0_calls::CallStack;
use cpu0_machine::Machine;

/// The machine between two instructions.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub machine: &'a Machine,
    /// The outermost first.
    pub calls: &'a [Call],
    /// The address of the instruction that ran last.
    pub previous: u32,
}

/// One activation of a function.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The next instruction of the innermost frame; of another, its call.
    pub pc: u32,
    /// The number of calls that lead to it.
    pub depth: usize,
    /// The last of those. The start-up code has none.
    pub call: Option<Call>,
}

impl<'a> Moment<'a> {
    #[inline]
    pub(crate) fn new(machine: &'a Machine, calls: &'a CallStack) -> Self {
        Moment { machine, calls: calls.all(), previous: calls.previous }
    }
    /// Frame 0 is the innermost.
    pub fn frame(&self, number: usize) -> Option<Frame> {
        let depth = self.calls.len().checked_sub(number)?;
        let pc = self.calls.get(depth).map_or(self.machine.pc(), |call| call.site);
        Some(Frame { pc, depth, call: self.calls[..depth].last().copied() })
    }

    /// Whether the function has just jumped back within itself.
    pub fn has_looped(&self) -> bool {
        let Moment { machine, calls, previous } = *self;
        previous >= machine.pc()
            && machine.image().function_at(previous) == machine.image().function_at(machine.pc())
            && calls.last().is_none_or(|call| call.time != machine.instructions())
    }

    /// Whether the function of that frame has been entered, and has not returned.
    pub fn has(&self, frame: &Frame) -> bool {
        self.calls.get(..frame.depth).is_some_and(|calls| calls.last() == frame.call.as_ref())
    }
}
