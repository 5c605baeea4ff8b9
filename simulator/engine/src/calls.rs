//! The calls that are under way, learnt by watching them happen.
//!
//! The debugger sees every instruction from reset on, so it needs no unwind tables, and its
//! backtraces hold for any compiler's code and for a smashed stack. A tail call reuses its frame.

use cpu0_isa::{Class, Instruction, Op, Reg};
use cpu0_machine::{Machine, Step};

/// Beyond this many calls, which only code that never returns makes, the older half is forgotten.
const DEEPEST: usize = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// The address of the call instruction.
    pub site: u32,
    pub return_address: u32,
    /// `$sp` on entry to the callee, which is DWARF's canonical frame address.
    pub stack_pointer: u32,
    /// When the callee was entered. This tells one activation from another.
    pub time: u64,
}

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

impl Moment<'_> {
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
            && function_at(machine, previous) == function_at(machine, machine.pc())
            && calls.last().is_none_or(|call| call.time != machine.instructions())
    }

    /// Whether the function of that frame has been entered, and has not returned.
    pub fn has(&self, frame: &Frame) -> bool {
        self.calls.get(..frame.depth).is_some_and(|calls| calls.last() == frame.call.as_ref())
    }
}

#[derive(Clone, Default)]
pub struct CallStack {
    calls: Vec<Call>,
    /// A call or a `jr`, with its address, that takes effect after its delay slot.
    pending: Option<(u32, Instruction)>,
    previous: u32,
}

impl CallStack {
    pub fn all(&self) -> &[Call] {
        &self.calls
    }

    #[inline]
    pub fn moment<'a>(&'a self, machine: &'a Machine) -> Moment<'a> {
        Moment { machine, calls: &self.calls, previous: self.previous }
    }

    #[inline]
    pub fn follow(&mut self, machine: &Machine, step: &Step) {
        self.previous = step.address;
        let op = step.instruction.op;
        if step.transfer.is_some() && (op == Op::Jr || op.class() == Class::Call) {
            self.pending = Some((step.address, step.instruction));
        }
        if machine.after_delay_slot().is_none()
            && let Some((site, instruction)) = self.pending.take()
        {
            let target = if step.interrupted { machine.registers.epc } else { machine.pc() };
            match instruction.op {
                Op::Jr => self.leave(machine, site, target),
                // Position-independent code learns its own address so.
                Op::Bal
                    if matches!(instruction.immediate, 0 | 4)
                        && !starts_symbol(machine, target) => {}
                _ => self.enter(machine, site, step.address.wrapping_add(4)),
            }
        }
    }

    fn enter(&mut self, machine: &Machine, site: u32, return_address: u32) {
        if self.calls.len() == DEEPEST {
            self.calls.drain(..DEEPEST / 2);
        }
        let (stack_pointer, time) = (machine.registers[Reg::SP], machine.instructions());
        self.calls.push(Call { site, return_address, stack_pointer, time });
    }

    /// A `jr` may be a return, a `longjmp`, a tail call or a jump through a table.
    fn leave(&mut self, machine: &Machine, site: u32, target: u32) {
        if self.calls.pop_if(|call| call.return_address == target).is_some() {
            return;
        }
        let stack_pointer = machine.registers[Reg::SP];
        while self.calls.pop_if(|call| call.stack_pointer < stack_pointer).is_some() {}
        let function = |address| function_at(machine, address);
        self.calls.pop_if(|call| {
            call.stack_pointer == stack_pointer
                && function(target) == function(call.site)
                && function(target) != function(site)
                && !starts_symbol(machine, target)
        });
    }
}

fn function_at(machine: &Machine, address: u32) -> Option<u32> {
    Some(machine.image().symbols.locate(address)?.symbol.address)
}

fn starts_symbol(machine: &Machine, address: u32) -> bool {
    machine.image().symbols.locate(address).is_some_and(|location| location.offset == 0)
}
