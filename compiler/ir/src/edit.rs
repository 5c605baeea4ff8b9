//! The edits that passes share: replacing values, and changing edges while phis stay right.

use itertools::Itertools;

use crate::analysis::Cfg;
use crate::{Block, Builder, Function, Id, Location, Op, Table, Type, Value};

/// A set of "use this value in place of that one" decisions, applied to a function in one sweep.
///
/// A pass that visits blocks in reverse postorder and calls [`Replacements::update`] on each
/// instruction sees every decision in time, except in the phis of loop headers.
#[derive(Clone, Debug, Default)]
pub struct Replacements {
    replacement: Table<Value, Option<Value>>,
}

impl Replacements {
    /// Decides that `new` takes the place of `old`.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if new != old {
            self.replacement.grow(old.index() + 1, None);
            self.replacement[old] = Some(new);
        }
    }

    /// Whether something takes the place of `value`.
    #[inline]
    pub fn is_replaced(&self, value: Value) -> bool {
        matches!(self.replacement.get(value), Some(Some(_)))
    }

    /// What stands for `value` in the end.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(&Some(next)) = self.replacement.get(value) {
            value = next;
        }
        value
    }

    /// Brings the operands of one instruction up to date.
    #[inline]
    pub fn update(&self, op: &mut Op) {
        op.map_operands(|operand| self.resolve(operand));
    }

    /// Whether nothing was decided.
    pub fn is_empty(&self) -> bool {
        self.replacement.is_empty()
    }

    /// Deletes the replaced instructions, and updates the operands of all the others. Says whether
    /// anything was replaced.
    pub fn apply(mut self, function: &mut Function) -> bool {
        if self.is_empty() {
            return false;
        }
        self.shorten_chains();
        for block in function.blocks.values_mut() {
            block.instructions.retain(|&value| !self.is_replaced(value));
            for &value in &block.instructions {
                self.update(&mut function.values[value].op);
            }
        }
        true
    }

    fn shorten_chains(&mut self) {
        for mut value in self.replacement.keys() {
            let end = self.resolve(value);
            while value != end {
                value = self.replacement[value].replace(end).unwrap_or(end);
            }
        }
    }
}

impl Function {
    /// Deletes every instruction that `keep` rejects.
    pub fn retain_instructions(&mut self, mut keep: impl FnMut(Value) -> bool) {
        for block in self.blocks.values_mut() {
            block.instructions.retain(|&value| keep(value));
        }
    }

    /// Empties each block, and shows `rebuild` its instructions in turn, with a builder that has the
    /// instruction's location. What `rebuild` does not [`Builder::place`] again is deleted.
    pub fn rebuild_blocks(&mut self, mut rebuild: impl FnMut(&mut Builder, Value)) {
        for block in self.blocks.keys() {
            let room = Vec::with_capacity(self[block].len());
            for value in std::mem::replace(&mut self[block], room) {
                let location = self.location_of(value);
                rebuild(&mut Builder { function: self, block, location }, value);
            }
        }
    }

    /// Puts an instruction that stands in no block just before a block's terminator.
    pub fn insert_before_terminator(&mut self, block: Block, value: Value) {
        let position = self[block].len() - 1;
        self[block].insert(position, value);
    }

    /// Deletes a block's terminator, and gives a builder with its location to end the block anew.
    pub fn reopen(&mut self, block: Block) -> Builder<'_> {
        let terminator = self[block].pop().expect("a block that is in use ends with a terminator");
        Builder { location: self.location_of(terminator), function: self, block }
    }

    /// Lets `build` emit instructions just before a block's terminator, with its location.
    pub fn build_before_terminator<T>(
        &mut self,
        block: Block,
        build: impl FnOnce(&mut Builder) -> T,
    ) -> T {
        let terminator = self.terminator(block);
        let result = build(&mut self.reopen(block));
        self[block].push(terminator);
        result
    }

    /// Lets `build` emit instructions that stand in no block yet, and returns them with its result.
    pub fn build_detached<T>(
        &mut self,
        location: Location,
        build: impl FnOnce(&mut Builder) -> T,
    ) -> (T, Vec<Value>) {
        let block = self.entry();
        let length = self[block].len();
        let result = build(&mut Builder { function: self, block, location });
        (result, self[block].split_off(length))
    }

    /// A new phi at the top of a block.
    pub fn add_phi(&mut self, block: Block, ty: Type, incoming: Vec<(Block, Value)>) -> Value {
        let phi = self.create(Op::Phi(incoming), ty, Default::default());
        self[block].insert(0, phi);
        phi
    }

    /// Gives `to` the name of `from`, if that has one.
    pub fn copy_name(&mut self, from: Value, to: Value) {
        if let Some(name) = self.names.get(&from) {
            self.names.insert(to, name.clone());
        }
    }

    /// Appends to `block` an instruction with the type, place and name of `original`, that does `op`.
    pub fn append_like(&mut self, block: Block, original: Value, op: Op) -> Value {
        let value = self.append(block, op, self.ty(original), self.location_of(original));
        self.copy_name(original, value);
        value
    }

    /// Lets `edit` change the incoming values of each phi of a block.
    pub fn edit_phis(&mut self, block: Block, mut edit: impl FnMut(&mut Vec<(Block, Value)>)) {
        for &value in &self.blocks[block].instructions {
            let Op::Phi(incoming) = &mut self.values[value].op else { break };
            edit(incoming);
        }
    }

    /// Tells the phis of `block` that `predecessor` no longer leads to it.
    pub fn remove_incoming(&mut self, block: Block, predecessor: Block) {
        self.edit_phis(block, |incoming| incoming.retain(|entry| entry.0 != predecessor));
    }

    /// Tells the phis of `block` that what came from `old` now comes from `new`.
    pub fn rename_incoming(&mut self, block: Block, old: Block, new: Block) {
        self.map_incoming(block, |from| if from == old { new } else { from });
    }

    /// Replaces each predecessor that the phis of `block` name by what `map` makes of it.
    pub fn map_incoming(&mut self, block: Block, map: impl Fn(Block) -> Block) {
        self.edit_phis(block, |incoming| incoming.iter_mut().for_each(|it| it.0 = map(it.0)));
    }

    /// Tells the phis of `block` that `new` leads to it too, with the values that `old` brings.
    pub fn copy_incoming(&mut self, block: Block, old: Block, new: Block) {
        self.edit_phis(block, |incoming| {
            incoming.extend(incoming.iter().find(|it| it.0 == old).map(|it| (new, it.1)))
        });
    }

    /// Makes the terminator of `block` name `new` wherever it named `old`. Phis are left alone.
    pub fn retarget(&mut self, block: Block, old: Block, new: Block) {
        self.ending_mut(block).map_blocks(|target| if target == old { new } else { target });
    }

    /// Puts a new block on the edge from `from` to `to`, and returns it.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Block {
        let middle = self.add_block("edge");
        self.append(middle, Op::Jump(to), Type::Void, self.location_of(self.terminator(from)));
        self.retarget(from, to, middle);
        self.rename_incoming(to, from, middle);
        middle
    }

    /// Deletes the blocks that `cfg` found unreachable, and says whether there were any.
    pub fn remove_unreachable_blocks(&mut self, cfg: &Cfg) -> bool {
        let unreachable = self.live_blocks().filter(|&it| !cfg.is_reachable(it)).collect_vec();
        if unreachable.is_empty() {
            return false;
        }
        unreachable.into_iter().for_each(|block| self[block] = Vec::new());
        for &block in cfg.reverse_postorder() {
            self.edit_phis(block, |incoming| incoming.retain(|entry| cfg.is_reachable(entry.0)));
        }
        true
    }
}
