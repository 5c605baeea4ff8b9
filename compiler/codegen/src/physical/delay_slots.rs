//! Fills delay slots with useful work.
//!
//! The best filler comes from before the transfer, since it was to run anyway. Failing that, a
//! branch takes the first instruction of a successor, provided that it is harmless on the other
//! path: it cannot fault, and writes only a register that is dead there. Blocks must be in address
//! order, with each branch falling through to its second successor.

use cpu0_isa::{Cpu, Op};
use rustc_hash::FxHashMap;

use super::liveness::Liveness;
use crate::mir::{
    Block, BlockData, Function, Instruction, Opcode, Register, Slotted, Table, entry,
    opposite_branch,
};
use crate::schedule::stalls;
use crate::{Goal, Options};

/// How far from a slot a filler is looked for.
const WINDOW: usize = 12;

pub fn fill_delay_slots(function: &mut Function, options: &Options) {
    let minds_stalls = options.goal == Goal::Pipeline;
    let mut filler = Filler {
        liveness: Liveness::new(function),
        predecessors: function.predecessor_counts(),
        next: Table::filled(function.blocks.len(), None),
        is_pinned: Table::filled(function.blocks.len(), false),
        second_parts: FxHashMap::default(),
        function,
        minds_stalls,
    };
    filler.function.order.windows(2).for_each(|pair| filler.next[pair[0]] = Some(pair[1]));
    for block in filler.blocks_by_frequency() {
        let may_look_past_calls = !filler.function.returns_twice;
        fill_call_slots(
            &mut filler.function.blocks[block].instructions,
            may_look_past_calls,
            minds_stalls,
        );
        filler.fill_from_before(block, minds_stalls);
    }
    for block in filler.blocks_by_frequency() {
        filler.fill_from_successor(filler.last_part(block));
    }
    // What is left would only trade a `nop` for a stall, which still saves its bytes.
    for block in filler.blocks_by_frequency() {
        let is_multiplying =
            filler.function.blocks[block].instructions.iter().any(Instruction::uses_multiplier);
        filler.fill_from_before(block, minds_stalls && is_multiplying);
    }
    if minds_stalls {
        for block in filler.blocks_by_frequency() {
            filler.hide_last_load(filler.last_part(block));
        }
        filler.give_jumps_slots(options.cpu);
    }
    filler.function.order = filler.placed_blocks();
}

/// Whether the instruction may run after a transfer has read its operands and written its link.
fn can_follow(instruction: &Instruction, transfer: &Instruction) -> bool {
    let link = Register::LR.set();
    let [first, second, _] = transfer.awaited();
    let target = first.set() | second.set();
    let is_call = matches!(transfer.opcode, Opcode::Call(_));
    !(instruction.writes().intersects(target)
        || is_call && (instruction.reads() | instruction.writes()).intersects(link))
}

/// The instruction as it must be after `later`, if it can pass them all.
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

/// Takes an instruction for the slot of `transfer` out of `code[floor..]`, which precedes it.
/// `follower` runs after the slot.
fn take_from_before(
    code: &mut Vec<Instruction>,
    floor: usize,
    transfer: &Instruction,
    follower: Option<&Instruction>,
    minds_stalls: bool,
) -> Option<Instruction> {
    let movable = code[floor..]
        .iter()
        .rev()
        .take(WINDOW)
        .take_while(|other| other.site().is_none() && !other.in_slot)
        .count();
    let start = code.len() - movable;
    let (index, filler) = (start..code.len()).rev().find_map(|index| {
        let filler = moved_past(code[index], &code[index + 1..])
            .filter(|filler| can_follow(filler, transfer))?;
        let rest = code[start..index].iter().chain(&code[index + 1..]);
        let adds_stall = || {
            // Whoever wants a product is likely to be waiting for it.
            filler.uses_multiplier() && !matches!(transfer.opcode, Opcode::Return(_))
                || stalls(rest.chain([transfer, &filler]).chain(follower))
                    > stalls(code[start..].iter().chain([transfer]))
        };
        (!minds_stalls || !adds_stall()).then_some((index, filler))
    })?;
    code.remove(index);
    Some(filler)
}

fn fill_call_slots(code: &mut Vec<Instruction>, may_look_past: bool, minds_stalls: bool) {
    if !code.iter().any(|instruction| matches!(instruction.opcode, Opcode::Call(_))) {
        return;
    }
    let mut ahead = std::mem::replace(code, Vec::with_capacity(code.len()));
    ahead.reverse();
    while let Some(instruction) = ahead.pop() {
        let mut filler = None;
        if matches!(instruction.opcode, Opcode::Call(_)) {
            filler = take_from_before(code, 0, &instruction, None, minds_stalls)
                .or_else(|| {
                    ahead.pop_if(|next| may_look_past && is_untouched_by(next, &instruction))
                })
                .or_else(|| take_from_before(code, 0, &instruction, None, false));
        }
        code.push(instruction);
        code.extend(filler.map(|filler| Instruction { in_slot: true, ..filler }));
    }
}

/// Whether an instruction that follows a call may as well run before the callee.
fn is_untouched_by(instruction: &Instruction, call: &Instruction) -> bool {
    instruction.is_speculatable()
        && !instruction.accesses_memory()
        && !instruction.conflicts_with(call)
}

struct Filler<'a> {
    function: &'a mut Function,
    /// Kept an overestimate as instructions move.
    liveness: Liveness,
    predecessors: Table<Block, u32>,
    /// The address order, as a list into which blocks can be inserted.
    next: Table<Block, Option<Block>>,
    /// The block's first instruction is also the slot of the block before it.
    is_pinned: Table<Block, bool>,
    /// What became of the rest of each block that was split.
    second_parts: FxHashMap<Block, Block>,
    minds_stalls: bool,
}

impl Filler<'_> {
    fn is_reached(&self, block: Block) -> bool {
        block == entry() || self.predecessors[block] > 0
    }

    /// The block that now has the terminator that this one had.
    fn last_part(&self, block: Block) -> Block {
        std::iter::successors(Some(block), |part| self.second_parts.get(part).copied())
            .last()
            .unwrap_or(block)
    }

    fn placed_blocks(&self) -> Vec<Block> {
        let all = std::iter::successors(Some(entry()), |&block| self.next[block]);
        all.filter(|&block| self.is_reached(block)).collect()
    }

    fn blocks_by_frequency(&self) -> Vec<Block> {
        let mut blocks = self.placed_blocks();
        let frequency = |block: &Block| self.function.blocks[*block].frequency;
        blocks.sort_by(|first, second| frequency(second).total_cmp(&frequency(first)));
        blocks
    }

    fn fill_from_before(&mut self, block: Block, minds_stalls: bool) {
        let data = &self.function.blocks[block];
        if !data.has_empty_slot() {
            return;
        }
        let likelier =
            data.successors.get(usize::from(data.probability < 0.5)).or(data.successors.first());
        let follower = likelier.and_then(|&next| self.function.blocks[next].code().next().copied());
        let data = &mut self.function.blocks[block];
        let floor = usize::from(self.is_pinned[block]);
        let filler = take_from_before(
            &mut data.instructions,
            floor,
            &data.terminator,
            follower.as_ref(),
            minds_stalls,
        );
        data.slot = filler.map_or(Slotted::Empty, Slotted::Own);
    }

    fn fill_from_successor(&mut self, block: Block) {
        let data = &self.function.blocks[block];
        if !data.has_empty_slot() || !matches!(data.terminator.opcode, Opcode::Branch(_)) {
            return;
        }
        let likelier = usize::from(data.probability < 0.5);
        for position in [likelier, 1 - likelier] {
            let successors = &self.function.blocks[block].successors;
            let (source, live_elsewhere) =
                (successors[position], self.liveness.on_entry[successors[1 - position]]);
            let is_harmless = |filler: &Instruction| {
                filler.is_speculatable() && !filler.writes().intersects(live_elsewhere)
            };
            if !self.bring_to_front(source, is_harmless) {
                continue;
            }
            if position == 1 && self.predecessors[source] > 1 {
                (self.function.blocks[block].slot, self.is_pinned[source]) = (Slotted::Next, true);
            } else {
                self.take_first(block, position);
            }
            return;
        }
    }

    /// Where a branch waits for a load, moves the slot's instruction into that gap and fills the
    /// slot again; or puts a successor's instruction there.
    fn hide_last_load(&mut self, block: Block) {
        let data = &self.function.blocks[block];
        let (Opcode::Branch(_), Slotted::Own(first), Some(load)) =
            (data.terminator.opcode, data.slot, data.instructions.last())
        else {
            return;
        };
        let (tested, loaded) = (data.terminator.reads(), load.writes());
        if load.latency() == 1 || !tested.intersects(loaded) {
            return;
        }
        let fits_gap = |filler: &Instruction| {
            !filler.writes().intersects(tested) && !filler.reads().intersects(loaded)
        };
        let likelier = usize::from(data.probability < 0.5);
        for position in [likelier, 1 - likelier] {
            let successors = &self.function.blocks[block].successors;
            let (source, live_elsewhere) =
                (successors[position], self.liveness.on_entry[successors[1 - position]]);
            let accept = |second: &Instruction| {
                second.is_speculatable()
                    && !second.writes().intersects(live_elsewhere)
                    && (fits_gap(&first) || fits_gap(second) && !second.conflicts_with(&first))
            };
            if source != block
                && (position == 0 || self.predecessors[source] == 1)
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

    /// Makes the block start with an instruction that `accept` likes, if it can at no cost.
    fn bring_to_front(&mut self, block: Block, accept: impl Fn(&Instruction) -> bool) -> bool {
        let BlockData { instructions, terminator, .. } = &mut self.function.blocks[block];
        let reach = if self.is_pinned[block] { 1 } else { WINDOW };
        let count = instructions
            .iter()
            .take(reach)
            .take_while(|instruction| instruction.site().is_none())
            .count();
        let end = instructions.get(count).copied().unwrap_or(*terminator);
        let code = &mut instructions[..count];
        let found = (0..count).find(|&index| {
            let rest = code[..index].iter().chain(&code[index + 1..]);
            accept(&code[index])
                && !code[..index].iter().any(|earlier| earlier.conflicts_with(&code[index]))
                && (!self.minds_stalls
                    || stalls([&code[index]].into_iter().chain(rest).chain([&end]))
                        <= stalls(code.iter().chain([&end])))
        });
        found.map(|index| code[..=index].rotate_right(1)).is_some()
    }

    /// Fills the slot with the first instruction of a successor, and goes to what follows that.
    fn take_first(&mut self, mut block: Block, position: usize) {
        let source = self.function.blocks[block].successors[position];
        let data = &mut self.function.blocks[source];
        let filler = data.instructions[0];
        let is_target = position == 0;
        let rest = if let (true, 1, Some(rest)) =
            (is_target, data.instructions.len(), data.jump_target())
        {
            rest
        } else if self.predecessors[source] == 1 {
            data.instructions.remove(0);
            self.liveness.on_entry[source] |= filler.writes();
            source
        } else {
            let rest = self.split_after_first(source);
            if block == source {
                block = rest;
            }
            rest
        };
        self.function.blocks[block].slot = Slotted::Own(filler);
        self.function.blocks[block].successors[position] = rest;
        self.predecessors[rest] += 1;
        self.predecessors[source] -= 1;
        if self.predecessors[source] == 0 {
            self.predecessors[rest] -= 1;
        }
    }

    fn split_after_first(&mut self, block: Block) -> Block {
        let data = &mut self.function.blocks[block];
        let mut rest = std::mem::replace(data, BlockData::new(data.frequency));
        let first = rest.instructions.remove(0);
        let rest = self.function.blocks.push(rest);
        self.function.blocks[block].instructions.push(first);
        self.function.blocks[block].end_with_jump(rest);
        self.liveness.on_entry.push(self.liveness.on_entry[block] | first.writes());
        self.predecessors.push(1);
        self.is_pinned.push(false);
        self.second_parts.insert(block, rest);
        let after = self.next[block].replace(rest);
        self.next.push(after);
        rest
    }

    /// A `jmp` loses a cycle, but a branch that is sure to be taken has a slot instead. That is
    /// `beq $zero, $zero`, or on cpu032I a test of flags that an earlier branch has settled.
    fn give_jumps_slots(&mut self, cpu: Cpu) {
        let placed = self.placed_blocks();
        let sure_at_end = self.settled_flags(&placed);
        self.second_parts.clear();

        for (position, &block) in placed.iter().enumerate() {
            let sure = match cpu {
                Cpu::Cpu032II => Some((Op::Beq, Register::ZERO)),
                Cpu::Cpu032I => sure_at_end[block].map(|op| (op, Register::FLAGS)),
            };
            let block = self.last_part(block);
            let is_real = |target| target != block && placed.get(position + 1) != Some(&target);
            if let Some((op, flags)) = sure
                && self.is_reached(block)
                && self.function.blocks[block].jump_target().is_some_and(is_real)
            {
                self.give_jump_a_slot(block, op, flags);
            }
        }
    }

    fn give_jump_a_slot(&mut self, block: Block, op: Op, flags: Register) {
        let jump = self.function.blocks[block].terminator;
        let target = self.function.blocks[block].successors[0];
        let operands = [flags, Register::ZERO, Register::ZERO];
        self.function.blocks[block].terminator =
            Instruction { opcode: Opcode::Always(op), operands, ..jump };
        self.fill_from_before(block, true);
        if self.function.blocks[block].has_empty_slot() {
            if self.predecessors[target] > 1 && self.bring_to_front(target, |_| true) {
                self.take_first(block, 0);
            } else {
                self.function.blocks[block].terminator = jump;
            }
        }
    }

    /// For each block, a branch on the flags that would surely be taken at its end.
    fn settled_flags(&self, placed: &[Block]) -> Table<Block, Option<Op>> {
        let blocks = &self.function.blocks;
        let mut sure = Table::filled(blocks.len(), None);
        let sets_flags = |instruction: &Instruction| Register::FLAGS.is_in(instruction.writes());
        for data in placed.iter().map(|&block| &blocks[block]) {
            let Opcode::Branch(op) = data.terminator.opcode else { continue };
            let slot = match &data.slot {
                Slotted::Own(filler) => Some(filler),
                Slotted::Next => blocks[data.successors[1]].instructions.first(),
                Slotted::Empty => None,
            };
            for (&successor, op) in data.successors.iter().zip([op, opposite_branch(op)]) {
                let keeps_flags =
                    || !slot.into_iter().chain(&blocks[successor].instructions).any(sets_flags);
                sure[successor] =
                    (self.predecessors[successor] == 1 && keeps_flags()).then_some(op);
            }
        }
        sure
    }
}
