//! Long-branch expansion, or branch relaxation (Szymanski, 1978).
//!
//! A `beq` or `bne` reaches 32 KiB. One that must go further becomes the opposite branch around a
//! `jmp`. Here is the end of a loop, with a short body and with a long one:
//!
//! ```text
//! bne $4, $zero, $BB0_1      beq $4, $zero, $BB0_4
//! nop                        nop
//!                            jmp $BB0_1
//! ```
//!
//! `$BB0_4` is a new label after the `jmp`. The slot runs on both ways, as it did before, so whatever
//! fills it stays. Beyond the 8 MiB of a `jmp`, the jump goes through a register.
//!
//! Expanding one branch lengthens the code, which may put another out of reach. So all start short,
//! and two steps repeat until nothing changes: [`assign_addresses`], and lengthen each branch that does
//! not reach. Branches only ever grow, so it ends. This module only decides; `transfers` writes the code.

use cpu0_isa::Op;

use crate::mir::{Block, BlockData, Function, Instruction, Opcode, Slotted, Table};
use crate::options::{Goal, Options};

/// The least distance that a `beq` cannot go forwards.
const TOO_FAR: u32 = *Op::Beq.form().immediate_range().end() as u32 + 1;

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
pub fn expand(function: &Function, options: &Options) -> Table<Block, Reach> {
    let mut reaches = Table::filled(function.blocks.len(), Reach::Direct);
    let mut bodies = Table::filled(function.blocks.len(), 0);
    function.order.iter().for_each(|&it| bodies[it] = body_bytes(function, it, options.goal));
    for (block, data) in function.reachable().filter(|_| options.long_branches) {
        if let Opcode::Branch(_) = data.terminator.opcode {
            reaches[block] = Reach::Long;
        }
    }
    for round in 0.. {
        let starts = assign_addresses(function, &bodies, &reaches, options);
        let mut has_grown = false;
        for (block, data) in function.reachable() {
            let Some(&target) = data.successors.first() else { continue };
            // An offset counts from the instruction after the branch.
            let distance = starts[target] - (starts[block] + bodies[block] + 4);
            let needed = needed_reach(data.terminator.opcode, exaggerated(distance, round));
            has_grown |= needed > reaches[block];
            reaches[block] = reaches[block].max(needed);
        }
        if !has_grown {
            break;
        }
    }
    reaches
}

/// Where each block starts, if the terminators keep their present forms.
fn assign_addresses(
    function: &Function,
    bodies: &Table<Block, i64>,
    reaches: &Table<Block, Reach>,
    options: &Options,
) -> Table<Block, i64> {
    // In place of a `jmp`: `lui`, `ori`, `jr` and `nop`, and under PIC also `bal` and `addu`.
    let far_words = if options.position_independent { 6 } else { 4 };
    let mut starts = Table::filled(function.blocks.len(), 0);
    let mut address = 0;
    for (position, &block) in function.order.iter().enumerate() {
        starts[block] = address;
        let next = function.order.get(position + 1).copied();
        let words = terminator_words(&function.blocks[block], next, reaches[block]);
        let extra = if reaches[block] == Reach::Far { far_words - 1 } else { 0 };
        address += bodies[block] + 4 * (words + extra);
    }
    starts
}

/// A shortcut for speed. Each round may push just one more branch out of reach, so after many of
/// them every target counts as too far for a `beq`.
fn exaggerated(distance: i64, round: u32) -> i64 {
    const MOST_ROUNDS: u32 = 16;
    if round >= MOST_ROUNDS && distance.abs() <= TOO_FAR.into() { TOO_FAR.into() } else { distance }
}

/// The shortest form that covers the distance.
fn needed_reach(opcode: Opcode, distance: i64) -> Reach {
    let spans = |op: Op, distance| {
        i32::try_from(distance).is_ok_and(|it| op.form().immediate_range().contains(&it))
    };
    // The `jmp` of a long form stands up to two words further on.
    let fits_long_form = spans(Op::Jmp, distance) && spans(Op::Jmp, distance - 8);
    match opcode {
        Opcode::Branch(op) | Opcode::Always(op) if spans(op, distance) => Reach::Direct,
        Opcode::Branch(_) | Opcode::Always(_) if fits_long_form => Reach::Long,
        Opcode::Jump if spans(Op::Jmp, distance) => Reach::Direct,
        Opcode::Branch(_) | Opcode::Always(_) | Opcode::Jump => Reach::Far,
        // Returns and tables go through a register, which reaches anywhere.
        _ => Reach::Direct,
    }
}

/// The size of a block without its terminator.
fn body_bytes(function: &Function, block: Block, goal: Goal) -> i64 {
    let code = &function.blocks[block].instructions;
    let bytes = code.iter().enumerate().map(|(index, instruction)| match instruction.opcode {
        Opcode::Assembly(_) => text_bytes(function.text_of(instruction)),
        Opcode::Call(_) if call_form(code, index, goal).needs_nop => 8,
        _ => 4,
    });
    bytes.map(i64::from).sum()
}

/// How a call is written.
pub struct CallForm {
    pub op: Op,
    pub needs_nop: bool,
}

/// The form of the call at `index`. With nothing for its slot, `bal` does the work of `jsub` and
/// `nop` in one word.
pub fn call_form(code: &[Instruction], index: usize, goal: Goal) -> CallForm {
    let is_filled = code.get(index + 1).is_some_and(|next| next.in_slot);
    let direct = if goal != Goal::Plain && !is_filled { Op::Bal } else { Op::Jsub };
    let op = if code[index].is_indirect() { Op::Jalr } else { direct };
    CallForm { op, needs_nop: !is_filled && op != Op::Bal }
}

/// Text with directives or macros may depend on its surroundings, so assembling it alone gives no
/// more than an estimate, and every branch across it is made long. The assembler refuses a jump for
/// which even that was too little.
fn text_bytes(text: &str) -> u32 {
    cpu0_elf::text_size_bound(text).unwrap_or_else(|| {
        let alone = cpu0_elf::assemble_text("asm", text.as_bytes(), &Default::default());
        TOO_FAR.saturating_add(alone.map_or(0, |object| object.code_size() as u32))
    })
}

/// The size of a terminator with its delay slot, if the `jmp` that it may need is one word.
fn terminator_words(data: &BlockData, next: Option<Block>, reach: Reach) -> i64 {
    match (data.terminator.opcode, data.slot) {
        (Opcode::Unreachable, _) => 0,
        // A jump to the next block is left out, and a `jmp` has no slot.
        (Opcode::Jump, _) => i64::from(data.jump_target() != next),
        (Opcode::TailCall(_), _) if !data.terminator.is_indirect() => 1,
        // The opposite branch, its slot, and the `jmp`.
        (Opcode::Branch(_), _) if reach != Reach::Direct => 3,
        // Its slot is counted with the next block.
        (_, Slotted::Next) => 1,
        _ => 2,
    }
}
