//! What the instructions around a jump tell of it.

use cpu0_image::SymbolKind;
use cpu0_isa::{Class, Instruction, Op, Reg};
use cpu0_machine::Machine;

/// How far before a `jr` to look for the instruction that gave it its target.
const LOOK_BACK: usize = 64;

/// Whether this is the `bal` to the next instruction with which code learns its own address.
pub fn only_reads_pc(machine: &Machine, instruction: Instruction, address: u32) -> bool {
    let next = address.wrapping_add(4);
    instruction.op == Op::Bal
        && (instruction.immediate == 0
            || instruction.immediate == 4 && machine.instruction_at(next) == Some(Instruction::NOP))
        && !starts_function(machine, next.wrapping_add_signed(instruction.immediate))
}

pub(crate) fn starts_function(machine: &Machine, address: u32) -> bool {
    machine.image().symbols.at(address).any(|symbol| symbol.kind == SymbolKind::Function)
}

/// The call that returns to `address`, if there is one.
pub fn call_before(machine: &Machine, address: u32) -> Option<u32> {
    [4, 8].into_iter().find_map(|distance| {
        let site = address.checked_sub(distance)?;
        let op = machine.instruction_at(site)?.op;
        (op.class() == Class::Call && machine.return_address(op, site) == address).then_some(site)
    })
}

/// Whether the `jr` takes its target from `$lr` as the function got it or restored it, rather than
/// from a table.
pub(crate) fn looks_like_return(machine: &Machine, jump: Instruction, address: u32) -> bool {
    let mut earlier = machine.instructions_before(address).take(LOOK_BACK);
    let is_restored = |writer: Instruction| {
        writer.op.class() == Class::Call
            || writer.op == Op::Ld && matches!(writer.rb, Reg::SP | Reg::FP)
    };
    jump.ra == Reg::LR && earlier.find(|it| it.writes().contains(Reg::LR)).is_none_or(is_restored)
}
