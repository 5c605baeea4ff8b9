//! Hoists constants and addresses out of loops, innermost loop first.
//!
//! The optimiser cannot, since to it they are free. Hoisting is safe to overdo a little: where
//! registers run short, the allocator puts a constant back beside its uses.

use cpu0_ir::{Id, Loop};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::mir::{Block, Function, Immediate, Instruction, Opcode, Register, Shape, Sharing};

/// More could not stay in registers anyway, and would only slow the allocator down.
const MOST_PER_LOOP: usize = 10;

/// Returns how many instructions it moved.
pub fn hoist_constants(function: &mut Function, shape: &Shape) -> u64 {
    if shape.loops.is_empty() {
        return 0;
    }
    let mut own_blocks = vec![Vec::new(); shape.loops.len()];
    for &block in &function.order {
        if let Some(id) = shape.loops.loop_of(block) {
            own_blocks[id.index()].push(block);
        }
    }
    let mut names = function.own_names();
    let mut renamed = Vec::new();
    let hoist = |id: Loop| hoist_from(function, shape, id, &own_blocks[id.index()], &mut renamed);
    let hoisted = shape.loops.innermost_first().map(hoist).sum();
    // A later renaming may apply to the result of an earlier one.
    for &(old, new) in renamed.iter().rev() {
        names[old] = names[new];
    }
    function.rename_inputs(&names);
    hoisted
}

fn is_candidate(instruction: &Instruction) -> bool {
    instruction.opcode == Opcode::Constant(Sharing::Shared) || instruction.is_got_load()
}

fn hoist_from(
    function: &mut Function,
    shape: &Shape,
    id: Loop,
    blocks: &[Block],
    renamed: &mut Vec<(Register, Register)>,
) -> u64 {
    let before = shape.dominators.parent(shape.loops.header(id)).expect("the entry is in no loop");
    let chosen = most_profitable(function, blocks, function.blocks[before].frequency);
    for &block in blocks {
        function.blocks[block].instructions.retain(|instruction| {
            let is_same = |first: &&Instruction| first.immediate == instruction.immediate;
            let first = is_candidate(instruction).then(|| chosen.iter().find(is_same)).flatten();
            renamed.extend(first.map(|first| (instruction.result, first.result)));
            first.is_none()
        });
    }
    function.blocks[before].instructions.extend(&chosen);
    chosen.len() as u64
}

/// The first instance of each constant that these blocks make more often than `threshold`.
fn most_profitable(function: &Function, blocks: &[Block], threshold: f32) -> Vec<Instruction> {
    let mut constants = IndexMap::<Immediate, (Instruction, f32), FxBuildHasher>::default();
    for data in blocks.iter().map(|&block| &function.blocks[block]) {
        for &constant in data.instructions.iter().filter(|it| is_candidate(it)) {
            let (_, gain) = constants.entry(constant.immediate).or_insert((constant, -threshold));
            *gain += data.frequency;
        }
    }
    let mut constants: Vec<_> = constants.into_values().filter(|it| it.1 > 0.0).collect();
    let saving = |constant: &(Instruction, f32)| constant.1 * constant.0.immediate.cost() as f32;
    constants.sort_by(|first, second| saving(second).total_cmp(&saving(first)));
    constants.into_iter().take(MOST_PER_LOOP).map(|constant| constant.0).collect()
}
