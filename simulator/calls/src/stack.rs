//! The calls, and how each step of the machine changes them.

use std::collections::VecDeque;

use cpu0_isa::{Class, Instruction, Op, Reg};
use cpu0_machine::{Machine, Step};
use rustc_hash::FxHashSet;

/// Past this depth the older half of the calls is forgotten, so that a program which calls without
/// ever returning cannot fill the host's memory.
const DEEPEST: usize = 1 << 20;

/// The calls under way, each with a note of its user's.
///
/// Show it every step, with [`CallStack::follow`]. A user that has something to do when a call
/// starts or ends takes that function's steps itself.
#[derive(Clone, Debug)]
pub struct CallStack<Note = ()> {
    /// The outermost first.
    pub(crate) calls: Vec<Call<Note>>,
    /// Those of other threads, the latest to have run last.
    pub(crate) parked: VecDeque<Vec<Call<Note>>>,
    /// The address of the latest instruction that [`CallStack::follow`] was shown.
    pub previous: u32,
    /// The jump whose delay slot is running.
    pending: Option<Jump>,
    pub(crate) stack_pointer: u32,
    pub(crate) stack_pointer_before_switch: u32,
    /// Where the symbols are.
    pub(crate) entries: FxHashSet<u32>,
}

/// A call that has not returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call<Note = ()> {
    /// The address of the call instruction, or of the instruction that an interrupt put off.
    pub site: u32,
    pub callee: u32,
    pub return_address: u32,
    /// `$sp` on entry to the callee, which is DWARF's canonical frame address.
    pub stack_pointer: u32,
    /// How many instructions had run by then. This tells one activation from another.
    pub time: u64,
    pub is_interrupt: bool,
    /// Whether the callee has given `$sp` a value from elsewhere, as `longjmp` does.
    pub(crate) has_switched_stack: bool,
    pub note: Note,
}

/// A transfer of control that may start or end a call.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    pub address: u32,
    pub instruction: Instruction,
    pub target: u32,
    /// What follows it and its delay slot.
    pub next: u32,
}

/// What a jump does to the calls. Of one that ends some, the number tells how many remain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Call,
    /// To a place in the same function, or to the start of another.
    Onward,
    /// From the call with that index.
    Return(usize),
    /// Meant as a return, but to another place than the call's.
    WrongReturn(usize),
    /// From the interrupt with that index, to the thread that it interrupted.
    InterruptReturn(usize),
    /// A `longjmp`, or a switch to a thread of whose calls nothing is known.
    NonLocal(usize),
    /// The proper end of the program.
    Halt,
}

/// What an instruction has done to `$sp`.
#[derive(Clone, Copy, Debug)]
pub enum StackMove {
    /// It has made or popped a frame, starting from that address.
    Adjusted { from: u32 },
    /// It has given `$sp` a value from elsewhere.
    Switched,
}

impl CallStack {
    /// Takes in one step.
    #[inline]
    pub fn follow(&mut self, machine: &Machine, step: &Step) {
        self.previous = step.address;
        self.watch_stack_pointer(machine, step);
        if let Some(jump) = self.arrival(machine, step) {
            self.resume_thread(jump);
            match self.classify(machine, jump) {
                Meaning::Call => self.enter(machine, jump, ()),
                meaning => _ = self.leave(meaning),
            }
        }
        if step.interrupted {
            self.enter_interrupt(machine, ());
        }
    }
}

impl<Note> CallStack<Note> {
    /// `machine` has not yet run.
    pub fn new(machine: &Machine) -> Self {
        CallStack {
            calls: Vec::new(),
            parked: VecDeque::new(),
            previous: 0,
            pending: None,
            stack_pointer: machine.registers[Reg::SP],
            stack_pointer_before_switch: 0,
            entries: machine.image().symbols.iter().map(|symbol| symbol.address).collect(),
        }
    }

    /// The outermost first.
    pub fn all(&self) -> &[Call<Note>] {
        &self.calls
    }

    pub fn note_mut(&mut self, index: usize) -> &mut Note {
        &mut self.calls[index].note
    }

    /// Where the calls were made, the innermost first.
    pub fn sites(&self) -> impl Iterator<Item = u32> + Clone {
        self.calls.iter().rev().map(|call| call.site)
    }

    /// The innermost call that is no interrupt, with its index.
    pub fn innermost(&self) -> Option<(usize, &Call<Note>)> {
        self.calls.iter().enumerate().rfind(|(_, call)| !call.is_interrupt)
    }

    /// To be told of each instruction that has run.
    #[inline(always)]
    pub fn watch_stack_pointer(&mut self, machine: &Machine, step: &Step) -> Option<StackMove> {
        let Instruction { op, ra, rb, rc, .. } = step.instruction;
        let now = machine.registers[Reg::SP];
        // A `longjmp` may load the value that `$sp` already has.
        if now == self.stack_pointer && (op, ra) != (Op::Ld, Reg::SP) {
            return None;
        }
        let from = std::mem::replace(&mut self.stack_pointer, now);
        let is_frame = |register| register == Reg::SP || register == Reg::FP;
        if op.class() == Class::Alu && (is_frame(rb) || is_frame(rc)) {
            return Some(StackMove::Adjusted { from });
        }
        self.stack_pointer_before_switch = from;
        let innermost = self.innermost().map_or(0, |(index, _)| index);
        self.calls[innermost..].iter_mut().for_each(|call| call.has_switched_stack = true);
        Some(StackMove::Switched)
    }

    /// The jump that takes effect with this step: its own, or the one whose delay slot it was.
    #[inline(always)]
    pub fn arrival(&mut self, machine: &Machine, step: &Step) -> Option<Jump> {
        let Step { address, instruction, .. } = *step;
        let Some(transfer) = step.transfer else {
            let jump = if step.in_delay_slot { self.pending.take() } else { None };
            return jump.filter(|_| machine.ended().is_none());
        };
        if instruction.op == Op::Jmp || instruction.op.class() == Class::Branch {
            return None;
        }
        let next = address.wrapping_add(if transfer.has_delay_slot { 8 } else { 4 });
        self.pending = Some(Jump { address, instruction, target: transfer.target, next });
        if transfer.has_delay_slot { None } else { self.pending.take() }
    }

    /// Starts the call that `jump` makes.
    pub fn enter(&mut self, machine: &Machine, jump: Jump, note: Note) {
        self.push(machine, [jump.address, jump.target, jump.next], note);
    }

    /// Starts the interrupt that the machine has just taken. A handler need not return, so one that
    /// is itself interrupted, and has no frame to keep its `$epc` in, gives up its place.
    pub fn enter_interrupt(&mut self, machine: &Machine, note: Note) {
        let now = self.stack_pointer;
        let abandoned = self.calls.pop_if(|call| call.is_interrupt && call.stack_pointer <= now);
        let note = abandoned.map_or(note, |outer| outer.note);
        let put_off = machine.registers.epc;
        self.push(machine, [put_off, machine.pc(), put_off], note).is_interrupt = true;
    }

    fn push(&mut self, machine: &Machine, addresses: [u32; 3], note: Note) -> &mut Call<Note> {
        if self.calls.len() >= DEEPEST {
            self.calls.drain(..DEEPEST / 2);
        }
        let [site, callee, return_address] = addresses;
        self.calls.push_mut(Call {
            site,
            callee,
            return_address,
            stack_pointer: self.stack_pointer,
            time: machine.instructions(),
            is_interrupt: false,
            has_switched_stack: false,
            note,
        })
    }

    /// Ends the calls that a jump of this meaning leaves, and gives the outermost of them.
    pub fn leave(&mut self, meaning: Meaning) -> Option<Call<Note>>
    where
        Note: Clone,
    {
        match meaning {
            Meaning::Return(depth)
            | Meaning::WrongReturn(depth)
            | Meaning::InterruptReturn(depth) => self.calls.drain(depth..).next(),
            Meaning::NonLocal(depth) => {
                let outermost = self.calls.get(depth).cloned();
                self.park(depth);
                outermost
            }
            Meaning::Call | Meaning::Onward | Meaning::Halt => None,
        }
    }
}
