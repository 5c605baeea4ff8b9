//! Each default check has a program that draws it and a neighbour that does not.

use cpu0_isa::{Cpu, Endian};
use cpu0_machine::{Config, Image};

use crate::support::{assemble, run, run_image, run_with, small};

#[test]
fn each_finding_has_its_place_and_spares_its_neighbour() {
    for (faulty, expected, correct) in [
        ("nop; .word 0xfe000000", "fault illegal-instruction 4", "jmp 4; .word 0xfe000000"),
        ("jsub 4; jmp 0", "fault branch-in-delay-slot 4", "jmp 0; jmp 0"),
        (
            "ori $2, $0, 0x7ffd; ld $3, 0($2)",
            "fault bad-address 4",
            "ori $2, $0, 0x7ffc; ld $3, 0($2)",
        ),
        ("lui $2, 0xff00; lb $3, 0($2)", "fault bad-address 4", "lui $2, 0xff00; sb $3, 0($2)"),
        ("lui $2, 1; jr $2; nop", "fault bad-address 4", "ori $2, $0, 12; jr $2; nop"),
        ("lb $2, 255($0)", "fault null-access 0", "lb $2, 256($0)"),
        ("nop; jalr $2; nop", "fault null-access 4", "ori $2, $0, 12; jalr $2; nop"),
        ("divu $2, $3", "fault divide-by-zero 0", "divu $2, $lr"),
        (
            "ori $sp, $0, 0x1108; addiu $sp, $sp, -16",
            "fault stack-overflow 4",
            "ori $sp, $0, 0x1108; addiu $sp, $sp, -8",
        ),
        (
            "lui $2, 0x10; subu $sp, $sp, $2",
            "fault stack-overflow 4",
            "lui $sp, 0; ori $sp, $sp, 0x7000",
        ),
        (
            "ori $2, $0, 0x7ff8; st $2, 0x10fc($0); addiu $sp, $sp, -8",
            "fault stack-overflow 8",
            "addiu $sp, $sp, -8",
        ),
        (
            "ori $3, $0, 0x7000; subu $2, $sp, $3; addu $sp, $0, $2",
            "fault stack-overflow 8",
            "addu $3, $sp, $0; ori $2, $0, 0x1080; addu $sp, $0, $2; addu $sp, $3, $0",
        ),
        ("nop; ret $lr; nop", "fault wild-halt 4", "nop"),
        ("lh $2, 0x1001($0)", "warning misaligned 0", "lh $2, 0x1002($0)"),
        ("sltiu $2, $3, 0x8000", "warning sltiu-immediate 0", "sltiu $2, $3, 0x7fff"),
        ("ori $sw, $0, 0x20", "warning status-word-clobber 0", "ori $sw, $0, 0x1f"),
        ("ori $sw, $sw, 0x6200", "warning status-word-clobber 0", "ori $sw, $sw, 0x6000"),
    ] {
        assert_eq!(run(faulty).findings(), expected, "{faulty}");
        assert_eq!(run(correct).findings(), "", "{correct}");
    }
}

#[test]
fn code_is_read_only_in_an_executable_but_not_in_a_hex_image() {
    let text = format!("st $0, 256($0); {}ret $lr; nop", "nop; ".repeat(70));
    assert_eq!(run(&text).findings(), "fault read-only-write 0");
    assert_eq!(
        run_image(Image::from_words(&assemble(&text), Endian::Big), &small()).findings(),
        ""
    );
}

#[test]
fn the_first_cpu_lacks_six_instructions() {
    let first = Config { cpu: Some(Cpu::Cpu032I), ..small() };
    assert_eq!(run_with("nop; slt $2, $3, $4", &first).findings(), "fault wrong-cpu 4");
    assert_eq!(run_with("cmp $sw, $3, $4", &first).findings(), "");
}

#[test]
fn a_warning_comes_once_or_is_fatal_or_is_off() {
    let text = "ori $4, $0, 500; addiu $4, $4, -1; bne $4, $0, -8; st $4, 0x1001($0)";
    assert_eq!(run(text).findings(), "warning misaligned 12");
    assert_eq!(
        run_with(text, &Config { strict: true, ..small() }).findings(),
        "fault misaligned 12"
    );
    assert_eq!(run_with(text, &Config { checks: false, ..small() }).findings(), "");
}
