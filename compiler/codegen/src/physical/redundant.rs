//! Removes the copies, reloads, constants and comparisons that allocation left redundant.
//!
//! Value numbers for the registers and a few spill slots flow forward, into each block that has
//! one predecessor. Readers of a copy turn to its source; then whatever has become dead goes.

use cpu0_isa::Op;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::liveness::Liveness;
use crate::mir::{Function, Id, Immediate, Instruction, Object, Register, Table};

const REMEMBERED_SLOTS: usize = 8;
/// The value number of the number 0.
const ZERO: u32 = 0;

#[derive(Clone)]
struct Contents {
    values: [u32; Register::PHYSICAL],
    /// The register that each was last copied from, which may have changed since.
    sources: [Register; Register::PHYSICAL],
    slots: SmallVec<[(u32, u32); REMEMBERED_SLOTS]>,
}

#[derive(Default)]
struct Numbering {
    count: u32,
    expressions: FxHashMap<(Op, u32, u32, Immediate), u32>,
}

impl Numbering {
    fn fresh(&mut self) -> u32 {
        self.count += 1;
        self.count
    }

    fn unknown_contents(&mut self) -> Contents {
        let values = std::array::from_fn(|index| if index == 0 { ZERO } else { self.fresh() });
        Contents { values, sources: [Register::ZERO; Register::PHYSICAL], slots: SmallVec::new() }
    }
}

pub fn remove_redundant(function: &mut Function) {
    let predecessors = function.predecessor_counts();
    let mut inherited: Table<_, Option<Box<Contents>>> = Table::filled(function.blocks.len(), None);
    let mut numbering = Numbering::default();
    for &block in &function.order {
        let mut contents =
            inherited[block].take().map_or_else(|| numbering.unknown_contents(), |boxed| *boxed);
        let data = &mut function.blocks[block];
        data.instructions.retain_mut(|instruction| contents.pass(instruction, &mut numbering));
        contents.bypass_copies(&mut data.terminator);
        for &next in data.successors.iter().filter(|&&next| predecessors[next] == 1) {
            inherited[next] = Some(Box::new(contents.clone()));
        }
    }
    remove_dead(function);
}

impl Contents {
    fn value(&self, register: Register) -> u32 {
        self.values[register.index()]
    }

    fn bypass_copies(&self, instruction: &mut Instruction) {
        for operand in &mut instruction.operands[..2] {
            let source = self.sources[operand.index()];
            if self.value(source) == self.value(*operand) {
                *operand = source;
            }
        }
    }

    /// Simplifies an instruction and records its effect. Returns whether it is still needed.
    fn pass(&mut self, instruction: &mut Instruction, numbering: &mut Numbering) -> bool {
        self.bypass_copies(instruction);
        if let Object::Spill(slot) = instruction.memory.object {
            let held = self.slots.iter().find(|entry| entry.0 == slot).map(|entry| entry.1);
            if instruction.is_store() {
                let value = self.value(instruction.operands[1]);
                self.remember(slot, value);
                return held != Some(value);
            }
            let mut holders =
                [instruction.result].into_iter().chain((0..Register::PHYSICAL).map(Register::new));
            let Some(holder) = holders.find(|&register| Some(self.value(register)) == held) else {
                let value = held.unwrap_or_else(|| numbering.fresh());
                self.remember(slot, value);
                self.values[instruction.result.index()] = value;
                return true;
            };
            *instruction = Instruction::copy(instruction.result, holder).at(instruction.location);
        }
        let Some(value) = self.result_of(instruction, numbering) else {
            instruction.writes().indices().for_each(|index| self.values[index] = numbering.fresh());
            return true;
        };
        let source = instruction.copied().filter(|&source| source != Register::SP);
        self.sources[instruction.result.index()] = source.unwrap_or(Register::ZERO);
        std::mem::replace(&mut self.values[instruction.result.index()], value) != value
    }

    /// The value number of the result, for the kinds of instruction that tend to be repeated.
    fn result_of(&self, instruction: &Instruction, numbering: &mut Numbering) -> Option<u32> {
        if let Some(source) = instruction.copied() {
            return Some(self.value(source));
        }
        let [first, second, _] = instruction.operands.map(|operand| self.value(operand));
        let is_common = |op: &Op| matches!(op, Op::Addiu | Op::Lui | Op::Ori | Op::Cmp | Op::Cmpu);
        let op = instruction.op().filter(is_common)?;
        if instruction.increment() == Some(0) {
            return Some(first);
        }
        let fresh = numbering.fresh();
        let expression = (op, first, second, instruction.immediate);
        Some(*numbering.expressions.entry(expression).or_insert(fresh))
    }

    fn remember(&mut self, slot: u32, value: u32) {
        self.slots.retain(|entry| entry.0 != slot);
        self.slots.truncate(REMEMBERED_SLOTS - 1);
        self.slots.insert(0, (slot, value));
    }
}

/// Also computes a value straight into the register that it is then copied to.
fn remove_dead(function: &mut Function) {
    let liveness = Liveness::new(function);
    for &block in &function.order {
        let data = &mut function.blocks[block];
        let mut live = liveness.before_terminator(data);
        let code = &mut data.instructions;
        let mut kept = code.len();
        for index in (0..code.len()).rev() {
            let instruction = code[index];
            let (result, is_pure) = (instruction.result, !instruction.has_effects());
            let last_copy = instruction.copied().filter(|&source| !source.is_in(live));
            let absorbs = |source| redirect(&mut code[..index], source, result);
            if is_pure && (!result.is_in(live) || last_copy.is_some_and(absorbs)) {
                continue;
            }
            live = liveness.before(&instruction, live);
            kept -= 1;
            code[kept] = instruction;
        }
        code.drain(..kept);
    }
}

/// Makes the nearby instruction that defines `old` define `new` instead, if nothing is in the way.
fn redirect(code: &mut [Instruction], old: Register, new: Register) -> bool {
    const WINDOW: usize = 8;
    let is_involved = |instruction: &Instruction| {
        let writes_either = [old, new].contains(&instruction.result);
        instruction.site().is_some() || writes_either || new.is_in(instruction.reads())
    };
    let Some(distance) = code.iter().rev().take(WINDOW).position(is_involved) else { return false };
    let (definition, readers) = code.split_at_mut(code.len() - distance);
    let definition = definition.last_mut().expect("it was found there");
    if old == Register::ZERO || definition.result != old || definition.is_conditional_move() {
        return false;
    }
    definition.result = new;
    let operands = readers.iter_mut().flat_map(|reader| &mut reader.operands);
    operands.filter(|operand| **operand == old).for_each(|operand| *operand = new);
    true
}
