//! The calls of the threads that are not running.
//!
//! Nothing tells the machine that there are threads. So the calls that a switch of stacks leaves are
//! *parked*. If control later arrives just where they would have gone on, with `$sp` as it was there,
//! then that is their thread again. What a `longjmp` leaves is parked too, and in time pushed out.

use cpu0_isa::{Class, Op};

use crate::stack::{Call, CallStack, Jump};

/// Past these the thread that has waited longest, and a thread's outer calls, are forgotten.
const MOST_THREADS: usize = 64;
const DEEPEST_THREAD: usize = 256;

impl<Note> CallStack<Note> {
    /// To be told of each jump before it is classified. Says whether it leads into a parked thread,
    /// whose calls are then the present ones: the jump ends the innermost, as any return would.
    #[inline]
    pub fn resume_thread(&mut self, jump: Jump) -> bool {
        let op = jump.instruction.op;
        let may_switch = op != Op::Jr || self.calls.last().is_none_or(|it| it.has_switched_stack);
        may_switch && op.class() != Class::Call && self.exchange_calls(jump)
    }

    #[cold]
    fn exchange_calls(&mut self, jump: Jump) -> bool {
        let goes_on_with = |calls: &Vec<Call<Note>>| {
            let ended = match jump.instruction.op {
                Op::Jr => calls.last(),
                _ => calls.iter().rfind(|call| call.is_interrupt),
            };
            ended.is_some_and(|call| {
                (call.return_address, call.stack_pointer) == (jump.target, self.stack_pointer)
            })
        };
        if self.parked.is_empty() || goes_on_with(&self.calls) {
            return false;
        }
        let found = self.parked.iter().rposition(goes_on_with);
        let Some(resumed) = found.and_then(|index| self.parked.remove(index)) else { return false };
        self.park(0);
        self.calls = resumed;
        true
    }

    /// Parks the calls from `depth` on.
    pub(crate) fn park(&mut self, depth: usize) {
        let first_kept = depth.max(self.calls.len().saturating_sub(DEEPEST_THREAD));
        if first_kept < self.calls.len() {
            if self.parked.len() == MOST_THREADS {
                self.parked.pop_front();
            }
            self.parked.push_back(self.calls.drain(first_kept..).collect());
        }
        self.calls.truncate(depth);
    }
}
