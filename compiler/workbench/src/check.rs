//! A run beside the source that the program was made from, as with `cpu0cc --against`.
//!
//! The comparison cannot pause, so it is made at once, on a fast run. A followed run is then an
//! ordinary one, which may be stepped past the difference, and only shows what was found.

use cpu0_driver::Reference;
use cpu0_sim::{Comparison, Explained, Limit, Run, Stop, Summary};

use crate::console::Console;

/// The worker answers nothing meanwhile.
const MOST_INSTRUCTIONS: u64 = 100_000_000;

pub struct Check {
    comparison: Comparison,
    finding: Option<Explained>,
}

impl Check {
    /// Takes a run that has not begun to its end.
    pub fn of(run: &mut Run, console: &mut Console, reference: &Reference) -> Check {
        let comparison = cpu0_against::compare_in_spells(reference, run, console, &mut |run| {
            if run.time() > MOST_INSTRUCTIONS {
                run.abandon(Stop::Limit(Limit::Instructions));
            }
        });
        let finding = run.findings().iter().find(|it| it.kind == cpu0_against::WRONG_VALUE);
        Check { comparison, finding: finding.cloned() }
    }

    pub fn add_to(&self, summary: &mut Summary) {
        if summary.comparison.is_none() {
            summary.comparison = Some(self.comparison.clone());
            summary.findings.splice(..0, self.finding.clone());
        }
    }
}
