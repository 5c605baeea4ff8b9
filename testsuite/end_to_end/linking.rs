//! Programs of several files: objects, archives, assembly, and optimisation across them.

use crate::support::{CPU0CC, Folder, run};

const MAIN: &str =
    "#include <stdio.h>\nint twice(int);\nint main(void) { printf(\"%d\\n\", twice(21)); }\n";
const TWICE: &str = "int twice(int x) { return 2 * x; }\n";

#[test]
fn files_link_apart_or_together() {
    let folder = Folder::with(&[("main.c", MAIN), ("twice.c", TWICE)]);
    folder.cc("-c -O2 main.c twice.c").succeeds().says_nothing();
    for inputs in [
        "main.o twice.o",
        "main.c twice.o",
        "-O2 main.o twice.c",
        "-O2 main.c twice.c",
        "main.c twice.c",
    ] {
        folder.build_and_run(inputs).prints("42\n");
    }
}

#[test]
fn optimising_across_files_inlines_and_keeps_variables() {
    let folder = Folder::with(&[
        ("main.c", MAIN),
        ("twice.c", "int factor = 2, unused = 5;\nint twice(int x) { return factor * x; }\n"),
    ]);
    let image = folder.cc("-O2 main.c twice.c --emit=hex").succeeds().output;
    assert!(!image.contains("// twice") && image.contains("// unused"), "{image}");
    folder.cc("-O2 main.c twice.c --run -Wsim,--set=factor=3").prints("63\n");
    assert!(
        folder.cc("-O2 -fno-lto main.c twice.c --emit=hex").succeeds().output.contains("// twice")
    );
}

#[test]
fn what_assembly_or_the_runtime_names_keeps_the_standard_convention() {
    let source = "#include <string.h>\n#include <stdlib.h>
        int from_file(void), from_text(void);
        int three(int a, int b, int c) { return a + b + c; }
        int seven(void) { return 7; }
        __asm__(\".text\\n.globl from_text\\nfrom_text: jmp seven\");
        static char arena[16];
        void *malloc(size_t size) { return arena; }
        int main(void) { return from_file() != 6 || from_text() != 7 || strdup(\"x\") != arena; }";
    let assembly = "\t.globl from_file\nfrom_file:\n\taddiu $sp, $sp, -16\n\tst $lr, 12($sp)\n\tli $4, 1; li $5, 2; li $2, 3\n\
        \tst $2, 8($sp)\n\tjsub three\n\tnop\n\tld $lr, 12($sp)\n\tret $lr\n\taddiu $sp, $sp, 16\n";
    Folder::with(&[("main.c", source), ("other.s", assembly)])
        .build_and_run("-O2 main.c other.s")
        .succeeds();
}

#[test]
fn statics_of_one_name_stay_apart_and_weak_and_common_symbols_merge() {
    let folder = Folder::with(&[
        ("a.c", "static int n = 1; int shared; __attribute__((weak)) int pick(void) { return 1; }
                 __attribute__((weak)) int absent(void); int other(void);
                 int main(void) { shared = 5; return n++ + other() != 8 || pick() != 2 || absent != 0; }"),
        ("b.c", "static int n = 2; int shared; int pick(void) { return 2; } int other(void) { return n++ + shared; }"),
    ]);
    for level in ["-O0", "-O2"] {
        folder.build_and_run(&format!("{level} -fcommon a.c b.c")).succeeds();
        folder
            .cc(&format!("{level} a.c b.c"))
            .exits(1)
            .says("duplicate symbol `shared`: defined in a.c and again in b.c");
    }
}

#[test]
fn a_common_constant_gives_way_to_a_definition() {
    let folder = Folder::with(&[
        (
            "a.c",
            "const int x; const char s[4]; int main(void) { return x != 5 || __builtin_strlen(s) != 2; }",
        ),
        ("b.c", "const int x = 5; const char s[4] = \"ab\";"),
    ]);
    folder.build_and_run("-O2 -fcommon -fno-lto a.c b.c").succeeds();
}

#[test]
fn each_file_keeps_its_assembly_and_its_weak_references_to_itself() {
    let folder = Folder::with(&[
        (
            "names.c",
            r#"int other(void);
            int main(void) { int *p; asm("la %0, count" : "=r"(p)); return *p + other() != 6; }"#,
        ),
        ("static.c", "static int count; int other(void) { return ++count; }"),
        ("count.s", ".data\n.globl count\ncount: .word 5\n"),
        ("label.c", r#"int other(void); int main(void) { asm("skip:"); return other(); }"#),
        ("same-label.c", r#"int other(void) { asm("skip:"); return 0; }"#),
        ("data.c", r#"asm(".data; .byte 1"); int other(void); int main(void) { return other(); }"#),
        ("code.c", r#"asm(".globl other; other: ret $lr; addiu $2, $zero, 0");"#),
        (
            "weak.c",
            "__attribute__((weak)) int hook(void); int main(void) { return hook ? hook() : 0; }",
        ),
        ("dead.c", "int hook(void); void other(void) { if (0) hook(); }"),
    ]);
    for inputs in
        ["names.c static.c count.s", "label.c same-label.c", "data.c code.c", "weak.c dead.c"]
    {
        folder.build_and_run(&format!("-O2 {inputs}")).succeeds();
    }
    folder.cc("names.c static.c --emit=ir").exits(1).says("cannot share a module");
}

#[test]
fn link_errors_name_their_cause_and_spare_the_old_output() {
    let folder =
        Folder::with(&[("main.c", MAIN), ("twice.c", TWICE), ("a.out", "old"), ("junk.o", "junk")]);
    for level in ["-O0", "-O2"] {
        folder
            .cc(&format!("main.c {level}"))
            .exits(1)
            .says("main.c:3:")
            .says("undefined symbol `twice`");
    }
    folder.cc("-c main.c").succeeds();
    folder.cc("main.o").exits(1).says("main.o: in `main`").says("undefined symbol `twice`");
    folder.cc("twice.c").exits(1).says("undefined symbol `main`");
    folder.cc("main.c junk.o").exits(1).says("junk.o: not an ELF object");
    folder.cc("main.c -lnothing").exits(1).says("cannot find -lnothing");
    folder.cc("-c -EL twice.c").succeeds();
    folder.cc("-EB main.c twice.o").exits(1).says("twice.o is little-endian");
    folder.write("cut.o", &folder.read("twice.o")[..100]);
    folder.cc("main.c cut.o").exits(1).says("cut.o: the file is truncated or damaged");
    assert_eq!(folder.text("a.out"), "old");
    folder.build_and_run("main.c twice.o").prints("42\n");
}

#[test]
fn a_hex_image_runs_with_its_configuration() {
    let folder = Folder::with(&[
        (
            "zeros.c",
            "int putchar(int); char zeros[9];\nint main(void) { putchar('a' + zeros[8]); }\n",
        ),
        ("out/keep", ""),
    ]);
    for (order, digit) in [("-EB", '0'), ("-EL", '1')] {
        folder.cc(&format!("{order} zeros.c --emit=hex -o out/cpu0.hex")).succeeds();
        assert!(folder.text("out/cpu0.config").starts_with(digit));
        folder.sim("out/cpu0.hex").prints("a");
    }
}

#[test]
fn a_program_may_do_without_the_runtime() {
    let source =
        "#define STATUS 7\n.globl _start\n_start: li $2, STATUS\n  li $lr, -1\n  ret $lr\n  nop\n";
    let folder = Folder::with(&[("bare.S", source)]);
    folder.cc("-nostdlib bare.S --run").exits(7);
    folder.cc("bare.S --run").exits(7);
    folder.write("exits.s", ".globl _start\n_start: li $sp, 0x8000; jsub exit; li $4, 9");
    folder.cc("exits.s --run").exits(9);
    folder.write("start.s", "start: li $sp, 0x8000; li $4, 4; li $lr, -1; jmp twice");
    folder.write("twice.c", TWICE);
    folder.cc("-c twice.c").succeeds();
    for inputs in ["start.s twice.o", "-O2 start.s twice.c"] {
        folder.cc(&format!("-nostdlib {inputs} --run")).exits(8);
    }
}

#[test]
#[ignore = "needs llvm-dwarfdump-14"]
fn assembly_gets_a_table_of_its_own_lines() {
    let source = format!(".globl _start\n_start: nop\n\nla $2, _start{}ret", "\n".repeat(300));
    let folder = Folder::with(&[("lines.s", &source)]);
    folder.cc("-g -nostdlib lines.s").succeeds();
    let table =
        run(&mut folder.command("llvm-dwarfdump-14", "--debug-line a.out"), b"").succeeds().output;
    let row = |text: &str| {
        let mut columns = text.strip_prefix("0x")?.split_whitespace();
        Some((u32::from_str_radix(columns.next()?, 16).ok()?, columns.next()?.parse().ok()?))
    };
    let rows: Vec<(u32, u32)> = table.lines().filter_map(row).collect();
    assert_eq!(rows, [(0, 2), (4, 4), (8, 4), (12, 304), (16, 304)], "{table}");
    assert!(table.contains("lines.s"));
}

#[test]
fn the_example_in_the_assembly_manual_runs() {
    let manual = include_str!("../../docs/assembly.md");
    let example = manual.split("```").nth(1).and_then(|block| block.strip_prefix("asm")).unwrap();
    Folder::with(&[("hello.s", example)]).build_and_run("hello.s").prints("Hello\n");
}

#[test]
fn one_function_can_be_called() {
    let folder = Folder::with(&[
        (
            "f.c",
            "long long product(long long a, int b) { return a * b; }\nint main(void) { return 1; }\n",
        ),
        // As a back end writes it that has no delay slots yet.
        ("sum.s", ".globl _Z3sumii\n_Z3sumii: addu $2, $4, $5\n ret $lr\n addiu $2, $zero, 99\n"),
    ]);
    for flags in ["-O0", "-O2", "-O2 --interpret"] {
        folder.cc(&format!("f.c {flags} --call=product,0x100000000,-3")).prints("-12884901888\n");
    }
    folder.cc("sum.s --call=sum,40,2 --run -Wsim,--delay-slots=off").prints("42\n");
    folder.cc("sum.s --call=_Z3sumii,40,2 -o sum.elf").succeeds();
    folder.sim("sum.elf --delay-slots=off").prints("42\n");
    folder.cc("f.c --call=product,1").exits(1).says("takes 2 argument");
    folder.write("pair.c", "struct pair { int a, b; } pair(int a) { return (struct pair){a, a}; }");
    folder.cc("pair.c --call=pair,1").exits(1).says("returns a struct");
    folder.cc("f.c --call=prodcut,1,2").exits(1).says("did you mean 'product'");
    folder.cc("f.c --call=product,x").exits(2).says("'x' is not an integer");
}

#[test]
fn the_legacy_opcodes_work_from_end_to_end() {
    let shift = ".globl twice\ntwice: li $2, 84\n sra $2, $2, 1\n ret $lr\n nop\n";
    let folder = Folder::with(&[("main.c", MAIN), ("twice.s", shift)]);
    folder.cc("--opcodes=legacy main.c twice.s --run").prints("42\n");
    folder.cc("--opcodes=legacy main.c twice.s").succeeds();
    folder.sim("a.out").prints("42\n");
    assert!(folder.sim("a.out --disassemble").succeeds().output.contains("sra "));
    folder.cc("--opcodes=legacy main.c twice.s --emit=hex -o cpu0.hex").says("--memory=16M");
    folder.sim("cpu0.hex --opcodes=legacy --memory=16M").prints("42\n");
}

#[test]
fn the_assembler_names_the_slips_of_a_mips_programmer() {
    let slot = ".globl f\nf: ret $lr\n li $2, 100000\n";
    let folder = Folder::with(&[("slot.s", slot), ("return.s", "jr $31")]);
    folder.cc("slot.s --call=f -o a.out").succeeds().says("slot.s:3:2: warning").says("delay slot");
    for flag in ["-w", "--delay-slots=off"] {
        folder.cc(&format!("-c slot.s {flag}")).succeeds().says_nothing();
    }
    folder.cc("-c return.s").exits(1).says("its return address is in `$lr`");
}

#[test]
#[ignore = "needs make and ar"]
fn an_ordinary_makefile_works() {
    let makefile = "CFLAGS = -O2 -g -Wall -Wextra -pedantic -std=c99 -pipe -MMD -MP -fno-strict-aliasing -Iinclude\n\
        LDFLAGS = -static -L.\nLDLIBS = -lparts -lm\n\
        main: main.o libparts.a\n\t$(CC) $(LDFLAGS) main.o $(LDLIBS) -o $@\n\
        libparts.a: twice.o a_member_with_a_long_name.o unused.o\n\t$(AR) rcs $@ $^\n\
        -include *.d\n";
    let folder = Folder::with(&[
        ("Makefile", makefile),
        ("main.c", MAIN),
        ("include/factor.h", "#define FACTOR 2\n"),
        (
            "twice.c",
            "#include \"factor.h\"\nint root(int);\nint twice(int x) { return FACTOR * root(x * x); }\n",
        ),
        ("a_member_with_a_long_name.c", "#include <math.h>\nint root(int x) { return sqrt(x); }\n"),
        ("unused.c", "int main(void) { return 1; }\n"),
    ]);
    let make = |goal: &str| run(folder.command("make", goal).arg(format!("CC={CPU0CC}")), b"");
    make("").succeeds();
    folder.sim("main").prints("42\n");
    make("--question").succeeds();
    folder.write("include/factor.h", "#define FACTOR 3\n");
    make("--what-if=include/factor.h").succeeds();
    folder.sim("main").prints("63\n");
}
