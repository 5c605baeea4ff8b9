//! Finds a function that has called another without saving `$lr`, in a run that nothing watches.
//!
//! Its `ret` leads to just after that call, and so to the `ret` again. Reading the code cannot tell,
//! since the call may be one that never returns, and watching every `ret` would slow all programs.
//! So this looks between two spells of the run, at the cost of decoding a few instructions.

use cpu0_calls::call_before;
use cpu0_isa::{Op, Reg};
use cpu0_machine::{Machine, Stop};
use rustc_hash::FxHashSet;

use crate::place;

/// The most instructions in a trap, and the most steps that are taken to see it close.
const LARGEST_TRAP: usize = 4096;
const KIND: &str = "return-address";

/// Code after a call whose only way out is a `ret` through the `$lr` that this call left.
pub(crate) struct Trap {
    call: u32,
    returns: Vec<u32>,
}

impl Trap {
    /// The trap that the machine is in.
    pub fn around(machine: &Machine) -> Option<Trap> {
        let start = machine.registers[Reg::LR];
        let call = call_before(machine, start)?;
        let (mut pending, mut code, mut returns) = (vec![start], FxHashSet::default(), Vec::new());
        let keeps_link =
            |address| machine.instruction_at(address).filter(|it| !it.writes().contains(Reg::LR));
        let mut slots = Vec::new();
        while let Some(address) = pending.pop() {
            if !code.insert(address) {
                continue;
            }
            let instruction = keeps_link(address).filter(|_| code.len() <= LARGEST_TRAP)?;
            if machine.has_delay_slot(instruction.op) {
                slots.push(keeps_link(address + 4).map(|_| address + 4)?);
            }
            match instruction.target(address) {
                None if instruction.op == Op::Jr && instruction.ra == Reg::LR => {
                    returns.push(address)
                }
                None if instruction.transfers_control() => return None,
                target => pending.extend(target),
            }
            let next = machine.return_address(instruction.op, address);
            pending.extend(instruction.falls_through().then_some(next));
        }
        // A call of the code that follows it is a way to run that code twice, or for ever.
        let callee = machine.instruction_at(call)?.target(call);
        let is_inside = code.contains(&machine.pc()) || slots.contains(&machine.pc());
        (is_inside && !returns.is_empty() && callee != Some(start))
            .then_some(Trap { call, returns })
    }

    pub fn cause(&self, machine: &Machine) -> String {
        format!(
            "the call at {} overwrote $lr, so the function returns to just after that call, again \
             and again; a function that makes calls must save $lr first, and restore it before it \
             returns",
            place(machine.image(), self.call)
        )
    }
}

/// Looks at a machine that has stopped for this reason. If it is in a trap, `step` runs it on by
/// single instructions, and the `ret` is a fault. A run that has met a limit gets a warning.
pub fn catch_endless_return(
    machine: &mut Machine,
    mut stop: Stop,
    mut step: impl FnMut(&mut Machine) -> Stop,
) -> Stop {
    let Some(trap) = machine.config().checks.then(|| Trap::around(machine)).flatten() else {
        return stop;
    };
    let link = machine.registers[Reg::LR];
    if matches!(stop, Stop::Limit(_)) && !machine.config().strict {
        _ = machine.warn(KIND, trap.returns[0], |machine| trap.cause(machine));
    }
    for _ in 0..LARGEST_TRAP {
        // An interrupt's handler may have changed `$lr`.
        if stop != Stop::Paused || machine.registers[Reg::LR] != link {
            break;
        } else if trap.returns.contains(&machine.pc()) {
            return machine.fault(KIND, machine.pc(), trap.cause(machine));
        }
        stop = step(machine);
    }
    stop
}
