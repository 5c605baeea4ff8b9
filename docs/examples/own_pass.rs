//! A dataflow analysis and a pass of one's own: constant propagation through stack slots.
//!
//! `cargo run --example own_pass -- docs/examples/own_pass.c` prints IR that `cpu0cc` can compile.

use std::collections::BTreeMap;

use cpu0_driver::{Compiler, Input, Options};
use cpu0_ir::analysis::dataflow::{Direction, Problem, solve};
use cpu0_ir::{Function, Op, Replacements, Slot, Symbols, Type, Value};
use cpu0_opt::{Context, Pass, Position};

/// The analysis: which slots hold the same constant, whatever path was taken?
struct KnownSlots<'a> {
    function: &'a Function,
    symbols: &'a Symbols,
}

impl Problem for KnownSlots<'_> {
    type Fact = BTreeMap<Slot, (Type, u64)>;
    const DIRECTION: Direction = Direction::Forward;

    fn boundary(&self) -> Self::Fact {
        BTreeMap::new()
    }

    fn meet(&self, known: &mut Self::Fact, other: &Self::Fact) {
        known.retain(|slot, constant| other.get(slot) == Some(constant));
    }

    fn transfer(&self, instruction: Value, known: &mut Self::Fact) {
        let function = self.function;
        if let Op::Store { address, value, .. } = function[instruction]
            && let Op::Slot(slot) = function[address]
        {
            known.remove(&slot);
            known.extend(function.as_constant(value).map(|it| (slot, (function.ty(value), it))));
        } else if function.writes_memory(self.symbols, instruction) {
            // A call, or a store through a pointer, might reach any slot.
            known.clear();
        }
    }
}

/// The pass: replaces each load of a known slot by its constant, and says whether there was any.
fn propagate(function: &mut Function, context: &mut Context) -> bool {
    let problem = KnownSlots { function, symbols: context.symbols };
    let solution = solve(&problem, function, &context.analyses.cfg(function));
    let mut loads = Vec::new();
    for block in function.live_blocks() {
        solution.replay(&problem, function, block, |instruction, known| {
            if let Op::Load { address, access } = function[instruction]
                && let Op::Slot(slot) = function[address]
                && let Some(&(ty, bits)) = known.get(&slot)
                && ty == function.ty(instruction)
                && !access.volatile
                && context.spend("loads")
            {
                loads.push((instruction, ty, bits));
            }
        });
    }
    let mut replacements = Replacements::default();
    for &(load, ty, bits) in &loads {
        replacements.replace(load, function.constant(ty, bits));
    }
    replacements.apply(function)
}

/// The IR of a C file after the pass, under its statistics as comments. The manager verifies it.
pub fn run(path: &str) -> Result<String, Box<dyn std::error::Error>> {
    let mut options = Options::from_flags(["-O0", "--stats"])?;
    options.optimiser.add_pass(Position::First, Pass::function("known-slots", propagate));
    options.optimiser.stop_before_legalise = true;
    let mut compiler = Compiler::new(options);
    let module = compiler.to_optimised_ir(&Input::read(path)?)?;
    let statistics = compiler.statistics.counters_as_text();
    let comments: String = statistics.lines().map(|line| format!(";{line}\n")).collect();
    Ok(comments + &cpu0_ir::text::print(&module))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    print!("{}", run(&std::env::args().nth(1).ok_or("name a C file")?)?);
    Ok(())
}
