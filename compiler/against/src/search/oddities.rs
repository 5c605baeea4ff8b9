//! What a compiler seldom emits, as far as the program's text shows it.
//!
//! A wrong or missing instruction breaks the flow of values around it. So it often leaves a result that
//! nothing can read, even where the values themselves give nothing away.

use cpu0_isa::{Class, Instruction, Op, Reg, RegSet};
use cpu0_machine::Machine;
use rustc_hash::FxHashSet;

use super::sites::Site;

/// What every convention has a function give back as it found it.
pub const PRESERVED: [Reg; 4] = [Reg::SP, Reg::S0, Reg::S1, Reg::FP];
/// What else a function may read on entry, and what a call may leave for its caller.
pub const PASSED: RegSet = set_of(&[Reg::ZERO, Reg::A0, Reg::A1, Reg::T9, Reg::SP, Reg::LR]);
pub const RETURNED: RegSet = set_of(&[Reg::ZERO, Reg::V0, Reg::V1, Reg::SP]);
pub const KEPT: RegSet = set_of(&PRESERVED);

/// A result that lives for more instructions than this is taken to be read.
const LONGEST_WALK: usize = 256;

const fn set_of(registers: &[Reg]) -> RegSet {
    match registers {
        [] => RegSet::EMPTY,
        [first, rest @ ..] => RegSet::of(*first).with(set_of(rest)),
    }
}

/// Whether it is a `nop` that fills no delay slot.
pub fn is_idle(machine: &Machine, site: &Site) -> bool {
    site.class == Class::Nop && slot_owner(machine, site.pc).is_none()
}

/// Whether no path reads its result.
pub fn is_dead(machine: &Machine, site: &Site) -> bool {
    let has_result = !site.writes.is_empty() && !site.instruction.transfers_control();
    let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
    if !has_result || escapes(machine, site.pc, site.writes, &mut pending) {
        return false;
    }
    while let Some((pc, live)) = pending.pop() {
        if live.is_empty() || !seen.insert(pc) {
            continue;
        }
        let Some(instruction) = machine.instruction_at(pc) else { return false };
        if seen.len() > LONGEST_WALK
            || instruction.reads().intersects(live)
            || escapes(machine, pc, live.without(instruction.writes()), &mut pending)
        {
            return false;
        }
    }
    true
}

/// Whether another function may read one of these registers after the instruction at `pc`. Otherwise
/// adds where control goes next, with the registers that last until there.
fn escapes(machine: &Machine, pc: u32, live: RegSet, next: &mut Vec<(u32, RegSet)>) -> bool {
    let at_once = machine.instruction_at(pc).filter(|it| !it.op.has_delay_slot());
    let at_once = at_once.filter(|it| it.transfers_control()).map(|it| (pc, it));
    let delayed = slot_owner(machine, pc).map(|it| (pc.wrapping_sub(4), it));
    let after = pc.wrapping_add(4);
    let Some((address, transfer)) = at_once.or(delayed) else {
        next.push((after, live));
        return false;
    };
    match (transfer.op.class(), transfer.target(address)) {
        (Class::Call, _) => {
            next.push((after, live.without(live.without(KEPT))));
            live.intersects(PASSED.with(RegSet::of(Reg::GP)))
        }
        (_, Some(target)) => {
            next.push((target, live));
            next.extend(transfer.falls_through().then_some((after, live)));
            false
        }
        _ if transfer.op == Op::Jr && transfer.ra != Reg::LR => true,
        _ => live.intersects(RETURNED.with(KEPT)),
    }
}

/// The transfer whose delay slot lies at `pc`.
fn slot_owner(machine: &Machine, pc: u32) -> Option<Instruction> {
    machine.instruction_at(pc.wrapping_sub(4)).filter(|it| it.op.has_delay_slot())
}
