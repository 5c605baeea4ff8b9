//! Each client of the dataflow solver against its definition in terms of paths.

use std::collections::BTreeSet;

use cpu0_ir::analysis::dataflow::solve;
use cpu0_ir::analysis::{
    Aliases, AvailableExpressions, Cfg, DominatorTree, Liveness, ReachingDefinitions,
};
use cpu0_ir::*;
use proptest::prelude::*;

use crate::graphs::{Graph, graphs};

/// A well-formed function with this CFG, whose sums, phis, loads and stores follow `choices`.
fn build(graph: &Graph, choices: &[usize]) -> Module {
    let mut module = crate::module("define void @f(i32 %p, i32 %q) {\nentry:\n ret void\n}");
    let function = &mut module.functions[0];
    function[Block::new(0)].clear();
    (1..graph.len()).for_each(|_| _ = function.add_block(""));
    let slots = [0, 1].map(|_| function.add_slot(4, 4, "")).map(|slot| function.slot_address(slot));
    for (from, targets) in graph.iter().enumerate() {
        let op = match targets.split_last() {
            Some((&last, others)) => {
                let cases = (0..).zip(others.iter().copied().map(Block::new)).collect();
                Op::Switch(Box::new(Switch {
                    value: function.parameters[0],
                    cases,
                    default: Block::new(last),
                }))
            }
            None => Op::Return(None),
        };
        function.append(Block::new(from), op, Type::Void, Location::default());
    }
    let cfg = Cfg::new(function);
    function.remove_unreachable_blocks(&cfg);
    let tree = DominatorTree::new(&cfg);
    let mut choices = choices.iter().cycle();
    let mut pick = |values: &[Value]| values[choices.next().unwrap() % values.len()];
    let mut visible = Table::filled(graph.len(), function.parameters.clone());
    for &block in cfg.reverse_postorder() {
        let mut values = tree
            .parent(block)
            .map_or(function.parameters.clone(), |parent| visible[parent].clone());
        if block != function.entry() {
            values.push(function.add_phi(block, Type::I32, Vec::new()));
        }
        let (address, access) = (pick(&slots), Access::natural(Type::I32));
        for (op, ty) in [
            (Op::Binary(BinaryOp::Add, pick(&values), values[0]), Type::I32),
            (Op::Load { address: pick(&slots), access }, Type::I32),
            (Op::Store { address, value: pick(&values), access }, Type::Void),
        ] {
            if pick(&slots) == slots[0] {
                let value = function.create(op, ty, Location::default());
                function.insert_before_terminator(block, value);
                values.extend((ty != Type::Void).then_some(value));
            }
        }
        visible[block] = values;
    }
    for &block in &cfg.reverse_postorder()[1..] {
        let phi = function[block][0];
        function[phi] = Op::Phi(
            cfg.predecessors(block).iter().map(|&from| (from, pick(&visible[from]))).collect(),
        );
    }
    verify(&module).unwrap();
    module
}

/// Whether some path back from the entry of `block` ends in success. `judge` sees each instruction
/// on the way, and may decide the path; one that arrives at the function's entry gets `at_entry`.
fn some_path_back(
    function: &Function,
    cfg: &Cfg,
    block: Block,
    at_entry: bool,
    judge: impl Fn(Value) -> Option<bool>,
) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![block]);
    while let Some(block) = pending.pop() {
        if block == function.entry() && at_entry {
            return true;
        }
        for &from in cfg.predecessors(block).iter().filter(|&&from| seen.insert(from)) {
            match function[from].iter().rev().find_map(|&value| judge(value)) {
                Some(true) => return true,
                Some(false) => {}
                None => pending.push(from),
            }
        }
    }
    false
}

fn is_live_at_entry(function: &Function, cfg: &Cfg, start: Block, value: Value) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(block) = pending.pop() {
        if function[block].contains(&value) || !seen.insert(block) {
            continue;
        }
        let uses =
            |&user: &Value| !function[user].is_phi() && function[user].operands().contains(&value);
        let feeds_phi = |&next: &Block| function.incoming(function[next][0], block) == Some(value);
        if function[block].iter().any(uses) || cfg.successors(block).iter().any(feeds_phi) {
            return true;
        }
        pending.extend(cfg.successors(block));
    }
    false
}

fn address_stored(function: &Function, value: Value) -> Option<Value> {
    if let Op::Store { address, .. } = function[value] { Some(address) } else { None }
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn clients_agree_with_their_definitions(graph in graphs(), choices in proptest::collection::vec(0..60usize, 97)) {
        let module = build(&graph, &choices);
        let function = &module.functions[0];
        let cfg = Cfg::new(function);
        let aliases = Aliases::new(function, &module.symbols, &cfg);
        let expressions = AvailableExpressions::new(function, &module.symbols, &aliases);
        let live = solve(&Liveness::new(function), function, &cfg);
        let available = solve(&expressions, function, &cfg);
        let reaching = solve(&ReachingDefinitions::new(function, &aliases), function, &cfg);
        for &block in cfg.reverse_postorder() {
            for value in function.instructions().chain(function.parameters.clone()) {
                prop_assert_eq!(live.at_entry(block).unwrap().contains(value), is_live_at_entry(function, &cfg, block, value));

                let operands = function[value].operands();
                let spoils = |other| operands.contains(&other) || address_stored(function, other).is_some_and(|address| operands.contains(&address));
                let lacks = |other| if function[other] == function[value] { Some(false) } else { spoils(other).then_some(true) };
                if matches!(function[value], Op::Binary(..) | Op::Load { .. }) {
                    let is_available = available.at_entry(block).unwrap().contains(expressions.representative(value).unwrap());
                    prop_assert_eq!(is_available, !some_path_back(function, &cfg, block, true, lacks));
                }

                let address = address_stored(function, value);
                let meets = |other| (address.is_some() && address_stored(function, other) == address).then_some(other == value);
                prop_assert_eq!(reaching.at_entry(block).unwrap().contains(value), some_path_back(function, &cfg, block, false, meets));
            }
        }
    }

    #[test]
    fn a_set_behaves_as_the_standard_one(first in proptest::collection::btree_set(0..400usize, 0..40), second in proptest::collection::btree_set(0..400usize, 0..40)) {
        let set_of = |members: &BTreeSet<usize>| members.iter().rev().copied().map(Value::new).collect::<Set<Value>>();
        let (mut union, mut intersection, mut difference) = (set_of(&first), set_of(&first), set_of(&first));
        union.union_with(&set_of(&second));
        intersection.intersect_with(&set_of(&second));
        second.iter().for_each(|&member| difference.remove(Value::new(member)));
        prop_assert!(union.iter().map(Value::index).eq(&first | &second));
        prop_assert_eq!(intersection, set_of(&(&first & &second)));
        prop_assert_eq!(difference, set_of(&(&first - &second)));
    }
}
