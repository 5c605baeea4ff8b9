//! Starts and ends basic blocks, and at the end keeps those that can be reached, in source order.
//!
//! Code that follows a jump has no way in. It is still lowered, since it may hold a label, but its
//! instructions go to one scrap block that nothing ever leads to.

use cpu0_ir::{Block, Function, Id, Op, Table, Type};

use super::function::Lowerer;
use crate::tree::LabelId;

pub(super) struct Layout {
    scrap: Block,
    /// The blocks in the order in which they were begun.
    order: Vec<Block>,
}

impl Layout {
    pub fn new(function: &mut Function) -> Layout {
        Layout { scrap: function.add_block("scrap"), order: vec![function.entry()] }
    }

    /// Drops the unreachable blocks and renumbers the others. Returns each block's new number.
    pub fn finish(self, function: &mut Function) -> Table<Block, Option<Block>> {
        let mut numbers = Table::filled(function.blocks.len(), None);
        let mut unvisited = vec![function.entry()];
        while let Some(block) = unvisited.pop() {
            if numbers[block].replace(block).is_none() {
                unvisited.extend(function[function.terminator(block)].targets());
            }
        }
        let mut old = std::mem::take(&mut function.blocks);
        for block in self.order {
            if numbers[block].is_some() {
                numbers[block] = Some(function.blocks.push(std::mem::take(&mut old[block])));
            }
        }
        for block in (0..function.blocks.len()).map(Block::new) {
            // Lowering puts one phi in a block at most.
            let (first, last) = (function[block][0], function.terminator(block));
            if let Op::Phi(incoming) = &mut function[first] {
                incoming
                    .retain_mut(|entry| numbers[entry.0].map(|number| entry.0 = number).is_some());
            }
            function[last]
                .map_blocks(|target| numbers[target].expect("a reachable block leads to it"));
        }
        numbers
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn new_block(&mut self, name: &'static str) -> Block {
        self.builder.function.add_block(name)
    }

    pub(super) fn label_block(&mut self, label: LabelId) -> Block {
        *self.unit.blocks[label].get_or_insert_with(|| {
            self.builder.function.add_block(self.program.labels[label].name.clone())
        })
    }

    /// Goes on in a new block, into which the current one falls unless it has ended.
    pub(super) fn begin(&mut self, block: Block) {
        self.jump(block);
        self.layout.order.push(block);
        self.builder.block = block;
    }

    /// Appends an instruction that has no value.
    pub(super) fn effect(&mut self, op: Op) {
        self.builder.emit(op, Type::Void);
    }

    pub(super) fn jump(&mut self, target: Block) {
        self.terminate(Op::Jump(target));
    }

    pub(super) fn terminate(&mut self, terminator: Op) {
        if self.builder.block != self.layout.scrap {
            self.effect(terminator);
            self.builder.block = self.layout.scrap;
        }
    }
}
