//! Lets a variable and its next value share a register.
//!
//! In `next = p + 4; load 0(p)` both are live at once, which costs a register, and a copy where
//! they meet at a block's parameter. So the step moves down as far as it can, and what still reads
//! the old value after it reads the new one where an offset can make up the difference:
//! `load -4(next)`.

use cpu0_ids::UnionFind;
use cpu0_isa::Op;

use crate::mir::{Block, Function, Immediate, Instruction, Register, Shape, Table};

/// How far a step moves at most, which keeps the pass linear.
const WINDOW: usize = 256;
/// How many steps in a row a reader is carried across.
const LONGEST_CHAIN: usize = 8;

/// Returns, for each register, the one whose place it should take, or `$zero`.
pub fn delay_increments(function: &mut Function, shape: &Shape) -> Table<Register, Register> {
    let replaced = find_replaced(function, shape);
    for block in function.order.clone() {
        let mut code = std::mem::take(&mut function.blocks[block].instructions);
        for index in (0..code.len()).rev() {
            let (step, old) = (code[index], replaced[code[index].result]);
            let is_plain = |operand: &Register| operand.is_virtual() || *operand == Register::ZERO;
            let is_simple = step.op().is_some() && step.latency() == 1;
            if old != Register::ZERO && is_simple && step.operands.iter().all(is_plain) {
                let end = code.len().min(index + WINDOW);
                delay(function, &mut code[index..end], old);
            }
        }
        function.blocks[block].instructions = code;
    }
    rebase_readers(function, shape, &replaced);
    replaced
}

/// A value replaces an operand with which it meets at some parameter; or else the parameter of the
/// loop that it goes round.
fn find_replaced(function: &Function, shape: &Shape) -> Table<Register, Register> {
    let mut replaced = Table::filled(function.register_count, Register::ZERO);
    let mut webs = UnionFind::new(function.register_count);
    for (block, data) in function.reachable() {
        let Some(target) = data.jump_target() else { continue };
        let parameters = &function.blocks[target].parameters;
        for (&argument, &parameter) in data.arguments.iter().zip(parameters) {
            webs.merge(argument, parameter);
            if shape.dominators.dominates(target, block) {
                replaced[argument] = parameter;
            }
        }
    }
    for instruction in function.code() {
        let (result, operand) = (instruction.result, instruction.operands[0]);
        if result.is_virtual() && operand.is_virtual() && webs.find(result) == webs.find(operand) {
            replaced[result] = operand;
        }
    }
    replaced
}

/// `code` opens with the instruction that computes the next value of `old`.
fn delay(function: &Function, code: &mut [Instruction], old: Register) {
    let reads = |other: &Instruction, register| function.inputs(other).any(|it| it == register);
    let first_use =
        code.iter().position(|other| reads(other, code[0].result)).unwrap_or(code.len());
    let position = code[..first_use].iter().rposition(|other| reads(other, old)).unwrap_or(0);
    code[..=position].rotate_left(1);
}

fn rebase_readers(function: &mut Function, shape: &Shape, replaced: &Table<Register, Register>) {
    // For each register: a step from it, with that step's block and distance.
    let mut steps: Table<Register, Option<(Register, Block, i32)>> =
        Table::filled(function.register_count, None);
    for &block in shape.dominators.preorder() {
        for instruction in &mut function.blocks[block].instructions {
            let has_offset = instruction.accesses_memory() || instruction.op() == Some(Op::Addiu);
            if !has_offset || matches!(instruction.immediate, Immediate::Frame(..)) {
                continue;
            }
            let is_step = replaced[instruction.result] == instruction.operands[0];
            for _ in 0..LONGEST_CHAIN {
                let step = steps[instruction.operands[0]];
                let step = step.filter(|step| shape.dominators.dominates(step.1, block));
                let Some((new, _, distance)) = step else { break };
                let Some(offset) = instruction.immediate.displaced(-distance) else { break };
                (instruction.operands[0], instruction.immediate) = (new, offset);
            }
            let old = instruction.operands[0];
            let increment = instruction.increment().filter(|_| is_step && old.is_virtual());
            if let Some(distance) = increment {
                steps[old] = Some((instruction.result, block, distance));
            }
        }
    }
}
