//! Smaller programs, made by cutting the IR: functions, edges, and runs of instructions.

use cpu0_ir::analysis::Cfg;
use cpu0_ir::{Block, Function, Module, Op, Replacements, Type, Value};
use itertools::Itertools;

use super::program::{ENTRY, Program, after};

impl Program {
    /// Each keeps what the handouts promise, but may no longer end or be free of faults.
    pub fn smaller(&self) -> impl Iterator<Item = Program> {
        let module = &self.module;
        let tidied = ["dce", "simplify-cfg"].into_iter().map(|pass| after(&[pass], module.clone()));
        let cut = (0..module.functions.len()).rev().flat_map(move |index| {
            smaller_bodies(&module.functions[index]).map(move |mut body| {
                remove_unreachable_blocks(&mut body);
                let mut module = module.clone();
                module.functions[index] = body;
                module
            })
        });
        let all = without_a_function(module).chain(tidied).chain(cut);
        all.filter(|smaller| cpu0_ir::verify(smaller).is_ok())
            .map(|it| if self.has_preheaders { after(&["preheaders"], it) } else { it })
            .filter(move |smaller| size(smaller) < size(module))
            .map(|module| Program { module, arguments: self.arguments.clone(), ..*self })
    }
}

/// Instructions and edges.
fn size(module: &Module) -> usize {
    module.functions.iter().flat_map(Function::ops).map(|op| 1 + op.targets().len()).sum()
}

fn without_a_function(module: &Module) -> impl Iterator<Item = Module> {
    let is_named = |symbol| {
        let names = |body: &Function| body.operands().any(|it| body.as_global(it) == Some(symbol));
        module.symbols[symbol].name == ENTRY || module.functions.iter().any(names)
    };
    module.functions.iter().positions(move |body| !is_named(body.symbol)).map(|index| {
        let mut module = module.clone();
        module.functions.remove(index);
        module
    })
}

fn smaller_bodies(function: &Function) -> impl Iterator<Item = Function> {
    let edges = function.live_blocks().flat_map(|from| {
        let targets = function.ending(from).targets();
        let is_branch = targets.len() > 1;
        targets.into_iter().unique().filter(move |_| is_branch).map(move |to| (from, to))
    });
    let values = function.instructions().filter(|&it| !function[it].is_terminator()).collect_vec();
    let lengths = std::iter::successors(Some(values.len()), |length| Some(length / 2));
    let runs = lengths.take_while(|&length| length > 0).flat_map(|length| values.chunks(length));
    let runs = runs.map(<[Value]>::to_vec).collect_vec();
    let decided = edges.map(|(from, to)| with_only_edge(function.clone(), from, to));
    decided.chain(runs.into_iter().map(|run| without(function.clone(), &run)))
}

fn with_only_edge(mut function: Function, from: Block, to: Block) -> Function {
    for other in function.ending(from).targets().into_iter().filter(|&other| other != to) {
        function.remove_incoming(other, from);
    }
    *function.ending_mut(from) = Op::Jump(to);
    function
}

/// Their users get zeros.
fn without(mut function: Function, instructions: &[Value]) -> Function {
    let mut replacements = Replacements::default();
    for &value in instructions {
        if function.ty(value) != Type::Void {
            replacements.replace(value, function.constant(function.ty(value), 0));
        }
    }
    replacements.apply(&mut function);
    function.retain_instructions(|value| !instructions.contains(&value));
    function
}

pub fn remove_unreachable_blocks(function: &mut Function) {
    function.remove_unreachable_blocks(&Cfg::new(function));
}
