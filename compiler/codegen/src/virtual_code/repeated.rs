//! Computes once what selection emitted for several users: constants, addresses and extensions.
//!
//! These are all cheaper to repeat than to keep across a call. So code is divided into *epochs*,
//! which end at calls and where paths from different epochs meet, and a result is reused only
//! within its epoch.

use rustc_hash::FxHashMap;

use crate::mir::{Function, Instruction, Opcode, Register, Shape, Sharing, Table};

pub fn remove_repeated(function: &mut Function, shape: &Shape) {
    let base = function.frame.base();
    let mut names = function.own_names();
    let mut known = FxHashMap::default();
    let mut epoch_at_end = Table::filled(function.blocks.len(), None);
    let mut epochs = 0u32..;
    for &block in &function.order {
        let mut incoming = shape.cfg.predecessors(block).iter().map(|&from| epoch_at_end[from]);
        let first = incoming.next().flatten();
        let mut epoch =
            first.filter(|_| incoming.all(|other| other == first)).or_else(|| epochs.next());
        function.blocks[block].instructions.retain(|instruction| {
            if matches!(instruction.opcode, Opcode::Call(_)) {
                epoch = epochs.next();
            }
            if !is_expression(instruction, base) {
                return true;
            }
            let operands = instruction.operands.map(|operand| names[operand]);
            let here = (instruction.result, block, epoch);
            let earlier =
                known.entry((instruction.opcode, operands, instruction.immediate)).or_insert(here);
            if earlier.2 != epoch || !shape.dominators.dominates(earlier.1, block) {
                *earlier = here;
            }
            names[instruction.result] = earlier.0;
            earlier.0 == instruction.result
        });
        epoch_at_end[block] = epoch;
    }
    function.rename_inputs(&names);
}

/// Whether its result is the same wherever it stands.
fn is_expression(instruction: &Instruction, frame_base: Register) -> bool {
    let is_steady =
        |operand: &Register| operand.is_virtual() || [Register::ZERO, frame_base].contains(operand);
    match instruction.opcode {
        Opcode::Constant(sharing) => sharing == Sharing::Shared,
        Opcode::Machine(_) => {
            instruction.result.is_virtual()
                && (!instruction.accesses_memory() || instruction.is_got_load())
                && instruction.operands.iter().all(is_steady)
        }
        _ => false,
    }
}
