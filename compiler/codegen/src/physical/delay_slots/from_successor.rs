//! Fills a branch's slot with an instruction from one of its two successors.
//!
//! The filler then runs on both paths, so it must be harmless on the one that had no use for it.

use super::filler::{Filler, Stalls, WINDOW};
use crate::mir::{Block, BlockData, Instruction, Opcode, Slotted};
use crate::schedule::count_stalls;

/// The positions of a branch's successors.
pub const TARGET: usize = 0;
const FALL_THROUGH: usize = 1;

impl Filler<'_> {
    pub fn fill_from_successor(&mut self, block: Block) {
        let data = &self.function.blocks[block];
        if !data.has_empty_slot() || !matches!(data.terminator.opcode, Opcode::Branch(_)) {
            return;
        }
        for (position, source, is_harmless) in self.ways_out(block) {
            if !self.bring_to_front(source, is_harmless) {
                continue;
            }
            if position == FALL_THROUGH && self.predecessors[source] > 1 {
                // Others need the instruction where it is, but it stands in the slot already: it is
                // enough to leave the `nop` out, and to keep it from moving.
                (self.function.blocks[block].slot, self.is_pinned[source]) = (Slotted::Next, true);
            } else {
                self.take_first(block, position);
            }
            return;
        }
    }

    /// A branch's successors, the likelier first. Each comes with its position, and with the test
    /// of whether an instruction from there is harmless on the other path.
    fn ways_out(&self, block: Block) -> [(usize, Block, impl Fn(&Instruction) -> bool + use<>); 2] {
        let data = &self.function.blocks[block];
        let likelier = data.likelier_successor();
        [likelier, 1 - likelier].map(|position| {
            let live_elsewhere = self.liveness.on_entry[data.successors[1 - position]];
            let is_harmless = move |filler: &Instruction| {
                filler.is_speculatable() && !filler.writes().intersects(live_elsewhere)
            };
            (position, data.successors[position], is_harmless)
        })
    }

    /// Makes the block start with an instruction that `accept` likes, if it can at no cost.
    pub fn bring_to_front(&mut self, block: Block, accept: impl Fn(&Instruction) -> bool) -> bool {
        let BlockData { instructions, terminator, .. } = &mut self.function.blocks[block];
        let reach = if self.is_pinned[block] { 1 } else { WINDOW };
        let count = instructions.iter().take(reach).take_while(|it| it.site().is_none()).count();
        let end = instructions.get(count).copied().unwrap_or(*terminator);
        let code = &mut instructions[..count];
        let can_pass = |index: usize| {
            !code[..index].iter().any(|earlier| earlier.conflicts_with(&code[index]))
        };
        let adds_stall = |index: usize| {
            let rest = code[..index].iter().chain(&code[index + 1..]).chain([&end]);
            count_stalls([&code[index]].into_iter().chain(rest))
                > count_stalls(code.iter().chain([&end]))
        };
        let is_cheap = |index| self.stalls == Stalls::Accept || !adds_stall(index);
        let found = (0..count).find(|&at| accept(&code[at]) && can_pass(at) && is_cheap(at));
        found.map(|index| code[..=index].rotate_right(1)).is_some()
    }

    /// Fills the slot with the first instruction of a successor, and goes to what follows that.
    pub fn take_first(&mut self, mut block: Block, position: usize) {
        let source = self.function.blocks[block].successors[position];
        let data = &mut self.function.blocks[source];
        let filler = data.instructions[0];
        let rest = match data.jump_target() {
            // Only a jump follows, so the branch can go straight to where that leads.
            Some(rest) if position == TARGET && data.instructions.len() == 1 => rest,
            // Nothing else comes here, so the instruction moves.
            _ if self.predecessors[source] == 1 => {
                data.instructions.remove(0);
                self.liveness.on_entry[source] |= filler.writes();
                source
            }
            // Others still need it, so it is copied, and the branch skips the original.
            _ => {
                let rest = self.split_after_first(source);
                // In a loop of one block, the branch itself is in the second part now.
                block = if block == source { rest } else { block };
                rest
            }
        };
        self.function.blocks[block].slot = Slotted::Own(filler);
        self.function.blocks[block].successors[position] = rest;
        // The edge has moved from `source` to `rest`. If it was the last way into `source`, the jump
        // from there to `rest` no longer counts.
        self.predecessors[rest] += 1;
        self.predecessors[source] -= 1;
        if self.predecessors[source] == 0 {
            self.predecessors[rest] -= 1;
        }
    }

    /// Where a branch waits for a load, moves the slot's instruction into that gap and fills the
    /// slot again; or puts a successor's instruction there. So `load; branch; first` becomes
    /// `load; first; branch; second`, or else `load; second; branch; first`.
    pub fn hide_last_load(&mut self, block: Block) {
        let data = &self.function.blocks[block];
        let (Some(load), Slotted::Own(first)) = (data.instructions.last(), data.slot) else {
            return;
        };
        let (tested, loaded) = (data.terminator.reads(), load.writes());
        let is_branch = matches!(data.terminator.opcode, Opcode::Branch(_));
        if !is_branch || load.latency() == 1 || !tested.intersects(loaded) {
            return;
        }
        let fits_gap = |filler: &Instruction| {
            !filler.writes().intersects(tested) && !filler.reads().intersects(loaded)
        };
        for (position, source, is_harmless) in self.ways_out(block) {
            let accept = |second: &Instruction| {
                is_harmless(second)
                    && (fits_gap(&first) || fits_gap(second) && !second.conflicts_with(&first))
            };
            if source != block
                && (position == TARGET || self.predecessors[source] == 1)
                && self.bring_to_front(source, accept)
            {
                let second = self.function.blocks[source].instructions[0];
                self.take_first(block, position);
                let (gap, slot) = if fits_gap(&first) { (first, second) } else { (second, first) };
                self.function.blocks[block].instructions.push(gap);
                self.function.blocks[block].slot = Slotted::Own(slot);
                return;
            }
        }
    }
}
