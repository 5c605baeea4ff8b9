//! Warns of scalar variables that are read before they are set.
//!
//! Whether a read can happen first is undecidable, and "some path has no store" would blame every
//! program that tests one condition twice. So a warning needs better evidence, of one of three kinds:
//!
//! 1. No store can come before the read.
//! 2. Every store comes after it, like that of `sum += x` in a loop.
//! 3. A branch that no store can precede has one way out on which the read is inevitable.
//!
//! Taking a variable's address counts as a store.

use cpu0_ir::analysis::{Cfg, DominatorTree};
use cpu0_ir::{Block, Function, Op, Set, Slot, Table, Value};
use cpu0_syntax::{Diagnostic, Span, warnings};
use rustc_hash::FxHashMap;

use super::Unit;
use crate::tree::LocalId;

/// The analysis takes a bit for each block and slot. A function that needs more goes unchecked.
const MAX_BITS: usize = 1 << 27;

/// What lowering notes for this analysis.
#[derive(Default)]
pub(super) struct Watched {
    /// The scalars that are declared without an initialiser.
    pub variables: FxHashMap<Slot, LocalId>,
    /// The source of each load that names one.
    pub reads: FxHashMap<Value, Span>,
}

/// For each block, a set of slots.
type Slots = Table<Block, Set<Slot>>;

struct Flow<'a> {
    function: &'a Function,
    cfg: Cfg,
    /// The slots that each block stores to, and the reverse.
    stored: Slots,
    stores: FxHashMap<Slot, Vec<Block>>,
    /// The reads in each block that come before its own stores.
    exposed: Table<Block, Vec<(Slot, Span)>>,
}

impl Unit<'_> {
    pub(super) fn warn_of_uninitialized(&mut self, function: &Function, mut watched: Watched) {
        if watched.reads.is_empty() || function.blocks.len() * function.slots.len() > MAX_BITS {
            return;
        }
        let flow = Flow::new(function, &watched);
        let stored_before = flow.stored_before();
        let certain = flow.certain_reads(&stored_before);
        let possible = flow.inevitable_reads(&stored_before);
        for (reads, warning, when) in [
            (certain, warnings::UNINITIALIZED, ""),
            (possible, warnings::MAYBE_UNINITIALIZED, "on one path, "),
        ] {
            for (slot, span) in reads {
                let Some(local) = watched.variables.remove(&slot) else { continue };
                let (name, declared) =
                    (&function.slots[slot].name, self.program.locals[local].span);
                let message = format!("{when}'{name}' is used before it is given a value");
                let note = "it is declared here, without an initialiser";
                self.diagnostics
                    .push(Diagnostic::warning(warning, span, message).with_note(declared, note));
            }
        }
    }
}

impl<'a> Flow<'a> {
    fn new(function: &'a Function, watched: &Watched) -> Self {
        let count = function.blocks.len();
        let mut stored = Slots::filled(count, Set::default());
        let mut exposed = Table::<Block, Vec<_>>::filled(count, Vec::new());
        let mut stores = FxHashMap::<Slot, Vec<Block>>::default();
        for block in function.live_blocks() {
            for &instruction in &function[block] {
                function[instruction].for_each_operand(|operand| {
                    let Op::Slot(slot) = function[operand] else { return };
                    if !watched.variables.contains_key(&slot) || stored[block].contains(slot) {
                        return;
                    }
                    if let Op::Load { .. } = function[instruction] {
                        exposed[block]
                            .extend(watched.reads.get(&instruction).map(|&span| (slot, span)));
                    } else {
                        stored[block].insert(slot);
                        stores.entry(slot).or_default().push(block);
                    }
                });
            }
        }
        Flow { function, cfg: Cfg::new(function), stored, stores, exposed }
    }

    /// For each block, the slots that may have been stored to before it starts.
    fn stored_before(&self) -> Slots {
        let mut before = Slots::filled(self.function.blocks.len(), Set::default());
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in self.cfg.reverse_postorder() {
                let mut slots = Set::default();
                for &predecessor in self.cfg.predecessors(block) {
                    slots.union_with(&before[predecessor]);
                    slots.union_with(&self.stored[predecessor]);
                }
                has_changed |= slots.len() > before[block].len();
                before[block] = slots;
            }
        }
        before
    }

    /// The first and second kinds.
    fn certain_reads(&self, stored_before: &Slots) -> Vec<(Slot, Span)> {
        let dominators = DominatorTree::new(&self.cfg);
        let mut found = Vec::new();
        for block in self.function.live_blocks() {
            let comes_first = |&&(slot, _): &&(Slot, Span)| {
                !stored_before[block].contains(slot)
                    || self.stores[&slot].iter().all(|&store| dominators.dominates(block, store))
            };
            found.extend(self.exposed[block].iter().filter(comes_first));
        }
        found
    }

    /// The third kind.
    fn inevitable_reads(&self, stored_before: &Slots) -> Vec<(Slot, Span)> {
        // The slots that every path from a block's start reads first. A back edge promises none.
        let mut doomed = Slots::filled(self.function.blocks.len(), Set::default());
        let (mut found, mut seen) = (Vec::new(), Set::default());
        for &block in self.cfg.reverse_postorder().iter().rev() {
            let successors = self.cfg.successors(block);
            if let Op::Branch { .. } = self.function[self.function.terminator(block)] {
                for &successor in successors {
                    let is_unset = |&slot: &Slot| {
                        !stored_before[block].contains(slot) && !self.stored[block].contains(slot)
                    };
                    for slot in doomed[successor].iter().filter(is_unset) {
                        if !seen.contains(slot) {
                            seen.insert(slot);
                            found.extend(self.first_read(successor, slot));
                        }
                    }
                }
            }
            let mut slots =
                successors.first().map(|&first| doomed[first].clone()).unwrap_or_default();
            successors.iter().for_each(|&successor| slots.intersect_with(&doomed[successor]));
            self.stored[block].iter().for_each(|slot| slots.remove(slot));
            self.exposed[block].iter().for_each(|&(slot, _)| slots.insert(slot));
            doomed[block] = slots;
        }
        found.reverse();
        found
    }

    /// A read that is known to be inevitable from this block, and so lies on any path from it.
    fn first_read(&self, block: Block, slot: Slot) -> Option<(Slot, Span)> {
        let next = |&block: &Block| self.cfg.successors(block).first().copied();
        let mut path = std::iter::successors(Some(block), next);
        path.find_map(|block| self.exposed[block].iter().find(|read| read.0 == slot).copied())
    }
}
