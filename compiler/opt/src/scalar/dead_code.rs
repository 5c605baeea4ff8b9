//! Removes the instructions that nothing needs.
//!
//! It marks from the side effects outwards and sweeps the rest, so that values which only feed one
//! another round a loop go too.

use cpu0_ir::{Function, Table, Value};
use itertools::Itertools;

use crate::context::Context;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let is_root = |&value: &Value| function.has_side_effects(context.symbols, value);
    let mut pending = function.instructions().filter(is_root).collect_vec();
    let mut needed = Table::filled(function.values.len(), false);
    pending.iter().for_each(|&root| needed[root] = true);
    while let Some(value) = pending.pop() {
        function[value].for_each_operand(|operand| {
            if !std::mem::replace(&mut needed[operand], true) {
                pending.push(operand);
            }
        });
    }
    // The dead use one another, so they go all together or not at all.
    let dead = function.instructions().filter(|&value| !needed[value]).count();
    let sweeps = dead > 0 && context.meter.spend_on_many("instructions", dead);
    if sweeps {
        function.retain_instructions(|value| needed[value]);
    }
    sweeps
}
