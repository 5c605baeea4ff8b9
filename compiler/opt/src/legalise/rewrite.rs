//! The walk that the stages of legalisation share.

use cpu0_ir::analysis::Cfg;
use cpu0_ir::{Builder, Function, Replacements, Value};

/// What decides between two ways to expand an instruction.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) little_endian: bool,
    pub(super) is_for_speed: bool,
    pub(super) multiplies_to_divide: bool,
}

/// What becomes of an instruction.
pub(super) enum Outcome {
    /// It stays, after whatever was emitted.
    Keep,
    /// What was emitted takes its place, and nothing legal uses its result.
    Delete,
    /// This value takes its place.
    Replace(Value),
}

/// Shows `expand` each instruction, definitions before their uses but for those in phis, with a
/// builder that emits just before it.
pub(super) fn rewrite(
    function: &mut Function,
    mut expand: impl FnMut(&mut Builder, Value) -> Outcome,
) {
    let cfg = Cfg::new(function);
    function.remove_unreachable_blocks(&cfg);
    let mut replacements = Replacements::default();
    for &block in cfg.reverse_postorder() {
        let instructions = std::mem::take(&mut function[block]);
        let mut builder = Builder::new(function, block);
        for value in instructions {
            builder.location = builder.function.location_of(value);
            replacements.update(&mut builder.function[value]);
            match expand(&mut builder, value) {
                Outcome::Keep => builder.place(value),
                Outcome::Delete => {}
                Outcome::Replace(new) => replacements.replace(value, new),
            }
        }
    }
    replacements.apply(function);
}
