//! Turns stack slots into SSA values (Cytron, Ferrante, Rosen, Wegman and Zadeck).
//!
//! A slot that is only loaded and stored, with one type, is a *variable*. Its stores are its
//! definitions, and they meet on their iterated dominance frontier. A phi goes in each block of
//! that frontier where the variable is live. A walk down the dominator tree then hands each load
//! the latest definition. Leaves the CFG unchanged.

use cpu0_ir::analysis::{Analyses, Cfg, DominatorTree, LiveBlocks};
use cpu0_ir::{Block, Function, Op, Replacements, Slot, Table, Type, Value};

use crate::manager::Context;

/// A slot that can become SSA values, and the steps to the places of its phis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PromotedSlot {
    /// The slot.
    pub slot: Slot,
    /// The type of all its loads and stores.
    pub ty: Type,
    /// The blocks that store to it.
    pub definitions: Vec<Block>,
    /// The iterated dominance frontier of those.
    pub frontier: Vec<Block>,
    /// The blocks of that frontier where it is live, each of which gets a phi.
    pub phis: Vec<Block>,
}

/// Where the pass `promote` puts phis in this function, variable by variable.
pub fn phi_placement(function: &Function) -> Vec<PromotedSlot> {
    place_phis(function, &mut Analyses::default())
}

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let mut variables = place_phis(function, context.analyses);
    variables.retain(|_| context.spend("slots"));
    if !variables.is_empty() {
        let (cfg, dominators) =
            (context.analyses.cfg(function), context.analyses.dominators(function));
        rename(function, &cfg, &dominators, &variables);
    }
    !variables.is_empty()
}

/// How one slot is used.
#[derive(Clone, Default)]
struct Usage {
    ty: Option<Type>,
    stays_in_memory: bool,
    definitions: Vec<Block>,
    /// The blocks that load it before they store to it.
    exposed_uses: Vec<Block>,
}

fn slot_at(function: &Function, address: Value) -> Option<Slot> {
    if let Op::Slot(slot) = function[address] { Some(slot) } else { None }
}

fn find_usage(function: &Function, cfg: &Cfg) -> Table<Slot, Usage> {
    let mut usage = Table::filled(function.slots.len(), Usage::default());
    for &block in cfg.reverse_postorder() {
        for &value in &function[block] {
            let mut escape = |operand| {
                slot_at(function, operand)
                    .into_iter()
                    .for_each(|slot| usage[slot].stays_in_memory = true)
            };
            let (address, ty, stores) = match function[value] {
                Op::Load { address, access } if !access.volatile => {
                    (address, function.ty(value), false)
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
            let Some(slot) = slot_at(function, address) else { continue };
            let usage = &mut usage[slot];
            usage.stays_in_memory |= *usage.ty.get_or_insert(ty) != ty;
            let is_defined_here = usage.definitions.last() == Some(&block);
            let blocks = if stores { &mut usage.definitions } else { &mut usage.exposed_uses };
            if !is_defined_here && blocks.last() != Some(&block) {
                blocks.push(block);
            }
        }
    }
    usage
}

fn place_phis(function: &Function, analyses: &mut Analyses) -> Vec<PromotedSlot> {
    let cfg = analyses.cfg(function);
    let usage = find_usage(function, &cfg);
    if usage.values().all(|usage| usage.stays_in_memory || usage.ty.is_none()) {
        return Vec::new();
    }
    let (dominators, frontiers) = (analyses.dominators(function), analyses.frontiers(function));
    let mut placement = frontiers.placement();
    let mut liveness = LiveBlocks::new(&cfg);
    let mut variables = Vec::new();
    for (slot, usage) in usage.keys().zip(usage) {
        let (Some(ty), false) = (usage.ty, usage.stays_in_memory) else { continue };
        let frontier = placement.blocks(&usage.definitions, |_| true);
        let mut phis = Vec::new();
        // Most variables are assigned once, before all their uses, and need no search.
        let is_single = |&[only]: &[Block; 1]| {
            usage
                .exposed_uses
                .iter()
                .all(|&block| block != only && dominators.dominates(only, block))
        };
        if !frontier.is_empty() && !usage.definitions[..].try_into().is_ok_and(is_single) {
            let is_live = liveness.find(&usage.definitions, &usage.exposed_uses);
            phis.extend(frontier.iter().filter(|&&block| is_live(block)));
        }
        variables.push(PromotedSlot { slot, ty, definitions: usage.definitions, frontier, phis });
    }
    variables
}

fn rename(
    function: &mut Function,
    cfg: &Cfg,
    dominators: &DominatorTree,
    variables: &[PromotedSlot],
) {
    // The latest definition of each variable; `None` for the other slots.
    let mut current: Table<Slot, Option<Value>> = Table::filled(function.slots.len(), None);
    let mut phis: Table<Block, Vec<(Slot, Value)>> =
        Table::filled(function.blocks.len(), Vec::new());
    for variable in variables {
        current[variable.slot] = Some(function.undef(variable.ty));
        for &block in &variable.phis {
            let phi = function.create(Op::Phi(Vec::new()), variable.ty, Default::default());
            name_after(function, phi, variable.slot);
            phis[block].push((variable.slot, phi));
        }
    }
    let mut replacements = Replacements::default();
    // The definitions that were hidden on the way here, each with the depth of its hider.
    let mut hidden: Vec<(u32, Slot, Option<Value>)> = Vec::new();
    for &block in dominators.preorder() {
        let depth = dominators.depth(block);
        while let Some((_, slot, definition)) = hidden.pop_if(|entry| entry.0 >= depth) {
            current[slot] = definition;
        }
        let mut kept = Vec::with_capacity(phis[block].len() + function[block].len() / 2);
        for &(slot, phi) in &phis[block] {
            hidden.push((depth, slot, current[slot].replace(phi)));
            kept.push(phi);
        }
        for value in std::mem::take(&mut function[block]) {
            let variable =
                |address| slot_at(function, address).and_then(|slot| Some((slot, current[slot]?)));
            match function[value] {
                Op::Load { address, .. } if let Some((_, definition)) = variable(address) => {
                    replacements.replace(value, definition)
                }
                Op::Store { address, value, .. } if let Some((slot, _)) = variable(address) => {
                    let stored = replacements.resolve(value);
                    name_after(function, stored, slot);
                    hidden.push((depth, slot, current[slot].replace(stored)));
                }
                _ => kept.push(value),
            }
        }
        function[block] = kept;
        for &(slot, phi) in cfg.successors(block).iter().flat_map(|&successor| &phis[successor]) {
            if let (Op::Phi(incoming), Some(definition)) = (&mut function[phi], current[slot]) {
                incoming.push((block, definition));
            }
        }
    }
    replacements.apply(function);
}

/// Lets a reader of the IR recognise the variable.
fn name_after(function: &mut Function, value: Value, slot: Slot) {
    let name = &function.slots[slot].name;
    if !name.is_empty() && !function[value].is_leaf() {
        function.names.entry(value).or_insert_with(|| name.clone());
    }
}
