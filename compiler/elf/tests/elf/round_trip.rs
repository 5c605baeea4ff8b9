//! Properties of random units: text and ELF say the same as the items, and damage is survived.

use crate::{assemble as assemble_source, link_objects};
use cpu0_elf::{
    AssemblerOptions, Binding, Convention, Expr, Item, Object, Operator, SectionKind, Symbol,
    SymbolType, Unit, assemble, assemble_text,
};
use cpu0_isa::{Endian, Instruction, Op, Opcodes, Reg};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// Some read as a register, a number or syntax unless they are quoted.
const NAMES: [&str; 8] = ["main", "a.b", "$sp", "9lives", "two words", "é\"#;", "nop", ".Lprivate"];

fn symbol() -> impl Strategy<Value = Symbol> {
    prop_oneof![
        (0..NAMES.len() as u32).prop_map(Symbol::Named),
        Just(Symbol::Block { function: 1, index: 2 })
    ]
}

fn address() -> impl Strategy<Value = Expr> {
    (symbol(), prop_oneof![Just(0), any::<i32>()])
        .prop_map(|(symbol, addend)| Expr::Symbol(symbol, addend))
}

/// Items that keep the offset a multiple of 4.
fn item() -> impl Strategy<Value = Item> {
    use Operator::*;
    let current = Op::ALL.iter().copied().filter(|op| op.opcode_in(Opcodes::Current).is_some());
    let instruction =
        (select(current.collect::<Vec<_>>()), any::<u32>()).prop_map(|(op, fields)| {
            let decoded = Instruction::decode(
                Instruction::new(op).encode() & 0xff00_0000 | fields >> 8,
                Opcodes::Current,
            );
            decoded.filter(|_| op != Op::Jalr).unwrap_or(Instruction::new(op))
        });
    let operator = select(&[High, HighAdjusted, Near, Got, Call, GotHigh, GotLow, GpRelative][..]);
    let load = Instruction { ra: Reg::V0, rb: Reg::GP, ..Instruction::new(Op::Ld) };
    let kind = select(
        &[SectionKind::Code, SectionKind::ReadOnly, SectionKind::Data, SectionKind::Note][..],
    );
    prop_oneof![
        4 => instruction.prop_map(Item::Instruction),
        2 => (operator, address()).prop_map(move |(operator, value)| Item::Symbolic(load, Some(operator), value)),
        1 => address().prop_map(|value| Item::Symbolic(Instruction::new(Op::Ori), Some(Low), value)),
        1 => symbol().prop_map(|target| Item::Symbolic(Instruction::new(Op::Jsub), None, target.into())),
        1 => address().prop_map(|value| Item::Integer(4, value)),
        1 => address().prop_map(Item::GpWord),
        1 => any::<i64>().prop_map(|value| Item::Integer(8, Expr::Number(value))),
        1 => prop::collection::vec(any::<[u8; 4]>(), 0..40).prop_map(|words| Item::Bytes(words.concat())),
        1 => (0..6u32).prop_map(|exponent| Item::Align(1 << exponent)),
        1 => kind.prop_map(|kind| Item::section(format!("my {kind:?}"), kind)),
        1 => (symbol(), select(&[Binding::Global, Binding::Weak][..])).prop_map(|(symbol, binding)| Item::Bind(symbol, binding)),
        1 => symbol().prop_map(|symbol| Item::Type(symbol, SymbolType::Function)),
        1 => (symbol(), any::<[u16; 2]>()).prop_map(|(symbol, [arguments, clobbers])| Item::Convention(symbol, Convention { arguments, clobbers })),
        1 => (0..5000u32, 0..200u32).prop_map(|(line, column)| Item::Location { file: 1, line, column }),
    ]
}

fn unit() -> impl Strategy<Value = Unit> {
    prop::collection::vec(prop::collection::vec(item(), 0..12), NAMES.len() + 1).prop_map(|runs| {
        let mut unit = Unit::default();
        unit.items.extend([Item::SourceName("a\\b.c".into()), Item::File(1, "a \"b\".c".into())]);
        for (name, run) in NAMES.into_iter().chain(["$BB1_2"]).zip(runs) {
            let label = unit.names.intern(name);
            // The first stays undefined.
            unit.items
                .extend((name != "main").then_some(Item::Label(label)).into_iter().chain(run));
        }
        unit
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_unit_and_its_text_give_one_file_which_reads_back(unit in unit(), is_little: bool) {
        let options = AssemblerOptions { endian: if is_little { Endian::Little } else { Endian::Big }, ..AssemblerOptions::default() };
        let elf = assemble("unit", &unit, &options).unwrap().to_elf();
        prop_assert!(assemble_text("unit", unit.to_string().as_bytes(), &options).unwrap().to_elf() == elf, "{unit}");
        prop_assert!(Object::from_elf("unit", &elf).unwrap().to_elf() == elf, "{unit}");
    }
}

#[test]
fn files_with_next_to_nothing_in_them_read_back_and_link() {
    for source in [
        "",
        ".file \"a.c\"",
        ".globl x",
        ".text",
        ".bss; .space 1",
        ".comm x, 1",
        ".section .note; .byte 1",
        ".section .fini_array.1,\"\"; x: .word x",
    ] {
        let elf = assemble_source(source).to_elf();
        let object = Object::from_elf("small.o", &elf).unwrap();
        assert_eq!(object.to_elf(), elf, "{source}");
        assert!(link_objects([object]).unwrap().to_elf().starts_with(b"\x7fELF"));
    }
}

#[test]
fn a_damaged_object_is_refused_or_linked_without_a_panic() {
    let source = ".globl f; f: .cpload $t9; jsub f; ld $2, %got(x)($gp); .data; x: .word f; .comm c, 4; .convention f, arguments(), clobbers()";
    let elf = assemble_source(source).to_elf();
    let mut refused = 0;
    for (position, change) in
        (0..elf.len()).flat_map(|position| [(position, 1), (position, 0x80), (position, 0xff)])
    {
        let mut damaged = elf.clone();
        damaged[position] ^= change;
        let linked = Object::from_elf("damaged.o", &damaged)
            .map_err(Into::into)
            .and_then(|object| link_objects([object]));
        refused += usize::from(linked.map(|executable| executable.to_elf()).is_err());
        assert!(Object::from_elf("cut.o", &elf[..position]).is_err());
    }
    assert!(refused > elf.len() / 2);
}
