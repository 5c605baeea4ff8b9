//! The table of passes, and the list that each level runs.

use crate::manager::Pass;
use crate::{Error, Level, Options, legalise, loops};

/// The one pass that the back end cannot do without.
pub(crate) const LEGALISE: &str = "legalise";

/// Every pass.
#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
    Pass::function("preheaders", loops::preheaders::run, "Give each loop a preheader").needing(&[crate::Analysis::Loops]),
    Pass::function("rotate", loops::rotate::run, "Move a loop's test to its bottom").following(&["preheaders"]).needing(&[crate::Analysis::Loops]),
    Pass::function("licm", loops::licm::run, "Hoist loop invariants").following(&["preheaders"]).needing(&[crate::Analysis::Loops]).preserving_cfg(),
    Pass::function("promote-memory", loops::promote_memory::run, "Keep memory in a register across a loop").following(&["preheaders"]).needing(&[crate::Analysis::Loops]),
    Pass::function("unroll-fully", loops::unroll::run_fully, "Turn short counted loops into straight code").following(&["preheaders"]).needing(&[crate::Analysis::Loops]),
    Pass::function("unroll", loops::unroll::run_partly, "Let several rounds of a counted loop share one test").following(&["preheaders"]).needing(&[crate::Analysis::Loops]),
    Pass::function("induction", loops::induction::run, "Reduce the strength of induction variables, and replace exit tests").following(&["preheaders"]).needing(&[crate::Analysis::Loops]).preserving_cfg(),
    Pass::module(LEGALISE, legalise::run, "Split 64-bit operations, soften floats and expand block copies"),
];

/// The names of the passes that a level runs, in order.
fn standard(level: Level) -> Vec<&'static str> {
    match level {
        _ => vec![LEGALISE],
    }
}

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
        None => standard(options.level),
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
