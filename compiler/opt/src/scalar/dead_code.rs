//! Removes the instructions that nothing needs.
//!
//! It marks from the side effects outwards and sweeps the rest, so that values which only feed one
//! another round a loop go too.

use cpu0_ir::{Function, Table, Value};

use crate::context::Context;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let mut needed = Table::filled(function.values.len(), false);
    let mut pending: Vec<Value> = Vec::new();
    for root in
        function.instructions().filter(|&value| function.has_side_effects(context.symbols, value))
    {
        needed[root] = true;
        pending.push(root);
        while let Some(value) = pending.pop() {
            function[value].for_each_operand(|operand| {
                if !std::mem::replace(&mut needed[operand], true) {
                    pending.push(operand);
                }
            });
        }
    }
    // The dead use one another, so they go all together or not at all.
    let dead = function.instructions().filter(|&value| !needed[value]).count();
    let sweeps = dead > 0 && context.meter.spend_on_many("instructions", dead);
    if sweeps {
        function.retain_instructions(|value| needed[value]);
    }
    sweeps
}
