//! What a caller may ask of the optimiser.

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

/// The settings of one run of the optimiser.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Chooses the list of passes, and their appetite for code growth.
    pub level: Level,
    /// Chooses the costs of instructions.
    pub tune: Tune,
    /// Assume nothing about functions with the names of the C library.
    pub freestanding: bool,
    /// Run these passes in place of the level's list.
    pub passes: Option<Vec<String>>,
    /// Skip these passes.
    pub disabled: Vec<String>,
    /// Make only so many optional rewrites, always the same ones. Bisecting this number finds the
    /// rewrite that breaks a program.
    pub fuel: Option<u64>,
    /// Run the verifier after each pass.
    pub verify_each: bool,
    /// Leave out legalisation and what follows it. The result is not fit for the back end.
    pub stop_before_legalise: bool,
    /// Fill in [`crate::Report::counters`].
    pub count: bool,
    /// Fill in [`crate::Report::timings`].
    pub time: bool,
}

impl Options {
    /// Whether fewer instructions beat faster ones.
    pub fn counts_instructions(&self) -> bool {
        self.level == Level::Os || self.tune == Tune::Multicycle
    }
}
