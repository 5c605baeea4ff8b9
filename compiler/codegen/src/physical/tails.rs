//! Two opposite trades: copying a short block to save the jump to it, and sharing the common end of
//! several blocks to save its bytes.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::mir::{Block, BlockData, Function, Instruction, Opcode};
use crate::options::Goal;

/// Replaces jumps that placement could not remove by a copy of their target, where that is short
/// and the jump frequent. Returns how many.
pub fn duplicate_tails(function: &mut Function, goal: Goal) -> u64 {
    let mut count = 0;
    for position in 0..function.order.len() {
        let block = function.order[position];
        let next = function.order.get(position + 1).copied();
        // A copy may end in a jump again.
        for _ in 0..3 {
            let from = &function.blocks[block];
            let Some(target) = from.jump_target().filter(|&to| to != block) else { break };
            let to = &function.blocks[target];
            let gains = Some(target) != next || hides_a_load(from, to, goal);
            if !gains || !is_worth_copying(from, to, goal) {
                break;
            }
            let copy = to.clone();
            function.blocks[block].append(copy);
            count += 1;
        }
    }
    function.reorder();
    count
}

/// Whether a copy pays although there is no jump to save, by giving the scheduler more to work with.
fn hides_a_load(from: &BlockData, target: &BlockData, goal: Goal) -> bool {
    let is_cramped = match target.terminator.opcode {
        Opcode::Return(_) => target.instructions.len() <= 2,
        opcode => matches!(opcode, Opcode::Table(_)),
    };
    goal == Goal::Pipeline
        && is_cramped
        && !from.instructions.is_empty()
        && target.instructions.iter().any(Instruction::is_load)
}

fn is_worth_copying(from: &BlockData, target: &BlockData, goal: Goal) -> bool {
    let is_hot = target.frequency >= 2.0 && from.frequency >= target.frequency / 64.0;
    let longest = match (target.terminator.opcode, goal) {
        // With one instruction in its slot, a return is as short as that instruction and a jump.
        (Opcode::Return(_), Goal::Size) if !from.instructions.is_empty() => 0,
        (_, Goal::Size) => return false,
        (Opcode::Return(_), _) if from.frequency >= 0.15 => 8,
        (Opcode::Return(_), _) => 1,
        (Opcode::Branch(_) | Opcode::Jump, _) if is_hot => 6,
        (Opcode::Table(_), _) if target.frequency >= 2.0 && target.successors.len() <= 256 => 7,
        _ => return false,
    };
    target.instructions.len() <= longest
        && target.instructions.iter().all(|instruction| instruction.site().is_none())
}

/// Shares the common ends of blocks that leave in the same way and run at most `hottest` times.
/// Returns how many instructions that saved.
pub fn merge_tails(function: &mut Function, hottest: f32) -> u64 {
    let mut by_exit = Groups::default();
    for (block, data) in function.reachable() {
        let is_mergeable = matches!(
            data.terminator.opcode,
            Opcode::Jump | Opcode::TailCall(_) | Opcode::Unreachable | Opcode::Branch(_)
        );
        if is_mergeable && data.frequency <= hottest {
            let exit = (data.terminator.code(), data.successors.clone());
            by_exit.entry(exit).or_default().push(block);
        }
    }
    let mut pending: Vec<_> = by_exit.into_values().collect();
    let mut saved = 0;
    while let Some(group) = pending.pop() {
        let mut by_last = Groups::default();
        for block in group {
            if let Some(last) = function.blocks[block].instructions.last() {
                by_last.entry(last.code()).or_default().push(block);
            }
        }
        for group in by_last.into_values().filter(|group| group.len() > 1) {
            saved += share_tail(function, &group) * (group.len() as u64 - 1);
            pending.push(group);
        }
    }
    function.reorder();
    saved
}

/// Moves the longest common end of the blocks into a new one, and returns its length.
fn share_tail(function: &mut Function, group: &[Block]) -> u64 {
    let first = &function.blocks[group[0]];
    let mut tail = BlockData {
        successors: first.successors.clone(),
        terminator: first.terminator,
        probability: first.probability,
        ..BlockData::new(0.0)
    };
    while let Some(&(mut shared)) = function.blocks[group[0]].instructions.last() {
        let mut ends = group.iter().map(|&block| function.blocks[block].instructions.last());
        if !ends.all(|last| last.is_some_and(|last| last.code() == shared.code())) {
            break;
        }
        for &block in group {
            let last = function.blocks[block].instructions.pop().expect("it ends like the others");
            shared.memory = shared.memory.merged(last.memory);
        }
        tail.instructions.push(shared);
    }
    tail.instructions.reverse();
    tail.frequency = group.iter().map(|&block| function.blocks[block].frequency).sum();
    let length = tail.instructions.len() as u64;
    let tail = function.blocks.push(tail);
    group.iter().for_each(|&block| function.blocks[block].end_with_jump(tail));
    length
}

/// Blocks grouped by a key, in the order of first appearance.
type Groups<K> = IndexMap<K, Vec<Block>, FxBuildHasher>;
