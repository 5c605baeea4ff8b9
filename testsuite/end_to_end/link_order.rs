//! The order of the command line, and assembly as MIPS programmers write it.

use crate::support::{Folder, run};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

/// An archive of files that the folder holds.
fn archive(folder: &Folder, name: &str, members: &[&str]) {
    let mut file = b"!<arch>\n".to_vec();
    for member in members {
        let bytes = folder.read(member);
        file.extend(
            format!("{:<48}{:<10}`\n", format!("{member}/"), bytes.len()).bytes().chain(bytes),
        );
        file.resize(file.len().next_multiple_of(2), b'\n');
    }
    folder.write(name, file);
}

#[test]
fn joining_keeps_to_the_order_of_the_command_line() {
    let weak = |number| format!("__attribute__((weak)) int pick(void) {{ return {number}; }}");
    let folder = Folder::with(&[
        ("main.c", "int pick(void); int main(void) { return pick(); }"),
        ("w1.c", &weak(1)),
        ("w2.c", &weak(2)),
        ("strong.c", "int pick(void) { return 3; } int other(void) { return 0; }"),
        ("dead.c", "int other(void); int unused(void) { return other(); }"),
    ]);
    folder.cc("-c w2.c strong.c").succeeds();
    archive(&folder, "lib.a", &["strong.o"]);
    for (inputs, status) in [
        ("main.c w1.c w2.o", 1),
        ("main.c w2.o w1.c", 2),
        ("main.c lib.a w1.c", 3),
        ("main.c w1.c lib.a", 1),
        ("main.c w1.c dead.c lib.a", 3),
        ("lib.a main.c", 3),
    ] {
        for level in ["-O0", "-O2"] {
            folder.cc(&format!("{level} {inputs} --run")).exits(status);
        }
    }
}

#[test]
fn tables_are_the_same_however_the_program_is_built() {
    let entry = |section: &str, letters: &str| {
        let functions =
            letters.chars().map(|it| format!("static void {it}(void) {{ putchar('{it}'); }}\n"));
        let names = Vec::from_iter(letters.chars().map(String::from)).join(", ");
        format!(
            "int putchar(int);\n{} __attribute__((used, section(\"{section}\"))) static void (*all_{letters}[])(void) = {{ {names} }};\n",
            String::from_iter(functions)
        )
    };
    let main = "extern void (*__start_list[])(void), (*__stop_list[])(void);
        int main(void) { for (void (**each)(void) = __start_list; each != __stop_list; each++) (*each)(); }";
    let first = [(".ctors", "dc"), ("list", "f"), (".dtors", "ij")].map(|it| entry(it.0, it.1));
    let second = [
        (".ctors", "e"),
        (".ctors.65000", "b"),
        (".preinit_array", "a"),
        ("list", "g"),
        (".fini_array", "h"),
    ];
    let second = second.map(|it| entry(it.0, it.1));
    let folder = Folder::with(&[("a.c", &(first.concat() + main)), ("b.c", &second.concat())]);
    for flags in ["-O0 --run", "-O2 --run", "-O0 --interpret", "-O2 --interpret"] {
        folder.cc(&format!("a.c b.c {flags}")).prints("abcdefghij");
    }
    folder.write("init.s", ".section .init, \"ax\"; nop");
    folder.cc("a.c init.s").exits(1).says("init.s: nothing runs section .init");
}

#[test]
fn a_mode_in_an_asm_statement_leaves_compiled_code_alone() {
    let source =
        r#"int twice(int x) { asm volatile(".set noreorder; nop; .set reorder"); return 2 * x; }"#;
    let folder = Folder::with(&[("a.c", source), ("slot.s", "ret; li $2, 100000")]);
    for command in ["-O2 -c a.c -o direct.o", "-O2 -S a.c", "-c a.s"] {
        folder.cc(command).succeeds();
    }
    assert!(folder.read("a.o") == folder.read("direct.o"));
    folder.cc("-c slot.s -Werror").exits(1).says("slot.s:1:6: error");
    folder.cc("-c slot.s -Werror -Wno-delay-slot").succeeds().says_nothing();
}

#[test]
fn only_a_label_that_starts_a_routine_ends_the_one_before() {
    let source = ".set reorder; .globl total
        total:  move $8, $lr; li $2, 0; jmp test
        again:  jsub add; la $t9, lower; jalr $t9
        test:   bnez $4, again
        done:   move $lr, $8; ret
        add:    addu $2, $2, $4; ret
        lower:
        first:  addiu $4, $4, -1
        out:    ret";
    let folder = Folder::with(&[("a.s", source)]);
    folder.cc("a.s --call=total,5 -o a.elf").succeeds();
    for (function, instructions) in [("total", 48), ("add", 15), ("lower", 15)] {
        folder.sim(&format!("a.elf --trace-function={function} --trace-file=trace")).prints("15\n");
        let trace = folder.text("trace");
        let is_inside =
            |line: &&str| !line.starts_with('#') && line.contains(&format!(" {function}"));
        assert_eq!(trace.lines().filter(is_inside).count(), instructions, "{trace}");
    }
}

/// A C file that defines, or only uses, each of a few names, and prints what it finds.
fn random_file(number: usize, choices: &[usize]) -> String {
    let mut source = "int printf(const char *, ...);\n".to_owned();
    let mut body = format!("printf(\"file {number}:\");");
    for (name, choice) in ["p", "q", "r", "s"].into_iter().zip(choices) {
        source += &match choice {
            0 => format!("int {name} = {number};\n"),
            1 | 2 => format!("__attribute__((weak)) int {name} = {number};\n"),
            3 => format!("int {name};\n"),
            4 => format!("extern __attribute__((weak)) int {name};\n"),
            5 | 6 => format!("extern int {name};\n"),
            _ => continue,
        };
        body += &format!("{{ int *volatile it = &{name}; printf(\" %d\", it ? *it : -1); }}");
    }
    let section = [".init_array", ".init_array.00200", ".ctors", ".ctors.65000"].get(choices[4]);
    let entry = section.map(|section| {
        format!("__attribute__((used, section(\"{section}\"))) static void (*entry)(void) = show{number};")
    });
    format!("{source}void show{number}(void) {{ {body} }}\n{}\n", entry.unwrap_or_default())
}

#[test]
#[ignore = "needs gcc and ar"]
fn random_link_lines_print_what_they_do_with_gcc() {
    let file = (0..4usize, prop::collection::vec(0..11usize, 5));
    let (program, mut runner) = (prop::collection::vec(file, 2..6), TestRunner::deterministic());
    let mut compared = 0;
    for _ in 0..40 {
        let (folder, files) = (Folder::new(), program.new_tree(&mut runner).unwrap().current());
        let (mut ours, mut theirs, mut calls) =
            ("main.c".to_owned(), "main.c".to_owned(), String::new());
        let tool = |tool: &str, arguments: String| run(&mut folder.command(tool, &arguments), b"");
        for (number, (form, choices)) in (1..).zip(&files) {
            folder.write(&format!("{number}.c"), random_file(number, choices));
            let suffix = ["c", "c", "o", "a"][*form];
            if suffix != "c" {
                folder.cc(&format!("-fcommon -c {number}.c")).succeeds();
            }
            if suffix == "a" {
                archive(&folder, &format!("{number}.a"), &[&format!("{number}.o")]);
                tool("gcc", format!("-fcommon -c {number}.c -o host.o")).succeeds();
                tool("ar", format!("rcs host{number}.a host.o")).succeeds();
                theirs += &format!(" host{number}.a");
            } else {
                theirs += &format!(" {number}.c");
                calls += &format!("void show{number}(void); show{number}();");
            }
            ours += &format!(" {number}.{suffix}");
        }
        folder.write("main.c", format!("int main(void) {{ {calls} }}"));
        if tool("gcc", format!("-fcommon {theirs} -o host")).status == Some(0) {
            let expected =
                tool(folder.path("host").to_str().unwrap(), String::new()).succeeds().output;
            let mut ways = vec!["-O0 --run", "-O2 --run", "-O2 -fno-lto --run"];
            ways.extend(files.iter().all(|file| file.0 < 2).then_some("-O1 --interpret"));
            for way in ways {
                folder.cc(&format!("-fcommon {ours} {way}")).prints(&expected);
            }
            compared += 1;
        }
    }
    assert!(compared >= 10, "gcc linked only {compared} programs");
}
