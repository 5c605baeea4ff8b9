//! Each pseudo-instruction computes what Rust does, on both CPUs and however its operands overlap.

use crate::{HALT, assemble, link_objects, status, text_of};
use cpu0_elf::{AssemblerOptions, assemble_text};
use cpu0_isa::Cpu;
use itertools::iproduct;

const VALUES: [i32; 10] = [0, 1, -1, 7, 0x7fff, 0x8000, -0x8000, 0x12345, i32::MIN, i32::MAX];

type Relation = fn(i32, i32) -> bool;
const RELATIONS: [(&str, Relation); 10] = [
    ("eq", |a, b| a == b),
    ("ne", |a, b| a != b),
    ("lt", |a, b| a < b),
    ("le", |a, b| a <= b),
    ("gt", |a, b| a > b),
    ("ge", |a, b| a >= b),
    ("ltu", |a, b| (a as u32) < b as u32),
    ("leu", |a, b| a as u32 <= b as u32),
    ("gtu", |a, b| a as u32 > b as u32),
    ("geu", |a, b| a as u32 >= b as u32),
];

/// Runs code that must leave the expected value in `result`, for each case on each of the CPUs.
/// `$4` and `$5` start as the two values, and `B` in the code is the second.
fn check(cpus: &[Cpu], code: &str, result: &str, expected: impl Fn(i32, i32) -> Option<i32>) {
    let cases = iproduct!(VALUES, VALUES).filter_map(|(a, b)| Some((a, b, expected(a, b)?)));
    let case = |(a, b, value): (i32, i32, i32)| {
        let code = code.replace('B', &b.to_string());
        format!(
            "li $4, {a}; li $5, {b}; {code}; li $7, {value}; cmp {result}, $7; jne wrong; nop\n"
        )
    };
    let source =
        String::from_iter(cases.map(case)) + &format!("li $2, 0; {HALT}; wrong: li $2, 1; {HALT}");
    for &cpu in cpus {
        let options = AssemblerOptions { cpu, ..AssemblerOptions::default() };
        let object = assemble_text("test.s", source.as_bytes(), &options);
        let object = object.unwrap_or_else(|errors| panic!("{code}: {}", text_of(&errors)));
        assert_eq!(status(&link_objects([object]).unwrap()), 0, "{code} on {cpu}");
    }
}

const BOTH: &[Cpu] = &[Cpu::Cpu032I, Cpu::Cpu032II];

fn check_operation(cpus: &[Cpu], name: &str, expected: impl Fn(i32, i32) -> Option<i32>) {
    for (result, operands) in [("$3", "$4, B"), ("$4", "$4, B"), ("$4", "B"), ("$5", "$4, $5")] {
        check(cpus, &format!("{name} {result}, {operands}"), result, &expected);
    }
}

#[test]
fn branches_and_sets_follow_their_relation() {
    for (name, holds) in RELATIONS {
        // The slot runs either way, and after the comparison.
        let branch =
            |test: &str| format!("li $3, 0; {test}, 1f; li $4, 2; li $3, -1; 1: addu $3, $3, $4");
        let outcome = |a, b| Some(1 + i32::from(holds(a, b)));
        let cpus_of = |is_real| if is_real { &BOTH[1..] } else { BOTH };
        check(BOTH, &branch(&format!("b{name} $4, B")), "$3", outcome);
        check(
            cpus_of(matches!(name, "eq" | "ne")),
            &branch(&format!("b{name} $4, $5")),
            "$3",
            outcome,
        );
        check(BOTH, &branch(&format!("b{name}z $4")), "$3", |a, _| outcome(a, 0));
        let cpus = cpus_of(name.starts_with("lt"));
        check_operation(cpus, &format!("s{name}"), |a, b| Some(holds(a, b).into()));
    }
}

#[test]
fn reorder_gives_the_first_cpu_the_comparisons_of_the_second() {
    let check = |code: &str, holds: Relation| {
        let code = format!(".set reorder; {code}; .set noreorder");
        check(&BOTH[..1], &code, "$3", |a, b| Some(holds(a, b).into()));
    };
    check("li $3, 1; beq $4, $5, 1f; li $3, 0; 1:", |a, b| a == b);
    check("li $3, 1; bne $4, $5, 1f; li $3, 0; 1:", |a, b| a != b);
    check("slt $3, $4, $5", |a, b| a < b);
    check("slti $3, $4, B", |a, b| a < b);
    check("sltu $3, $4, $5", |a, b| (a as u32) < b as u32);
    check("sltiu $3, $4, B", |a, b| (a as u32) < b as u32);
}

#[test]
fn a_word_is_reached_by_its_label_wherever_it_lies() {
    let source = format!(
        "li $2, 40; sw $2, far; li $3, 4; lw $3, far($3); lw $4, far; la $5, far; addu $2, $3, $4; {HALT}
         .data; .space 0x18000; far: .word 0, 2"
    );
    assert_eq!(status(&link_objects([assemble(&source)]).unwrap()), 42);
}

#[test]
fn arithmetic_takes_any_number() {
    check_operation(BOTH, "addu", |a, b| Some(a.wrapping_add(b)));
    check_operation(BOTH, "addi", |a, b| Some(a.wrapping_add(b)));
    check_operation(BOTH, "subu", |a, b| Some(a.wrapping_sub(b)));
    check_operation(BOTH, "mul", |a, b| Some(a.wrapping_mul(b)));
    check_operation(BOTH, "and", |a, b| Some(a & b));
    check_operation(BOTH, "or", |a, b| Some(a | b));
    check_operation(BOTH, "xor", |a, b| Some(a ^ b));
    check_operation(BOTH, "nor", |a, b| Some(!(a | b)));
    check_operation(BOTH, "rem", i32::checked_rem);
    check_operation(BOTH, "remu", |a, b| Some((a as u32).checked_rem(b as u32)? as i32));
    check(BOTH, "div $4, $4, B", "$4", i32::checked_div);
    check(BOTH, "divu $5, $4, $5", "$5", |a, b| Some((a as u32).checked_div(b as u32)? as i32));
    check(BOTH, "abs $4, $4", "$4", |a, _| Some(a.wrapping_abs()));
}
