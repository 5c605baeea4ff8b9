//! The passes that each level runs, in order.
//!
//! Most passes leave debris that the cheap ones clear: `simplify` folds what became constant, `dce`
//! removes what became useless, and `simplify-cfg` the branches and blocks. Listing those often
//! costs little, since the manager skips a pass that found nothing until something changes.

use crate::goal::Level::{self, O0, O1, O2, O3, Os};
use crate::pass::Pass;
use crate::passes::*;

type Stage = &'static [fn() -> Pass];

const ALL: &[Level] = &[O0, O1, O2, O3, Os];
const OPTIMISING: &[Level] = &[O1, O2, O3, Os];
const THOROUGH: &[Level] = &[O2, O3, Os];
const FOR_SPEED: &[Level] = &[O2, O3];

const ACROSS_FUNCTIONS: Stage =
    &[library, dead_symbols, constant_slots, arguments, globals, effects];
const SCALARISE: Stage = &[simplify, dce, sroa, dce, promote, widen, simplify];
const SCALAR: Stage =
    &[sccp, thread, simplify_cfg, ranges, gvn, loads, widen, stores, dce, hoist, simplify_cfg];
const SELECT: Stage = &[selects, simplify_cfg, simplify, dce];

/// Each row holds some passes, and the levels that run them.
#[rustfmt::skip]
const STAGES: &[(&[Level], Stage)] = &[
    // Make SSA values of what the front end left in memory.
    (OPTIMISING, &[simplify_cfg, promote]),
    (OPTIMISING, SCALARISE),
    (OPTIMISING, &[dce, simplify_cfg]),
    (OPTIMISING, ACROSS_FUNCTIONS),
    // Each function goes through all of this before its callers look at it.
    (OPTIMISING, &[inline, simplify_cfg]),
    (OPTIMISING, SCALARISE),
    (OPTIMISING, &[gvn, loads, simplify, dce, simplify_cfg, tail_recursion]),
    (OPTIMISING, SCALAR),
    (OPTIMISING, SELECT),
    // Loops, while their operations are still those of the source.
    (THOROUGH, ACROSS_FUNCTIONS),
    (THOROUGH, &[switch_tables, rotate, simplify, simplify_cfg, reassociate, licm, promote_memory, promote]),
    (THOROUGH, &[dead_loops, unroll_fully, simplify_cfg]),
    (THOROUGH, SCALARISE),
    (THOROUGH, &[gvn, dce, simplify_cfg]),
    (THOROUGH, SCALAR),
    (THOROUGH, SELECT),
    // Down to what the machine has.
    (OPTIMISING, &[dead_symbols, divisions, gvn, pre, simplify, dce, licm]),
    (ALL, &[legalise]),
    (OPTIMISING, &[simplify, gvn, loads, stores, simplify, dce, simplify_cfg]),
    // Loops again, now that their cost can be counted.
    (FOR_SPEED, &[unroll, simplify_cfg, simplify, dce]),
    (THOROUGH, &[licm, induction, simplify, gvn, dce, licm, simplify_cfg, sink]),
    (FOR_SPEED, &[unroll_pairs, simplify_cfg, simplify, dce]),
];

/// The passes that a level runs.
pub(crate) fn passes_at(level: Level) -> Vec<Pass> {
    let stages = STAGES.iter().filter(|stage| stage.0.contains(&level));
    stages.flat_map(|stage| stage.1).map(|pass| pass()).collect()
}
