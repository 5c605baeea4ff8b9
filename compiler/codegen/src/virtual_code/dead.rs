//! Removes instructions whose results nobody reads.
//!
//! One backward sweep is enough: a definition precedes its uses in reverse postorder, and the
//! arguments of jumps, which are the exception, are all taken to be needed.

use crate::mir::{Function, Opcode, Register, Table};

pub fn remove_dead_code(function: &mut Function) {
    let mut needed = Table::filled(function.register_count, false);
    for block in function.order.clone().into_iter().rev() {
        let mut instructions = std::mem::take(&mut function.blocks[block].instructions);
        let data = &function.blocks[block];
        data.arguments.iter().for_each(|&argument| needed[argument] = true);
        function.inputs(&data.terminator).for_each(|input| needed[input] = true);
        let mut needed_physical = data.terminator.reads();
        let mut kept = instructions.len();
        for index in (0..instructions.len()).rev() {
            let instruction = instructions[index];
            let result = instruction.result;
            if instruction.has_effects() || needed[result] || result.is_in(needed_physical) {
                needed_physical = (needed_physical - result.set()) | instruction.reads();
                function.inputs(&instruction).for_each(|input| needed[input] = true);
                kept -= 1;
                instructions[kept] = instruction;
            }
            if let Opcode::Entry(site) | Opcode::Call(site) = instruction.opcode {
                function.bindings[site.bindings as usize].outputs.retain(|output| needed[output.0]);
            }
        }
        instructions.drain(..kept);
        function.blocks[block].instructions = instructions;
    }
    // The entry's bindings are the first.
    function.loads_got = function.bindings[0].outputs.iter().any(|output| output.1 == Register::GP);
}

/// How many times each register is read.
pub fn use_counts(function: &Function) -> Table<Register, u32> {
    let mut counts = Table::filled(function.register_count, 0);
    for (_, data) in function.reachable() {
        let inputs = data.code().flat_map(|instruction| function.inputs(instruction));
        inputs.chain(data.arguments.iter().copied()).for_each(|register| counts[register] += 1);
    }
    counts
}
