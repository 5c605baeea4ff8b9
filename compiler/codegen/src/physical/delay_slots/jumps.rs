//! Gives jumps a delay slot.
//!
//! A `jmp` has none and loses a cycle, but a branch that is sure to be taken can do useful work in
//! that cycle. Such a branch is `beq $zero, $zero`, or on cpu032I a test of flags that an earlier
//! branch has settled.

use cpu0_isa::{Cpu, Op};

use super::filler::{Filler, Stalls};
use super::from_successor::TARGET;
use crate::mir::{
    Block, Instruction, Opcode, Register, Slotted, Table, opposite_branch, written_by,
};

impl Filler<'_> {
    pub fn give_jumps_slots(&mut self, cpu: Cpu) {
        let placed = self.placed_blocks();
        let sure_at_end = self.settled_flags(&placed);
        // `placed` lists the parts of earlier splits, so only those from here on are to be followed.
        self.second_parts.clear();
        for (position, &block) in placed.iter().enumerate() {
            let sure = match cpu {
                Cpu::Cpu032II => Some((Op::Beq, Register::ZERO)),
                Cpu::Cpu032I => sure_at_end[block].map(|op| (op, Register::FLAGS)),
            };
            let block = self.last_part(block);
            // A jump to the next block costs nothing, as it is left out.
            let is_real = |target| target != block && placed.get(position + 1) != Some(&target);
            if let Some((op, flags)) = sure
                && self.is_reached(block)
                && self.function.blocks[block].jump_target().is_some_and(is_real)
            {
                self.give_jump_a_slot(block, op, flags);
            }
        }
    }

    /// Turns the jump into a branch, and back again if no filler is found.
    fn give_jump_a_slot(&mut self, block: Block, op: Op, flags: Register) {
        let data = &mut self.function.blocks[block];
        let (jump, target) = (data.terminator, data.successors[0]);
        let operands = [flags, Register::ZERO, Register::ZERO];
        data.terminator = Instruction { opcode: Opcode::Always(op), operands, ..jump };
        self.fill_from_before(block, Stalls::Avoid);
        if self.function.blocks[block].has_empty_slot() {
            if self.predecessors[target] > 1 && self.bring_to_front(target, |_| true) {
                self.take_first(block, TARGET);
            } else {
                self.function.blocks[block].terminator = jump;
            }
        }
    }

    /// For each block, a branch on the flags that would surely be taken at its end.
    fn settled_flags(&self, placed: &[Block]) -> Table<Block, Option<Op>> {
        let blocks = &self.function.blocks;
        let mut sure = Table::filled(blocks.len(), None);
        for data in placed.iter().map(|&block| &blocks[block]) {
            let Opcode::Branch(op) = data.terminator.opcode else { continue };
            let slot = match &data.slot {
                Slotted::Own(filler) => Some(filler),
                Slotted::Next => blocks[data.successors[1]].instructions.first(),
                Slotted::Empty => None,
            };
            for (&successor, op) in data.successors.iter().zip([op, opposite_branch(op)]) {
                let code = slot.into_iter().chain(&blocks[successor].instructions);
                let is_only_way_in = self.predecessors[successor] == 1;
                let is_sure = is_only_way_in && !Register::FLAGS.is_in(written_by(code));
                sure[successor] = is_sure.then_some(op);
            }
        }
        sure
    }
}
