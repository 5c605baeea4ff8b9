//! SSA construction: turns stack slots into SSA values (Cytron, Ferrante, Rosen, Wegman and Zadeck).
//!
//! ```text
//! ; before                        | ; after promote
//! define i32 @f(i32 %a) {         | define i32 @f(i32 %a) {
//!   $x = slot 4 align 4           | entry:
//! entry:                          |   %negative = cmp slt i32 %a, 0
//!   store i32 %a, $x              |   br %negative, clear, join
//!   %negative = cmp slt i32 %a, 0 | clear:
//!   br %negative, clear, join     |   jump join
//! clear:                          | join:
//!   store i32 0, $x               |   %x = phi i32 [%a, entry], [0, clear]
//!   jump join                     |   ret i32 %x
//! join:                           | }
//!   %result = load i32 $x         |
//!   ret i32 %result               |
//! }                               |
//! ```
//!
//! 1. *Find the variables*: the slots that are only loaded and stored, with one type. A store is a
//!    definition, and a load is a use.
//! 2. *Place the phis*: definitions meet on their iterated dominance frontier, and a phi goes in
//!    each block of it where the variable is live. [`PhiPlacement`] finds those.
//! 3. *Rename*: a walk down the dominator tree hands each use the latest definition.
//!
//! Leaves the CFG unchanged.

use cpu0_ir::analysis::{Cfg, DominatorTree, PhiPlacement};
use cpu0_ir::{Block, Function, Op, Replacements, Slot, Table, Type, Value};

use crate::context::Context;

/// A slot that can become SSA values, and the steps to the places of its phis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PromotedSlot {
    /// The slot.
    pub slot: Slot,
    /// The blocks that store to it.
    pub definitions: Vec<Block>,
    /// The iterated dominance frontier of those.
    pub frontier: Vec<Block>,
    /// The blocks of that frontier where it is live, each of which gets a phi.
    pub phis: Vec<Block>,
}

/// Where the pass `promote` puts phis in this function, variable by variable.
pub fn phi_placement(function: &Function) -> Vec<PromotedSlot> {
    let cfg = Cfg::new(function);
    let dominators = DominatorTree::new(&cfg);
    let mut variables = find_variables(function, &cfg);
    let mut placement = PhiPlacement::new(function, &cfg, &dominators);
    variables.retain_mut(|variable| variable.place_phis(&mut placement, &dominators));
    let describe = |Variable { slot, definitions, phis, .. }| {
        let frontier = placement.iterated_frontier(&definitions);
        PromotedSlot { slot, definitions, frontier, phis }
    };
    variables.into_iter().map(describe).collect()
}

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let cfg = context.analyses.cfg(function);
    let mut variables = find_variables(function, &cfg);
    if variables.is_empty() {
        return false;
    }
    let dominators = context.analyses.dominators(function);
    let mut placement = PhiPlacement::new(function, &cfg, &dominators);
    variables.retain_mut(|variable| variable.place_phis(&mut placement, &dominators));
    variables.retain(|_| context.spend("slots"));
    rename(function, &cfg, &dominators, &variables);
    !variables.is_empty()
}

#[derive(Clone)]
struct Variable {
    slot: Slot,
    ty: Type,
    /// The blocks that store to it.
    definitions: Vec<Block>,
    /// The blocks that load it before they store to it, and so use a value from elsewhere.
    exposed_uses: Vec<Block>,
    /// The blocks that need a phi for it.
    phis: Vec<Block>,
}

/// Step 1.
fn find_variables(function: &Function, cfg: &Cfg) -> Vec<Variable> {
    let mut variables: Table<Slot, Option<Variable>> = Table::filled(function.slots.len(), None);
    let mut stays_in_memory = Table::filled(function.slots.len(), false);
    for &block in cfg.reverse_postorder() {
        for &instruction in &function[block] {
            // Whatever gets hold of a slot's address may read or write it out of our sight.
            let mut escape = |operand| {
                if let Some(slot) = function.as_slot(operand) {
                    stays_in_memory[slot] = true;
                }
            };
            let (address, ty, is_store) = match function[instruction] {
                Op::Load { address, access } if !access.volatile => {
                    (address, function.ty(instruction), false)
                }
                Op::Store { address, value, access } if !access.volatile => {
                    escape(value);
                    (address, function.ty(value), true)
                }
                ref op => {
                    op.for_each_operand(escape);
                    continue;
                }
            };
            let Some(slot) = function.as_slot(address) else { continue };
            let variable = variables[slot].get_or_insert_with(|| {
                let (definitions, exposed_uses, phis) = Default::default();
                Variable { slot, ty, definitions, exposed_uses, phis }
            });
            stays_in_memory[slot] |= variable.ty != ty;
            // Once the block has stored to it, no further access in the block tells us anything.
            if variable.definitions.last() == Some(&block) {
                continue;
            }
            if is_store {
                variable.definitions.push(block);
            } else if variable.exposed_uses.last() != Some(&block) {
                variable.exposed_uses.push(block);
            }
        }
    }
    variables.into_iter().flatten().filter(|variable| !stays_in_memory[variable.slot]).collect()
}

impl Variable {
    /// Step 2. Says whether it succeeded: a variable whose phis would cost too much stays in memory.
    fn place_phis(&mut self, placement: &mut PhiPlacement, dominators: &DominatorTree) -> bool {
        if self.one_definition_dominates_every_use(dominators) {
            return true; // No two definitions meet, so no phi is needed.
        }
        let phis = placement.pruned(&self.definitions, &self.exposed_uses);
        phis.map(|phis| self.phis = phis).is_some()
    }

    /// A shortcut: most variables are assigned once, before all their uses.
    fn one_definition_dominates_every_use(&self, dominators: &DominatorTree) -> bool {
        let [only] = self.definitions[..] else { return false };
        self.exposed_uses.iter().all(|&block| block != only && dominators.dominates(only, block))
    }
}

/// Step 3. Makes the phis, deletes the loads and stores, and gives each use its definition.
fn rename(function: &mut Function, cfg: &Cfg, dominators: &DominatorTree, variables: &[Variable]) {
    let mut stacks = Stacks { tops: Table::filled(function.slots.len(), None), below: Vec::new() };
    let mut phis = Table::<Block, Vec<(Slot, Value)>>::filled(function.blocks.len(), Vec::new());
    for variable in variables {
        // A load that no store reaches reads an uninitialised variable.
        stacks.tops[variable.slot] = Some(function.undef(variable.ty));
        for &block in &variable.phis {
            let phi = function.create(Op::Phi(Vec::new()), variable.ty, Default::default());
            name_after(function, phi, variable.slot);
            phis[block].push((variable.slot, phi));
        }
    }
    let mut replacements = Replacements::default();
    // The lecture recurses down the tree. Its preorder is the same walk, and needs no deep stack.
    for &block in dominators.preorder() {
        let depth = dominators.depth(block);
        stacks.pop_from(depth);
        let mut kept = Vec::with_capacity(phis[block].len() + function[block].len() / 2);
        for &(slot, phi) in &phis[block] {
            stacks.push(depth, slot, phi);
            kept.push(phi);
        }
        for instruction in std::mem::take(&mut function[block]) {
            let variable_at =
                |address| function.as_slot(address).and_then(|it| Some((it, stacks.tops[it]?)));
            match function[instruction] {
                Op::Load { address, .. } if let Some((_, latest)) = variable_at(address) => {
                    replacements.replace(instruction, latest)
                }
                Op::Store { address, value, .. } if let Some((slot, _)) = variable_at(address) => {
                    // What is stored may be a load that has just been deleted, as in `x = y`.
                    let stored = replacements.resolve(value);
                    name_after(function, stored, slot);
                    stacks.push(depth, slot, stored);
                }
                _ => kept.push(instruction),
            }
        }
        function[block] = kept;
        // A phi uses its operand at the end of the predecessor, which is where we are.
        for &(slot, phi) in cfg.successors(block).iter().flat_map(|&successor| &phis[successor]) {
            if let (Op::Phi(incoming), Some(latest)) = (&mut function[phi], stacks.tops[slot]) {
                incoming.push((block, latest));
            }
        }
    }
    replacements.apply(function);
}

/// For each variable, the stack of its definitions on the way down the dominator tree.
struct Stacks {
    /// The latest definition of each variable; `None` for the other slots.
    tops: Table<Slot, Option<Value>>,
    /// The rest of all the stacks: what each push covered, with the depth of the block that pushed.
    below: Vec<(u32, Slot, Option<Value>)>,
}

impl Stacks {
    fn push(&mut self, depth: u32, slot: Slot, definition: Value) {
        self.below.push((depth, slot, self.tops[slot].replace(definition)));
    }

    /// Pops what blocks at this depth or deeper have pushed: the walk has left their subtrees.
    fn pop_from(&mut self, depth: u32) {
        while let Some((_, slot, covered)) = self.below.pop_if(|entry| entry.0 >= depth) {
            self.tops[slot] = covered;
        }
    }
}

/// Lets a reader of the IR recognise the variable.
fn name_after(function: &mut Function, value: Value, slot: Slot) {
    let name = &function.slots[slot].name;
    if !name.is_empty() && !function[value].is_leaf() {
        function.names.entry(value).or_insert_with(|| name.clone());
    }
}
