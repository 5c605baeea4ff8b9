//! The dependences within a run of instructions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::mir::{Id, Immediate, Instruction, Register, Table};

/// The most that steps may move one register within a run, if accesses are to pass them.
const MOST_DRIFT: i32 = 256;

/// An instruction's place in the graph. Nodes are numbered in the original order.
#[derive(Clone, Default)]
pub struct Node {
    /// Those that must come later, each with the cycles that it must wait.
    pub successors: SmallVec<[(usize, u32); 4]>,
    pub predecessor_count: usize,
    /// For an access that may pass the steps of its base: what they had added when it ran.
    pub drift: Option<i32>,
}

/// The steps that a register has taken since it was last written in another way.
#[derive(Clone, Copy, Default)]
struct Drift {
    sum: i32,
    /// The sum of their magnitudes.
    travel: i32,
}

impl Drift {
    /// Accounts for a write of the register. Unless that is a step that accesses may pass, counting
    /// starts afresh. Returns whether it is.
    fn follow(&mut self, writer: &Instruction) -> bool {
        let step = writer.step().filter(|step| self.travel + step.abs() <= MOST_DRIFT);
        let after = |step: i32| Drift { sum: self.sum + step, travel: self.travel + step.abs() };
        *self = step.map(after).unwrap_or_default();
        step.is_some()
    }
}

/// What has happened to one register so far.
#[derive(Default)]
struct History {
    writer: Option<usize>,
    /// The last writer that was not a step. Accesses with the same one compare by their offsets.
    origin: Option<usize>,
    /// The steps since then.
    drift: Drift,
    readers: SmallVec<[usize; 4]>,
    /// The accesses that may pass steps, which only another kind of writer must wait for.
    passers: SmallVec<[usize; 4]>,
}

/// Where a load or store goes: a base register as some instruction left it, and an offset.
#[derive(Clone, Copy)]
struct Place {
    base: (Register, Option<usize>),
    offset: Immediate,
    size: i32,
}

impl Place {
    fn is_apart_from(self, other: Place) -> bool {
        let distance = other.offset.addend().wrapping_sub(self.offset.addend());
        self.base == other.base
            && self.offset.with_addend(0) == other.offset.with_addend(0)
            && (distance >= self.size || distance <= -other.size)
    }
}

struct Builder<'a> {
    code: &'a [Instruction],
    nodes: Vec<Node>,
    registers: FxHashMap<Register, History>,
    /// The accesses and the changes of `$sp` so far.
    accesses: Vec<(usize, Option<Place>)>,
}

/// `replaced` maps a virtual register to one whose earlier readers its definition should follow.
pub fn build(code: &[Instruction], replaced: &Table<Register, Register>) -> Vec<Node> {
    let nodes = vec![Node::default(); code.len()];
    let mut builder =
        Builder { code, nodes, registers: FxHashMap::default(), accesses: Vec::new() };
    for (index, instruction) in code.iter().enumerate() {
        builder.order_in_memory(index, instruction);
        builder.read_operands(index, instruction);
        if let Some(old) = replaced.get(instruction.result) {
            let readers = builder.registers.get(old).map(|history| history.readers.clone());
            readers.into_iter().flatten().for_each(|reader| builder.order(reader, index, 1));
        }
        builder.write_result(index, instruction);
    }
    builder.nodes
}

impl Builder<'_> {
    fn order(&mut self, first: usize, second: usize, latency: u32) {
        if first != second {
            self.nodes[first].successors.push((second, latency));
            self.nodes[second].predecessor_count += 1;
        }
    }

    fn wait_for(&mut self, producer: Option<usize>, consumer: usize) {
        if let Some(producer) = producer {
            self.order(producer, consumer, self.code[producer].latency());
        }
    }

    fn order_in_memory(&mut self, index: usize, instruction: &Instruction) {
        let size = instruction.op().and_then(|op| op.access_size());
        if size.is_none() && instruction.result != Register::SP {
            return;
        }
        let place = size.map(|size| {
            let history = self.registers.entry(instruction.operands[0]).or_default();
            let offset = instruction.immediate.plus(history.drift.sum);
            Place { base: (instruction.operands[0], history.origin), offset, size: size as i32 }
        });
        for position in 0..self.accesses.len() {
            let (earlier, earlier_place) = self.accesses[position];
            let other = &self.code[earlier];
            let are_apart =
                || place.zip(earlier_place).is_some_and(|(own, old)| own.is_apart_from(old));
            if other.holds_back(instruction) && (instruction.memory.volatile || !are_apart()) {
                self.order(earlier, index, 1);
            }
        }
        self.accesses.push((index, place));
    }

    fn read_operands(&mut self, index: usize, instruction: &Instruction) {
        let may_drift = |distance| instruction.immediate.displaced(distance).is_some();
        for operand in instruction.operands.into_iter().filter(|&it| it != Register::ZERO) {
            let is_base = !operand.is_virtual() && instruction.is_based_on(operand);
            let can_pass = is_base && may_drift(MOST_DRIFT) && may_drift(-MOST_DRIFT);
            let history = self.registers.entry(operand).or_default();
            let producer = if can_pass {
                history.passers.push(index);
                self.nodes[index].drift = Some(history.drift.sum);
                history.origin
            } else {
                history.readers.push(index);
                history.writer
            };
            self.wait_for(producer, index);
        }
    }

    fn write_result(&mut self, index: usize, instruction: &Instruction) {
        if instruction.result == Register::ZERO {
            return;
        }
        let history = self.registers.entry(instruction.result).or_default();
        let mut earlier = std::mem::take(&mut history.readers);
        let writer = history.writer.replace(index);
        if !history.drift.follow(instruction) {
            earlier.append(&mut history.passers);
            history.origin = Some(index);
        }
        earlier.into_iter().for_each(|reader| self.order(reader, index, 1));
        // A write waits for an unfinished multiplication that has the same destination.
        match writer {
            Some(writer) if !self.code[writer].uses_multiplier() => self.order(writer, index, 1),
            _ => self.wait_for(writer, index),
        }
    }
}

/// The instructions in the given order, with new offsets for the accesses that passed a step.
pub fn rearranged(code: &[Instruction], nodes: &[Node], order: &[usize]) -> Vec<Instruction> {
    let mut drifts = [Drift::default(); Register::PHYSICAL];
    let place = |&index: &usize| {
        let mut instruction = code[index];
        if let Some(expected) = nodes[index].drift {
            let actual = drifts[instruction.operands[0].index()].sum;
            instruction.immediate = instruction.immediate.plus(expected - actual);
        }
        if !instruction.result.is_virtual() {
            drifts[instruction.result.index()].follow(&instruction);
        }
        instruction
    };
    order.iter().map(place).collect()
}
