//! Tells what a jump means.
//!
//! The hard case is `jr`. It is a return, a jump through a table, a tail call or a `longjmp`, and
//! its register says little, since an allocator may use `$lr` for anything. So this goes by where
//! it leads. What could be either right or wrong is taken to be right.

use cpu0_isa::{Class, Op, Reg};
use cpu0_machine::Machine;

use crate::code::{call_before, looks_like_return, only_reads_pc, starts_function};
use crate::stack::{Call, CallStack, Jump, Meaning};

impl<Note> CallStack<Note> {
    /// The meaning of a jump that has just arrived.
    pub fn classify(&self, machine: &Machine, jump: Jump) -> Meaning {
        let op = jump.instruction.op;
        let interrupt = self.calls.last().filter(|call| call.is_interrupt);
        if op.class() == Class::Call {
            if self.starts_call(machine, jump) { Meaning::Call } else { Meaning::Onward }
        } else if op != Op::Jr || interrupt.is_some_and(|call| jump.target == call.return_address) {
            self.classify_end_of_handler()
        } else if (jump.target as i32) < 0 {
            self.classify_halt(machine, jump)
        } else {
            self.classify_within(machine, jump)
        }
    }

    /// A handler that leaves on another stack than it came on has chosen another thread.
    fn classify_end_of_handler(&self) -> Meaning {
        let Some(index) = self.calls.iter().rposition(|call| call.is_interrupt) else {
            return Meaning::Onward;
        };
        let has_switched = self.calls[index..].iter().any(|call| call.has_switched_stack);
        match has_switched && self.stack_pointer != self.calls[index].stack_pointer {
            true => Meaning::NonLocal(0),
            false => Meaning::InterruptReturn(index),
        }
    }

    /// A link to a nameless place of the same function is that function's own business.
    fn starts_call(&self, machine: &Machine, jump: Jump) -> bool {
        !only_reads_pc(machine, jump.instruction, jump.address)
            && (self.entries.contains(&jump.target)
                || is_same_function(machine, jump.address, jump.target) != Some(true))
    }

    /// The machine halts at a negative address, where a corrupt `$lr` may also lead.
    fn classify_halt(&self, machine: &Machine, jump: Jump) -> Meaning {
        match machine.layout().halt.as_ref().map(|halt| halt.contains(&jump.address)) {
            Some(true) => Meaning::Halt,
            Some(false) if jump.instruction.ra == Reg::LR && self.innermost().is_some() => {
                Meaning::WrongReturn(self.calls.len())
            }
            _ => Meaning::Onward,
        }
    }

    /// A `jr` that the callee of the innermost call makes.
    fn classify_within(&self, machine: &Machine, jump: Jump) -> Meaning {
        let Some((index, call)) = self.innermost() else { return Meaning::Onward };
        let leads_back = jump.target == call.return_address;
        let is_balanced = self.stack_pointer == call.stack_pointer;
        let is_through_lr = jump.instruction.ra == Reg::LR;
        if leads_back && is_balanced {
            return Meaning::Return(index);
        } else if leads_back && call.has_switched_stack && is_through_lr {
            // Threads that share their code switch at the same call.
            return self.non_local();
        } else if !leads_back && !call.has_switched_stack && !is_through_lr {
            return Meaning::Onward;
        }
        let is_restored = || looks_like_return(machine, jump.instruction, jump.address);
        let follows_call = || call_before(machine, jump.target).is_some();
        match is_same_function(machine, jump.address, jump.target) {
            // In a recursive function, a case of a switch may start just after the call.
            Some(false) if leads_back => Meaning::Return(index),
            _ if leads_back && is_restored() => Meaning::Return(index),
            Some(true) => Meaning::Onward,
            _ if call.has_switched_stack && (!is_balanced || follows_call()) => self.non_local(),
            _ if !is_through_lr => Meaning::Onward,
            Some(false) if starts_function(machine, jump.target) => Meaning::Onward,
            None if !is_restored() => Meaning::Onward,
            // If it misses only the place and not the caller, the call is over all the same.
            _ if is_same_function(machine, call.site, jump.target) == Some(true) => {
                Meaning::WrongReturn(index)
            }
            _ => Meaning::WrongReturn(
                self.depth_through(|call| call.stack_pointer >= self.stack_pointer),
            ),
        }
    }

    /// A jump up the stack ends the calls below it. One that goes down leads to another thread's
    /// stack, of whose calls nothing is known.
    fn non_local(&self) -> Meaning {
        let goes_up = self.stack_pointer >= self.stack_pointer_before_switch;
        let stays = |call: &Call<Note>| goes_up && call.stack_pointer > self.stack_pointer;
        Meaning::NonLocal(self.depth_through(stays))
    }

    /// The number of calls up to the innermost one that `stays`.
    fn depth_through(&self, stays: impl Fn(&Call<Note>) -> bool) -> usize {
        self.calls.iter().rposition(stays).map_or(0, |index| index + 1)
    }
}

/// `None` if no symbol covers `known`.
fn is_same_function(machine: &Machine, known: u32, other: u32) -> Option<bool> {
    let function = |address| machine.image().function_at(address);
    function(known).map(|start| function(other) == Some(start))
}
