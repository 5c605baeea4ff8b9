//! `cpu0cc` costs the user no file, and drops no option.

use crate::support::{Folder, files_in};

const MAIN: &str = "int main(void) { return 0; }\n";
const MINE: &str = "int mine(void) { return 1; }\n";

#[test]
fn no_output_replaces_a_source() {
    for option in [
        "-o",
        "-c -o",
        "-S -o",
        "-E -o",
        "--explain",
        "--emit=ir -o",
        "--emit=hex -o",
        "-MD -MF",
        "--print=cfg -o",
    ] {
        for name in ["a.c", "A.H"] {
            let folder = Folder::with(&[(name, MINE), ("b.c", MAIN)]);
            folder.cc(&format!("{option} {name} b.c")).exits(1).says("is a source file");
            assert_eq!(folder.text(name), MINE);
            assert_eq!(files_in(&folder.path(""), "").len(), 2, "{option} wrote something else");
        }
    }
}

#[test]
fn no_output_replaces_what_the_command_reads_or_another_output() {
    let folder = Folder::with(&[
        ("a.c", "#include \"table\"\n"),
        ("table", MAIN),
        ("flags", "-O1"),
        ("x/a.c", MAIN),
    ]);
    folder.cc("a.c -o table").exits(1).says("is an input");
    folder.cc("a.c @flags -o flags").exits(1).says("is an input");
    folder.cc("a.c --explain=same -o same").exits(1).says("two outputs");
    folder.cc("a.c --run -o flags -Wsim,--json=flags").exits(2).says("two outputs");
    folder.cc("-c a.c x/a.c").exits(1).says("two outputs");
    assert_eq!([folder.text("table"), folder.text("flags")], [MAIN, "-O1"]);
}

#[test]
fn a_product_replaces_an_earlier_one_but_not_assembly_by_hand() {
    let folder = Folder::with(&[("a.c", MAIN), ("a.s", "main: ret $lr\n")]);
    folder.cc("-S a.c").exits(1).says("say -o a.s");
    assert_eq!(folder.text("a.s"), "main: ret $lr\n");
    for flags in ["-S -o a.s", "-S", "-E -o a.i", "--emit=ir -o a.ir", "--emit=llvm -o a.ll"] {
        folder.cc(&format!("a.c {flags}")).succeeds();
        folder.cc(&format!("a.c -O2 {flags}")).succeeds();
    }
}

#[test]
fn the_hex_configuration_changes_only_with_its_one_image() {
    let folder = Folder::with(&[
        ("a.c", MAIN),
        ("notes/cpu0.config", "mine"),
        ("book/cpu0.config", "0 // big"),
    ]);
    folder.cc("a.c --emit=hex -o notes/a.hex").exits(1).says("cpu0.config");
    folder.cc("a.c --emit=hex -o book/a.hex").succeeds();
    folder.cc("a.c --emit=hex -EL -o book/a.hex").exits(1).says("little-endian");
    assert_eq!(
        [folder.text("notes/cpu0.config"), folder.text("book/cpu0.config")],
        ["mine", "0 // big"]
    );
    folder.cc("a.c --emit=hex -o a.hex").succeeds();
    folder.cc("a.c --emit=hex -EL -o a.hex").succeeds();
    folder.cc("a.c --emit=hex -o b.hex").exits(1).says("big-endian");
    folder.sim("a.hex").succeeds();
}

#[test]
fn an_option_that_would_be_dropped_is_a_wrong_call() {
    let folder = Folder::with(&[("a.c", MAIN)]);
    for (flags, cause) in [
        ("-fstack-protector-all", "--check=all"),
        ("-fverbose-asm", "not supported"),
        ("-fcommon=2", "not supported"),
        ("-fvisibility=secret", "hidden"),
        ("-ffile-prefix-map=a", "OLD=NEW"),
        ("-gdwarf-5", "DWARF 4"),
        ("-Wl,--build-id", "no option"),
        ("-Wl,-z,execstack", "no option"),
        ("--function=main", "--function goes with"),
        ("--emit=llvm --function=main", "--function goes with"),
        ("--emit=mir --format=json", "--format=json needs"),
        ("--emit=ir -c", "-c or -S"),
        ("--emit=ir --call=main", "needs a link"),
        ("--emit=ir --emit=mir", "multiple times"),
        ("--call=main -- 1", "after commas"),
        ("-fsyntax-only --run", "stop before"),
        ("-M --print=cfg", "stop before"),
        ("--print-after=licm", "do not run the pass"),
        ("-dM", "needs -E"),
        ("-MF rule", "need -M"),
        ("-x c", "there are none"),
        ("--interpret -Wsim,--stats", "only --max-instructions"),
    ] {
        folder.cc(&format!("a.c {flags}")).exits(2).says(cause);
    }
}

#[test]
fn options_that_are_accepted_take_effect() {
    let text = "int g(int);\nconst char *name = __FILE__;\nint f(int x) { return g(x + 1); }\nint h(int x) { return x ? h(g(x)) : 0; }\n";
    let folder = Folder::with(&[("top/a.c", text), ("bad.c", "int a = x;\nint b = y;\n")]);
    let output = |flags: &str| folder.cc(&format!("top/a.c -O2 {flags}")).succeeds().output;
    let calls = |flags: &str| {
        let text = output(&format!("-S -o - {flags}"));
        text.matches("jsub").count() + text.matches("bal").count()
    };
    assert_eq!([calls(""), calls("-fno-optimize-sibling-calls -fno-inline")], [1, 3]);
    assert!(output("-S -o - -fno-omit-frame-pointer").contains("$fp"));
    assert!(!output("-S -o - -g -ffile-prefix-map=top=x").contains("top/"));
    assert!(output("-S -o - -g -fmacro-prefix-map=top=x").contains("top/"));
    assert!(output("-S -o - -fPIC -relocation-model=static") == output("-S -o -"));
    for form in ["ir", "gsa", "mir"] {
        let text = output(&format!("--emit={form} --function=f"));
        assert!(text.contains("@f") && !text.contains("@h"), "{text}");
    }
    folder.cc("top/a.c --emit=ir --function=nothing").exits(1).says("no function 'nothing'");
    folder.cc("top/a.c -O2 --print=cfg --stats").succeeds().says("codegen");
    assert!(!folder.cc("bad.c -fmax-errors=1").exits(1).says("'x'").errors.contains("'y'"));
}

#[test]
fn a_library_keeps_its_place_among_the_inputs() {
    let folder = Folder::with(&[
        ("main.c", "int pick(void);\nint main(void) { return pick(); }\n"),
        ("one.c", "__attribute__((weak)) int pick(void) { return 1; }\n"),
        ("two.c", "__attribute__((weak)) int pick(void) { return 2; }\n"),
    ]);
    folder.cc("-c one.c two.c").succeeds();
    folder.cc("main.c -L. -l:one.o two.o --run").exits(1).says_nothing();
    folder.cc("main.c -L. two.o -l:one.o --run").exits(2).says_nothing();
}

#[cfg(target_os = "linux")]
mod in_a_shell {
    use super::*;
    use crate::support::{CPU0CC, run};

    fn shell(folder: &Folder, script: &str) -> crate::support::Outcome {
        run(folder.command("sh", "-c").arg(script).env("CC", CPU0CC), b"")
    }

    #[test]
    fn a_signal_in_the_middle_of_a_write_leaves_no_draft() {
        let folder = Folder::with(&[("a.c", "char big[99999] = { [99998] = 1 };"), ("a.o", "old")]);
        assert_eq!(shell(&folder, "ulimit -c 0; ulimit -f 8; exec $CC -c a.c").status, None);
        assert_eq!((files_in(&folder.path(""), "").len(), folder.text("a.o")), (2, "old".into()));
    }

    #[test]
    fn hello_world_needs_little_address_space_on_any_number_of_cores() {
        let folder =
            Folder::with(&[("a.c", "int puts(const char *);\nint main(void) { puts(\"hi\"); }\n")]);
        for megabytes in [256, 512, 1040, 1100, 4096] {
            let script = format!(
                "ulimit -v {}; CPU0_CACHE_DIR= RAYON_NUM_THREADS=64 $CC -O2 a.c --run",
                megabytes << 10
            );
            shell(&folder, &script).prints("hi\n");
        }
    }

    #[test]
    fn the_interpreter_has_the_streams_of_the_simulator() {
        let source = "#include <stdio.h>\nint main(void) { putchar(getchar()); rewind(stdin); putchar(getchar()); }";
        let folder = Folder::with(&[("a.c", source), ("input", "xy")]);
        shell(&folder, "$CC a.c --interpret <input").prints("xx");
        shell(&folder, "$CC a.c --interpret <input >/dev/full").exits(125).says("cannot write");
    }

    #[test]
    fn paths_keep_their_bytes_in_rules_lists_and_response_files() {
        let folder = Folder::with(&[("a.c", MAIN)]);
        let script = r#"n=$(printf 'caf\351'); cp a.c $n.c; echo "$n.c -Wp,-MMD,$n.dep -c" >words
            $CC @words && printf '%s.o: %s.c\n' $n $n | cmp - $n.dep"#;
        shell(&folder, script).succeeds();
        let script = r#"n=$(printf 'caf\351.h'); cp a.c $n; printf '#include "%s"\n' $n >b.c
            $CC -MMD -c b.c && printf 'b.o: b.c %s\n' $n | cmp - b.d"#;
        shell(&folder, script).succeeds();
    }
}
