//! The passes that each level runs, in order.

use crate::Level;
use crate::pipeline::LEGALISE;

/// Makes SSA values of what the front end left in memory.
const INTO_SSA: &str =
    "simplify-cfg promote simplify dce sroa dce promote widen simplify dce simplify-cfg";

const ACROSS_FUNCTIONS: &str = "library dead-symbols arguments globals effects";

/// Runs on each function before its callers look at it.
const INLINE: &str = "inline simplify-cfg simplify dce sroa dce promote widen simplify gvn loads simplify dce simplify-cfg tail-recursion";

const SCALAR: &str = "sccp thread simplify-cfg ranges gvn loads widen stores dce simplify-cfg selects simplify-cfg simplify dce";

const LOOPS: &str = "rotate simplify simplify-cfg reassociate licm promote-memory promote unroll-fully simplify-cfg simplify dce sroa dce promote widen simplify gvn dce simplify-cfg";

const LOWER: &str = "divisions gvn pre simplify dce licm";

const CLEAN_UP: &str = "simplify gvn loads stores simplify dce simplify-cfg";

const UNROLL: &str = "unroll simplify-cfg simplify dce";

const INDUCTION: &str = "licm induction simplify gvn dce licm simplify-cfg sink";

/// The names of the passes that a level runs.
pub(crate) fn passes(level: Level) -> Vec<&'static str> {
    let stages: &[&str] = match level {
        Level::O0 => &[LEGALISE],
        Level::O1 => {
            &[INTO_SSA, ACROSS_FUNCTIONS, INLINE, SCALAR, "dead-symbols", LOWER, LEGALISE, CLEAN_UP]
        }
        Level::O2 | Level::O3 => &[
            INTO_SSA,
            ACROSS_FUNCTIONS,
            INLINE,
            SCALAR,
            ACROSS_FUNCTIONS,
            "switch-tables",
            LOOPS,
            SCALAR,
            "dead-symbols",
            LOWER,
            LEGALISE,
            CLEAN_UP,
            UNROLL,
            INDUCTION,
            "unroll-pairs simplify-cfg simplify dce",
        ],
        Level::Os => &[
            INTO_SSA,
            ACROSS_FUNCTIONS,
            INLINE,
            SCALAR,
            ACROSS_FUNCTIONS,
            "switch-tables",
            LOOPS,
            SCALAR,
            "dead-symbols",
            LOWER,
            LEGALISE,
            CLEAN_UP,
            INDUCTION,
        ],
    };
    stages.iter().flat_map(|stage| stage.split_whitespace()).collect()
}
