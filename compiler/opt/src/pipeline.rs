//! The table of passes, and the schedule that a set of options asks for.

use crate::Analysis::{Dominators, Loops};
use crate::manager::Pass;
use crate::{
    Error, Options, control, interprocedural, legalise, levels, loops, memory, rewrite, scalar,
};

/// The one pass that the back end cannot do without.
pub(crate) const LEGALISE: &str = "legalise";

/// Every pass.
#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
    Pass::function("promote", memory::promote::run, "Turn stack slots into SSA values").needing(&[Dominators]).preserving_cfg(),
    Pass::function("sroa", memory::aggregates::run, "Split structs and small arrays into scalars").preserving_cfg().early(),
    Pass::function("simplify", rewrite::simplify, "Fold constants, and apply identities and strength reduction").preserving_cfg(),
    Pass::function("ranges", rewrite::propagate_ranges, "Simplify with the ranges and conditions that branches reveal").needing(&[Dominators]).preserving_cfg(),
    Pass::function("divisions", rewrite::reduce_divisions, "Divide by constants with shifts and multiplications").preserving_cfg(),
    Pass::function("sccp", scalar::constants::run, "Propagate constants along the branches that can be taken").preserving_cfg(),
    Pass::function("gvn", scalar::value_numbering::run, "Reuse what a dominating instruction has computed").needing(&[Dominators]).preserving_cfg(),
    Pass::function("dce", scalar::dead_code::run, "Remove the instructions that nothing needs").preserving_cfg(),
    Pass::function("widen", scalar::widen::run, "Widen phis of bytes and halves to words").preserving_cfg(),
    Pass::function("pre", scalar::partial_redundancy::run, "Remove partly redundant expressions").early(),
    Pass::function("reassociate", scalar::reassociate::run, "Group the invariant terms of sums").needing(&[Loops]).preserving_cfg(),
    Pass::function("hoist", scalar::hoist::run, "Compute once what both arms of a branch compute").preserving_cfg(),
    Pass::function("sink", scalar::sink::run, "Move instructions into the one arm that uses them").preserving_cfg(),
    Pass::function("loads", memory::loads::run, "Remove the loads whose value is at hand"),
    Pass::function("stores", memory::stores::run, "Remove the stores that nothing can read").preserving_cfg(),
    Pass::function("thread", control::threading::run, "Let edges skip the tests that they decide").early(),
    Pass::function("tail-recursion", control::tail_recursion::run, "Turn tail recursion into loops").early(),
    Pass::module("constant-slots", memory::constant_slots::run, "Move local tables of constants out of the frame").early(),
    Pass::module("switch-tables", control::switch_tables::run, "Turn switches among constants into table lookups").early(),
    Pass::function("simplify-cfg", control::simplify::run, "Fold decided branches, and remove needless blocks"),
    Pass::function("selects", control::selects::run, "Turn small diamonds into selects, and two tests of a value into one"),
    Pass::bottom_up("inline", interprocedural::inline::run, "Put small functions, and those called once, in the place of their calls").early(),
    Pass::module("effects", interprocedural::effects::run, "Infer which functions have no effects, or never return"),
    Pass::module("globals", interprocedural::globals::run, "Find the variables that never escape or never change").early(),
    Pass::module("arguments", interprocedural::arguments::run, "Remove unused and constant parameters, and split small structs").early(),
    Pass::module("library", interprocedural::library::run, "Fold calls of the C library").early(),
    Pass::module("dead-symbols", interprocedural::dead_symbols::run, "Delete unused internal functions and variables"),
    Pass::function("preheaders", loops::preheaders::run, "Give each loop a preheader").needing(&[Loops]),
    Pass::function("rotate", loops::rotate::run, "Move a loop's test to its bottom").following(&["preheaders"]).needing(&[Loops]),
    Pass::function("licm", loops::licm::run, "Hoist loop invariants").following(&["preheaders"]).needing(&[Loops]).preserving_cfg(),
    Pass::function("promote-memory", loops::promote_memory::run, "Keep memory in a register across a loop").following(&["preheaders"]).needing(&[Loops]),
    Pass::function("dead-loops", loops::dead_loops::run, "Remove counted loops that do nothing").following(&["preheaders"]).needing(&[Loops]),
    Pass::function("unroll-fully", loops::unroll::run_fully, "Turn short counted loops into straight code").following(&["preheaders"]).needing(&[Loops]),
    Pass::function("unroll", loops::unroll::run_partly, "Let several rounds of a counted loop share one test").following(&["preheaders"]).needing(&[Loops]),
    Pass::function("induction", loops::induction::run, "Reduce the strength of induction variables, and replace exit tests").following(&["preheaders"]).needing(&[Loops]).preserving_cfg(),
    Pass::function("unroll-pairs", loops::unroll_pairs::run, "Run the rounds of a short loop in pairs, whatever their number").following(&["preheaders"]).needing(&[Loops]),
    Pass::module(LEGALISE, legalise::run, "Split 64-bit operations, soften floats and expand block copies"),
];

/// The pass of that name.
pub fn find_pass(name: &str) -> Result<&'static Pass, Error> {
    PASSES.iter().find(|pass| pass.name == name).ok_or_else(|| Error::UnknownPass(name.to_owned()))
}

/// The passes that these options ask for, in order.
pub fn schedule(options: &Options) -> Result<Vec<&'static Pass>, Error> {
    for name in &options.disabled {
        if find_pass(name)?.name == LEGALISE {
            return Err(Error::RequiredPass(LEGALISE));
        }
    }
    let mut names = match &options.passes {
        Some(names) => names.iter().map(String::as_str).collect(),
        None => levels::passes(options.level),
    };
    match (names.iter().position(|&name| name == LEGALISE), options.stop_before_legalise) {
        (Some(position), true) if options.passes.is_none() => names.truncate(position),
        (None, false) => names.push(LEGALISE),
        _ => {}
    }
    let enabled = |name: &&str| !options.disabled.iter().any(|disabled| disabled == name);
    let mut passes = Vec::new();
    for name in names.into_iter().filter(enabled) {
        let pass = find_pass(name)?;
        for name in pass.follows.iter().copied().filter(enabled) {
            passes.push(find_pass(name)?);
        }
        passes.push(pass);
    }
    Ok(passes)
}
