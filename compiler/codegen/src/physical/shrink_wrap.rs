//! Shrink-wrapping: finds the blocks that can run before the frame is built.
//!
//! Once a path has a frame it keeps it until it returns. So the framed blocks are all that can be
//! reached from one that needs a frame, and a prologue goes on each edge into them. No such edge
//! can be taken twice.

use itertools::Itertools;

use crate::convention::PRESERVED;
use crate::mir::{
    Area, Block, BlockData, Function, Immediate, Instruction, Opcode, Register, Table, entry,
};
use crate::options::Goal;

/// The paths that do without a frame must be this likely, for each extra copy of the prologue.
const LIKELIHOOD_PER_PROLOGUE: f32 = 0.07;

/// For each block, whether the frame exists there; and the framed blocks that others lead to.
/// `None` if the whole function may as well be framed.
pub fn framed_blocks(function: &Function, goal: Goal) -> Option<(Table<Block, bool>, Vec<Block>)> {
    let blocks = &function.blocks;
    let is_needy = |block| blocks[block].instructions.iter().any(needs_frame);
    let must_be_framed = function.flood(is_needy, |block| &blocks[block].successors);
    // A block that is bound to come to the frame may as well have it: that leaves fewer entrances.
    let is_bare_exit = |block| !must_be_framed[block] && leaves(&blocks[block]);
    let cfg = function.cfg();
    let can_escape = function.flood(is_bare_exit, |block| cfg.predecessors(block));
    let framed: Table<Block, bool> = can_escape.values().map(|&can| !can).collect();
    let bare = || function.reachable().filter(|&(block, _)| !framed[block]).map(|(_, data)| data);
    let targets = bare().flat_map(|data| data.successors.clone());
    let entrances = targets.filter(|&to| framed[to]).sorted_unstable().dedup().collect_vec();
    let likelihood: f32 = bare().filter(|data| leaves(data)).map(|data| data.frequency).sum();
    let extra_prologues = entrances.len().saturating_sub(1);
    let pays = likelihood > LIKELIHOOD_PER_PROLOGUE * extra_prologues as f32
        && (goal != Goal::Size || extra_prologues == 0);
    (pays && !framed[entry()] && !function.frame.is_dynamic).then_some((framed, entrances))
}

/// The caller's argument block can be reached with or without a frame.
fn needs_frame(instruction: &Instruction) -> bool {
    let reaches_arguments = matches!(instruction.immediate, Immediate::Frame(Area::Incoming, _));
    instruction.site().is_some()
        || instruction.writes().intersects(PRESERVED)
        || Register::SP.is_in(instruction.reads()) && !reaches_arguments
}

fn leaves(block: &BlockData) -> bool {
    matches!(block.terminator.opcode, Opcode::Return(_) | Opcode::TailCall(_))
}
