//! The table of built-in passes. Each row is a function that gives the [`Pass`].

use crate::pass::Pass;
use crate::{control, interprocedural, legalise, loops, memory, rewrite, scalar};

/// The name of the one pass that the back end cannot do without.
pub const LEGALISE: &str = "legalise";
/// And of the one that it also needs for a core without a multiplier or a divider.
pub(crate) const SOFT_ARITHMETIC: &str = "soft-arithmetic";

macro_rules! table {
    ($($row:ident: $summary:literal = $pass:expr;)*) => {
        $(
            #[doc = $summary]
            pub fn $row() -> Pass {
                Pass { is_built_in: true, ..$pass.described($summary) }
            }
        )*

        /// Every built-in pass.
        pub fn all() -> Vec<Pass> {
            vec![$($row()),*]
        }
    };
}

table! {
    promote: "Turn stack slots into SSA values" = Pass::function("promote", memory::promote::run).preserving_cfg();
    sroa: "Split structs and small arrays into scalars" = Pass::function("sroa", memory::aggregates::run).preserving_cfg().early();
    simplify: "Fold constants, and apply identities and strength reduction" = Pass::function("simplify", rewrite::simplify).preserving_cfg();
    ranges: "Simplify with the ranges and conditions that branches reveal" = Pass::function("ranges", rewrite::propagate_ranges).preserving_cfg();
    divisions: "Divide by constants with shifts and multiplications" = Pass::function("divisions", rewrite::reduce_divisions).preserving_cfg();
    sccp: "Propagate constants along the branches that can be taken" = Pass::function("sccp", scalar::constants::run).preserving_cfg();
    gvn: "Reuse what a dominating instruction has computed" = Pass::function("gvn", scalar::value_numbering::run).preserving_cfg();
    dce: "Remove the instructions that nothing needs" = Pass::function("dce", scalar::dead_code::run).preserving_cfg();
    widen: "Widen phis of bytes and halves to words" = Pass::function("widen", scalar::widen::run).preserving_cfg();
    pre: "Remove partly redundant expressions" = Pass::function("pre", scalar::partial_redundancy::run).early();
    reassociate: "Group the invariant terms of sums" = Pass::function("reassociate", scalar::reassociate::run).preserving_cfg();
    hoist: "Compute once what both arms of a branch compute" = Pass::function("hoist", scalar::hoist::run).preserving_cfg();
    sink: "Move instructions into the one arm that uses them" = Pass::function("sink", scalar::sink::run).preserving_cfg();
    loads: "Remove the loads whose value is at hand" = Pass::function("loads", memory::loads::run);
    stores: "Remove the stores that nothing can read" = Pass::function("stores", memory::stores::run).preserving_cfg();
    thread: "Let edges skip the tests that they decide" = Pass::function("thread", control::threading::run).early();
    tail_recursion: "Turn tail recursion into loops" = Pass::function("tail-recursion", control::tail_recursion::run).early();
    constant_slots: "Move local tables of constants out of the frame" = Pass::module("constant-slots", memory::constant_slots::run).early();
    switch_tables: "Turn switches among constants into table lookups" = Pass::module("switch-tables", control::switch_tables::run).early();
    simplify_cfg: "Fold decided branches, and remove needless blocks" = Pass::function("simplify-cfg", control::simplify::run);
    selects: "Turn small diamonds into selects, and two tests of a value into one" = Pass::function("selects", control::selects::run);
    inline: "Put small functions, and those called once, in the place of their calls" = Pass::function("inline", interprocedural::inline::run).bottom_up().early();
    effects: "Infer which functions have no effects, or never return" = Pass::module("effects", interprocedural::effects::run);
    globals: "Find the variables that never escape or never change" = Pass::module("globals", interprocedural::globals::run).early();
    arguments: "Remove unused and constant parameters, and split small structs" = Pass::module("arguments", interprocedural::arguments::run).early();
    library: "Fold calls of the C library" = Pass::module("library", interprocedural::library::run).early();
    dead_symbols: "Delete unused internal functions and variables" = Pass::module("dead-symbols", interprocedural::dead_symbols::run);
    preheaders: "Give each loop a preheader" = Pass::function("preheaders", loops::preheaders::run);
    rotate: "Move a loop's test to its bottom" = Pass::function("rotate", loops::rotate::run).following(preheaders());
    licm: "Hoist loop invariants" = Pass::function("licm", loops::licm::run).following(preheaders()).preserving_cfg();
    promote_memory: "Keep memory in a register across a loop" = Pass::function("promote-memory", loops::promote_memory::run).following(preheaders());
    dead_loops: "Remove counted loops that do nothing" = Pass::function("dead-loops", loops::dead_loops::run).following(preheaders());
    unroll_fully: "Turn short counted loops into straight code" = Pass::function("unroll-fully", loops::unroll::run_fully).following(preheaders());
    unroll: "Let several rounds of a counted loop share one test" = Pass::function("unroll", loops::unroll::run_partly).following(preheaders());
    induction: "Reduce the strength of induction variables, and replace exit tests" = Pass::function("induction", loops::induction::run).following(preheaders()).preserving_cfg();
    unroll_pairs: "Run the rounds of a short loop in pairs, whatever their number" = Pass::function("unroll-pairs", loops::unroll_pairs::run).following(preheaders());
    legalise: "Split 64-bit operations, soften floats and expand block copies" = Pass::module(LEGALISE, legalise::run);
    soft_arithmetic: "Call the library to multiply or divide, under -mno-mul or -mno-div" = Pass::module(SOFT_ARITHMETIC, legalise::units::run);
}
