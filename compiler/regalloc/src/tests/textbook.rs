//! Small functions whose best allocation is known, and damaged allocations for the checker.

use super::{machine, register};
use crate::*;

const NONE: RegSet = RegSet::EMPTY;

fn def(variable: u32) -> Operand {
    Operand::new(Variable(variable), Role::Def)
}

fn read(variable: u32) -> Operand {
    Operand::new(Variable(variable), Role::Use)
}

fn end(function: &mut Function, edges: &[(u32, &[(u32, u32)])]) {
    function.push(&[], NONE);
    for (target, phis) in edges {
        function.add_edge(
            Block(*target),
            phis.iter().map(|&(to, from)| (Variable(to), Variable(from))),
        );
    }
}

fn checked(function: &Function, machine: &Machine, algorithm: Algorithm) -> Allocation {
    let allocation = algorithm.allocate(function, machine, None).unwrap();
    check(function, machine, &allocation).unwrap();
    allocation
}

/// The edits in a block and on the edges out of it.
fn edits_in(function: &Function, allocation: &Allocation, block: u32) -> Vec<Edit> {
    let inline = function.instructions_of(Block(block)).flat_map(|at| allocation.before(at));
    inline
        .chain(function.edges_from(Block(block)).flat_map(|edge| allocation.on_edge(edge)))
        .copied()
        .collect()
}

/// `for (i = …; …; i++) if (rare) call();`
fn loop_with_rare_call(clobbers: RegSet) -> Function {
    let mut function = Function::new(3);
    let body = Some(function.add_loop(None));
    function.start_block(1.0, None);
    function.push(&[def(0)], NONE);
    end(&mut function, &[(1, &[(1, 0)])]);
    function.start_block(100.0, body);
    function.push(&[def(2), read(1)], NONE);
    end(&mut function, &[(2, &[]), (3, &[])]);
    function.start_block(2.0, body);
    function.push(&[], clobbers);
    end(&mut function, &[(3, &[])]);
    function.start_block(100.0, body);
    end(&mut function, &[(1, &[(1, 2)]), (4, &[])]);
    function.start_block(1.0, None);
    end(&mut function, &[]);
    function
}

fn all_edits(function: &Function, allocation: &Allocation) -> Vec<Edit> {
    function.blocks.keys().flat_map(|block| edits_in(function, allocation, block.0)).collect()
}

#[test]
fn a_counter_is_saved_only_around_the_rare_call() {
    let (machine, clobbers) = machine(4, 0);
    let function = loop_with_rare_call(clobbers);
    let allocation = checked(&function, &machine, Algorithm::default());
    assert!(matches!(
        edits_in(&function, &allocation, 2)[..],
        [Edit::Spill { .. }, Edit::Reload { .. }]
    ));
    assert_eq!(all_edits(&function, &allocation).len(), 2);
}

#[test]
fn a_costly_register_is_opened_only_if_that_pays() {
    let (mut machine, clobbers) = machine(4, 1);
    let function = loop_with_rare_call(clobbers);
    assert_eq!(all_edits(&function, &checked(&function, &machine, Algorithm::default())), []);
    machine.first_use_cost = 10.0;
    assert!(!checked(&function, &machine, Algorithm::default()).registers.contains(&register(3)));
}

#[test]
fn two_loops_take_turns_with_the_registers() {
    let (machine, _) = machine(4, 0);
    let mut function = Function::new(8);
    let loops = [function.add_loop(None), function.add_loop(None)];
    function.start_block(1.0, None);
    (0..8).for_each(|variable| _ = function.push(&[def(variable)], NONE));
    end(&mut function, &[(1, &[])]);
    for (index, frequency) in [(0, 1000.0), (1, 50.0)] {
        function.start_block(frequency, Some(loops[index as usize]));
        (0..4).for_each(|variable| _ = function.push(&[read(4 * index + variable)], NONE));
        end(&mut function, &[(2 * index + 1, &[]), (2 * index + 2, &[])]);
        function.start_block(1.0, None);
        end(&mut function, &[(2 * index + 3, &[])]);
    }
    function.start_block(1.0, None);
    (0..8).for_each(|variable| _ = function.push(&[read(variable)], NONE));
    end(&mut function, &[]);
    let allocation = checked(&function, &machine, Algorithm::default());
    assert_eq!(edits_in(&function, &allocation, 1), []);
    assert_eq!(edits_in(&function, &allocation, 3), []);
}

#[test]
fn a_constant_is_recomputed_and_slots_are_shared() {
    let (machine, clobbers) = machine(4, 0);
    let mut function = Function::new(3);
    function.start_block(1.0, None);
    let constant = function.push_constant(Variable(2), 2.0);
    for variable in 0..2 {
        function.push(&[def(variable)], NONE);
        function.push(&[], clobbers);
        function.push(&[read(variable), read(2)], NONE);
    }
    end(&mut function, &[]);
    for algorithm in Algorithm::built_in() {
        let allocation = checked(&function, &machine, algorithm);
        assert!(allocation.is_deleted(constant));
        assert_eq!(allocation.slot_count(), 1);
    }
    function.returns_twice = true;
    assert_eq!(checked(&function, &machine, Algorithm::default()).slot_count(), 2);
}

#[test]
fn hints_leave_no_move_between_fixed_registers() {
    let (machine, clobbers) = machine(6, 0);
    let mut function = Function::new(3);
    function.start_block(1.0, None);
    function.push(&[Operand::new(Variable(0), Role::FixedDef(register(3)))], NONE);
    function.push(&[def(2), read(0)], NONE);
    function.push(
        &[(0, 3), (2, 4)]
            .map(|(from, to)| Operand::new(Variable(from), Role::FixedUse(register(to)))),
        clobbers,
    );
    for algorithm in Algorithm::built_in() {
        assert_eq!(all_edits(&function, &checked(&function, &machine, algorithm)), []);
    }
}

#[test]
fn too_many_operands_are_an_error() {
    let (machine, _) = machine(2, 0);
    let mut function = Function::new(3);
    function.start_block(1.0, None);
    (0..3).for_each(|variable| _ = function.push(&[def(variable)], NONE));
    let instruction = function.push(&[read(0), read(1), read(2)], NONE);
    for algorithm in Algorithm::built_in() {
        let error = algorithm.allocate(&function, &machine, None).unwrap_err();
        assert_eq!(error, Error::at(instruction, "too few registers are on offer".into()));
    }
}

#[test]
fn the_checker_rejects_each_kind_of_damage() {
    let (machine, clobbers) = machine(4, 0);
    let function = loop_with_rare_call(clobbers);
    let sound = checked(&function, &machine, Algorithm::default());
    let harmless = Edit::Move { to: register(0), from: register(0) };
    let places: Vec<_> =
        function.instructions().filter(|&at| !sound.before(at).is_empty()).collect();
    let damages: [&dyn Fn(&mut Allocation); 6] = [
        &|allocation| allocation.before.get_mut(places[0])[0] = harmless,
        &|allocation| allocation.before.get_mut(places[1])[0] = harmless,
        &|allocation| allocation.registers[2] = register(3),
        &|allocation| allocation.deleted[Instruction(0)] = true,
        &|allocation| allocation.slot_count = 0,
        &|allocation| allocation.registers[0] = register(9),
    ];
    for (index, damage) in damages.iter().enumerate() {
        let mut allocation = sound.clone();
        damage(&mut allocation);
        assert!(check(&function, &machine, &allocation).is_err(), "damage {index} went unnoticed");
    }
}
