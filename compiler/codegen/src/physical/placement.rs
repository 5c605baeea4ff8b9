//! Block placement, by Pettis and Hansen's chains ("Profile guided code positioning", 1990).
//!
//! On Cpu0 a branch costs the same taken or not, so the only thing to save is the `jmp` after a
//! block none of whose successors follows it. A block that ends in a branch would put that `jmp` on
//! its rarer edge; so either of its edges is worth only the rarer one's frequency.

use crate::mir::{Block, Function, Opcode, Table, opposite_branch};
use crate::options::Goal;

/// Puts the blocks, which must be in reverse postorder, into address order.
pub fn place_blocks(function: &mut Function, goal: Goal) {
    let mut next: Table<Block, Option<Block>> = Table::filled(function.blocks.len(), None);
    let mut is_head = Table::filled(function.blocks.len(), true);
    // For the first and the last block of a chain, the block at its other end.
    let mut other_end: Table<Block, Block> = function.blocks.keys().collect();
    for (_, from, to) in edges_by_worth(function, goal) {
        if next[from].is_none() && is_head[to] && other_end[from] != to {
            (next[from], is_head[to]) = (Some(to), false);
            let (head, tail) = (other_end[from], other_end[to]);
            (other_end[head], other_end[tail]) = (tail, head);
        }
    }
    let heads = function.order.iter().filter(|&&block| is_head[block]);
    function.order =
        heads.flat_map(|&head| std::iter::successors(Some(head), |&block| next[block])).collect();
}

fn edges_by_worth(function: &Function, goal: Goal) -> Vec<(f32, Block, Block)> {
    let predecessors = function.predecessor_counts();
    let mut edges = Vec::new();
    for (block, data) in function.reachable() {
        let frequency = |share: f32| match goal {
            Goal::Size => 1.0 + (data.frequency * share).min(100.0) / 1e4,
            _ => data.frequency * share,
        };
        match data.terminator.opcode {
            Opcode::Jump => edges.push((frequency(1.0), block, data.successors[0])),
            Opcode::Branch(_) => {
                // A branch has two chances, so it yields to a jump; and it first tries the
                // successor that nobody else can want.
                let rarer = frequency(data.probability.min(1.0 - data.probability));
                for (position, &to) in data.successors.iter().enumerate() {
                    let preference = if predecessors[to] == 1 { 0.9 } else { 0.7 };
                    let worth = rarer * (preference + data.chance_of(position) / 100.0);
                    edges.push((worth, block, to));
                }
            }
            _ => {}
        }
    }
    edges.sort_by(|first, second| second.0.total_cmp(&first.0));
    edges
}

/// Makes the second successor of every branch the next block, by inverting it or adding a jump.
pub fn settle_branches(function: &mut Function) {
    let placed = std::mem::take(&mut function.order);
    for (position, &block) in placed.iter().enumerate() {
        function.order.push(block);
        let data = &mut function.blocks[block];
        let Opcode::Branch(op) = data.terminator.opcode else { continue };
        let next = placed.get(position + 1);
        if next == Some(&data.successors[0])
            || next != Some(&data.successors[1]) && data.probability < 0.5
        {
            data.terminator.opcode = Opcode::Branch(opposite_branch(op));
            data.successors.swap(0, 1);
            data.probability = 1.0 - data.probability;
        }
        if next != Some(&data.successors[1]) {
            let (target, frequency, location) =
                (data.successors[1], data.frequency * data.chance_of(1), data.terminator.location);
            let jump = function.add_detour(frequency, Vec::new(), target);
            function.blocks[jump].terminator.location = location;
            function.blocks[block].successors[1] = jump;
            function.order.push(jump);
        }
    }
}
