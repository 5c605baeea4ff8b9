//! Moves instructions past a branch, into the one successor that needs them.
//!
//! Above all this frees an early exit from the copies and spills that prepare for calls on the
//! other path, so that it can do without a frame.

use super::liveness::Liveness;
use crate::mir::{Block, Function, Instruction, Object, Opcode, Table};

/// How many instructions before a branch are considered.
const WINDOW: usize = 24;

pub fn sink_instructions(function: &mut Function) {
    let mut liveness = Liveness::new(function);
    let predecessors = function.predecessor_counts();
    let reloads_ahead = reloads_ahead(function);
    for &block in &function.order {
        let data = &mut function.blocks[block];
        let (Opcode::Branch(_), &[first, second]) = (data.terminator.opcode, &data.successors[..])
        else {
            continue;
        };
        // What stands in the shadow of a product costs nothing.
        if data.instructions.iter().rev().take(WINDOW).any(Instruction::uses_multiplier) {
            continue;
        }
        let (terminator, mut code) = (data.terminator, std::mem::take(&mut data.instructions));
        for index in (code.len().saturating_sub(WINDOW)..code.len()).rev() {
            let instruction = code[index];
            let is_spill =
                instruction.is_store() && matches!(instruction.memory.object, Object::Spill(_));
            if instruction.site().is_some() {
                break;
            }
            // Starting a load or a product later would only expose its latency.
            if !is_spill
                && (instruction.has_effects()
                    || instruction.latency() > 1 && instruction.memory.object != Object::Unchanging)
            {
                continue;
            }
            let needs = |successor| {
                if is_spill {
                    reloads_ahead[successor]
                } else {
                    instruction.result.is_in(liveness.on_entry[successor])
                }
            };
            let target = match (needs(first), needs(second)) {
                (true, false) => first,
                (false, true) => second,
                _ => continue,
            };
            let is_stuck = code[index + 1..]
                .iter()
                .chain([&terminator])
                .any(|later| instruction.conflicts_with(later));
            if predecessors[target] == 1 && !is_stuck {
                code.remove(index);
                function.blocks[target].instructions.insert(0, instruction);
                let live = &mut liveness.on_entry[target];
                *live = (*live - instruction.result.set()) | instruction.reads();
            }
        }
        function.blocks[block].instructions = code;
    }
}

/// Whether some path from the start of each block reloads a spilled value.
fn reloads_ahead(function: &Function) -> Table<Block, bool> {
    let is_reload = |instruction: &Instruction| {
        instruction.is_load() && matches!(instruction.memory.object, Object::Spill(_))
    };
    // After `longjmp`, any reload may follow any point.
    let mut ahead = Table::filled(function.blocks.len(), function.returns_twice);
    let mut pending = function.order.clone();
    pending.retain(|&block| function.blocks[block].instructions.iter().any(is_reload));
    if !pending.is_empty() {
        let cfg = function.cfg();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut ahead[block], true) {
                pending.extend(cfg.predecessors(block));
            }
        }
    }
    ahead
}
