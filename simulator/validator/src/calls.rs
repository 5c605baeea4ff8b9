//! Holds every call on the shadow call stack to its convention.

use cpu0_calls::{Call, Jump, Meaning, StackMove};
use cpu0_isa::{Reg, RegSet};
use cpu0_machine::{INTERRUPT_HANDLER, Machine, Stop, Verdict};

use crate::Validator;
use crate::convention::Convention;
use crate::handlers::Interrupted;
use crate::shadow::{Cause, Doubt};

/// What a call is held to when it returns.
#[derive(Clone, Debug)]
pub struct Promise {
    /// As the callee got them.
    registers: [u32; 16],
    convention: Convention,
    /// What was undefined in the operands of an arithmetic helper.
    operands: Doubt,
    pub(crate) interrupted: Option<Box<Interrupted>>,
}

impl Validator {
    /// What is popped holds no value any more.
    #[inline]
    pub(crate) fn follow_stack_pointer(&mut self, machine: &Machine, change: StackMove) {
        match change {
            // Start-up code may build `$sp` in two steps, and pass over the program's data.
            StackMove::Adjusted { from } => {
                self.memory.forget(from.max(self.image_end)..machine.registers[Reg::SP])
            }
            StackMove::Switched if self.calls.innermost().is_none() => self.stack_remainder = None,
            StackMove::Switched => {}
        }
    }

    /// A call that breaks a rule is left as it is, for the backtrace.
    #[inline(never)]
    pub(crate) fn arrive(&mut self, machine: &mut Machine, jump: Jump) -> Verdict {
        self.note_backtraces(machine);
        self.calls.resume_thread(jump);
        let meaning = self.calls.classify(machine, jump);
        match meaning {
            Meaning::Call => self.check_call(machine, jump)?,
            Meaning::Return(index) => self.check_return(machine, jump, index)?,
            Meaning::WrongReturn(_) => return Err(self.wrong_return(machine, jump)),
            Meaning::InterruptReturn(index) => self.check_interrupt_return(machine, jump, index)?,
            Meaning::Halt => self.report_leaks(machine)?,
            Meaning::NonLocal(_) | Meaning::Onward => {}
        }
        self.note_backtraces(machine);
        self.calls.leave(meaning);
        Ok(())
    }

    #[cold]
    pub(crate) fn enter_interrupt(&mut self, machine: &Machine) {
        // What the machine has just found in the handler gets the interrupt in its backtrace.
        if machine.findings().last().is_some_and(|it| it.kind != INTERRUPT_HANDLER) {
            self.note_backtraces(machine);
        }
        let convention = *self.conventions.of_function(machine.pc());
        let (registers, interrupted) =
            (machine.registers.general(), Some(self.note_interrupted(machine)));
        let promise = Promise { registers, convention, operands: Doubt::NONE, interrupted };
        self.calls.enter_interrupt(machine, promise);
    }

    fn check_call(&mut self, machine: &mut Machine, jump: Jump) -> Verdict {
        let stack_pointer = machine.registers[Reg::SP];
        let remainder = *self.stack_remainder.get_or_insert(stack_pointer % 8);
        if stack_pointer % 8 != remainder {
            return Err(misaligned_stack(machine, jump, remainder));
        }
        let convention = *self.conventions.of_function(jump.target);
        self.registers.lose(convention.lost_on_entry, Cause::NoArgument, jump.address);
        self.registers.define(jump.instruction.writes().indices().next().unwrap_or(0));
        let operands = self.take_operands(machine, convention.operand_words);
        let promise = Promise {
            registers: machine.registers.general(),
            convention,
            operands,
            interrupted: None,
        };
        self.calls.enter(machine, jump, promise);
        Ok(())
    }

    fn check_return(&mut self, machine: &mut Machine, jump: Jump, index: usize) -> Verdict {
        let call = &self.calls.all()[index];
        let Call { site, note: Promise { convention, .. }, .. } = *call;
        let now = machine.registers.general();
        let mut owed = (convention.preserved | RegSet::of(Reg::SP)).indices();
        if let Some(changed) = owed.find(|&index| now[index] != call.note.registers[index]) {
            return Err(not_restored(machine, call, jump, changed));
        }
        let mut lost = convention.lost_on_return;
        for index in convention.results.indices() {
            let doubt = self.registers.get(index);
            if call.note.operands.bits != 0 {
                self.registers.set(index, call.note.operands.with_bits(u32::MAX));
            } else if doubt.bits == u32::MAX && doubt.origin.cause() == Some(Cause::NoArgument) {
                lost |= RegSet::of(Reg::new(index as u8));
            }
        }
        self.registers.lose(lost, Cause::Clobbered, site);
        Ok(())
    }

    #[cold]
    fn wrong_return(&self, machine: &mut Machine, jump: Jump) -> Stop {
        let (_, call) = self.calls.innermost().expect("only a call returns");
        let [target, expected] = [jump.target, call.return_address].map(|at| machine.describe(at));
        let message = format!(
            "this returns to {target}, but the call expects {expected}; $lr, or its copy on the \
             stack, was overwritten or restored from the wrong place"
        );
        machine.fault("return-address", jump.address, message)
    }
}

#[cold]
fn misaligned_stack(machine: &mut Machine, jump: Jump, remainder: u32) -> Stop {
    let rule = match remainder {
        0 => "always be a multiple of 8",
        _ => "differ by a multiple of 8 from what it was at the program's first call",
    };
    let message =
        format!("$sp is {:#010x} at this call; it must {rule}", machine.registers[Reg::SP]);
    machine.fault("stack-pointer", jump.address, message)
}

#[cold]
fn not_restored(machine: &mut Machine, call: &Call<Promise>, jump: Jump, changed: usize) -> Stop {
    let callee = match machine.image().symbols.locate(call.callee) {
        Some(name) => name.to_string(),
        None => format!("the function at {:#010x}", call.callee),
    };
    let (sp, earlier_sp) = (machine.registers[Reg::SP], call.stack_pointer);
    // With `$sp` wrong, the others were restored from the wrong place.
    if sp != earlier_sp {
        let side = if sp < earlier_sp { "below" } else { "above" };
        let message = format!(
            "{callee} returns with $sp {} bytes {side} where it was at the call; an epilogue must \
             give back exactly what the prologue took",
            sp.abs_diff(earlier_sp)
        );
        return machine.fault("stack-pointer", jump.address, message);
    }
    let rule = match call.note.convention.is_private {
        true => "its .convention does not list that register among its clobbers",
        false => "a function that uses $9, $10 or $fp must save and restore it",
    };
    let (name, now) = (RegSet::member_name(changed), machine.registers.member(changed));
    let was = call.note.registers[changed];
    let message =
        format!("{callee} returns with {name} = {now:#x}, which was {was:#x} at the call; {rule}");
    machine.fault("callee-saved", jump.address, message)
}
