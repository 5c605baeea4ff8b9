//! Legalisation: rewrites what Cpu0 has no instruction for, in terms of what it has.
//!
//! Four stages each remove one kind of instruction, and may make the kinds that later ones remove:
//! floats become integers and calls, `i64`s become pairs of words, bit counts become arithmetic,
//! and block copies and under-aligned accesses become ordinary ones.
//!
//! Afterwards no float is left. An `i64` is only ever a parameter or a call's result, which
//! `trunc` and `high` take apart, or a constant or `join` that is passed or returned.

mod bits;
mod division;
mod floats;
mod library;
mod memory;
mod wide;
mod words;

use cpu0_ir::analysis::Cfg;
use cpu0_ir::{Builder, Function, Module, Replacements, Value};

use crate::context::ModuleContext;
use crate::goal::Level;
use library::Library;

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext) -> bool {
    let mut changed = floats::soften_signatures(&mut module.symbols);
    let mut library = Library::new(&mut module.symbols);
    let is_for_speed = matches!(context.goal.level, Level::O2 | Level::O3);
    for function in &mut module.functions {
        changed |= floats::soften(function, &mut library);
        if !context.legal || !wide::is_split(function) {
            changed |= wide::split(function, &mut library, module.little_endian, is_for_speed);
        }
        changed |= bits::expand(function);
        changed |= memory::expand(function, &mut library, module.little_endian, is_for_speed);
    }
    changed
}

/// What becomes of an instruction.
enum Outcome {
    /// It stays, after whatever was emitted.
    Keep,
    /// What was emitted takes its place, and nothing legal uses its result.
    Delete,
    /// This value takes its place.
    Replace(Value),
}

/// Shows `expand` each instruction, definitions before their uses but for those in phis, with a
/// builder that emits just before it.
fn rewrite(function: &mut Function, mut expand: impl FnMut(&mut Builder, Value) -> Outcome) {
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
