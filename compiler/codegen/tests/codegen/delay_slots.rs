//! What may go into a delay slot, and what may not.

use cpu0_codegen::{Goal, Options};
use cpu0_isa::Cpu;

use crate::support::{code_of, compile, fast, mnemonics, options};

/// The instruction after the first one that starts with one of `transfers`.
fn slot(text: &str, transfers: &[&str]) -> String {
    let code = code_of("f", text, &fast());
    let position = code.iter().position(|line| transfers.iter().any(|name| line.starts_with(name)));
    code[position.unwrap_or_else(|| panic!("{code:?}")) + 1].clone()
}

/// A function whose two ways each start with an instruction that uses `%p`.
fn guarded(first: &str) -> String {
    format!(
        "define i32 @f(ptr %p, i32 %n) {{\nentry:\n%null = cmp eq i32 %n, 0\nbr %null, no, yes
        yes:\n{}\nno:\n{}\n}}",
        first.replace('#', "1"),
        first.replace('#', "2")
    )
}

#[test]
fn a_store_passes_the_step_of_its_pointer() {
    let text = "define void @f(ptr %p, ptr %end) {\nentry:\njump loop\nloop:\n%at = phi ptr [%p, entry], [%next, loop]
        store i32 0, %at\n%next = ptradd %at, 4\n%more = cmp ne ptr %next, %end\nbr %more, loop, done\ndone:\nret void\n}";
    assert_eq!(slot(text, &["bne"]), "st $zero, -4($4)");
}

#[test]
fn what_can_fault_or_be_seen_stays_behind_its_guard() {
    for first in [
        "%q# = ptradd %p, #00\n%x# = load i32 %q#\nret i32 %x#",
        "%q# = ptradd %p, #00\nstore i32 0, %q#\nret i32 %n",
        "%i# = bitcast ptr %p to i32\n%x# = udiv i32 %i#, %n\nret i32 %x#",
    ] {
        let filler = slot(&guarded(first), &["beq", "bne"]);
        assert!(!["ld", "st", "div"].iter().any(|name| filler.starts_with(name)), "{filler}");
    }
}

#[test]
fn a_harmless_instruction_of_a_successor_is_taken() {
    let filler =
        slot(&guarded("%x# = xor i32 %n, #\n%y# = shl i32 %x#, #\nret i32 %y#"), &["beq", "bne"]);
    assert!(filler.starts_with("xori"), "{filler}");
}

#[test]
fn the_link_register_is_saved_before_the_call_writes_it() {
    let text = "declare i32 @g()\ndefine i32 @f() {\nentry:\n%x = call i32 @g()\n%y = add i32 %x, 1\nret i32 %y\n}";
    assert_eq!(mnemonics(text, &fast()), "addiu st bal ld addiu ret addiu");
    assert_eq!(
        mnemonics(text, &options(Goal::Plain, Cpu::Cpu032II)),
        "addiu st jsub nop addiu ld addiu ret nop"
    );
}

#[test]
fn an_argument_is_set_in_the_slot_of_its_call() {
    let text = "declare void @g(i32)\ndefine i32 @f() {\nentry:\ncall void @g(i32 7)\nret i32 0\n}";
    assert_eq!(slot(text, &["jsub"]), "addiu $4, $zero, 7");
}

#[test]
fn slots_are_counted_and_can_be_left_empty() {
    let text = "define i32 @f() {\nentry:\nret i32 1\n}";
    let counts = |options: &Options| {
        let statistics = compile(text, options).statistics;
        (statistics.filled_delay_slots, statistics.empty_delay_slots)
    };
    assert_eq!(counts(&fast()), (1, 0));
    assert_eq!(counts(&Options { empty_delay_slots: true, ..fast() }), (0, 1));
}
