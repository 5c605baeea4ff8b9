//! The corners that the Verilog core's vectors leave out, from the machine's definition.

use cpu0_isa::{Endian, Opcodes, status};
use cpu0_machine::{Config, Image, Limit, Limits, Stop};
use cpu0_timing::Cause;

use crate::support::{assemble, run, run_image, run_with, small};

#[test]
fn results_in_the_corners() {
    for (text, expected) in [
        ("ori $3, $0, 1; addiu $4, $0, -1; rolv $2, $3, $4", 0),
        ("ori $3, $0, 1; ori $4, $0, 33; rorv $2, $3, $4", 0x8000_0000),
        ("ori $3, $0, 1; ori $4, $0, 32; shlv $2, $3, $4", 0),
        ("lui $3, 0x8000; ori $4, $0, 32; srav $2, $3, $4", u32::MAX),
        ("lui $3, 1; sltiu $2, $3, 0xffff", 0),
        ("lui $3, 0x8000; addiu $4, $0, -1; div $3, $4; mflo $2", 0x8000_0000),
        ("lui $3, 0x8000; addiu $4, $0, -1; mthi $4; div $3, $4; mfhi $2", 0),
        ("addiu $3, $0, -7; ori $4, $0, 2; div $3, $4; mfhi $2", u32::MAX),
        ("ori $3, $0, 9; sc $3, 0x1000($0); ll $2, 0x1000($0); sync; addu $2, $2, $3", 10),
        ("ld $0, 0x10fc($0); addu $2, $0, $0", 0),
        ("nop; mfc0 $2, $pc", 8),
        ("jsub 8; mfc0 $2, $pc; nop", 12),
        ("ori $3, $0, 12; mtc0 $pc, $3; ori $2, $0, 1; ori $2, $2, 2", 2),
        ("bal 4; nop; addu $2, $lr, $0", 4),
        ("ori $lr, $0, 16; jalr $lr; addu $2, $lr, $0; ori $2, $0, 1", 12),
        ("ld $2, 0x2000($0)", u32::MAX),
    ] {
        let ran = run(text);
        assert_eq!((ran.register(2), ran.stop), (expected, Stop::Exit(expected as u8)), "{text}");
    }
}

#[test]
fn add_and_sub_note_an_overflow() {
    let raised = status::INTERRUPT_REQUESTED | status::SOFTWARE_REQUEST;
    let overflowed = run("lui $3, 0x4000; add $2, $3, $3");
    assert_eq!(overflowed.register(15), status::RESET | raised | status::OVERFLOW);
    let recovered = run("lui $3, 0x8000; sub $2, $0, $3; sub $2, $3, $3");
    assert_eq!(recovered.register(15), status::RESET | raised);
}

#[test]
fn an_interrupt_waits_for_the_delay_slot() {
    let text = "jmp 16; nop; mfc0 $2, $epc; jmp 24; nop; \
                ori $3, $0, 40; beq $0, $0, 8; ori $sw, $sw, 0x6200; nop; nop";
    assert_eq!(run_with(text, &Config { interrupts: true, ..small() }).register(2), 36);
}

#[test]
fn without_delay_slots_a_jump_takes_effect_at_once() {
    let ran = run_with(
        "jsub 4; ori $2, $0, 1; addu $3, $lr, $0",
        &Config { delay_slots: false, ..small() },
    );
    assert_eq!((ran.register(2), ran.register(3)), (0, 4));
}

#[test]
fn the_old_core_has_its_own_compare_and_console() {
    let text =
        "lui $3, 0x8000; ori $4, $0, 65; .word 0x10f34000; lui $5, 8; sb $4, 0($5); ret $lr; nop";
    let image = || Image::from_words(&assemble(text), Endian::Big);
    let ran = run_image(image(), &Config { opcodes: Opcodes::Legacy, ..Config::default() });
    assert_eq!((ran.register(15) & status::NEGATIVE, &ran.host.output[..]), (0, &b"A"[..]));
    let refused = run_image(image(), &small());
    assert!(refused.machine.findings()[0].message.contains("--opcodes=legacy"));
}

#[test]
fn stalls_as_the_definition_gives_them() {
    for (text, cause, cycles) in [
        ("ld $2, 0x1000($0); addu $3, $2, $2", Cause::LoadUse, 1),
        ("ld $2, 0x1000($0); movz $2, $3, $4", Cause::LoadUse, 1),
        ("ld $2, 0x1000($0); nop; addu $3, $2, $2", Cause::LoadUse, 0),
        ("mul $2, $3, $4; addu $5, $2, $0", Cause::Multiply, 16),
        ("mul $2, $3, $4; ori $2, $0, 1", Cause::Multiply, 16),
        ("mul $2, $3, $4; nop; mult $5, $5", Cause::Multiply, 15),
        ("ori $4, $0, 1; div $3, $4; mthi $3", Cause::Divide, 37),
        ("jmp 0; bal 0; jsub 4; nop", Cause::Jump, 2),
        ("ori $3, $0, 8; mtc0 $pc, $3", Cause::Jump, 1),
    ] {
        let machine = run(text).machine;
        assert_eq!(machine.timing().stalls()[cause], cycles, "{text}");
        assert_eq!(machine.cycles(), machine.instructions() + 4 + cycles, "{text}");
    }
}

#[test]
fn a_hot_loop_sees_its_own_code_change() {
    // Each of 3 rounds adds the immediate of the `addiu` at 8 a thousand times, then raises it.
    let text = "ori $5, $0, 3; ori $4, $0, 1000; addiu $2, $2, 1; addiu $4, $4, -1; bne $4, $0, -12; nop; \
                lbu $3, 11($0); addiu $3, $3, 1; addiu $5, $5, -1; bne $5, $0, -36; sb $3, 11($0); ret $lr; nop";
    assert_eq!(
        run_image(Image::from_words(&assemble(text), Endian::Big), &small()).register(2),
        6000
    );
}

#[test]
fn limits_are_exact() {
    let spin = |limits| run_with("nop; addiu $2, $2, 1; jmp -8", &Config { limits, ..small() });
    let counted = spin(Limits { instructions: 3_000_001, ..Limits::default() });
    assert_eq!((counted.stop, counted.register(2)), (Stop::Limit(Limit::Instructions), 1_500_000));
    let timed = spin(Limits { cycles: 3_000_004, ..Limits::default() });
    assert_eq!((timed.stop, timed.machine.cycles()), (Stop::Limit(Limit::Cycles), 3_000_004));
    let just_enough = Config { limits: Limits { instructions: 4, ..Limits::default() }, ..small() };
    assert_eq!(run_with("nop", &just_enough).stop, Stop::Exit(0));
}
