//! Removes the stores that nothing can read.
//!
//! From each store it searches forwards. The store is dead if every path overwrites its bytes, or
//! ends the life of their slot, before anything may read them. Each search has a budget, which
//! keeps the pass linear. Leaves the CFG unchanged.

use cpu0_ir::analysis::{Aliases, Cfg, Homes, Origin, Place, defining_blocks};
use cpu0_ir::{Block, Function, Op, Parameter, Table, Value};
use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::support::is_volatile;

/// The instructions and edges that one search may look at.
const BUDGET: u32 = 80;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let cfg = context.analyses.cfg(function);
    let matters = |&value: &Value| !function[value].is_expression() && !function[value].is_phi();
    let statements_of = |block: Block| function[block].iter().copied().filter(matters).collect();
    let search = Search {
        function,
        cfg: &cfg,
        aliases: Aliases::new(function, context.symbols, &cfg),
        homes: defining_blocks(function),
        statements: function.blocks.keys().map(statements_of).collect(),
    };
    let read = search.objects_read();
    let mut dead = FxHashSet::default();
    for (block, statements) in search.statements.iter() {
        for (position, &store) in statements.iter().enumerate() {
            let written = search.aliases.place_written(function, store);
            let Some(place) = written.filter(|_| !is_volatile(&function[store])) else { continue };
            let is_never_read = matches!(place.origin, Origin::Local(object) if !read.contains(&object))
                && search.aliases.is_private(place.origin);
            let is_dead = is_never_read || search.is_dead(place, block, position + 1);
            if is_dead && context.spend("stores") {
                dead.insert(store);
            }
        }
    }
    function.retain_instructions(|value| dead.is_empty() || !dead.contains(&value));
    !dead.is_empty()
}

struct Search<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    aliases: Aliases<'a>,
    homes: Homes,
    /// The instructions of each block that are neither expressions nor phis.
    statements: Table<Block, Vec<Value>>,
}

impl Search<'_> {
    /// The local objects that something reads.
    fn objects_read(&self) -> FxHashSet<Value> {
        let mut objects = FxHashSet::default();
        let mut read = |address| {
            if let Origin::Local(object) = self.aliases.origin(self.function, address) {
                objects.insert(object);
            }
        };
        for &value in self.statements.values().flatten() {
            match self.function[value] {
                Op::Load { address, .. } | Op::Copy { source: address, .. } => read(address),
                Op::Call(ref call) => {
                    let copied =
                        call.arguments.iter().filter(|it| !matches!(it.0, Parameter::Scalar(_)));
                    copied.for_each(|argument| read(argument.1));
                }
                _ => {}
            }
        }
        objects
    }

    /// Whether no path from a statement of `start` on can read what is in `place`.
    fn is_dead(&self, place: Place, start: Block, position: usize) -> bool {
        let mut budget = BUDGET;
        let mut pending = vec![(start, position)];
        let mut reached = Vec::new();
        'paths: while let Some((block, position)) = pending.pop() {
            for &value in &self.statements[block][position..] {
                budget = budget.saturating_sub(1);
                if budget == 0 || self.aliases.may_observe(self.function, value, &place) {
                    return false;
                }
                let written = self.aliases.place_written(self.function, value);
                if written.is_some_and(|written| written.covers(&place)) {
                    continue 'paths;
                }
            }
            for &next in self.cfg.successors(block) {
                // A loop may run for ever, while an interrupt handler looks at memory.
                let may_stay = self.cfg.position(next) <= self.cfg.position(block)
                    && !self.aliases.is_private(place.origin);
                let redefines_base = self.homes[place.base] == Some(next);
                if may_stay || redefines_base || reached.len() == BUDGET as usize {
                    return false;
                }
                if !reached.contains(&next) {
                    reached.push(next);
                    pending.push((next, 0));
                }
            }
        }
        true
    }
}
