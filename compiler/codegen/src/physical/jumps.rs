//! Removes jumps to jumps, and joins blocks that always run together.

use crate::mir::{Block, BlockData, Function, Opcode, Table, entry};

/// Returns how many jumps it removed, and leaves the blocks in reverse postorder.
pub fn simplify_jumps(function: &mut Function) -> u64 {
    let count = function.order.len();
    bypass_empty_blocks(function);
    function.reorder();
    let predecessors = function.predecessor_counts();
    for block in function.order.clone() {
        while let Some(next) = function.blocks[block]
            .jump_target()
            .filter(|&next| predecessors[next] == 1 && next != block)
        {
            let mut joined = std::mem::replace(&mut function.blocks[next], BlockData::new(0.0));
            let data = &mut function.blocks[block];
            data.instructions.append(&mut joined.instructions);
            (data.terminator, data.successors, data.probability) =
                (joined.terminator, joined.successors, joined.probability);
        }
    }
    function.reorder();
    count.saturating_sub(function.order.len()) as u64
}

fn bypass_empty_blocks(function: &mut Function) {
    let mut destination: Table<Block, Block> = function.blocks.keys().collect();
    // Backwards, so that a target has usually been settled. A cycle of empty blocks stays one.
    for &block in function.order.iter().rev().filter(|&&block| block != entry()) {
        let data = &function.blocks[block];
        if let Some(target) = data.jump_target().filter(|_| data.instructions.is_empty()) {
            destination[block] = destination[target];
        }
    }
    function.tables.iter_mut().flatten().for_each(|target| *target = destination[*target]);
    for &block in &function.order {
        let data = &mut function.blocks[block];
        data.successors.iter_mut().for_each(|target| *target = destination[*target]);
        if matches!(data.terminator.opcode, Opcode::Table(_)) {
            data.successors.sort_unstable();
            data.successors.dedup();
        }
        if let (Opcode::Branch(_), &[first, second]) =
            (data.terminator.opcode, &data.successors[..])
            && first == second
        {
            data.end_with_jump(first);
        }
    }
}
