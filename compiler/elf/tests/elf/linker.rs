//! Symbol resolution, layout and each kind of relocation, judged by running the result.

use crate::{HALT, assemble, link_objects, status, text_of, try_link};
use cpu0_elf::{Archive, LinkOptions, Linkable, Object, SectionKind, link};
use std::cell::RefCell;
use std::sync::Arc;

fn run(sources: &[&str]) -> u8 {
    status(&try_link(sources).unwrap_or_else(|errors| panic!("{}", text_of(&errors))))
}

fn complaint(sources: &[&str]) -> String {
    text_of(&try_link(sources).unwrap_err())
}

/// `value` holds 42, at an address with bit 15 set and beyond the first 64 KiB.
const FAR_DATA: &str = ".data; .space 0x18000; .globl value; value: .word 42";

#[test]
fn each_way_to_form_an_address_finds_it() {
    for code in [
        "la $3, value; ld $2, 0($3)",
        "lui $3, %hi_adj(value); ld $2, %lo(value)($3)",
        "lui $3, %hi(value); ld $2, %lo(value)($3)",
        "lui $3, %hi(value); addiu $3, $3, %lo(value); ld $2, 0($3)",
        "lui $3, %hi_adj(value); ori $3, $3, %lo(value); ld $2, 0($3)",
        "la $4, value; lui $3, %hi(value); addu $5, $0, $3; ld $2, %lo(value)($5); st $2, 0($4)",
        "lui $3, %hi(value); lui $4, %hi(value); jmp 1f; ori $3, $3, %lo(value); 1: ori $4, $4, %lo(value); ld $2, %lo(value)($3); ld $3, 0($4); and $2, $2, $3",
        "beqz $0, 1f; lui $3, %hi(value); ori $3, $3, %lo(value); 1: ld $2, %lo(value)($3)",
        "li $sp, 0x7000; lui $3, %hi(value); st $3, 0($sp); ld $4, 0($sp); ld $2, %lo(value)($4)",
        "la $gp, _gp; ld $3, %got(own)($gp); ld $2, %lo(own)($3); .data; .space 0x1c000; own: .word 42; .text",
        "la $3, value - 0x12345; li $4, 0x12345; addu $3, $3, $4; ld $2, 0($3)",
        "ld $3, %near(pointer)($zero); ld $2, 4($3); .section .rodata; pointer: .word value - 4; .text",
        "la $gp, _gp; ld $3, %got(value)($gp); ld $2, 0($3)",
        "la $gp, _gp; ld $3, %call16(value)($gp); ld $2, 0($3)",
        "la $gp, _gp; lui $3, %got_hi(value); addu $3, $3, $gp; ld $3, %got_lo(value)($3); ld $2, 0($3)",
        "la $gp, _gp; ld $3, %got(own)($gp); ori $3, $3, %lo(own); ld $2, 0($3); .data; .space 0x1c000; own: .word 42; .text",
        "la $gp, _gp; ld $2, %gp_rel(own)($gp); .sdata; own: .word 42; .text",
        "la $gp, _gp; ori $3, $gp, %gp_rel(own); ld $2, 0($3); .sdata; own: .word 42; .text",
        "la $gp, _gp; ld $3, table; addu $3, $3, $gp; ld $2, 0($3); .rodata; table: .gpword value; .text",
    ] {
        assert_eq!(run(&[&format!("{code}; {HALT}"), FAR_DATA]), 42, "{code}");
    }
}

#[test]
fn a_table_of_over_32_kibibytes_is_in_reach() {
    let loads: String = (0..12_000)
        .map(|offset| format!("ld $3, %call16(value - 11999 + {offset})($gp)\n"))
        .collect();
    assert_eq!(run(&[&format!("la $gp, _gp\n{loads} ld $2, 0($3); {HALT}"), FAR_DATA]), 42);
}

#[test]
fn a_direct_call_of_position_independent_code_sets_t9() {
    let callee = ".globl f; nop; f: .cpload $t9; ld $2, %got(value)($gp); ld $2, 0($2); ret; nop";
    for call in ["jsub f; nop", "bal f", "la $lr, 1f; jmp f; 1:"] {
        assert_eq!(
            run(&[&format!("li $t9, 0x5000; {call}; {HALT}"), callee, FAR_DATA]),
            42,
            "{call}"
        );
    }
    let as_on_mips = "lui $gp, %hi(_gp_disp); addiu $gp, $gp, %lo(_gp_disp); addu $gp, $gp, $t9";
    let padded = callee.replace(".cpload $t9", as_on_mips)
        + "; .rodata; pad: .space 0x8000; .text; .word pad";
    assert_eq!(run(&[&format!("jsub f; nop; {HALT}"), &padded, FAR_DATA]), 42);
    let local = callee.replace(".globl f", "");
    assert_eq!(run(&[&format!("li $t9, 0x5000; jsub f; nop; {HALT}; {local}"), FAR_DATA]), 42);
}

#[test]
fn what_cannot_work_is_refused() {
    assert!(complaint(&["ld $2, %near(value)($0)", FAR_DATA]).contains("`value` is out of range"));
    assert!(complaint(&["ld $2, %gp_rel(value)($gp)", FAR_DATA]).contains("nothing loads `$gp`"));
    assert!(
        complaint(&["la $gp, _gp; ori $2, $gp, %gp_rel(value)", FAR_DATA])
            .contains("`ori` cannot add")
    );
    assert!(
        complaint(&["f: jmp g", "g: nop"])
            .contains("in `f`+0x0: undefined symbol `g`; test.s has one, but")
    );
    assert!(complaint(&["nop; .section .ctors; .byte 1"]).contains("whole addresses"));
    assert!(complaint(&[FAR_DATA, FAR_DATA]).contains("duplicate symbol `value`"));
    assert!(complaint(&[".comm a, 0x7fff0000; .comm b, 0x7fff0000"]).contains("too large"));
}

/// The object with the type of its only relocation, a `R_CPU0_32`, replaced.
fn with_relocation_type(kind: u8) -> Object {
    let mut bytes = assemble(".space 0x1234; .word x; .globl x; x:").to_elf();
    let entry = bytes.windows(8).position(|entry| entry == [0, 0, 0x12, 0x34, 0, 0, 1, 2]).unwrap();
    bytes[entry + 7] = kind;
    Object::from_elf("odd.o", &bytes).unwrap()
}

#[test]
fn thread_local_and_unknown_relocations_are_named() {
    assert!(
        text_of(&link_objects([with_relocation_type(47)]).unwrap_err())
            .contains("`x` is in thread-local storage")
    );
    assert!(
        text_of(&link_objects([with_relocation_type(99)]).unwrap_err()).contains("unknown type 99")
    );
}

#[test]
fn strong_beats_common_beats_weak() {
    let main = format!("la $3, x; ld $2, 0($3); {HALT}");
    let [weak, common, strong] =
        [".data; .weak x; x: .word 1", ".comm x, 4", ".data; .globl x; x: .word 3"];
    assert_eq!(run(&[&main, weak]), 1);
    assert_eq!(run(&[&main, weak, common]), 0);
    assert_eq!(run(&[&main, strong, common, weak]), 3);
    assert_eq!(run(&[&main, weak, common, strong]), 3);
    assert_eq!(run(&[&format!(".weak absent; la $2, absent + 5; {HALT}")]), 5);
    let merged = try_link(&[&main, ".comm x, 4, 64", ".comm x, 100, 4"]).unwrap();
    assert_eq!(
        (merged.size_of(SectionKind::Zeros), merged.address_of("x").unwrap() % 64),
        (100, 0)
    );
}

#[test]
fn only_what_is_reached_stays_and_memory_is_in_order() {
    let source =
        ".bss; zeros: .space 4; .data; data: .word zeros, constant; .rodata; constant: .word 1
        .section .text.dead; dead: jmp undefined
        .section .text.live; live: la $2, data
        .section .vectors; vectors: jmp live";
    let executable = try_link(&[&format!(".globl _start; _start = vectors; {source}")]).unwrap();
    let addresses = ["dead", "vectors", "live", "constant", "data", "zeros", "_end"]
        .map(|name| executable.address_of(name));
    assert_eq!(addresses, [None, Some(0), Some(4), Some(256), Some(260), Some(268), Some(272)]);
}

#[test]
fn constructors_and_named_sections_have_bounds_and_an_order() {
    let first = ".section .init_array; .word 1; .section .init_array.200; .word 2; .section list,\"a\"; .byte 3";
    let second = ".section .init_array.00101; .word 4; .section list,\"a\"; .byte 5";
    let main = ".word __init_array_start, __init_array_end, __start_list, __stop_list";
    let image = try_link(&[main, first, second]).unwrap().image();
    let word = |at: usize| u32::from_be_bytes(image[at..][..4].try_into().unwrap()) as usize;
    assert_eq!(image[word(0)..word(4)], [0, 0, 0, 4, 0, 0, 0, 2, 0, 0, 0, 1]);
    assert_eq!(image[word(8)..word(12)], [3, 5]);
}

/// The words between the two addresses with which the program opens.
fn table(sources: &[&str]) -> Vec<u32> {
    let image = try_link(sources).unwrap().image();
    let words = Vec::from_iter(image.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word)));
    words[words[0] as usize / 4..words[1] as usize / 4].to_vec()
}

#[test]
fn old_constructors_count_down_and_early_ones_come_first() {
    let files = [
        ".word __preinit_array_start, __init_array_end",
        ".section .ctors; .word 7, 6; .section .init_array.300; .word 3; .data; .byte 1",
        ".section .init_array; .align 4; .word 8; .section .ctors.65435; .word 2",
        ".section .ctors.00001; .word 5, 4; .section .preinit_array,\"a\"; .4byte 1",
    ];
    assert_eq!(table(&files), [1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn a_named_section_stays_whole_and_in_order_but_for_repeated_groups() {
    let grouped =
        |value| format!(".section .list,\"aG\",@progbits,g,comdat; .globl g; g: .word {value}");
    let files = [
        ".word first, last; ld $2, near; .section .list; first: .word 1",
        &grouped(2),
        &grouped(9),
        ".section .list; .globl near; near: .word 3",
        ".section .list; .globl last; last:",
    ];
    assert_eq!(table(&files), [1, 2, 3]);
    let object = assemble(&(grouped(1) + ", g"));
    assert_eq!(Object::from_elf("test.s", &object.to_elf()).unwrap(), object);
}

#[test]
fn an_archive_is_searched_where_it_stands() {
    let value = |binding, number| format!(".data; {binding} x; x: .word {number}");
    let object = |source: &str| Linkable::from(assemble(source));
    let archive =
        |source: &str| Linkable::Archive(Archive { members: vec![Arc::new(assemble(source))] });
    let main = object(&format!(".globl _start; _start: la $3, x; ld $2, 0($3); {HALT}"));
    let [one, two, weak] = [value(".globl", 1), value(".globl", 2), value(".weak", 3)];
    let common = object(".comm x, 4");
    for (files, in_library, expected) in [
        (vec![archive(&one), main.clone(), archive(&two)], None, 2),
        (vec![main.clone(), archive(&one), object(&weak)], None, 1),
        (vec![main.clone(), object(&weak), archive(&one)], None, 3),
        (vec![main.clone(), common.clone(), archive(&one)], None, 1),
        (vec![main.clone(), common.clone(), archive(&weak)], None, 0),
        (vec![archive(&one), main.clone(), common.clone()], None, 0),
        (vec![archive(&one), archive(&two), main.clone()], None, 1),
        (vec![archive(&one), main.clone()], Some(&two), 2),
    ] {
        let library = |_: &[&str]| Ok(Vec::from_iter(in_library.map(|it| Arc::new(assemble(it)))));
        assert_eq!(status(&link(&files, &library, &LinkOptions::default()).unwrap()), expected);
    }
}

#[test]
fn conventions_of_dropped_functions_go_with_them() {
    let function = |name: &str, register: &str| {
        format!(
            ".section .text.{name}; {name}: ret; nop; .convention {name}, arguments($4, {register}), clobbers($2)"
        )
    };
    let elf = try_link(&[&format!(
        "jmp kept; {}; {}",
        function("dropped", "$7"),
        function("kept", "$8")
    )])
    .unwrap()
    .to_elf();
    let holds = |record: &[u8]| elf.windows(record.len()).any(|window| window == record);
    assert!(holds(&[0, 0, 0, 4, 0x01, 0x10, 0, 0x04]) && !holds(&[0x00, 0x90, 0, 0x04]));
}

#[test]
fn archives_and_the_library_give_only_what_is_needed() {
    let members =
        [".globl b; b: jmp c", ".globl unwanted, main; main: unwanted: nop", ".globl a; a: jmp b"];
    let mut file = b"!<arch>\n".to_vec();
    for bytes in members.map(|member| assemble(member).to_elf()) {
        file.extend(
            format!("{:<48}{:<10}`\n", "member.o/", bytes.len())
                .bytes()
                .chain(bytes.iter().copied()),
        );
        file.resize(file.len().next_multiple_of(2), b'\n');
    }
    let archive = Archive::parse("lib.a", &file).unwrap();
    let asked = RefCell::new(Vec::new());
    let library = |names: &[&str]| {
        asked.borrow_mut().push(names.join(" "));
        Ok(vec![Arc::new(assemble(&format!(
            ".globl a, c; c: li $2, 9; {HALT}; .section .text.a; a: jmp never"
        )))])
    };
    let main = assemble(
        ".globl _start, main; .weak optional; _start: main: jmp a; .word optional; .section .text.dead; jmp dead",
    );
    let executable =
        link(&[main.into(), Linkable::Archive(archive)], &library, &LinkOptions::default())
            .unwrap();
    assert_eq!((status(&executable), executable.address_of("unwanted")), (9, None));
    assert_eq!(*asked.borrow(), ["c"]);
    assert!(Archive::parse("lib.a", &file[..file.len() - 9]).is_err());
}
