//! Lets a loop's variable and its next value share a register.
//!
//! In `next = p + 4; load 0(p)` both are live at once, which costs a register and a copy on the
//! back edge. So the step moves down as far as it can, and what still reads the old value after it
//! is made to read the new one where an offset can make up the difference: `load -4(next)`.

use cpu0_isa::Op;

use super::Shape;
use crate::mir::{Function, Immediate, Instruction, Register};

/// How far a step moves at most, which keeps the pass linear.
const WINDOW: usize = 256;

/// Returns, for each register, the parameter that it is passed to on a back edge, or `$zero`.
pub fn delay_increments(function: &mut Function, shape: &Shape) -> Vec<Register> {
    let mut replaced = vec![Register::ZERO; function.register_count];
    for &block in &function.order {
        let data = &function.blocks[block];
        if let Some(header) = data.jump_target().filter(|&to| shape.dominators.dominates(to, block))
        {
            for (argument, &parameter) in
                data.arguments.iter().zip(&function.blocks[header].parameters)
            {
                replaced[argument.index()] = parameter;
            }
        }
    }
    for position in 0..function.order.len() {
        let block = function.order[position];
        let mut instructions = std::mem::take(&mut function.blocks[block].instructions);
        for index in (0..instructions.len()).rev() {
            let (step, old) = (instructions[index], replaced[instructions[index].result.index()]);
            let is_simple = step.latency() == 1
                && step.operands.iter().all(|r| r.is_virtual() || *r == Register::ZERO);
            if old != Register::ZERO && step.op().is_some() && is_simple {
                let end = instructions.len().min(index + WINDOW);
                delay(function, &mut instructions[index..end], old);
            }
        }
        function.blocks[block].instructions = instructions;
    }
    replaced
}

/// `code` opens with the instruction that computes the next value of `old`.
fn delay(function: &Function, code: &mut [Instruction], old: Register) {
    let step = code[0];
    let reads = |instruction: &Instruction, register| {
        let mut found = false;
        function.for_each_input(instruction, |input| found |= input == register);
        found
    };
    let first_use = code.iter().position(|other| reads(other, step.result)).unwrap_or(code.len());
    let position = code[..first_use].iter().rposition(|other| reads(other, old)).unwrap_or(0);
    code[..=position].rotate_left(1);
    let Some(distance) = step.increment().filter(|_| step.operands[0] == old) else { return };
    for later in &mut code[position + 1..] {
        let has_offset = later.accesses_memory() || later.op() == Some(Op::Addiu);
        if has_offset
            && later.operands[0] == old
            && !matches!(later.immediate, Immediate::Frame(..))
            && let Some(offset) = later.immediate.displaced(-distance)
        {
            (later.operands[0], later.immediate) = (step.result, offset);
        }
    }
}
