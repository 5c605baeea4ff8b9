//! Holds an interrupt handler to what it owes the code that it interrupted: every register.

use cpu0_calls::Jump;
use cpu0_isa::{Reg, RegSet, status};
use cpu0_machine::{Machine, Registers, Verdict};

use crate::Validator;
use crate::shadow::{EPC, FLAGS, SW, ShadowRegisters};

/// The moment at which an interrupt was taken.
#[derive(Clone, Debug)]
pub struct Interrupted {
    time: u64,
    registers: Registers,
    shadows: ShadowRegisters,
    stack_remainder: Option<u32>,
}

impl Validator {
    /// Code may have `$sp` at any multiple of 4 between its calls, and the handler's go on from there.
    pub(crate) fn note_interrupted(&mut self, machine: &Machine) -> Box<Interrupted> {
        Box::new(Interrupted {
            time: machine.instructions(),
            registers: machine.registers,
            shadows: self.registers.clone(),
            stack_remainder: self.stack_remainder.replace(machine.registers[Reg::SP] % 8),
        })
    }

    #[cold]
    pub(crate) fn check_interrupt_return(
        &mut self,
        machine: &mut Machine,
        jump: Jump,
        index: usize,
    ) -> Verdict {
        let call = &self.calls.all()[index];
        let Some(before) = &call.note.interrupted else { return Ok(()) };
        self.stack_remainder = before.stack_remainder;
        // The note may be that of an earlier handler, which gave up its place to this one.
        if before.time != call.time || jump.target != call.return_address {
            return Ok(());
        }
        // These say more than the registers' bits do, and no copy on the stack keeps them.
        self.registers.comparison = before.shadows.comparison;
        self.registers.addends = before.shadows.addends;
        // A program that asks for its own interrupt may well expect a result.
        if before.registers[Reg::SW] & status::SOFTWARE_REQUEST != 0 {
            return Ok(());
        }
        let values = |member| [&before.registers, &machine.registers].map(|it| it.member(member));
        let is_damaged = |&member: &usize| {
            let ([was, now], owed) = (values(member), if member == SW { FLAGS } else { u32::MAX });
            (was ^ now) & owed & !before.shadows.get(member).bits != 0
        };
        let Some(member) = (0..EPC).find(is_damaged) else { return Ok(()) };
        let (name, [was, now]) = (RegSet::member_name(member), values(member));
        machine.warn("handler-clobber", jump.address, |machine| {
            format!(
                "the handler returns to {} with {name} = {now:#x}, which was {was:#x} at the \
                 interrupt; it must restore every register that it changes, and the flags",
                machine.describe(jump.target)
            )
        })
    }
}
