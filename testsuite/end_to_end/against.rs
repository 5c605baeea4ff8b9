//! `--against`: wrong code is traced to its line, right code is never faulted, and an undefined source
//! blames nobody.

use cpu0_testsuite::campaign::generated::{Judge, Language, compare};
use cpu0_testsuite::outline::Outline;
use cpu0_testsuite::tools::Compiler;
use proptest::strategy::ValueTree;
use serde_json::Value;

use crate::support::{CPU0CC, Folder, Outcome, TARGETS, files_in, llvm, repository, run};

const AGREES: &str = "the program does what its source does";

const SOURCE: &str = "\
@table = global [4 x i8] c\"\\05\\FD\\07\\01\"
@least = global i32 0
define i32 @sum(i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %total = phi i32 [1000, %entry], [%new, %loop]
  %place = getelementptr i8, ptr @table, i32 %i
  %byte = load i8, ptr %place
  %wide = sext i8 %byte to i32
  %new = sub i32 %total, %wide
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %wide, ptr @least
  ret i32 %new
}
";

const ASSEMBLY: &str = "\
.globl sum, table, least
sum: addiu $3, $zero, 0
addiu $2, $zero, 1000
la $7, table
$loop: addu $5, $7, $3
lb $5, 0($5)
subu $2, $2, $5
addiu $3, $3, 1
slt $8, $3, $4
bne $8, $zero, $loop
nop
st $5, 4($7)
ret $lr
nop
.data
table: .byte 5, -3, 7, 1
least: .word 0
";

fn json(folder: &Folder) -> Value {
    serde_json::from_slice(&folder.read("out.json")).unwrap()
}

fn call_sum(old: &str, new: &str, options: &str) -> (Outcome, Value) {
    let folder = Folder::with(&[("sum.ll", SOURCE), ("sum.s", &ASSEMBLY.replace(old, new))]);
    let command = format!("sum.s --against=sum.ll --call=sum,4 -Wsim,--json=out.json {options}");
    (folder.cc(&command), json(&folder))
}

#[test]
fn each_kind_of_mistake_is_traced_to_its_line() {
    for (old, new, line, words) in [
        ("$2, $2, $5", "$2, $5, $2", 7, "sum(4) returns"),
        ("lb $5", "lbu $5", 6, "sum(4) returns 734, where the source returns 990"),
        ("bne", "beq", 10, "sum(4)"),
        ("4($7)", "0($7)", 12, "stores 1 to table, where the source stores it to least"),
        ("0($5)", "0($zero)", 6, "meets a fault [null-access]"),
        ("$3, $3, 1", "$3, $3, 0", 8, "runs on and on"),
    ] {
        let (outcome, json) = call_sum(old, new, "");
        outcome
            .exits(125)
            .says("fault [wrong-value]")
            .says(words)
            .says("in the source <sum> (sum.ll:");
        let finding = &json["findings"][0];
        assert_eq!((&finding["kind"], &finding["symbol"]), (&"wrong-value".into(), &"sum".into()));
        let suspects = finding["suspects"].as_array().unwrap();
        let is_right = |suspect: &Value| suspect["file"] == "sum.s" && suspect["line"] == line;
        assert!(
            suspects.len() <= 10 && suspects.iter().take(3).any(is_right),
            "{new}: {finding:#}"
        );
        assert_eq!(json["comparison"]["verdict"], "differs");
    }
}

#[test]
fn the_c_that_drives_the_tested_code_is_never_suspected() {
    let main = "#include <stdio.h>\nint sum(int);\n\
        int main(void) { for (int i = 1; i < 5; i++) printf(\"%d\\n\", sum(i)); }";
    let theirs = ASSEMBLY.replace("lb $5", "lbu $5");
    let folder = Folder::with(&[("sum.ll", SOURCE), ("sum.s", &theirs), ("main.c", main)]);
    folder.cc("main.c sum.s --against=sum.ll --run -Wsim,--json=out.json").exits(125);
    let json = json(&folder);
    let suspects = json["findings"][0]["suspects"].as_array().unwrap();
    assert!(suspects.iter().all(|it| it["file"] == "sum.s"), "{suspects:#?}");
    assert_eq!(suspects[0]["line"], 6);
}

#[test]
fn a_limit_is_no_proof_but_does_not_hide_an_endless_loop() {
    let (outcome, json) = call_sum("nop", "nop", "-Wsim,--max-instructions=50");
    outcome.exits(124);
    assert_eq!(json["comparison"]["verdict"], "unfinished");
    call_sum("$3, $3, 1", "$3, $3, 0", "-Wsim,--max-instructions=5000")
        .0
        .exits(125)
        .says("runs on");
}

#[test]
fn both_see_the_same_presets() {
    call_sum("nop", "nop", "-EL -Wsim,--set=table=0").0.succeeds().says(AGREES);
}

#[test]
fn input_is_read_once_and_the_run_stops_at_the_first_wrong_byte() {
    let echo = "#include <stdio.h>\nint main(int count, char **words) {\n\
        for (int c; (c = getchar()) >= 0;) putchar(c == 'x' ? MARK : c);\n\
        return fputs(words[1], stderr) < 0; }";
    let folder = Folder::with(&[("echo.c", echo)]);
    folder.cc("echo.c -O2 -DMARK=33 -c").succeeds();
    let compare = |mark| {
        let arguments = format!("echo.o --against=echo.c -DMARK={mark} --run -- word");
        run(&mut folder.command(CPU0CC, &arguments), b"abxcd")
    };
    compare(33).prints("ab!cd").says("word").says(AGREES);
    let wrong =
        compare(63).exits(125).says("prints '!', where the source prints '?'").says("<main+");
    assert_eq!(wrong.output, "ab");
}

/// The opposite order of evaluation numbers the strings differently, and `s` has padding.
#[test]
fn the_second_run_confirms_what_the_source_does_fix() {
    let source = "#include <stdio.h>\nstruct { char c; int b : 3; union { char c; int i; } u; } t;\n\
        int main(int one, char **words) { typeof(t) s = {one, 2, {.i = 3}}; t = s;\n\
        printf(\"%s %d%d%d\", \"one long\", t.c, t.b, t.u.i); printf(\"%s\", \"ab\"); puts(\"xy\"); return END; }";
    let folder = Folder::with(&[("a.c", source)]);
    folder.cc("a.c -DEND=1 -S").succeeds();
    folder.cc("a.s --against=a.c -DEND=2 --run").exits(125).says("exits with status 1, where");
}

#[test]
fn what_setjmp_leaves_in_a_variable_is_not_compared() {
    let source =
        "#include <setjmp.h>\njmp_buf b; int main(void) { if (!setjmp(b)) longjmp(b, 1); }";
    let folder = Folder::with(&[("a.c", source)]);
    folder.cc("a.c --emit=llvm -o a.ll").succeeds();
    folder.cc("a.ll --against=a.ll --run").succeeds().says(AGREES);
}

/// The program checks its own files, so it fails if any effect is doubled or lost.
#[test]
fn files_and_folders_are_changed_once() {
    let folder = Folder::new();
    let [name, _] = ["posix-folders.c", "check.h"]
        .map(|name| folder.copy(&repository(&format!("testsuite/library/{name}"))));
    std::fs::create_dir(folder.path("files")).unwrap();
    folder.cc(&format!("{name} --against={name} --run -Wsim,--dir=files")).succeeds().says(AGREES);
}

/// The assembly returns 77, as no run of these sources does.
#[test]
fn an_undefined_source_blames_nobody() {
    let c = "#include <stdlib.h>\n#include <time.h>\nint g[4], n; int next(void) { return ++n; }\n\
        int main(int one, char **words) { int a[4] = {0}, b; switch (CASE) {\n\
        case 0: return b ? 1 : 2;\n\
        case 1: return a[one + 3] = 1;\n\
        case 2: return g[one - 2];\n\
        case 3: { int *p = malloc(4); *p = 1; free(p); return *p; }\n\
        case 4: return 0x7fffffff + one > 0;\n\
        case 5: return 1 << (39 + one);\n\
        case 6: return (int)(1e20 * one) & 1;\n\
        case 7: return (char *)a < (char *)&b;\n\
        case 8: return next() - 2 * next();\n\
        case 9: return clock() & 1;\n\
        case 10: { struct { char c; int i; } s = {one, one}; return ((char *)&s)[1]; }\n\
        case 11: { union { char c; int i; } u = {one}; return ((char *)&u)[1]; }\n\
        case 12: return 5 / (one - 1); } }";
    let ll = "define i32 @main(i32 %one) {\n%x = add nsw i32 %one, 2147483647\nret i32 %x\n}";
    let frozen = "define i32 @main() {\n%x = freeze i32 undef\nret i32 %x\n}";
    let theirs = ".globl main\nmain: ret $lr\naddiu $2, $zero, 77\n";
    let folder = Folder::with(&[("a.c", c), ("a.ll", ll), ("b.ll", frozen), ("a.s", theirs)]);
    for source in
        (0..=12).map(|case| format!("a.c -DCASE={case}")).chain(["a.ll".into(), "b.ll".into()])
    {
        let outcome = folder.cc(&format!("a.s --run -Wsim,--json=out.json --against={source}"));
        outcome.exits(77).says("undefined");
        assert_eq!(json(&folder)["findings"], Value::Array(Vec::new()), "{source}");
    }
    folder.cc("a.s --run --against=a.ll").says("overflows: <main> (a.ll:2): %x = add nsw");
    folder.cc("a.s --run --against=a.c -DCASE=4 -fwrapv").exits(125).says("wrong-value");
}

#[test]
fn wrong_calls_are_refused() {
    let folder = Folder::with(&[("sum.ll", SOURCE), ("sum.s", ASSEMBLY)]);
    folder.cc("sum.s --against=sum.ll").exits(2).says("needs --run");
    folder.cc("sum.s --against=sum.ll --run -Wsim,--debug").exits(2).says("--debug");
    folder.cc("sum.s --against=sum.s --run").exits(1).says("is not a .ll");
    folder.cc("sum.s --against=none.ll --run").exits(1).says("cannot read none.ll");
    folder.cc("sum.s --against=sum.ll --run").exits(1).says("no source defines 'main'");
    folder.cc("sum.s --against=sum.ll --call=sum,1 -Wsim,--json=sum.ll").exits(2);
    assert_eq!(folder.text("sum.ll"), SOURCE);
}

#[test]
fn random_programs_agree_with_their_sources_at_every_level() {
    let compiler = Compiler { compares: true, ..Compiler::new(CPU0CC) };
    for (seed, level) in (1..).zip(["-O0", "-O1", "-O2", "-O3", "-Os"]) {
        let target = TARGETS[seed as usize % TARGETS.len()];
        let settings = [Vec::from_iter(target.split(' ').chain([level]).map(String::from))];
        let (language, outline) =
            ([Language::C, Language::Ir][seed as usize % 2], Outline::tree(seed));
        compare(&compiler, language, Judge::Interpreter, &outline.current(), &settings)
            .unwrap_or_else(|failure| panic!("{failure}\n{}", failure.source));
    }
}

#[test]
#[ignore = "needs LLVM's files in CPU0_LLVM_DIR"]
fn llvms_code_agrees_with_its_input_and_with_the_c() {
    let folder = Folder::new();
    let kinds = [("bench", "I.s"), ("pic", ".o"), ("s32", ".s"), ("bench", ".el.o")];
    let files = kinds.into_iter().flat_map(|(name, ending)| files_in(&llvm(name), ending));
    // The interpreter needs a second for each, and this sample still has every kind.
    for file in files.step_by(5) {
        let name = folder.copy(&file);
        let program = name.split('.').next().unwrap();
        let source = match name.ends_with(".el.o") {
            true => repository(&format!("benches/corpus/{program}.c")),
            false => llvm(&format!("bench/{program}.ll")),
        };
        let mut command = folder.command(CPU0CC, &format!("{name} --run"));
        run(command.arg(format!("--against={}", source.display())), b"").succeeds().says(AGREES);
    }
}
