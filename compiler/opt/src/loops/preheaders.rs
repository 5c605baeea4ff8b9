//! Gives each loop a *preheader*: a block outside it through which all entries pass, and which
//! leads nowhere else. That is where other passes put what must run once before the loop.

use cpu0_ir::{Block, Function, Op, Type};
use rustc_hash::FxHashSet;

use crate::context::Context;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let (cfg, loops) = (context.analyses.cfg(function), context.analyses.loops(function));
    let mut changed = false;
    for id in loops.innermost_first().filter(|&id| loops.preheader(id, &cfg).is_none()) {
        let header = loops.header(id);
        let mut entries = cfg.predecessors(header).to_vec();
        entries.retain(|&block| !loops.contains(id, block));
        add_preheader(function, header, &entries);
        changed = true;
    }
    changed
}

fn add_preheader(function: &mut Function, header: Block, entries: &[Block]) {
    let preheader = function.add_block("preheader");
    let is_entry: FxHashSet<Block> = entries.iter().copied().collect();
    for phi in function.phis(header).to_vec() {
        let (outside, mut inside): (Vec<(Block, _)>, Vec<_>) =
            function.entries(phi).iter().partition(|entry| is_entry.contains(&entry.0));
        let mut initial = outside[0].1;
        if outside.iter().any(|entry| entry.1 != initial) {
            initial = function.append_like(preheader, phi, Op::Phi(outside));
        }
        inside.insert(0, (preheader, initial));
        function[phi] = Op::Phi(inside);
    }
    let location = function.location_of(function.terminator(entries[0]));
    function.append(preheader, Op::Jump(header), Type::Void, location);
    entries.iter().for_each(|&entry| function.retarget(entry, header, preheader));
}
