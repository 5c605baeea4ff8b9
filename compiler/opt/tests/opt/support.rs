//! Running chosen passes.

use cpu0_opt::{Level, Options};

/// The options that run the passes of a list, and the verifier after each.
pub fn options_for(passes: &str) -> Options {
    let find = |name| Options::default().find_pass(name).expect("the pass exists");
    let passes = Some(passes.split_whitespace().map(find).collect());
    Options {
        level: Level::O2,
        passes,
        verify_each: true,
        stop_before_legalise: true,
        ..Options::default()
    }
}
