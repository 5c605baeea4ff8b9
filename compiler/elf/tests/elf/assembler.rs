//! What assembly text means, and what is said about faulty text.

use crate::{HALT, assemble, image, link_objects, status, text_of, try_assemble, try_link};
use cpu0_elf::{AssemblerOptions, assemble_text, text_size_bound};
use cpu0_isa::{Cpu, Endian, Opcodes};

#[test]
fn every_line_encodes_as_llvm_has_it() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testsuite/vectors/encodings.tsv");
    let table = std::fs::read_to_string(path).unwrap();
    assert!(table.lines().count() > 200);
    for (words, source) in table.lines().map(|line| line.split_once('\t').unwrap()) {
        for endian in [Endian::Big, Endian::Little] {
            let expected: Vec<_> = words
                .split(' ')
                .flat_map(|word| endian.word_bytes(u32::from_str_radix(word, 16).unwrap()))
                .collect();
            let options = AssemblerOptions { endian, ..AssemblerOptions::default() };
            let object = assemble_text("test.s", source.as_bytes(), &options).unwrap();
            assert_eq!(link_objects([object]).unwrap().image(), expected, "{source}");
        }
    }
}

#[test]
fn different_spellings_give_the_same_bytes() {
    for (source, plain) in [
        ("\u{feff}NOP\r\n\tADDU $V0,$A0 , $5 # c\r\n.WORD 1", "nop\naddu $2, $4, $5\n.4byte 1\n"),
        ("\u{a0}mfhi\u{a0}$2; .ascii \"\u{a0}\"", "mfhi $2; .byte 0xc2, 0xa0"),
        ("nop /* a\nb */ nop // c\rnop; nop", "nop\nnop\nnop\nnop"),
        (
            "ld $2, ($3); ld $2, 8; st $2, (1+1)*4($sp)",
            "ld $2, 0($3); ld $2, 8($zero); st $2, 8($sp)",
        ),
        ("cmp $2, $3; jeq 8; ret", "cmp $sw, $2, $3; jeq $sw, 8; jr $lr"),
        (
            "neg $2, $3; not $2, $3; beqz $2, 4; b 0",
            "subu $2, $0, $3; nor $2, $3, $0; beq $2, $0, 4; jmp 0",
        ),
        ("sltiu $2, $3, -1; addiu $2, $3, 0xffffffff", "sltiu $2, $3, 65535; addiu $2, $3, -1"),
        (
            "la $2, 7; la $2, 0x8000; li $2, x; x = 5",
            "addiu $2,$0,7; lui $2,0; ori $2,$2,0x8000; lui $2,0; ori $2,$2,5",
        ),
        ("lui $2, %hi_adj(0x18000); ld $2, %lo(0x18000)($2)", "lui $2, 2; ld $2, -32768($2)"),
        ("1: jmp 1f; jmp 1b; 1: jmp 1b; jmp .", "jmp 4; jmp -8; jmp -4; jmp -4"),
        (
            ".byte 1+2*3, 1|2+4, -7/2, 1<<3, ~0, !5, 2>1, 010, 0b11, 'a', '#', ';', '\\n'",
            ".byte 7,7,-3,8,255,0,255,8,3,97,35,59,10",
        ),
        (".ascii \"a#;\\\"\\101\\x42\"; .asciz \"\"", ".byte 97,35,59,34,65,66,0"),
        (
            ".half 0x102; .quad -2; .float 1.5; .double -2",
            ".byte 1,2,0,0; .word 0,-1,-2,0x3fc00000,0,0xc0000000,0",
        ),
        (".uleb128 300; .sleb128 -129", ".byte 0xac,2,0xff,0x7e"),
        (
            ".byte 1; .align 2; .byte 2; .balign 2,9; .space 2,3; .fill 2,2,4; .org 14",
            ".byte 1,0,0,0,2,9,3,3,0,4,0,4,0,0",
        ),
        ("a: .word b - a, size; b: size = (b - a) / 4", ".word 8, 2"),
        ("n = 1; .byte n; n = n + 1; .byte n; .set n, n * 4; .byte n", ".byte 1, 2, 8"),
        (".byte 1; .pushsection .x; .byte 2; .popsection; .data; .previous; .byte 3", ".byte 1, 3"),
        (
            ".rept 2; .rept 2; .byte 1; .endr; .byte 2; .endr; .rept 0; junk; .endr",
            ".byte 1,1,2,1,1,2",
        ),
        (
            ".irp r, $2, $3; mfhi \\r; .endr; .irpc d, 12; .byte \\d; .endr",
            "mfhi $2; mfhi $3; .byte 1, 2",
        ),
        (
            ".if 0; junk; .if 1; .else; .endif; .elseif 2; .byte 1; .else; .byte 2; .endif",
            ".byte 1",
        ),
        (
            "a: .ifdef a; .byte 1; .endif; .ifndef b; .byte 2; .endif; .ifc x,y; .byte 3; .endif",
            ".byte 1, 2",
        ),
        (
            ".macro m a, b=2; .byte \\a, \\b; .endm; m 1; M 3 4; m b=5, a=6; m 1 + 1, (2 + 1)",
            ".byte 1,2,3,4,6,5,2,3",
        ),
        (".macro m rest:vararg; l\\@: .byte \\rest; .endm; m 1, 2; m 3", ".byte 1, 2, 3"),
        (
            ".macro down n; .ifeq \\n; .exitm; .endif; .byte \\n; down \\n-1; .endm; down 3",
            ".byte 3, 2, 1",
        ),
        (
            "lw $2, 4($3); sw $ra, ($sp); j 8; jal 8; j $ra; jal $6; sll $2, $3, 1; srl $2, $3, $4",
            "ld $2, 4($3); st $lr, ($sp); jmp 8; jsub 8; ret; jalr $6; shl $2, $3, 1; shrv $2, $3, $4",
        ),
        (
            "addi $2, 1; sub $2, $3, 4; and $2, $3, 7; la $2, 4($sp); cmp $sw, $2, 5",
            "addiu $2,$2,1; addiu $2,$3,-4; andi $2,$3,7; addiu $2,$sp,4; li $1,5; cmp $2,$1",
        ),
        (".byte 7:3, 1:0, 2; .float 1:2", ".byte 7,7,7,2; .float 1, 1"),
        (
            ".eqv N 1+2; .eqv R, $2; .eqv S \"R\"; .eqv CLEAR move R, $0; li R, N*2; CLEAR; .ascii S",
            "li $2, 6; move $2, $0; .ascii \"R\"",
        ),
        (
            ".macro m(%n, %s); a: jmp a; .ascii %s, \"\\n\"; .byte 5%2, %n; .end_macro; m(1, \",\"); m 2, \"b\"",
            "jmp .; .ascii \",\\n\"; .byte 1, 1; jmp .; .ascii \"b\\n\"; .byte 1, 2",
        ),
        (".byte -1 >> 60, 1 >> 64", ".byte 15, 0"),
        ("lui $2, %hi(0x18000); ld $2, %lo(0x18004)($2)", "lui $2, 2; ld $2, -32764($2)"),
        (
            ".set reorder; jsub 1f; .set push; .set noreorder; ret; 1: jmp 0; .set pop; jeq 0; jmp 0",
            "jsub 8; nop; ret; jmp 0; jeq 0; nop; jmp 0",
        ),
        (
            "a: .byte 1; b: .half b - a; .byte 2; c: .align 2; .byte c - a",
            ".byte 1,0,0,2,2,0,0,0,8",
        ),
        (".byte 1; .2byte 2; .align 0; .word 3; .balign 4,9,0", ".byte 1,0,2,0,0,0,3,9"),
        (".byte n; m = n + 5; n = 1; n = 2; .byte n, m", ".byte 1, 2, 6"),
        ("n = b - a; n = n * 2; a: .byte n; b:", ".byte 2"),
        ("n = later + 0x100000000; .quad n; later = 1", ".word 1, 1"),
        (".fill 1, 6, 0x102; .float nan", ".byte 0,0,1,2,0,0; .word 0x7fffffff"),
        (".macro m a, b=9; .byte \\a, \\b; .endm; m 3 -1; m \"1; .byte 2\"", ".byte 2,9,1,2,9"),
        (".macro m; .byte \\@; .endm; m; .irp x,5; .byte \\x; .endr; m", ".byte 0, 5, 1"),
        (".macro m; .rept 3; .byte 1; .exitm; .endr; .byte 2; .endm; m", ".byte 1, 2"),
        (".macro load size; l\\size\\()u $2, 0($3); .endm; load b", "lbu $2, 0($3)"),
    ] {
        assert_eq!(image(source), image(plain), "{source}");
    }
}

#[test]
fn comments_and_strings_may_be_in_any_encoding() {
    let object =
        assemble_text("test.s", b"# caf\xe9\n.ascii \"\xe9\"", &AssemblerOptions::default())
            .unwrap();
    assert_eq!(link_objects([object]).unwrap().image(), [0xe9]);
}

#[test]
fn a_file_may_be_in_utf_16() {
    let units = "\u{feff}nop\r\n.ascii \"é\"".encode_utf16();
    let source = Vec::from_iter(units.flat_map(u16::to_le_bytes));
    let object = assemble_text("test.s", &source, &AssemblerOptions::default()).unwrap();
    assert_eq!(object, assemble("nop\n.ascii \"é\""));
}

#[test]
fn errors_give_the_place_and_the_cause() {
    let deep = format!(".word {}1", "(".repeat(100_000));
    let long = format!(".word 1{}", "*x".repeat(100_000));
    for (source, message) in [
        ("nop\n  mov $2, $3", "test.s:2:3: unknown instruction `mov`; did you mean `move`?"),
        (
            "movz $2, $3, 4",
            "1:14: expected a register such as `$2` or `$sp`, found `4`; the form is `movz register, register, register`",
        ),
        ("addu $2, $3, $16", "no register `$16`"),
        ("addiu $2, $3, $4", "1:15: expected a number or a label"),
        ("nop; nop nop", "1:10: expected the end of the line"),
        ("addiu $2, $3, 32768", "`addiu` takes a number from -32768 to 32767, not 32768"),
        ("shl $2, $3, n\nn = 32", "1:1: `shl` takes a number from 0 to 31"),
        ("li $2, 0x100000000", "does not fit in 32 bits"),
        (".byte 256", "does not fit in 8 bits"),
        (".half x", "an address takes 4 bytes"),
        ("a:\na:", "2:1: `a` is already defined"),
        ("jmp $BB0_1", "the label `$BB0_1` is not defined"),
        ("jmp 1f", "the label `1f` is not defined"),
        ("jmp 1b", "no label `1:` comes before"),
        (".word a - b", "`a`, which is not defined"),
        ("a: .data; b: .word a - b", "subtracted from another in its section"),
        ("a = b + 1; b = a * 2; .word a", "in terms of itself"),
        (".word 1 / 0", "division by zero"),
        (".space n\nn = 1", "expected a constant"),
        (".byte 1; nop", "multiple of 4"),
        (".bss; .byte 1", "only zeros"),
        (".ascii \"a", "no closing quote"),
        ("nop /* a", "inside a `/*` comment"),
        ("lui $2, %tp_hi(x)", "thread-local"),
        (".section .tdata,\"awT\",@progbits", "thread-local"),
        (".set noat; blt $2, 5, x", "may not take it"),
        (".eqv n 1\n.eqv n 2", "2:6: `n` is already defined"),
        (".word 0:1000000000", "produce more than"),
        (".macro m(%a)\n.end_macro\nm", "is given 0 arguments, but takes 1"),
        ("rem $2, $3, 0", "divides by zero"),
        ("sll $2, 32", "from 0 to 31"),
        (".set pop", "no `.set push`"),
        (".set mips16", "1:6: expected `name, value` or a mode"),
        (".float 1e50", "does not fit in 32 bits"),
        ("lui $2, %hi(x); ld $3, %lo(x)($2); ori $2, $2, %lo(x)", "1:1: this high half may be"),
        (".wrod 1", "unknown directive `.wrod`"),
        (".if 1\nnop", "1:1: this has no `.endif`"),
        (".macro m\nnop", "1:1: this has no `.endm`"),
        (".macro m a:req; .endm; m", "needs its argument `a`"),
        ("# 7 \"other.S\"\njunk", "other.S:7:1:"),
        (".macro m; m; .endm; m", "nested more than"),
        (".macro m a; m \\a\\a; .endm; m x", "produce more than"),
        (".rept 1000000000; nop; .endr", "produce more than"),
        (".space 2000000000", "at most 256 MiB"),
        (".bss; .space 0x80000000", "2 GiB"),
        (".align 31", "alignment"),
        (&deep, "too deep"),
        (&long, "too deep"),
    ] {
        let text = text_of(&try_assemble(source).expect_err(source));
        assert!(text.contains(message), "{source:.80}: {text}");
    }
    assert_eq!(try_assemble("junk\nnop\nmore junk").unwrap_err().len(), 2);
}

#[test]
fn the_target_decides_what_can_be_encoded() {
    let word = |source: &str, cpu, opcodes| {
        let object = assemble_text(
            "test.s",
            source.as_bytes(),
            &AssemblerOptions { cpu, opcodes, ..AssemblerOptions::default() },
        );
        object
            .map(|object| link_objects([object]).unwrap().image())
            .map_err(|errors| text_of(&errors))
    };
    assert_eq!(
        word("cmp $sw, $2, $3", Cpu::Cpu032I, Opcodes::Legacy).unwrap(),
        [0x10, 0xf2, 0x30, 0]
    );
    assert!(
        word("nor $2, $3, $4", Cpu::Cpu032II, Opcodes::Legacy)
            .unwrap_err()
            .contains("has no `nor`")
    );
    assert!(
        word("slt $2, $3, $4", Cpu::Cpu032I, Opcodes::Current)
            .unwrap_err()
            .contains("needs cpu032II")
    );
}

/// A branch across `gap` bytes, which the assembler settles for a local label and the linker for a
/// global one. Landing anywhere else meets an illegal instruction.
fn across(branch: &str, binding: &str, distance: i32) -> Result<u8, String> {
    let source = if distance > 0 {
        format!(
            "cmp $0, $0; {branch} there; nop; .space {}, 0xff; there: li $2, 42; {HALT}",
            distance - 4
        )
    } else {
        format!(
            "la $2, here; jr $2; cmp $0, $0; .word -1; there: li $2, 42; {HALT}; .space {}, 0xff; here: {branch} there; nop",
            -distance - 20
        )
    };
    let object =
        try_assemble(&format!("{binding} there; {source}")).map_err(|errors| text_of(&errors))?;
    link_objects([object]).map(|executable| status(&executable)).map_err(|errors| text_of(&errors))
}

#[test]
fn branches_land_at_the_very_edge_of_their_range_and_no_further() {
    for (branch, reach) in [("beq $0, $0,", 1 << 15), ("jmp", 1 << 23), ("jeq $sw,", 1 << 23)] {
        for (binding, complaint) in [(".local", "bytes away"), (".globl", "out of range")] {
            assert_eq!(across(branch, binding, reach - 4), Ok(42));
            assert_eq!(across(branch, binding, -reach), Ok(42));
            assert!(across(branch, binding, reach).unwrap_err().contains(complaint));
            assert!(across(branch, binding, -reach - 4).unwrap_err().contains(complaint));
        }
    }
}

#[test]
fn a_weak_alias_can_be_overridden() {
    let user = format!(".weak alias; .set alias, own; jmp alias; own: li $2, 1; {HALT}");
    assert_eq!(status(&try_link(&[&user]).unwrap()), 1);
    assert_eq!(
        status(&try_link(&[&user, &format!(".globl alias; alias: li $2, 2; {HALT}")]).unwrap()),
        2
    );
}

#[test]
fn the_bound_on_the_size_of_text_holds() {
    let source = "1: la $2, x; beq $2, $3, 1b # two\n nop";
    assert_eq!(text_size_bound(source), Some(assemble(source).code_size() as u32));
    assert_eq!(text_size_bound("nop; .space 100"), None);
    assert_eq!(text_size_bound("some_macro 1"), None);
    assert_eq!(text_size_bound("mul $2, $3, 100000"), None);
}
