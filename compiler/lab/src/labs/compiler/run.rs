//! Runs a program: on the interpreter for what it means, and on the simulator for what it costs.

use std::collections::BTreeMap;
use std::sync::Arc;

use cpu0_driver::{Options, Statistics};
use cpu0_ir::interpret::{self, Limits, Stop};
use cpu0_ir::{Access, Module, Op, Type};
use cpu0_isa::Reg;
use cpu0_machine::{Captured, Config, Machine};

use super::program::{ENTRY, compiler};
use crate::frame::{Failure, Figure};

/// Several times what any program of the labs needs.
pub const MOST_STEPS: u64 = 100_000;
const MEMORY: u32 = 256 << 10;
const CONSOLE: u64 = 0xff00_0000;

/// Calls `f` with the registers as they are, and halts.
const START: &str = ".text\n.set noreorder\n.globl _start\n_start: lui $sp, 3\njsub f\nnop
    addiu $lr, $zero, -4\nret $lr\nnop\n.set reorder";

pub type Arguments = [i32; 2];

/// The simplest first. They take both ways of most branches, and skip most loops.
pub fn arguments(random: &mut fastrand::Rng) -> Vec<Arguments> {
    let fixed = [[0, 0], [1, 0], [0, 1], [3, 2], [2, 5], [-7, 3], [i32::MAX, -1]];
    fixed.into_iter().chain([[random.i32(..), random.i32(..)]]).collect()
}

pub fn call([a, b]: Arguments) -> String {
    format!("{ENTRY}({a}, {b})")
}

/// All that a call does which a pass may not change.
pub struct Behaviour {
    pub result: i32,
    pub variables: BTreeMap<String, Vec<u8>>,
    pub volatile_accesses: usize,
}

pub fn interpret(module: &Module, arguments: Arguments, steps: u64) -> Result<Behaviour, Stop> {
    let (module, mut marks) = (marking_volatile_accesses(module.clone()), Vec::new());
    let mut machine =
        interpret::Machine::new(&module, &mut marks, Limits { memory: MEMORY, steps })?;
    let result = machine.call(ENTRY, &arguments.map(|it| u64::from(it as u32)))? as i32;
    let names = module.symbols.values().map(|symbol| &symbol.name);
    let variables = names.filter_map(|name| Some((name.clone(), machine.variable(name)?.to_vec())));
    Ok(Behaviour { result, variables: variables.collect(), volatile_accesses: marks.len() })
}

/// Makes each print a byte, since a volatile load that is lost leaves no other trace.
fn marking_volatile_accesses(mut module: Module) -> Module {
    for function in &mut module.functions {
        let address = function.constant(Type::Ptr, CONSOLE);
        let (value, access) = (function.constant(Type::I8, 1), Access::natural(Type::I8));
        function.rebuild_blocks(|builder, instruction| {
            builder.place(instruction);
            if builder.function.scalar_access(instruction).is_some_and(|it| it.2.volatile) {
                let mark = Op::Store { address, value, access };
                builder.function.append(builder.block, mark, Type::Void, builder.location);
            }
        });
    }
    module
}

/// The back end of `-O2`, with no pass before it but `legalise`.
pub fn back_end() -> Options {
    let mut options =
        Options { no_startup: true, separate_compilation: true, ..Options::default() };
    (options.optimiser.level, options.optimiser.passes) = (cpu0_opt::Level::O2, Some(Vec::new()));
    options
}

pub struct Cost {
    pub cycles: u64,
    pub statistics: Statistics,
}

/// Compiles the module, and makes each call on a fresh machine, where it must give this result.
pub fn simulate(
    module: &Module,
    options: Options,
    calls: impl Iterator<Item = (Arguments, i32)>,
) -> Result<Cost, Failure> {
    let (mut compiler, mut module) = (compiler(options), module.clone());
    module.assembly.push(START.into());
    let executable = compiler.link_module(module).map_err(refusal)?;
    let image = Arc::new(cpu0_sim::load(&executable.to_elf()).expect("we read what we write"));
    let config =
        Config { bare: true, checks: false, memory_size: Some(MEMORY), ..Config::default() };
    let mut cycles = 0;
    for (arguments @ [a, b], expected) in calls {
        let mut machine =
            Machine::new(image.clone(), &config).map_err(|it| Failure::new("build", it))?;
        machine.registers.set(Reg::A0, a as u32);
        machine.registers.set(Reg::A1, b as u32);
        let stop = machine.run_observed(&mut Captured::default(), &mut (), 100 * MOST_STEPS);
        let got = machine.registers.general()[2] as i32;
        if !matches!(stop, cpu0_machine::Stop::Exit(_)) || got != expected {
            let cause = format!("{} goes wrong on the simulator", call(arguments));
            return Err(Failure::new("result", cause).with(expected, got));
        }
        cycles += machine.cycles();
    }
    Ok(Cost { cycles, statistics: compiler.statistics })
}

fn refusal(error: cpu0_driver::Error) -> Failure {
    let text = error.to_string();
    Failure::new("refused", text.split_once("error: ").map_or(&*text, |(_, cause)| cause))
}

/// One measure of the student's solution, beside the same of others.
pub fn figure<T>(
    name: impl Into<String>,
    theirs: &T,
    others: &[(String, T)],
    measure: impl Fn(&T) -> u64,
) -> Figure {
    let references = others.iter().map(|(name, other)| (name.clone(), measure(other))).collect();
    Figure { name: name.into(), value: measure(theirs), references }
}

/// The calls that the module makes without a fault, or `None` if one does not end.
pub fn sound_calls(module: &Module, all: &[Arguments]) -> Option<Vec<(Arguments, Behaviour)>> {
    let mut calls = Vec::new();
    for &arguments in all {
        match interpret(module, arguments, MOST_STEPS) {
            Ok(behaviour) => calls.push((arguments, behaviour)),
            Err(Stop::Limit) => return None,
            Err(_) => {}
        }
    }
    (!calls.is_empty()).then_some(calls)
}
