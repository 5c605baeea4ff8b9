//! The table against words that LLVM's assembler produced, and against the CPU's definition.

use cpu0_isa::{Class, Form, Instruction, Op, Opcodes, Reg, RegSet};

const ENCODINGS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../testsuite/vectors/encodings.tsv");

/// Pseudo-instructions and register names that are read but never printed.
const OTHER_SPELLINGS: [&str; 9] =
    ["li ", "la ", "move ", "$at", "$v1", "$s0", "$s1", "$12", "$ZERO"];

fn decode(word: u32) -> Instruction {
    Instruction::decode(word, Opcodes::Current).unwrap_or_else(|| panic!("{word:08x} is illegal"))
}

fn names(set: RegSet) -> String {
    set.indices().map(RegSet::member_name).collect::<Vec<_>>().join(" ")
}

#[test]
fn llvm_encodings_decode_print_and_encode() {
    let mut printed = 0;
    for line in std::fs::read_to_string(ENCODINGS).unwrap().lines() {
        let (words, text) = line.split_once('\t').unwrap();
        let is_printed_form = !OTHER_SPELLINGS.iter().any(|spelling| text.contains(spelling));
        for word in words.split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()) {
            assert_eq!(decode(word).encode(), word, "{line}");
            if is_printed_form {
                assert_eq!(decode(word).to_string(), text.replace("jr $lr", "ret $lr"));
                printed += 1;
            }
        }
    }
    assert!(printed > 270);
}

#[test]
fn the_legacy_table_renumbers_compares_and_shifts() {
    let legacy = |opcode: u32| {
        Instruction::decode(opcode << 24, Opcodes::Legacy).map_or("-", Instruction::mnemonic)
    };
    let row: Vec<_> = (0x1b..=0x25).chain([0x10, 0x2a, 0x2b]).map(legacy).collect();
    assert_eq!(row.join(" "), "rol ror sra shl shr srav shlv shrv rolv rorv - cmp - -");
    assert_eq!(Instruction::new(Op::Nor).encode_in(Opcodes::Legacy), None);
    assert_eq!(Instruction::new(Op::Cmp).encode_in(Opcodes::Legacy), Some(0x10f0_0000));
}

#[test]
fn unknown_opcodes_and_coprocessor_registers_do_not_decode() {
    for word in [0xffff_ffff, 0x1000_0000, 0x5012_0000, 0x5121_0000, 0x5202_0000] {
        assert_eq!(Instruction::decode(word, Opcodes::Current), None, "{word:08x}");
    }
}

#[test]
fn reads_and_writes() {
    for (word, reads, writes) in [
        (0x0a12_3000, "$1 $2 $3", "$1"),  // movz
        (0x0212_0000, "$1 $2", ""),       // st
        (0x6212_0000, "$1 $2", "$1"),     // sc
        (0x0100_0000, "", ""),            // ld $zero, 0($zero)
        (0x1312_3000, "$2 $3", "$1 $sw"), // add
        (0x2af2_3000, "$2 $3", "$sw"),    // cmp
        (0x3000_0000, "$sw", ""),         // jeq
        (0x39e6_0000, "$t9", "$lr"),      // jalr
        (0x3b00_0000, "", "$lr"),         // jsub
        (0x4312_0000, "$1 $2", "hi lo"),  // div
        (0x4710_0000, "lo", "$1"),        // mflo
        (0x5115_0000, "$5", "$epc"),      // mtc0
        (0x5201_0000, "$epc", ""),        // c0mov
    ] {
        let instruction = decode(word);
        assert_eq!(names(instruction.reads()), reads, "{instruction}");
        assert_eq!(names(instruction.writes()), writes, "{instruction}");
    }
}

/// A new row that fails here would be timed or checked wrongly.
#[test]
fn each_row_agrees_with_its_form_and_class() {
    for &op in Op::ALL {
        let moves_memory = matches!(op.class(), Class::Load | Class::Store);
        assert_eq!(op.form() == Form::Memory, moves_memory, "{op:?}");
        assert_eq!(op.access_size().is_some(), moves_memory, "{op:?}");
        assert!(Instruction::new(op).transfers_control() || !op.has_delay_slot(), "{op:?}");
    }
}

#[test]
fn registers_answer_to_all_their_names() {
    for reg in Reg::all() {
        assert_eq!(Reg::from_name(reg.name()), Some(reg));
        assert_eq!(Reg::from_name(&format!("${}", reg.number())), Some(reg));
    }
    assert_eq!(Reg::from_name("$A0"), Some(Reg::new(4)));
    assert_eq!(Reg::from_name("$16"), None);
}
