//! Long-branch expansion.
//!
//! A `beq` or `bne` reaches 32 KiB. One that must go further becomes the opposite branch around a
//! `jmp`, and beyond the 8 MiB of that, around a jump through a register. This lengthens the code,
//! which may put another branch out of reach, so the search is repeated until it finds none.
//! Branches only ever grow, so it ends.

use cpu0_isa::Op;

use super::transfers::call_form;
use crate::mir::{Block, BlockData, Function, Opcode, Slotted, Table};
use crate::{Goal, Options};

/// What assembly text of unknown length is allowed: enough to make every branch across it long.
const UNKNOWN_LENGTH: u32 = 0x8000;

/// Each round may push just one more branch out of reach. After this many, all become long.
const MOST_ROUNDS: u32 = 16;

/// How a block's terminator gets to its first successor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Direct,
    /// By way of a `jmp`.
    Long,
    /// By way of `$at`.
    Far,
}

/// The form of each block's terminator.
pub fn settle_ranges(function: &Function, options: &Options) -> Table<Block, Reach> {
    let far_words = if options.position_independent { 6 } else { 4 };
    let mut reaches = Table::filled(function.blocks.len(), Reach::Direct);
    let bodies: Vec<i64> =
        function.order.iter().map(|&block| body_bytes(function, block, options.goal)).collect();
    let mut starts = Table::filled(function.blocks.len(), 0);
    let mut rounds = 0;
    loop {
        rounds += 1;
        let mut address = 0;
        for (position, &block) in function.order.iter().enumerate() {
            starts[block] = address;
            let next = function.order.get(position + 1).copied();
            let words = terminator_words(&function.blocks[block], next, reaches[block]);
            let extra = if reaches[block] == Reach::Far { far_words - 1 } else { 0 };
            address += bodies[position] + 4 * (words + extra);
        }
        let mut has_grown = false;
        for (&block, body) in function.order.iter().zip(&bodies) {
            let data = &function.blocks[block];
            let Some(&target) = data.successors.first() else { continue };
            let mut distance = starts[target] - (starts[block] + body + 4);
            if rounds > MOST_ROUNDS && distance.abs() <= 0x8000 {
                distance = 0x8000;
            }
            let needed = needed_reach(data.terminator.opcode, distance);
            has_grown |= needed > reaches[block];
            reaches[block] = reaches[block].max(needed);
        }
        if !has_grown {
            return reaches;
        }
    }
}

fn needed_reach(opcode: Opcode, distance: i64) -> Reach {
    let spans = |op: Op, distance| {
        i32::try_from(distance)
            .is_ok_and(|distance| op.form().immediate_range().contains(&distance))
    };
    match opcode {
        Opcode::Branch(op) | Opcode::Always(op) if spans(op, distance) => Reach::Direct,
        // The `jmp` of a long form stands up to two words further on.
        Opcode::Branch(_) | Opcode::Always(_)
            if spans(Op::Jmp, distance) && spans(Op::Jmp, distance - 8) =>
        {
            Reach::Long
        }
        Opcode::Jump if spans(Op::Jmp, distance) => Reach::Direct,
        Opcode::Branch(_) | Opcode::Always(_) | Opcode::Jump => Reach::Far,
        _ => Reach::Direct,
    }
}

fn body_bytes(function: &Function, block: Block, goal: Goal) -> i64 {
    let code = &function.blocks[block].instructions;
    let bytes = code.iter().enumerate().map(|(index, instruction)| match instruction.opcode {
        Opcode::Assembly(_) => {
            text_bytes(&function.assemblies[instruction.immediate.addend() as usize])
        }
        Opcode::Call(_) if call_form(code, index, goal).1 => 8,
        _ => 4,
    });
    bytes.map(i64::from).sum()
}

/// Text with directives or macros may depend on its surroundings, so assembling it alone gives no
/// more than an estimate. The assembler refuses a jump for which that was too low.
fn text_bytes(text: &str) -> u32 {
    cpu0_elf::text_size_bound(text).unwrap_or_else(|| {
        let alone = cpu0_elf::assemble_text("asm", text.as_bytes(), &Default::default());
        UNKNOWN_LENGTH.saturating_add(alone.map_or(0, |object| object.code_size() as u32))
    })
}

/// Counts a jump through a register as one word.
fn terminator_words(data: &BlockData, next: Option<Block>, reach: Reach) -> i64 {
    match (data.terminator.opcode, data.slot) {
        (Opcode::Unreachable, _) => 0,
        (Opcode::Jump, _) => i64::from(data.jump_target() != next),
        (Opcode::TailCall(_), _) if !data.terminator.is_indirect() => 1,
        (Opcode::Branch(_), _) if reach != Reach::Direct => 3,
        (_, Slotted::Next) => 1,
        _ => 2,
    }
}
