//! Seeded random inputs, given both to us and to GNU's assembler and linker for MIPS. They hold
//! only data, which means the same on both machines.

use crate::{assemble, text_of, try_assemble};
use cpu0_elf::{Archive, LinkOptions, Linkable, Object, link};
use object::{Object as _, ObjectSection, ObjectSymbol};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

const CASES: usize = 200;

/// Makes choices that are the same in every run.
struct Dice(TestRunner);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        (0..limit).new_tree(&mut self.0).unwrap().current()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// One of the texts between bars.
    fn one_of<'a>(&mut self, choices: &'a str) -> &'a str {
        self.pick(&Vec::from_iter(choices.split('|')))
    }

    fn lines(&mut self, count: usize, mut line: impl FnMut(&mut Dice, usize) -> String) -> String {
        (0..count).map(|number| line(self, number) + "\n").collect()
    }
}

/// Whether the tool succeeds without a word.
fn gnu(folder: &Path, tool: &str, arguments: &str) -> bool {
    let mut command = Command::new(format!("mips-linux-gnu-{tool}"));
    let output = command.args(arguments.split_whitespace()).current_dir(folder).output().unwrap();
    output.status.success() && (output.stderr.is_empty() || tool == "ld")
}

fn gnu_assemble(folder: &Path, name: &str, source: &str) -> bool {
    std::fs::write(folder.join("input.s"), source).unwrap();
    gnu(folder, "as", &format!("-EB -G0 -no-pad-sections input.s -o {name}"))
}

fn section(elf: &[u8], name: &str) -> Vec<u8> {
    let file = object::File::parse(elf).unwrap();
    file.section_by_name(name).map_or(Vec::new(), |section| section.data().unwrap().to_vec())
}

/// Whatever GNU as takes without a warning must give the same bytes here.
fn compare_assemblers(program: impl Fn(&mut Dice) -> String) {
    let (folder, mut dice) = (tempfile::tempdir().unwrap(), Dice(TestRunner::deterministic()));
    let mut compared = 0;
    for _ in 0..CASES {
        let source = format!(".data\nstart:\n{}", program(&mut dice));
        if gnu_assemble(folder.path(), "gnu.o", &source) {
            let theirs = section(&std::fs::read(folder.path().join("gnu.o")).unwrap(), ".data");
            let ours = try_assemble(&source)
                .unwrap_or_else(|errors| panic!("{source}{}", text_of(&errors)));
            let ours = section(&ours.to_elf(), ".data");
            assert_eq!(
                ours.escape_ascii().to_string(),
                theirs.escape_ascii().to_string(),
                "{source}"
            );
            compared += 1;
        }
    }
    assert!(compared > CASES / 3, "GNU as took only {compared} programs");
}

fn expression(dice: &mut Dice, depth: usize, atoms: &str) -> String {
    let operand = |dice: &mut Dice| expression(dice, depth - 1, atoms);
    let blank = dice.one_of("| ");
    match if depth == 0 { 0 } else { dice.below(8) } {
        0 => dice.one_of(atoms).to_owned(),
        1 => format!("{}{}", dice.one_of("-|~|!|+"), operand(dice)),
        2 => format!("({})", operand(dice)),
        3 => format!(
            "({}{blank}{})",
            operand(dice),
            dice.one_of("<<1|>>1|<<31|>>32|>>60|<<63|/3|/-2|%7|%-5")
        ),
        _ => {
            let operators = "* | & ^ + - == != <> < <= > >= && || + -";
            let operator = dice.pick(&Vec::from_iter(operators.split(' ')));
            format!("{}{blank}{operator}{blank}{}", operand(dice), operand(dice))
        }
    }
}

#[test]
#[ignore = "needs mips-linux-gnu-as"]
fn expressions_have_the_values_of_gnu_as() {
    let atoms = "0|1|2|7|010|0b101|255|0x8000|0x7fffffff|0x80000000|0xffffffff|0x100000000|\
                 0x7fffffffffffffff|0xfffffffffffffff0|'a'|'\\n'|'#'|' '|'\\\\'|(.-start)";
    compare_assemblers(|dice| {
        dice.lines(8, |dice, _| format!(".quad {}", expression(dice, 4, atoms)))
    });
}

#[test]
#[ignore = "needs mips-linux-gnu-as"]
fn symbols_change_their_values_as_in_gnu_as() {
    compare_assemblers(|dice| {
        let body = dice.lines(10, |dice, _| {
            // Each is defined by the later ones and by its own earlier value, so there is no circle.
            // `y` never stands alone: after `x = y + 3`, where `y` still waits for `end`, GNU as
            // gives even the earlier uses of `y` its last value. We do not copy that.
            let (name, atoms) = dice.pick(&[
                ("x", "y*y|z|3|(end-start)"),
                ("y", "z|5|(end-start)"),
                ("z", "1|2|9"),
            ]);
            let value =
                format!("{}{}{}", dice.one_of(atoms), dice.one_of("+|-|*"), dice.one_of(atoms));
            match dice.below(7) {
                0 => format!("{name} = {value}"),
                1 => format!(".set {name}, {value}"),
                2 => format!(".equ {name}, {}", dice.one_of(atoms)),
                3 => format!(".ifdef {name}\n{name} = {name} + {value}\n.endif"),
                _ => format!(".word {name}, {value}"),
            }
        });
        body + "end: x = 100; y = 200; z = 300\n"
    });
}

#[test]
#[ignore = "needs mips-linux-gnu-as"]
fn macros_get_the_arguments_that_gnu_as_gives_them() {
    compare_assemblers(|dice| {
        let heading =
            dice.one_of("a,b,c,d,e|a b=5 c, d = x e|a:req, b, c=\"p q\", d, e=1+2|a, b=7, c, d, e");
        let mut source = format!(
            ".macro m {heading}\n.ascii \"<\\a|\\b|\\c\\()s|\\d|\\e,\\@>\"\n.endm\n\
             .macro rest a, b:vararg\n.ascii \"<\\a|\\b>\"\n.endm\n\
             .macro outer p, q\n m \\p \\q\n.rept 2\n.byte \\@\n.exitm\n.endr\n.byte 9\n.endm\n"
        );
        source += &dice.lines(4, |dice, _| {
            let user = dice.one_of("m|m|M|rest|outer|.irp v,|.irpc v,|.ifc");
            let words = "1|x|$2|-1|4($sp)|(1 + 2)|( a b )|%lo(x)|1 + 2|a.b|~3|[1 2]|1 <<2|";
            let mut text = dice.one_of(words).to_owned();
            for _ in 0..dice.below(3) {
                text = text + dice.one_of(",|, | , | |\t ") + dice.one_of(words);
            }
            match user {
                "m" => format!(
                    "m {text}{}",
                    dice.one_of("|, \"u, v\"|, \"\"|, e=4|, e = 4, d=\"y z\"")
                ),
                ".irp v," | ".irpc v," => format!("{user} {text}\n.ascii \"<\\v,\\@>\"\n.endr"),
                ".ifc" => {
                    format!(".ifc {}, {text}\n.byte 1\n.endif", dice.one_of("1|\"x\"|1+2|( 1+2 )|"))
                }
                _ => format!("{user} {text}"),
            }
        });
        source
    });
}

#[test]
#[ignore = "needs mips-linux-gnu-as"]
fn data_and_labels_are_aligned_as_in_gnu_as() {
    let statements = ".byte 1|.byte 1|.ascii \"abc\"|.asciz \"\"|.half 2|.short 2|.word 3|.long 3|.int 3|\
        .dword 4|.quad 4|.2byte 5|.4byte 6|.8byte 7|.float 1.5|.double -2|.space 3, 8|.fill 2, 3, 0x10203|\
        .fill 1, 8, -2|.align 0|.align 1|.align 2|.align 3, 9|.p2align 2|.p2align 3,, 3|.balign 4, 7|\
        .balign 8, 7, 2|.balign 8,, 0|.org . + 1|.data|.text; .data|n = 4|";
    compare_assemblers(|dice| {
        let body = dice.lines(12, |dice, number| format!("l{number}: {}", dice.one_of(statements)));
        body + &dice.lines(12, |_, number| format!(".byte l{number} - start"))
    });
}

/// A file that leaves its number in the section `seen`, with the addresses that it gets for some
/// names, and that defines others to hold its number.
fn linked_file(dice: &mut Dice, number: usize) -> String {
    let mut source = format!(".section seen,\"aw\"\n.word {number}\n");
    for name in ["p", "q", "r", "s", "t"] {
        let body = format!("{name}: .word {number}; .size {name}, 4");
        source += &match dice.below(16) {
            0 => format!(".data; .globl {name}; .type {name}, @object; {body}"),
            1 | 2 => format!(".data; .weak {name}; .type {name}, @object; {body}"),
            3 => format!(".comm {name}, {}, {}", dice.one_of("4|12|40"), dice.one_of("4|16")),
            4 => format!(
                ".section .data.{name},\"awG\",@progbits,{name},comdat; .globl {name}; {body}"
            ),
            5 => format!(".weak {name}"),
            6..=8 => String::new(),
            _ => continue,
        };
        source += &format!("\n.section seen\n.word {name}\n");
    }
    let tables = ".preinit_array|.init_array|.init_array.00200|.init_array.7|.ctors|.ctors.65335|.ctors.00009|\
                  .fini_array|.fini_array.00200|.dtors|.dtors.65335|.dtors.65000";
    source
        + &dice.lines(2, |dice, line| {
            format!(".section {},\"aw\"\n.word {number}, {line}", dice.one_of(tables))
        })
}

/// The tables, and `seen` with each address replaced by the size and the first word that it has.
fn observe(elf: &[u8]) -> impl PartialEq + std::fmt::Debug + use<> {
    let file = object::File::parse(elf).unwrap();
    let words =
        |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| u32::from_be_bytes(it)));
    let describe = |word: u32| {
        let mut symbols = file.symbols().filter(|it| it.address() == word.into() && it.size() > 0);
        let Some(symbol) = symbols.next() else { return word.to_string() };
        let home = file.section_by_index(symbol.section_index().unwrap()).unwrap();
        let value = home.data_range(word.into(), 4).unwrap().map(words);
        format!("{} of {} bytes: {value:?}", symbol.name().unwrap(), symbol.size())
    };
    let seen = Vec::from_iter(words(&section(elf, "seen")).into_iter().map(describe));
    (seen, [".preinit_array", ".init_array", ".fini_array"].map(|name| words(&section(elf, name))))
}

#[test]
#[ignore = "needs mips-linux-gnu-as, -ar and -ld"]
fn link_lines_mean_what_they_do_to_gnu_ld() {
    const START: &str = ".globl _start\n_start: .word __start_seen, __stop_seen\n";
    let (folder, mut dice) = (tempfile::tempdir().unwrap(), Dice(TestRunner::deterministic()));
    let (folder, mut compared) = (folder.path(), 0);
    assert!(gnu_assemble(folder, "start.o", START));
    for case in 0..CASES {
        let (mut files, mut line) = (vec![Linkable::from(assemble(START))], "start.o".to_owned());
        let (mut sources, mut number) = (String::new(), 0);
        for position in 0..2 + dice.below(3) {
            let (is_archive, mut names, mut members) =
                (position > 0 && dice.below(3) > 0, String::new(), Vec::new());
            for _ in 0..if is_archive { 1 + dice.below(4) } else { 1 } {
                number += 1;
                let source = linked_file(&mut dice, number);
                assert!(gnu_assemble(folder, &format!("{number}.o"), &source), "{source}");
                members.push(Arc::new(
                    Object::from_elf("member", &assemble(&source).to_elf()).unwrap(),
                ));
                sources +=
                    &format!("# {number}.o, at {position}, archived: {is_archive}\n{source}");
                names += &format!(" {number}.o");
            }
            if is_archive {
                assert!(gnu(folder, "ar", &format!("rcs {case}-{position}.a {names}")));
                names = format!(" {case}-{position}.a");
            }
            files.push(if is_archive {
                Linkable::Archive(Archive { members })
            } else {
                Linkable::Object(members.remove(0))
            });
            line += &names;
        }
        if gnu(folder, "ld", &format!("-EB -G0 -e _start {line} -o gnu.elf")) {
            let ours = link(&files, &|_| Ok(Vec::new()), &LinkOptions::default());
            let ours = ours.unwrap_or_else(|errors| panic!("{sources}{}", text_of(&errors)));
            let theirs = std::fs::read(folder.join("gnu.elf")).unwrap();
            assert_eq!(observe(&ours.to_elf()), observe(&theirs), "{sources}");
            compared += 1;
        }
    }
    assert!(compared > CASES / 5, "GNU ld linked only {compared} programs");
}
