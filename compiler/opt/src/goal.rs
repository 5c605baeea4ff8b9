//! What the passes optimise for.

use cpu0_isa::MissingUnits;

/// How hard to optimise, and for what.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    /// Only legalise.
    #[default]
    O0,
    /// The cheap passes, which leave the program recognisable.
    O1,
    /// For speed, with an eye on size.
    O2,
    /// For speed, with more inlining and unrolling.
    O3,
    /// For size.
    Os,
}

/// The timing model to optimise for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tune {
    /// Multiplications and divisions are slow.
    #[default]
    Pipeline,
    /// All instructions take equally long.
    Multicycle,
}

/// Those of the [`crate::Options`] that a pass may go by.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub level: Level,
    pub tune: Tune,
    pub freestanding: bool,
    pub missing: MissingUnits,
}

impl Goal {
    /// Whether fewer instructions beat faster ones.
    pub fn counts_instructions(self) -> bool {
        self.level == Level::Os || self.tune == Tune::Multicycle
    }
}
