//! Moves instructions past a branch, into the one successor that needs them.
//!
//! Above all this frees an early exit from the copies and spills that prepare for calls on the
//! other path, so that it can do without a frame.

use std::cell::LazyCell;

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
        let is_branch = matches!(data.terminator.opcode, Opcode::Branch(_));
        // What stands in the shadow of a product costs nothing.
        let mut window = data.instructions.iter().rev().take(WINDOW);
        if !is_branch || window.any(Instruction::uses_multiplier) {
            continue;
        }
        let (first, second) = (data.successors[0], data.successors[1]);
        let (terminator, mut code) = (data.terminator, std::mem::take(&mut data.instructions));
        for index in (code.len().saturating_sub(WINDOW)..code.len()).rev() {
            let instruction = code[index];
            let object = instruction.memory.object;
            let is_spill = instruction.is_store() && matches!(object, Object::Spill(_));
            if instruction.site().is_some() {
                break;
            }
            // Starting a load or a product later would only expose its latency.
            let is_slow = instruction.latency() > 1 && object != Object::Unchanging;
            if !is_spill && (instruction.has_effects() || is_slow) {
                continue;
            }
            let needs = |successor| match is_spill {
                true => reloads_ahead[successor],
                false => instruction.result.is_in(liveness.on_entry[successor]),
            };
            let target = match (needs(first), needs(second)) {
                (true, false) => first,
                (false, true) => second,
                _ => continue,
            };
            let blocks_it = |later: &Instruction| instruction.conflicts_with(later);
            let is_stuck = code[index + 1..].iter().any(blocks_it) || blocks_it(&terminator);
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
    let is_reload = |it: &Instruction| it.is_load() && matches!(it.memory.object, Object::Spill(_));
    let reloads = |block| function.blocks[block].instructions.iter().any(is_reload);
    // Most functions reload nothing, and need no graph.
    let cfg = LazyCell::new(|| function.cfg());
    // After `longjmp`, any reload may follow any point.
    function.flood(|block| function.returns_twice || reloads(block), |to| cfg.predecessors(to))
}
