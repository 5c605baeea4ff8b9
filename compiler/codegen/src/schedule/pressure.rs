//! An estimate of how many registers are in use, as the scheduler goes through a block.
//!
//! It counts what the block reads and defines, and what the loop around it keeps alive. Values that
//! merely pass the loop by are left out: the allocator can spill those at little cost.

use cpu0_ir::Id;

use crate::mir::{Block, Function, Instruction, Register, entry};
use crate::virtual_code::{Shape, use_counts};

/// Up to here the scheduler may use registers to hide a load, and a little further for a product.
const COMFORTABLE: i32 = 10;
const TIGHT: i32 = 12;

pub struct Pressure {
    /// The reads of each register that are still to come.
    remaining: Vec<u32>,
    home: Vec<Block>,
    /// For each loop, how many values from before it its own blocks read.
    invariants: Vec<i32>,
    /// The block that last counted each register as live on entry.
    counted_by: Vec<Option<Block>>,
    live: i32,
}

impl Pressure {
    pub fn new(function: &Function, shape: &Shape) -> Pressure {
        let mut home = vec![entry(); function.register_count];
        let mut invariants = vec![0; shape.loops.len()];
        let mut remaining = use_counts(function);
        let mut counted_in = vec![None; function.register_count];
        for &block in &function.order {
            let data = &function.blocks[block];
            data.parameters.iter().for_each(|parameter| home[parameter.index()] = block);
            for instruction in data.code() {
                function.for_each_output(instruction, |output| home[output.index()] = block);
                let Some(id) = shape.loops.loop_of(block) else { continue };
                function.for_each_input(instruction, |input| {
                    let input = input.index();
                    if !shape.loops.contains(id, home[input])
                        && counted_in[input].replace(id) != Some(id)
                    {
                        invariants[id.index()] += 1;
                        // The next round reads it again, so it never dies here.
                        remaining[input] += 1;
                    }
                });
            }
        }
        Pressure {
            remaining,
            home,
            invariants,
            counted_by: vec![None; function.register_count],
            live: 0,
        }
    }

    pub fn enter(&mut self, function: &Function, shape: &Shape, block: Block) {
        let (data, around) = (&function.blocks[block], shape.loops.loop_of(block));
        self.live =
            data.parameters.len() as i32 + around.map_or(0, |id| self.invariants[id.index()]);
        for instruction in data.code() {
            function.for_each_input(instruction, |input| {
                let home = self.home[input.index()];
                let varies = around.is_none_or(|id| shape.loops.contains(id, home));
                if home != block
                    && varies
                    && self.counted_by[input.index()].replace(block) != Some(block)
                {
                    self.live += 1;
                }
            });
        }
    }

    /// Whether the instruction may run ahead of its turn.
    pub fn allows(&self, instruction: &Instruction, is_urgent: bool) -> bool {
        let dies =
            |operand: &Register| operand.is_virtual() && self.remaining[operand.index()] == 1;
        self.live < if is_urgent { TIGHT } else { COMFORTABLE }
            || !instruction.result.is_virtual()
            || instruction.operands.iter().any(dies)
    }

    pub fn pass(&mut self, instruction: &Instruction) {
        instruction
            .operands
            .into_iter()
            .filter(|operand| operand.is_virtual())
            .for_each(|operand| self.read(operand));
        self.live += i32::from(instruction.result.is_virtual());
    }

    pub fn pass_site(&mut self, function: &Function, instruction: &Instruction) {
        function.for_each_input(instruction, |input| self.read(input));
        function.for_each_output(instruction, |_| self.live += 1);
    }

    fn read(&mut self, register: Register) {
        let remaining = &mut self.remaining[register.index()];
        self.live -= i32::from(*remaining == 1);
        *remaining = remaining.saturating_sub(1);
    }
}
