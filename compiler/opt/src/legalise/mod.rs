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
mod rewrite;
pub(crate) mod units;
mod wide;
mod words;

use cpu0_ir::Module;

use crate::context::ModuleContext;
use crate::goal::Level;
use library::Library;
use rewrite::Style;

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext) -> bool {
    let mut changed = floats::soften_signatures(&mut module.symbols);
    let mut library = Library::new(&mut module.symbols);
    let is_for_speed = matches!(context.goal.level, Level::O2 | Level::O3);
    let multiplies_to_divide = is_for_speed && !context.goal.missing.multiplier;
    let style = Style { little_endian: module.little_endian, is_for_speed, multiplies_to_divide };
    for function in &mut module.functions {
        changed |= floats::soften(function, &mut library);
        if !context.legal || !wide::is_split(function) {
            changed |= wide::split(function, &mut library, style);
        }
        changed |= bits::expand(function);
        changed |= memory::expand(function, &mut library, style);
    }
    changed
}
