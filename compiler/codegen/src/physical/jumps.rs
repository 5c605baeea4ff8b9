//! Removes jumps to jumps, and joins blocks that always run together.

use crate::mir::{Block, BlockData, Function, Opcode, Table, entry};

/// Returns how many jumps it removed, and leaves the blocks in reverse postorder.
pub fn simplify_jumps(function: &mut Function) -> u64 {
    let count = function.order.len();
    bypass_empty_blocks(function);
    function.reorder();
    let predecessors = function.predecessor_counts();
    for block in function.order.clone() {
        let is_ours = |&next: &Block| predecessors[next] == 1 && next != block;
        while let Some(next) = function.blocks[block].jump_target().filter(is_ours) {
            let joined = std::mem::replace(&mut function.blocks[next], BlockData::new(0.0));
            function.blocks[block].append(joined);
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
        let is_branch = matches!(data.terminator.opcode, Opcode::Branch(_));
        if is_branch && data.successors[0] == data.successors[1] {
            data.end_with_jump(data.successors[0]);
        }
    }
}
