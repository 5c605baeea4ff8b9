//! The pipeline without interlocks, against the rule of the lecture: an instruction sees the writes
//! of those that are far enough ahead of it, and no others.

use cpu0_machine::{Config, Model, Stop};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::support::{DATA, Ran, run_with, small};

/// The kind of an instruction, its three registers and a small number.
type Choice = (i32, usize, usize, usize, usize);

/// Runs `body`, with `$10` pointing at the data.
fn run(body: &str, forwarding: bool) -> Ran {
    let mut model = Model::preset("no-interlocks").unwrap();
    model.pipeline.forwarding = forwarding;
    let text = format!("ori $10, $0, {DATA}; nop; nop; {body}");
    let mut config = Config { model, ..small() };
    config.limits.instructions = text.split(';').count() as u64;
    run_with(&text, &config)
}

#[test]
fn random_programs_compute_what_the_rule_says() {
    let program =
        proptest::collection::vec((0..4, 1..5usize, 1..5usize, 1..5usize, 0..4usize), 1..30);
    let config = ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let check = |(program, forwarding): (Vec<Choice>, bool)| {
        // Each write has its register, its value and the number of the first instruction to see it.
        let (mut writes, mut memory, mut lines) =
            (Vec::<(usize, u32, usize)>::new(), [0; 4], Vec::new());
        let read = |writes: &[(usize, u32, usize)], register, now| {
            writes.iter().rfind(|it| it.0 == register && it.2 <= now).map_or(0, |it| it.1)
        };
        for (now, (kind, a, b, c, small)) in program.into_iter().enumerate() {
            let [in_a, in_b, in_c] = [a, b, c].map(|register| read(&writes, register, now));
            let (line, result) = match kind {
                0 => (format!("addiu ${a}, ${b}, {}", small + 1), Some(in_b + small as u32 + 1)),
                1 => (format!("addu ${a}, ${b}, ${c}"), Some(in_b.wrapping_add(in_c))),
                2 => (format!("ld ${a}, {}($10)", 4 * small), Some(memory[small])),
                _ => {
                    memory[small] = in_a;
                    (format!("st ${a}, {}($10)", 4 * small), None)
                }
            };
            let distance = if forwarding { 1 + usize::from(kind == 2) } else { 3 };
            writes.extend(result.map(|value| (a, value, now + distance)));
            lines.push(line);
        }
        let ran = run(&lines.join("; "), forwarding);
        for register in 1..5 {
            prop_assert_eq!(ran.register(register as u8), read(&writes, register, usize::MAX));
        }
        prop_assert_eq!(
            [0, 4, 8, 12].map(|at| ran.machine.memory().word(DATA + at).unwrap()),
            memory
        );
        prop_assert_eq!(ran.machine.cycles(), ran.machine.instructions() + 4);
        Ok(())
    };
    TestRunner::new(config).run(&(program, any::<bool>()), check).unwrap();
}

#[test]
fn a_branch_tests_the_old_value_and_is_told_so() {
    let ran = run("addiu $2, $0, 1; beq $2, $0, 8; nop; addiu $3, $0, 7; nop", false);
    assert_eq!((ran.register(2), ran.register(3)), (1, 0));
    assert!(ran.findings().starts_with("warning stale-value 16"), "{}", ran.findings());
}

#[test]
fn the_multiplier_is_still_waited_for() {
    let ran = run("addiu $2, $0, 6; nop; nop; mul $3, $2, $2; addu $4, $3, $0", false);
    assert_eq!((ran.register(4), ran.findings()), (36, String::new()));
}

#[test]
fn a_fault_leaves_the_latest_values() {
    let ran = run("addiu $2, $0, 6; div $2, $2", false);
    assert_eq!((ran.stop, ran.register(2)), (Stop::Fault, 6));
}
