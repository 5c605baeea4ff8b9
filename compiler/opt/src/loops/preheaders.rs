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
        let entries: Vec<Block> = cfg
            .predecessors(header)
            .iter()
            .copied()
            .filter(|&block| !loops.contains(id, block))
            .collect();
        add_preheader(function, header, &entries);
        changed = true;
    }
    changed
}

fn add_preheader(function: &mut Function, header: Block, entries: &[Block]) {
    let preheader = function.add_block("preheader");
    let is_entry: FxHashSet<Block> = entries.iter().copied().collect();
    for phi in function.phis(header).to_vec() {
        let Op::Phi(incoming) = &function[phi] else { continue };
        let (outside, mut inside): (Vec<(Block, _)>, Vec<_>) =
            incoming.iter().partition(|entry| is_entry.contains(&entry.0));
        let mut initial = outside[0].1;
        if outside.iter().any(|entry| entry.1 != initial) {
            initial = function.append(
                preheader,
                Op::Phi(outside),
                function.ty(phi),
                function.location_of(phi),
            );
            function.copy_name(phi, initial);
        }
        inside.insert(0, (preheader, initial));
        function[phi] = Op::Phi(inside);
    }
    function.append(
        preheader,
        Op::Jump(header),
        Type::Void,
        function.location_of(function.terminator(entries[0])),
    );
    entries.iter().for_each(|&entry| function.retarget(entry, header, preheader));
}
