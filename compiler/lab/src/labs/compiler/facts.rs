//! The right answers of the analysis labs, from the analyses that the compiler itself uses.

use cpu0_ir::analysis::dataflow::{Direction, Problem, solve};
use cpu0_ir::analysis::{Aliases, AvailableExpressions, Cfg, DominatorTree, Frontiers, Liveness};
use cpu0_ir::text::{Printer, unquote};
use cpu0_ir::{Block, Function, Module, Op, Set, Value};
use serde_json::json;

use super::analysis::{Expected, Fact, Member};

pub fn function_info(module: &Module, function: &Function) -> Vec<Fact> {
    let calls_in = |caller: &Function| {
        caller
            .instructions()
            .filter(|&it| caller.direct_callee(it) == Some(function.symbol))
            .count()
    };
    let facts = [
        ("parameters", json!(function.parameters.len())),
        ("variadic", json!(function.signature(&module.symbols).variadic)),
        ("blocks", json!(function.live_blocks().count())),
        ("instructions", json!(function.instruction_count())),
        ("calls", json!(module.functions.iter().map(calls_in).sum::<usize>())),
    ];
    facts.map(|(key, value)| Fact { block: None, key, expected: Expected::Exactly(value) }).into()
}

pub fn liveness(module: &Module, function: &Function) -> Vec<Fact> {
    let names = Printer::new(&module.symbols, function);
    let live = solve(&Liveness::new(function), function, &Cfg::new(function));
    let member = |value| vec![name(&names, value)];
    for_each_block(&names, |block| {
        let set = |values: Option<&Set<Value>>, optional: &[Value]| Expected::Set {
            required: values.into_iter().flat_map(Set::iter).map(member).collect(),
            optional: optional.iter().copied().map(member).collect(),
        };
        // Some books count a phi's result as live on entry to its block.
        let on_entry = set(live.at_entry(block), function.phis(block));
        [("in", on_entry), ("out", set(live.at_exit(block), &[]))]
    })
}

pub fn dominators(module: &Module, function: &Function) -> Vec<Fact> {
    let (names, cfg) = (Printer::new(&module.symbols, function), Cfg::new(function));
    let tree = DominatorTree::new(&cfg);
    let frontiers = Frontiers::new(&cfg, &tree);
    for_each_block(&names, |block| {
        let parent = tree.parent(block).map(|parent| label(&names, parent));
        let required = frontiers.of(block).iter().map(|&it| vec![label(&names, it)]).collect();
        let frontier = Expected::Set { required, optional: Vec::new() };
        [("idom", Expected::Exactly(json!(parent))), ("frontier", frontier)]
    })
}

/// What survives when every write kills every load is required. What survives by our alias
/// analysis is allowed.
pub fn available_expressions(module: &Module, function: &Function) -> Vec<Fact> {
    let (names, cfg) = (Printer::new(&module.symbols, function), Cfg::new(function));
    let aliases = Aliases::new(function, &module.symbols, &cfg);
    let problem = AvailableExpressions::new(function, &module.symbols, &aliases);
    let most = solve(&problem, function, &cfg);
    let least = solve(&WithoutAliases { problem: &problem, function }, function, &cfg);
    let occurrences = AvailableExpressions::occurrences(function);
    let members = |set: Option<&Set<Value>>| -> Vec<Member> {
        let groups = occurrences.iter().filter(|it| set.is_some_and(|set| set.contains(it[0])));
        groups.map(|group| group.iter().map(|&value| name(&names, value)).collect()).collect()
    };
    let between = |least, most| Expected::Set { required: members(least), optional: members(most) };
    for_each_block(&names, |block| {
        let on_entry = between(least.at_entry(block), most.at_entry(block));
        [("in", on_entry), ("out", between(least.at_exit(block), most.at_exit(block)))]
    })
}

struct WithoutAliases<'a> {
    problem: &'a AvailableExpressions<'a>,
    function: &'a Function,
}

impl Problem for WithoutAliases<'_> {
    type Fact = Set<Value>;
    const DIRECTION: Direction = Direction::Forward;

    fn boundary(&self) -> Set<Value> {
        self.problem.boundary()
    }

    fn meet(&self, available: &mut Set<Value>, other: &Set<Value>) {
        self.problem.meet(available, other);
    }

    fn transfer(&self, instruction: Value, available: &mut Set<Value>) {
        self.problem.transfer(instruction, available);
        if let Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. } | Op::Call(_) =
            self.function[instruction]
        {
            let is_load = |&&it: &&Value| matches!(self.function[it], Op::Load { .. });
            self.problem.domain().iter().filter(is_load).for_each(|&load| available.remove(load));
        }
    }
}

fn for_each_block(
    names: &Printer,
    describe: impl Fn(Block) -> [(&'static str, Expected); 2],
) -> Vec<Fact> {
    let facts = names.order().iter().flat_map(|&block| {
        describe(block).map(|(key, expected)| Fact {
            block: Some(label(names, block)),
            key,
            expected,
        })
    });
    facts.collect()
}

/// As the JSON spells it.
fn name(names: &Printer, value: Value) -> String {
    unquote(&names.value(value)[1..])
}

fn label(names: &Printer, block: Block) -> String {
    unquote(&names.block(block))
}
