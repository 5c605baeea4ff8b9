//! Where each value is defined, and which instructions use it.

use crate::{Block, Function, Table, Value};
use cpu0_ids::Lists;

/// The block of each instruction. A leaf or a deleted instruction has none.
pub type Homes = Table<Value, Option<Block>>;

/// The block and the users of each value, as they were when this was computed.
#[derive(Clone, Debug)]
pub struct DefUse {
    users: Lists<Value, Value>,
    blocks: Homes,
}

impl DefUse {
    /// Reads them off a function, unreachable blocks included.
    pub fn new(function: &Function) -> DefUse {
        let mut uses = Vec::with_capacity(function.values.len());
        for user in function.instructions() {
            function[user].for_each_operand(|operand| uses.push((operand, user)));
        }
        let users = Lists::from_pairs(function.values.len(), &uses);
        DefUse { users, blocks: defining_blocks(function) }
    }

    /// The instructions that use `value`, each as often as it does so.
    #[inline]
    pub fn users(&self, value: Value) -> &[Value] {
        self.users.get(value)
    }

    /// The block of an instruction. A leaf has none.
    #[inline]
    pub fn block_of(&self, value: Value) -> Option<Block> {
        self.blocks.get(value).copied().flatten()
    }
}

/// The block of each instruction.
pub fn defining_blocks(function: &Function) -> Homes {
    let mut blocks = Table::filled(function.values.len(), None);
    for (block, data) in function.blocks.iter() {
        data.instructions.iter().for_each(|&value| blocks[value] = Some(block));
    }
    blocks
}

/// How often each value is used.
pub fn use_counts(function: &Function) -> Table<Value, u32> {
    let mut counts = Table::filled(function.values.len(), 0);
    function.ops().for_each(|op| op.for_each_operand(|operand| counts[operand] += 1));
    counts
}
