//! The passes that each level runs, in order.
//!
//! Most passes leave debris that the cheap ones clear: `simplify` folds what became constant, `dce`
//! removes what became useless, and `simplify-cfg` the branches and blocks. Listing those often
//! costs little, since the manager skips a pass that found nothing until something changes.

use crate::Level::{self, O0, O1, O2, O3, Os};

const ALL: &[Level] = &[O0, O1, O2, O3, Os];
const OPTIMISING: &[Level] = &[O1, O2, O3, Os];
const THOROUGH: &[Level] = &[O2, O3, Os];
const FOR_SPEED: &[Level] = &[O2, O3];

const ACROSS_FUNCTIONS: &str = "library dead-symbols constant-slots arguments globals effects";
const SCALARISE: &str = "simplify dce sroa dce promote widen simplify";
const SCALAR: &str =
    "sccp thread simplify-cfg ranges gvn loads widen stores dce hoist simplify-cfg";
const SELECT: &str = "selects simplify-cfg simplify dce";

/// Each row holds some passes, and the levels that run them.
const STAGES: &[(&[Level], &str)] = &[
    // Make SSA values of what the front end left in memory.
    (OPTIMISING, "simplify-cfg promote"),
    (OPTIMISING, SCALARISE),
    (OPTIMISING, "dce simplify-cfg"),
    (OPTIMISING, ACROSS_FUNCTIONS),
    // Each function goes through all of this before its callers look at it.
    (OPTIMISING, "inline simplify-cfg"),
    (OPTIMISING, SCALARISE),
    (OPTIMISING, "gvn loads simplify dce simplify-cfg tail-recursion"),
    (OPTIMISING, SCALAR),
    (OPTIMISING, SELECT),
    // Loops, while their operations are still those of the source.
    (THOROUGH, ACROSS_FUNCTIONS),
    (
        THOROUGH,
        "switch-tables rotate simplify simplify-cfg reassociate licm promote-memory promote",
    ),
    (THOROUGH, "dead-loops unroll-fully simplify-cfg"),
    (THOROUGH, SCALARISE),
    (THOROUGH, "gvn dce simplify-cfg"),
    (THOROUGH, SCALAR),
    (THOROUGH, SELECT),
    // Down to what the machine has.
    (OPTIMISING, "dead-symbols divisions gvn pre simplify dce licm"),
    (ALL, "legalise"),
    (OPTIMISING, "simplify gvn loads stores simplify dce simplify-cfg"),
    // Loops again, now that their cost can be counted.
    (FOR_SPEED, "unroll simplify-cfg simplify dce"),
    (THOROUGH, "licm induction simplify gvn dce licm simplify-cfg sink"),
    (FOR_SPEED, "unroll-pairs simplify-cfg simplify dce"),
];

/// The names of the passes that a level runs.
pub(crate) fn passes(level: Level) -> Vec<&'static str> {
    let stages = STAGES.iter().filter(|stage| stage.0.contains(&level));
    stages.flat_map(|stage| stage.1.split_whitespace()).collect()
}
