//! How fast each register allocator is, as functions grow longer and as more values are alive.

use std::ops::RangeInclusive;
use std::time::Duration;

use cpu0_regalloc::{Algorithm, Block, Function, Machine, Operand, Reg, RegSet, Role, Variable};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

const STEPS_PER_LOOP: u32 = 15;
const INSTRUCTIONS_PER_LOOP: u32 = STEPS_PER_LOOP + 5;

fn registers(numbers: RangeInclusive<u8>) -> RegSet {
    numbers.map(Reg::new).collect()
}

/// A row of loops, each with a rare call, through all of which `pressure` values stay alive.
fn workload(instructions: u32, pressure: u32) -> Function {
    let mut function = Function::new(pressure as usize);
    let operand = |number: u32, role| Operand::new(Variable(number % pressure), role);
    let end_block = |function: &mut Function, targets: &[u32]| {
        function.push(&[], RegSet::EMPTY);
        targets.iter().for_each(|&target| _ = function.add_edge(Block(target), []));
    };
    function.start_block(1.0, None);
    (0..pressure)
        .for_each(|number| _ = function.push(&[operand(number, Role::Def)], RegSet::EMPTY));
    end_block(&mut function, &[1]);
    for index in 0..instructions / INSTRUCTIONS_PER_LOOP {
        let body = Some(function.add_loop(None));
        let Block(header) = function.start_block(16.0, body);
        for step in 0..STEPS_PER_LOOP {
            let nearby = |offset: u32| 5 * index + (step + offset) % 8;
            let operands = [
                operand(nearby(0), Role::Def),
                operand(nearby(0), Role::Use),
                operand(nearby(3), Role::Use),
            ];
            function.push(&operands, RegSet::EMPTY);
        }
        end_block(&mut function, &[header + 1, header + 2]);
        function.start_block(0.5, body);
        function.push(&[operand(index, Role::FixedUse(Reg::AT))], registers(1..=10));
        end_block(&mut function, &[header + 2]);
        function.start_block(16.0, body);
        end_block(&mut function, &[header, header + 3]);
        function.start_block(1.0, None);
        end_block(&mut function, &[header + 4]);
    }
    function.start_block(1.0, None);
    (0..pressure)
        .for_each(|number| _ = function.push(&[operand(number, Role::Use)], RegSet::EMPTY));
    end_block(&mut function, &[]);
    function
}

/// Each case is its label, its instructions and its pressure.
fn measure(criterion: &mut Criterion, name: &str, cases: &[(u32, u32, u32)]) {
    let machine = Machine {
        order: (1..=13).map(Reg::new).collect(),
        costly: registers(11..=13),
        first_use_cost: 2.0,
    };
    let mut group = criterion.benchmark_group(name);
    group
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    for &(label, instructions, pressure) in cases {
        let function = workload(instructions, pressure);
        group.throughput(Throughput::Elements(instructions.into()));
        for algorithm in Algorithm::built_in() {
            group.bench_function(BenchmarkId::new(algorithm.name(), label), |bencher| {
                bencher.iter(|| {
                    algorithm.allocate(&function, &machine, None).expect("13 registers are enough")
                });
            });
        }
    }
}

fn speed(criterion: &mut Criterion) {
    measure(criterion, "instructions", &[1000, 10_000, 100_000].map(|size| (size, size, 16)));
    measure(criterion, "pressure", &[8, 16, 32, 64].map(|pressure| (pressure, 2000, pressure)));
}

criterion_group!(benches, speed);
criterion_main!(benches);
