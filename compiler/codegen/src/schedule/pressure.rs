//! An estimate of how many registers are in use, as the scheduler goes through a block.
//!
//! It counts what the block reads and defines, and what the loop around it keeps alive. Values that
//! merely pass the loop by are left out: the allocator can spill those at little cost.

use cpu0_ir::Loop;

use crate::mir::{Block, Function, Instruction, Register, Shape, Table, entry};
use crate::virtual_code::use_counts;

/// Up to here the scheduler may use registers to hide a load, and a little further for a product.
const COMFORTABLE: i32 = 10;
const TIGHT: i32 = 12;

pub struct Pressure {
    /// The reads of each register that are still to come.
    remaining: Table<Register, u32>,
    home: Table<Register, Block>,
    /// For each loop, how many values from before it its own blocks read.
    invariants: Table<Loop, i32>,
    /// The block that last counted each register as live on entry.
    counted_by: Table<Register, Option<Block>>,
    live: i32,
}

impl Pressure {
    pub fn new(function: &Function, shape: &Shape) -> Pressure {
        let mut home = Table::filled(function.register_count, entry());
        let mut invariants = Table::filled(shape.loops.len(), 0);
        let mut remaining = use_counts(function);
        let mut counted_in = Table::filled(function.register_count, None);
        for (block, data) in function.reachable() {
            data.parameters.iter().for_each(|&parameter| home[parameter] = block);
            for instruction in data.code() {
                function.outputs(instruction).for_each(|output| home[output] = block);
                let Some(id) = shape.loops.loop_of(block) else { continue };
                for input in function.inputs(instruction) {
                    let is_invariant = !shape.loops.contains(id, home[input]);
                    if is_invariant && counted_in[input].replace(id) != Some(id) {
                        invariants[id] += 1;
                        // The next round reads it again, so it never dies here.
                        remaining[input] += 1;
                    }
                }
            }
        }
        let counted_by = Table::filled(function.register_count, None);
        Pressure { remaining, home, invariants, counted_by, live: 0 }
    }

    pub fn enter(&mut self, function: &Function, shape: &Shape, block: Block) {
        let (data, around) = (&function.blocks[block], shape.loops.loop_of(block));
        self.live = data.parameters.len() as i32 + around.map_or(0, |id| self.invariants[id]);
        for input in data.code().flat_map(|instruction| function.inputs(instruction)) {
            let home = self.home[input];
            let varies = around.is_none_or(|id| shape.loops.contains(id, home));
            if home != block && varies && self.counted_by[input].replace(block) != Some(block) {
                self.live += 1;
            }
        }
    }

    /// Whether the instruction may run ahead of its turn.
    pub fn allows(&self, instruction: &Instruction, is_urgent: bool) -> bool {
        let dies = |operand: &Register| operand.is_virtual() && self.remaining[*operand] == 1;
        self.live < if is_urgent { TIGHT } else { COMFORTABLE }
            || !instruction.result.is_virtual()
            || instruction.operands.iter().any(dies)
    }

    /// Accounts for an instruction that has been scheduled.
    pub fn pass(&mut self, function: &Function, instruction: &Instruction) {
        for input in function.inputs(instruction) {
            self.live -= i32::from(self.remaining[input] == 1);
            self.remaining[input] = self.remaining[input].saturating_sub(1);
        }
        self.live += function.outputs(instruction).count() as i32;
    }
}
