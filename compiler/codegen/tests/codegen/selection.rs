//! The textbook cases, and other shapes of code that are promised.

use cpu0_codegen::{Goal, Options};
use cpu0_isa::Cpu;

use crate::support::{CPUS, assert_as_interpreted, code_of, compile, fast, mnemonics, options};

fn function(body: &str) -> String {
    format!("define i32 @f(i32 %a, i32 %b) {{\nentry:\n{body}\n}}\n")
}

fn count(text: &str, options: &Options, mnemonic: &str) -> usize {
    mnemonics(text, options).split(' ').filter(|&word| word == mnemonic).count()
}

#[test]
fn a_select_has_no_branch() {
    let text = function("%z = cmp ne i32 %a, 0\n%c = select i32 %z, 1, 3\nret i32 %c");
    for cpu in CPUS {
        let code = mnemonics(&text, &options(Goal::Pipeline, cpu));
        assert!(
            ["addiu addiu ret movn", "addiu addiu ret movz"].contains(&code.as_str()),
            "{code}"
        );
    }
}

#[test]
fn multiplication_by_a_constant_is_costed() {
    let times = |factor: i32| function(&format!("%c = mul i32 %a, {factor}\nret i32 %c"));
    assert_eq!(code_of("f", &times(8), &fast()), ["ret $lr", "shl $2, $4, 3"]);
    assert_eq!(mnemonics(&times(45), &fast()), "shl subu shl ret addu");
    assert_eq!(count(&times(0x5bd1_e995), &fast(), "mul"), 1);
    assert_eq!(mnemonics(&times(45), &options(Goal::Size, Cpu::Cpu032II)), "addiu ret mul");
}

#[test]
fn every_small_factor_and_the_extremes_multiply_rightly() {
    let factors = (-130..1100).chain([i32::MIN, i32::MAX, 1_664_525, 16_777_619, 0x0101_0101]);
    let mut body = String::from("%x0 = add i32 0, 0x1234567\n");
    let mut last = 0;
    for (n, factor) in factors.enumerate() {
        last = n + 1;
        body += &format!(
            "%p{n} = mul i32 %x{n}, {factor}\n%q{n} = rotl i32 %x{n}, 7\n%x{last} = add i32 %p{n}, %q{n}\n"
        );
    }
    assert_as_interpreted(&format!(
        "define i32 @main() {{\nentry:\njump loop\nloop:\n{body}%again = cmp eq i32 %x0, 0\nbr %again, loop, done\ndone:\nret i32 %x{last}\n}}"
    ));
}

#[test]
fn one_instruction_gives_both_results() {
    let both = |first, second| {
        function(&format!(
            "%x = {first} i32 %a, %b\n%y = {second} i32 %a, %b\n%c = xor i32 %x, %y\nret i32 %c"
        ))
    };
    assert_eq!(mnemonics(&both("sdiv", "srem"), &fast()), "div mflo mfhi ret xor");
    assert_eq!(mnemonics(&both("mul", "umulh"), &fast()), "multu mflo mfhi ret xor");
}

#[test]
fn a_comparison_is_fused_with_its_branch() {
    let text =
        function("%c = cmp slt i32 %a, 10\nbr %c, yes, no\nyes:\nret i32 %a\nno:\nret i32 %b");
    assert!(mnemonics(&text, &fast()).starts_with("slti b"));
    assert!(mnemonics(&text, &options(Goal::Pipeline, Cpu::Cpu032I)).starts_with("addiu cmp j"));
}

#[test]
fn sltiu_never_has_bit_15_set() {
    let below = |limit: u32| {
        function(&format!("%c = cmp ult i32 %a, {limit}\n%w = zext i1 %c to i32\nret i32 %w"))
    };
    assert_eq!(count(&below(0x7fff), &fast(), "sltiu"), 1);
    for limit in [0x8000, 0xffff, 0xffff_8000, 0xffff_fffe] {
        assert_eq!(count(&below(limit), &fast(), "sltiu"), 0);
    }
}

#[test]
fn a_load_extends_as_its_user_wants() {
    for (cast, load) in [("sext", "lb"), ("zext", "lbu")] {
        let text = function(&format!(
            "%p = bitcast i32 %a to ptr\n%x = load i8 %p\n%c = {cast} i8 %x to i32\nret i32 %c"
        ));
        assert_eq!(mnemonics(&text, &fast()), format!("ret {load}"));
    }
}

#[test]
fn a_global_takes_two_instructions_or_one_if_near() {
    let text =
        format!("global @g size 4 align 4 = {{}}\n{}", function("%c = load i32 @g\nret i32 %c"));
    assert_eq!(mnemonics(&text, &fast()), "lui ret ld");
    let near = Options { near: ["g".to_string()].into(), ..fast() };
    assert_eq!(code_of("f", &text, &near), ["ret $lr", "ld $2, %near(g)($zero)"]);
}

#[test]
fn only_a_dense_switch_gets_a_table() {
    let tables = |step: usize| {
        let cases: Vec<_> = (0..8).map(|n| format!("{}: c{n}", n * step)).collect();
        let arms: String = (0..8).map(|n| format!("c{n}:\nret i32 {n}\n")).collect();
        let text = function(&format!(
            "switch i32 %a, other [{}]\n{arms}other:\nret i32 %b",
            cases.join(", ")
        ));
        compile(&text, &fast()).statistics.jump_tables
    };
    assert_eq!((tables(1), tables(1000)), (1, 0));
}

#[test]
fn a_constant_leaves_its_loop() {
    let text = function(
        "jump loop\nloop:\n%x = phi i32 [%a, entry], [%y, loop]\n%r = rotl i32 %x, 1\n%y = xor i32 %r, 0x12345678
        %more = cmp ne i32 %y, %b\nbr %more, loop, done\ndone:\nret i32 %y",
    );
    assert!(mnemonics(&text, &fast()).contains("ori rol xor"));
    assert_eq!(compile(&text, &fast()).statistics.hoisted_constants, 1);
}

#[test]
fn phis_that_exchange_values_do_so_at_once() {
    assert_as_interpreted(
        "define i32 @main() {\nentry:\njump loop\nloop:
        %a = phi i32 [1, entry], [%b, loop]\n%b = phi i32 [2, entry], [%c, loop]\n%c = phi i32 [3, entry], [%a, loop]
        %more = cmp ne i32 %a, 3\nbr %more, loop, done
        done:\n%tens = mul i32 %b, 10\n%sum = add i32 %tens, %c\nret i32 %sum\n}",
    );
}

#[test]
fn the_machine_ir_shows_both_stages() {
    let listing = compile(
        &function("%c = sub i32 %a, %b\nret i32 %c"),
        &Options { listings: true, ..fast() },
    )
    .machine_ir();
    for line in [
        "entry defines(v0 in $4, v1 in $5)",
        "v2 = subu v0, v1",
        "$2 = subu $4, $5  ; in the delay slot",
    ] {
        assert!(listing.contains(line), "{listing}");
    }
}

#[test]
fn what_is_not_legal_is_refused() {
    let module = crate::support::module(
        "define i64 @f(i64 %a) {\nentry:\n%c = add i64 %a, %a\nret i64 %c\n}",
    );
    assert!(cpu0_codegen::compile(&module, &fast()).unwrap_err().message.contains("not legalised"));
}
