//! Removes instructions whose results nobody reads.
//!
//! One backward sweep is enough: a definition precedes its uses in reverse postorder, and the
//! arguments of jumps, which are the exception, are all taken to be needed.

use crate::mir::{Function, Opcode, Register};

pub fn remove_dead_code(function: &mut Function) {
    let mut needed = vec![false; function.register_count];
    for position in (0..function.order.len()).rev() {
        let block = function.order[position];
        let mut instructions = std::mem::take(&mut function.blocks[block].instructions);
        let data = &function.blocks[block];
        data.arguments.iter().for_each(|argument| needed[argument.index()] = true);
        function.for_each_input(&data.terminator, |input| needed[input.index()] = true);
        let mut needed_physical = data.terminator.reads();
        let mut kept = instructions.len();
        for index in (0..instructions.len()).rev() {
            let instruction = instructions[index];
            let result = instruction.result;
            if instruction.has_effects() || needed[result.index()] || result.is_in(needed_physical)
            {
                needed_physical = (needed_physical - result.set()) | instruction.reads();
                function.for_each_input(&instruction, |input| needed[input.index()] = true);
                kept -= 1;
                instructions[kept] = instruction;
            }
            if let Opcode::Entry(site) | Opcode::Call(site) = instruction.opcode {
                function.bindings[site.bindings as usize]
                    .outputs
                    .retain(|output| needed[output.0.index()]);
            }
        }
        instructions.drain(..kept);
        function.blocks[block].instructions = instructions;
    }
    // The entry's bindings are the first.
    function.loads_got = function.bindings[0].outputs.iter().any(|output| output.1 == Register::GP);
}

/// How many times each register is read.
pub fn use_counts(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.register_count];
    for &block in &function.order {
        let data = &function.blocks[block];
        let mut count = |register: Register| counts[register.index()] += 1;
        data.code().for_each(|instruction| function.for_each_input(instruction, &mut count));
        data.arguments.iter().copied().for_each(count);
    }
    counts
}
