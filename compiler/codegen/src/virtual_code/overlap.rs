//! Software pipelining, in two stages, for loops of one block that wait for the multiplier.
//!
//! The body is cut into a *tail*, which is all that needs the last product, and a *head*. The loop
//! `(head tail)*` then becomes `head (tail head)* tail`. Nothing runs that did not run before, but
//! the scheduler can now fetch the next factors while the multiplier works, and start it again
//! before finishing with the last product.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dead::use_counts;
use crate::mir::{Block, Function, Instruction, Opcode, Register, Table};

const LONGEST_BODY: usize = 48;
/// How many values may go from a head to its tail, besides those that go round the loop anyway.
const MOST_HANDED_OVER: usize = 3;

/// Returns each new loop's block, with the register whose product is still under way on entry.
pub fn overlap_rounds(function: &mut Function) -> FxHashMap<Block, Register> {
    let mut pending = FxHashMap::default();
    let mut uses = None;
    for block in function.order.clone() {
        if let Some(stages) = Stages::of(function, block) {
            let uses = uses.get_or_insert_with(|| use_counts(function));
            pending.extend([stages.rebuild(function, uses)]);
        }
    }
    pending
}

struct Stages {
    block: Block,
    /// Which of the branch's successors goes round again.
    again: usize,
    parameters: Vec<Register>,
    /// The parameters' next values.
    arguments: Vec<Register>,
    head: Vec<Instruction>,
    tail: Vec<Instruction>,
    product: Register,
}

/// A renaming of the loop's registers, for one copy of its code.
#[derive(Default)]
struct Names(FxHashMap<Register, Register>);

impl Names {
    fn of(&self, register: Register) -> Register {
        self.0.get(&register).copied().unwrap_or(register)
    }

    fn of_all(&self, registers: &[Register]) -> Vec<Register> {
        registers.iter().map(|&register| self.of(register)).collect()
    }

    fn fresh(function: &mut Function, registers: &[Register]) -> Names {
        Names(registers.iter().map(|&register| (register, function.new_register())).collect())
    }

    fn copy(&mut self, function: &mut Function, mut instruction: Instruction) -> Instruction {
        instruction.operands = instruction.operands.map(|operand| self.of(operand));
        if instruction.result.is_virtual() {
            let result = function.new_register();
            self.0.insert(std::mem::replace(&mut instruction.result, result), result);
        }
        instruction
    }
}

impl Stages {
    /// Cuts a loop in two, if that is possible and would help.
    fn of(function: &Function, block: Block) -> Option<Stages> {
        let data = &function.blocks[block];
        let is_short = data.instructions.len().max(data.parameters.len()) <= LONGEST_BODY;
        if !is_short || !matches!(data.terminator.opcode, Opcode::Branch(_)) {
            return None;
        }
        let last_product = data.instructions.iter().rposition(Instruction::uses_multiplier)?;
        let mut edges = data.successors.iter().map(|&edge| &function.blocks[edge]);
        let again =
            edges.position(|it| it.jump_target() == Some(block) && it.instructions.is_empty())?;
        let (before, after) = data.instructions.split_at(last_product + 1);
        let mut stages = Stages {
            block,
            again,
            parameters: data.parameters.clone(),
            arguments: function.blocks[data.successors[again]].arguments.clone(),
            head: before.to_vec(),
            tail: Vec::new(),
            product: data.instructions[last_product].result,
        };
        let mut late = FxHashSet::from_iter([stages.product]);
        for &instruction in after {
            let waits = instruction.operands.iter().any(|operand| late.contains(operand))
                || stages.tail.iter().any(|other| other.holds_back(&instruction));
            late.remove(&instruction.result);
            late.extend(Some(instruction.result).filter(|&it| waits && it != Register::ZERO));
            if waits { &mut stages.tail } else { &mut stages.head }.push(instruction);
        }
        stages.rebase_tail();
        let is_plain = data.instructions.iter().all(|other| {
            other.site().is_none() && other.result != Register::SP && !other.memory.volatile
        });
        let decides_early = !data.terminator.operands.iter().any(|operand| late.contains(operand));
        let goes_round = |it: &_| stages.arguments.contains(it) || stages.parameters.contains(it);
        let handed_over = stages.early_values(|it| stages.tail_reads(it) && !goes_round(it));
        let pays = !stages.tail.is_empty()
            && handed_over.len() <= MOST_HANDED_OVER
            && stages.can_start_early(&late);
        (is_plain && decides_early && pays).then_some(stages)
    }

    /// Makes the tail reach memory through the pointers' next values, which are live anyway.
    fn rebase_tail(&mut self) {
        for step in self.head.iter().filter(|step| self.arguments.contains(&step.result)) {
            let Some(distance) = step.increment() else { continue };
            for access in self.tail.iter_mut().filter(|it| it.is_based_on(step.operands[0])) {
                if let Some(offset) = access.immediate.displaced(-distance) {
                    (access.operands[0], access.immediate) = (step.result, offset);
                }
            }
        }
    }

    /// Whether a round's first factors can be had without the tail of the round before.
    fn can_start_early(&self, late: &FxHashSet<Register>) -> bool {
        let first = self.head.iter().position(Instruction::uses_multiplier);
        let first = first.expect("the head has the products");
        let mut needed = FxHashSet::from_iter(self.head[first].operands);
        for instruction in self.head[..first].iter().rev() {
            if instruction.result.is_virtual() && needed.contains(&instruction.result) {
                if self.tail.iter().any(|other| other.holds_back(instruction)) {
                    return false;
                }
                needed.extend(instruction.operands);
            }
        }
        let mut carried = self.parameters.iter().zip(&self.arguments);
        !carried.any(|(parameter, next)| needed.contains(parameter) && late.contains(next))
    }

    /// The parameters and the results of the head, as far as they are wanted.
    fn early_values(&self, is_wanted: impl Fn(&Register) -> bool) -> Vec<Register> {
        let results = self.head.iter().map(|it| it.result).filter(|result| result.is_virtual());
        self.parameters.iter().copied().chain(results).filter(is_wanted).collect()
    }

    fn tail_reads(&self, value: &Register) -> bool {
        self.tail.iter().any(|reader| reader.operands.contains(value))
    }

    /// The loop's block keeps the first head. The last tail keeps the original registers, which
    /// the code after the loop knows.
    fn rebuild(self, function: &mut Function, uses: &Table<Register, u32>) -> (Block, Register) {
        let original = function.blocks[self.block].clone();
        let uses_within = |value: Register| {
            let operands = original.code().flat_map(|instruction| &instruction.operands);
            operands.chain(&self.arguments).filter(|&&operand| operand == value).count() as u32
        };
        let to_kernel = self.early_values(|it| self.tail_reads(it) || self.arguments.contains(it));
        let to_drain = self.early_values(|it| self.tail_reads(it) || uses[*it] > uses_within(*it));
        let again = original.chance_of(self.again);
        let entries = original.frequency * (1.0 - again);
        let kernel = function.add_block(original.frequency * again);
        let exit = original.successors[1 - self.again];
        let drain = function.add_detour(entries, self.tail.clone(), exit);
        function.blocks[drain].parameters = to_drain.clone();

        let first = Names::fresh(function, &self.parameters);
        let data = &mut function.blocks[self.block];
        (data.parameters, data.instructions, data.frequency) =
            (first.of_all(&self.parameters), Vec::new(), entries);

        let mut previous = Names::fresh(function, &to_kernel);
        let product = previous.of(self.product);
        function.blocks[kernel].parameters = previous.of_all(&to_kernel);
        function.blocks[kernel].instructions =
            self.tail.iter().map(|&instruction| previous.copy(function, instruction)).collect();
        let next =
            Names(self.parameters.iter().copied().zip(previous.of_all(&self.arguments)).collect());

        for (block, mut names) in [(self.block, first), (kernel, next)] {
            let head: Vec<_> =
                self.head.iter().map(|&instruction| names.copy(function, instruction)).collect();
            let terminator = names.copy(function, original.terminator);
            let ways = [(kernel, &to_kernel, again), (drain, &to_drain, 1.0 - again)];
            let frequency = function.blocks[block].frequency;
            let mut edges = ways.map(|(target, values, chance)| {
                let edge = function.add_detour(frequency * chance, Vec::new(), target);
                function.blocks[edge].arguments = names.of_all(values);
                edge
            });
            edges.swap(0, self.again);
            let data = &mut function.blocks[block];
            data.instructions.extend(head);
            (data.terminator, data.successors, data.probability) =
                (terminator, edges.into(), original.probability);
        }
        (kernel, product)
    }
}
