//! Long-branch expansion.
//!
//! A `beq` or `bne` reaches 32 KiB. One that must go further becomes the opposite branch around a
//! `jmp`. That lengthens the code, which may put another branch out of reach, so the search is
//! repeated until it finds none. Branches only ever grow, so it ends.

use cpu0_isa::Op;

use crate::mir::{Block, BlockData, Function, Opcode, Slotted, Table};

/// What assembly text of unknown length counts as: enough to make every branch across it long.
const UNKNOWN_LENGTH: u32 = 0x8000;

/// Which blocks end in a branch that needs the long form, or `None` if even that cannot reach.
pub fn long_branches(function: &Function, fills_call_slots: bool) -> Option<Table<Block, bool>> {
    let mut is_long = Table::filled(function.blocks.len(), false);
    let bodies: Vec<i64> =
        function.order.iter().map(|&block| body_bytes(function, block, fills_call_slots)).collect();
    let mut starts = Table::filled(function.blocks.len(), 0);
    loop {
        let mut address = 0;
        for (position, &block) in function.order.iter().enumerate() {
            starts[block] = address;
            let next = function.order.get(position + 1).copied();
            address += bodies[position]
                + 4 * terminator_words(&function.blocks[block], next, is_long[block]);
        }
        let mut has_grown = false;
        for (&block, body) in function.order.iter().zip(&bodies) {
            let data = &function.blocks[block];
            let op = match data.terminator.opcode {
                Opcode::Branch(op) | Opcode::Always(op) if !is_long[block] => op,
                Opcode::Branch(_) | Opcode::Always(_) | Opcode::Jump => Op::Jmp,
                _ => continue,
            };
            // The `jmp` of a long form stands up to two words further on.
            let margin = if op == Op::Jmp { 8 } else { 0 };
            let distance = starts[data.successors[0]] - (starts[block] + body + 4);
            let reach = op.form().immediate_range();
            if distance - margin < (*reach.start()).into() || distance > (*reach.end()).into() {
                if op == Op::Jmp {
                    return None;
                }
                (is_long[block], has_grown) = (true, true);
            }
        }
        if !has_grown {
            return Some(is_long);
        }
    }
}

fn body_bytes(function: &Function, block: Block, fills_call_slots: bool) -> i64 {
    let code = &function.blocks[block].instructions;
    let bytes = code.iter().enumerate().map(|(index, instruction)| match instruction.opcode {
        Opcode::Assembly(_) => {
            let text = &function.assemblies[instruction.immediate.addend() as usize];
            cpu0_elf::text_size_bound(text).unwrap_or(UNKNOWN_LENGTH)
        }
        Opcode::Call(_) if super::call_form(code, index, fills_call_slots).1 => 8,
        _ => 4,
    });
    bytes.map(i64::from).sum()
}

fn terminator_words(data: &BlockData, next: Option<Block>, is_long: bool) -> i64 {
    match (data.terminator.opcode, data.slot) {
        (Opcode::Unreachable, _) => 0,
        (Opcode::Jump, _) => i64::from(data.jump_target() != next),
        (Opcode::TailCall(_), _) if !data.terminator.is_indirect() => 1,
        (Opcode::Branch(_), _) if is_long => 3,
        (_, Slotted::Next) => 1,
        _ => 2,
    }
}
