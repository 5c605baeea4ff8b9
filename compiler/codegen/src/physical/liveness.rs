//! Which physical registers are live where. A set is one word, so this is cheap to redo.

use cpu0_isa::RegSet;

use crate::mir::{Block, BlockData, Function, Instruction, Register, Table};

/// The registers that are live on entry to each block.
pub struct Liveness {
    pub on_entry: Table<Block, RegSet>,
    /// The stack pointer and the frame's base.
    always: RegSet,
}

impl Liveness {
    /// Delay slots must still be empty.
    pub fn new(function: &Function) -> Liveness {
        let always = Register::SP.set() | function.frame.base().set();
        let mut on_entry = Table::filled(function.blocks.len(), always);
        let mut written = Table::filled(function.blocks.len(), RegSet::EMPTY);
        for (block, data) in function.reachable() {
            for instruction in data.code() {
                on_entry[block] |= instruction.reads() - written[block];
                written[block] |= instruction.writes();
            }
        }
        let cfg = function.cfg();
        let mut pending = function.order.clone();
        while let Some(block) = pending.pop() {
            for &from in cfg.predecessors(block) {
                let added = on_entry[block] - written[from] - on_entry[from];
                if !added.is_empty() {
                    on_entry[from] |= added;
                    pending.push(from);
                }
            }
        }
        Liveness { on_entry, always }
    }

    pub fn before_terminator(&self, block: &BlockData) -> RegSet {
        let after =
            block.successors.iter().fold(self.always, |live, &next| live | self.on_entry[next]);
        self.before(&block.terminator, after)
    }

    /// What is live before an instruction, given what is live after it.
    pub fn before(&self, instruction: &Instruction, after: RegSet) -> RegSet {
        (after - instruction.writes()) | instruction.reads() | self.always
    }
}
