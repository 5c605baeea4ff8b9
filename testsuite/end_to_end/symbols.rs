//! Aliases and inline assembly across files and notations, the stack-only convention, and forced
//! long branches.

use crate::support::{Folder, llvm, repository, run};
use cpu0_testsuite::tools::{Answer, oracle};

fn language_folder() -> Folder {
    let folder = Folder::new();
    for name in ["check.h", "gnu-symbols.c", "gnu-asm-operands.c"] {
        folder.copy(&repository("testsuite/language").join(name));
    }
    folder
}

#[test]
fn aliases_and_frames_survive_every_notation_and_the_interpreter() {
    let folder = language_folder();
    for (form, file) in [("ir", "a.ir"), ("json", "a.json"), ("llvm", "a.ll")] {
        folder.cc(&format!("gnu-symbols.c --emit={form} -o {file}")).succeeds();
        folder.cc(&format!("{file} -O1 --run")).prints("abcdef\n");
    }
    folder.cc("gnu-symbols.c -O2 --interpret").prints("abcdef\n");
    folder.build_and_run("gnu-symbols.c -fPIC").prints("abcdef\n");
    folder.cc("gnu-asm-operands.c --emit=llvm -o b.ll").succeeds();
    folder.build_and_run("b.ll -fno-omit-frame-pointer").succeeds();
}

#[test]
fn an_alias_keeps_its_definition_when_the_weak_name_is_overridden() {
    let library = r#"__attribute__((weak)) int f(void) { return 1; }
        int original(void) __attribute__((alias("f")));
        int hook(void) __attribute__((weak, alias("original")));
        int both(void) { return 10 * f() + hook(); }
        int x; extern int y __attribute__((alias("x")));"#;
    let main = "int original(void), both(void); extern int x, y;
        int f(void) { return 2; } int hook(void) { return 3; }
        int main(void) { x = 1; y = 2; return 100 * original() + both() + (x - y); }";
    let folder = Folder::with(&[("library.c", library), ("main.c", main)]);
    for flags in ["-O0 --run", "-O2 --run", "-O2 --interpret"] {
        folder.cc(&format!("library.c main.c {flags}")).exits(123);
    }
    folder.cc("library.c --call=original").prints("1\n");
}

#[test]
fn a_circle_of_aliases_and_a_naked_function_with_c_in_it_are_refused() {
    let source = r#"void a(void) __attribute__((alias("b"))); void b(void) __attribute__((alias("a")));
        __attribute__((naked)) int f(int n) { return n; }"#;
    let folder = Folder::with(&[("a.c", source)]);
    folder.cc("a.c -c").exits(1).says("'a' leads to nothing").says("'f' is naked");
}

const LLVM_FORMS: &str = r#"
@table = global [2 x i32] [i32 1, i32 2]
@second = alias i32, getelementptr ([2 x i32], ptr @table, i32 0, i32 1)
@_ZN1AC1Ev = weak_odr alias i32 (), ptr @_ZN1AC2Ev
define linkonce_odr i32 @_ZN1AC2Ev() {
  ret i32 4
}
define i32 @main() {
entry:
  call void asm "st $1, $0", "=*m,r,~{$1}"(ptr elementtype(i32) @second, i32 7)
  %at = getelementptr i32, ptr @table, i32 1
  %seven = load i32, ptr %at
  %four = call i32 @_ZN1AC1Ev()
  %pair = call { i32, i8 } asm "multu $2, $3", "={lo},={hi},r,r"(i32 %seven, i32 %four)
  %low = extractvalue { i32, i8 } %pair, 0
  %gcd = call i32 @llvm.cpu0.gcd(i32 %low, i32 42)
  %next = callbr i32 asm "addiu $0, $0, ${2:m}\0Abnez $0, ${3:l}\0Anop", "=r,0,I,!i"(i32 %gcd, i32 4)
      to label %wrong [label %newer]
newer:
  callbr void asm "jmp ${0:l}", "X"(ptr blockaddress(@main, %older)) to label %wrong [label %older]
older:
  ret i32 %next
wrong:
  ret i32 0
}
"#;

#[test]
fn llvms_aliases_and_inline_assembly_run() {
    let folder = Folder::with(&[("a.ll", LLVM_FORMS)]);
    for level in ["-O0", "-O2"] {
        folder.build_and_run(&format!("a.ll {level} --verify-each")).exits(17);
    }
    for (right, wrong, cause) in [
        ("i32 4)\n      to", "i32 40000)\n      to", "outside the range"),
        ("=*m,r,", "=*m,", "do not match"),
        ("st $1", "st $$sp, $2", "refers to no operand"),
        ("ptr @_ZN1AC2Ev", "ptr @_ZN1AC1Ev", "leads to nothing"),
    ] {
        folder.write("b.ll", LLVM_FORMS.replace(right, wrong));
        folder.cc("b.ll -c").exits(1).says(cause);
    }
}

#[test]
fn all_arguments_can_travel_on_the_stack() {
    let source = "#include <setjmp.h>\nvoid print_int(int); jmp_buf back;
        int main(int argc, char **argv) {
            int n = setjmp(back); if (!n) longjmp(back, 6); print_int(n + argc); return n * 1.5; }";
    let folder = Folder::with(&[("a.c", source), ("f.c", "int f(int a, int b) { return a - b; }")]);
    folder.build_and_run("a.c -mabi=s32").exits(9).shows("7");
    for name in ["abi.h", "caller.c", "callee.c"] {
        folder.copy(&repository("testsuite/abi").join(name));
    }
    folder.cc("-mabi=s32 -O2 -c callee.c f.c").succeeds();
    folder.build_and_run("-cpu0-s32-calls=true caller.c callee.o").succeeds();
    folder.cc("f.c -O2 -mabi=s32 -S -o -").shows("0($sp)").shows("4($sp)");
    folder.cc("f.o -O2 --call=f,9,4").prints("5\n").says("-mabi=s32 is assumed");
    folder.cc("f.o -cpu0-s32-calls=false --call=f,9,4").exits(1).says("cannot be mixed");
    folder.cc("-c f.c").succeeds();
    folder.cc("f.o -mabi=s32 --call=f,9,4").exits(1).says("f.o is for -mabi=o32");
}

#[test]
fn a_finding_suggests_the_stack_only_convention() {
    let source = ".globl main\n.type main, @function\nmain: addiu $sp, $sp, -16\n st $lr, 12($sp)
        la $2, text\n st $2, 0($sp)\n li $4, 0\n jsub puts\n nop\n ld $lr, 12($sp)\n li $2, 0
        ret $lr\n addiu $sp, $sp, 16\n.size main, . - main\n.data\ntext: .asciz \"hi\"\n";
    let folder = Folder::with(&[("a.s", source), ("b.s", &source.replace("st $2, 0($sp)", "nop"))]);
    folder.cc("a.s --run").says("null-access").says("link it with -mabi=s32");
    folder.cc("a.s --run -mabi=s32").prints("hi\n");
    assert!(!folder.cc("b.s --run").says("null-access").errors.contains("s32"));
}

#[test]
fn branches_can_be_forced_into_their_long_form() {
    let source = "int f(int n) { int s = 0; while (n) s += n--, s ^= s >> 3; return s; }";
    let folder = Folder::with(&[("a.c", source)]);
    let jumps = |flags| {
        folder.cc(&format!("a.c -O2 -S -o - {flags}")).succeeds().output.matches("jmp").count()
    };
    assert!(jumps("-force-cpu0-long-branch") > jumps(""));
    assert_eq!(jumps("-mlong-branches -force-cpu0-long-branch=false"), jumps(""));
    let expected = folder.cc("a.c -O2 --call=f,20").succeeds().output;
    folder.cc("a.c -O2 -mlong-branches --call=f,20").prints(&expected);
}

#[test]
#[ignore = "needs LLVM's files in CPU0_LLVM_DIR"]
fn llvms_stack_only_code_runs() {
    for name in ["avl", "json", "queens"] {
        let folder = Folder::new();
        let file = folder.copy(&llvm(&format!("s32/{name}.cpu032II.s")));
        let expected =
            std::fs::read_to_string(repository(&format!("benches/corpus/{name}.out"))).unwrap();
        folder.cc(&format!("-mabi=s32 {file} --run -Wsim,--check=all")).prints(&expected);
        folder.write("mute.s", folder.text(&file).replace(".mdebug.abiS32", ".comment"));
        folder.cc("mute.s --run -Wsim,--max-instructions=1").says("link it with -mabi=s32");
    }
}

#[test]
#[ignore = "needs gcc for MIPS, qemu-user and clang"]
fn gcc_and_clang_agree_on_the_symbols_and_the_assembly() {
    let folder = language_folder();
    let answer = oracle(&folder.path("gnu-symbols.c"), &[]);
    assert!(matches!(answer, Ok(Answer::Printed(text)) if text == "abcdef\n"));
    let options = format!(
        "--target=mips-linux-gnu -msoft-float -w -nostdinc -I{}",
        repository("runtime/include").display()
    );
    for (clang, level) in [("clang-14", "-O0"), ("clang-14", "-O2"), ("clang-19", "-O0")] {
        for (name, output) in [("gnu-symbols", "abcdef\n"), ("gnu-asm-operands", "")] {
            let arguments =
                format!("{options} {level} -fno-builtin -S -emit-llvm {name}.c -o a.ll");
            run(&mut folder.command(clang, &arguments), b"").succeeds();
            folder.build_and_run(&format!("a.ll {level}")).prints(output);
        }
    }
}
