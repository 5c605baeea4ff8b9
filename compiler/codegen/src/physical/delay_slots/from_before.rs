//! Fills a slot with an instruction that was to run before the transfer.

use super::filler::{Filler, Stalls, WINDOW};
use crate::mir::{Block, BlockData, Instruction, Opcode, Register, Slotted};
use crate::schedule::count_stalls;

impl Filler<'_> {
    /// Fills the slot of the block's terminator.
    pub fn fill_from_before(&mut self, block: Block, stalls: Stalls) {
        let data = &self.function.blocks[block];
        if !data.has_empty_slot() {
            return;
        }
        let likelier = data.successors.get(data.likelier_successor()).or(data.successors.first());
        let follower = likelier.and_then(|&next| self.function.blocks[next].code().next().copied());
        let BlockData { instructions, terminator, slot, .. } = &mut self.function.blocks[block];
        // A first instruction that is also another block's slot must stay first.
        let floor = usize::from(self.is_pinned[block]);
        let filler = take_from_before(instructions, floor, terminator, follower.as_ref(), stalls);
        *slot = filler.map_or(Slotted::Empty, Slotted::Own);
    }

    /// Fills the slots of the calls within the block: from before at no cost, else from after, else
    /// from before at the cost of a stall.
    pub fn fill_call_slots(&mut self, block: Block) {
        // What follows `setjmp` must run again when it returns a second time.
        let may_look_past = !self.function.returns_twice;
        let code = &mut self.function.blocks[block].instructions;
        let unfilled = std::mem::replace(code, Vec::with_capacity(code.len()));
        let mut ahead = unfilled.into_iter().peekable();
        while let Some(instruction) = ahead.next() {
            let mut filler = None;
            if matches!(instruction.opcode, Opcode::Call(_)) {
                let may_rise = |next: &_| may_look_past && is_untouched_by(next, &instruction);
                filler = take_from_before(code, 0, &instruction, None, self.stalls)
                    .or_else(|| ahead.next_if(may_rise))
                    .or_else(|| take_from_before(code, 0, &instruction, None, Stalls::Accept));
            }
            code.push(instruction);
            code.extend(filler.map(|filler| Instruction { in_slot: true, ..filler }));
        }
    }
}

/// Takes the nearest instruction that can fill the slot of `transfer` out of `code[floor..]`, which
/// precedes it. `follower` runs after the slot.
fn take_from_before(
    code: &mut Vec<Instruction>,
    floor: usize,
    transfer: &Instruction,
    follower: Option<&Instruction>,
    stalls: Stalls,
) -> Option<Instruction> {
    // Nothing passes a call or an `asm`, and nothing leaves an earlier slot.
    let is_movable = |other: &&Instruction| other.site().is_none() && !other.in_slot;
    let start = code.len() - code[floor..].iter().rev().take(WINDOW).take_while(is_movable).count();
    // The cycles that the code would wait with the filler in the slot, against those that it waits now.
    let adds_stall = |index: usize, filler: &Instruction| {
        let rest = code[start..index].iter().chain(&code[index + 1..]);
        // Whoever wants a product is likely to be waiting for it.
        filler.uses_multiplier() && !matches!(transfer.opcode, Opcode::Return(_))
            || count_stalls(rest.chain([transfer, filler]).chain(follower))
                > count_stalls(code[start..].iter().chain([transfer]))
    };
    let (index, filler) = (start..code.len()).rev().find_map(|index| {
        let filler = moved_past(code[index], &code[index + 1..])?;
        let fits = can_follow(&filler, transfer)
            && (stalls == Stalls::Accept || !adds_stall(index, &filler));
        fits.then_some((index, filler))
    })?;
    code.remove(index);
    Some(filler)
}

/// The instruction as it must be after `later`, if it can pass them all. A load or store can pass
/// a step of its base register, with another offset.
fn moved_past(mut instruction: Instruction, later: &[Instruction]) -> Option<Instruction> {
    for other in later {
        match other.step() {
            Some(step) if instruction.is_based_on(other.result) => {
                instruction.immediate = instruction.immediate.displaced(-step)?
            }
            _ if instruction.conflicts_with(other) => return None,
            _ => {}
        }
    }
    Some(instruction)
}

/// Whether the instruction may run after a transfer has read its operands and written its link.
fn can_follow(instruction: &Instruction, transfer: &Instruction) -> bool {
    // The transfer needs what the instruction would have left in its operands. And by the time that
    // the slot of a call runs, `$lr` has been overwritten.
    let link = Register::LR.set();
    let [first, second, _] = transfer.awaited();
    let target = first.set() | second.set();
    let is_call = matches!(transfer.opcode, Opcode::Call(_));
    !(instruction.writes().intersects(target)
        || is_call && (instruction.reads() | instruction.writes()).intersects(link))
}

/// Whether an instruction that follows a call may as well run before the callee.
fn is_untouched_by(instruction: &Instruction, call: &Instruction) -> bool {
    instruction.is_speculatable()
        && !instruction.accesses_memory()
        && !instruction.conflicts_with(call)
}
