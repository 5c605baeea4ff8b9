//! The options of `cpu0cc`, its statuses, and how it treats files.

use crate::support::{CPU0CC, Folder, run};

const SUM: &str = "#include <stdio.h>
static int sum(int n, int a, int b) { int s = 0; for (int i = 0; i < n; i++) s += (a + b) ^ i; return s; }
int main(int argc, char **argv) { printf(\"%d\\n\", sum(argc * 4, argc, 2)); return 0; }
";

fn sum() -> Folder {
    Folder::with(&[("sum.c", SUM)])
}

#[test]
fn a_wrong_call_has_status_2_and_a_suggestion() {
    for (arguments, message) in [
        ("", "no input files"),
        ("sum.c --stat", "did you mean '--stats'"),
        ("sum.c -mpcu=cpu032I", "did you mean '-mcpu'"),
        ("sum.c -pedantik", "did you mean '-pedantic'"),
        ("sum.c -fno-strict-alias", "did you mean '-fno-strict-aliasing'"),
        ("sum.c -mcpu=z80", "expected cpu032I or cpu032II"),
        ("sum.c -Ox", "expected 0, 1, 2, 3 or s"),
        ("sum.c -std=c++11", "not supported"),
        ("sum.c -funsigned-char", "ABI"),
        ("sum.c -finput-charset=latin1", "always UTF-8"),
        ("sum.c -shared", "shared libraries"),
        ("sum.c --passes=lcim", "did you mean 'licm'"),
        ("sum.c --registers=99", "--registers"),
        ("sum.c -o", "-o"),
        ("sum.c sum.c -c -o x.o", "one for each input"),
        ("sum.c -c --run", "cannot be used with"),
        ("sum.c -- one", "need --run"),
        ("-", "-x c"),
    ] {
        sum().cc(arguments).exits(2).says(message);
    }
}

#[test]
fn the_harmless_flags_of_gcc_change_nothing() {
    let folder = sum();
    folder.cc("sum.c -O2 -o plain").succeeds();
    folder.write(
        "flags",
        "-pipe -pedantic '-fwrapv' -static\r\n-Wl,--gc-sections -fomit-frame-pointer",
    );
    folder.write("more", "-fno-stack-protector -ggdb1 -ggdb2 --pedantic --static -funroll-all-loops -fno-signed-zeros -finput-charset=UTF-8 -Wl,--build-id=none -Wl,-z,now");
    folder.cc("-O0 -EL @more @flags -std=gnu11 -Wall -W -Wno-unused-parameter -Wno-unheard-of sum.c -lm -g -g0 -O2 -EB -oflagged").succeeds().says_nothing();
    assert!(folder.read("plain") == folder.read("flagged"));
}

#[test]
fn a_header_among_the_inputs_is_only_checked() {
    let folder = Folder::with(&[
        ("main.c", "#include \"util.h\"\nint main(void) { return zero; }\n"),
        ("util.h", "int zero = 0;\n"),
        ("wrong.h", "int wrong = ;\n"),
    ]);
    folder.cc("-c util.h").succeeds();
    folder.cc("util.h").succeeds();
    assert!(!folder.path("util.o").exists() && !folder.path("a.out").exists());
    folder.cc("main.c util.h --run").succeeds().says_nothing();
    folder.cc("main.c wrong.h").exits(1).says("wrong.h:1:");
    folder.cc("-c -x c util.h").succeeds();
    assert!(folder.path("util.o").exists());
}

#[test]
fn idirafter_is_searched_after_the_built_in_headers() {
    let folder = Folder::with(&[
        ("a.c", "#include <stddef.h>\n#include <extra.h>\nsize_t size = EXTRA;\n"),
        ("late/stddef.h", "#error hidden\n"),
        ("late/extra.h", "#define EXTRA 1\n"),
    ]);
    folder.cc("-fsyntax-only -idirafter late a.c").succeeds();
}

#[test]
fn a_call_in_a_static_initialiser_draws_a_hint() {
    let folder = Folder::with(&[("pi.c", "#include <math.h>\nconst double pi = 4 * atan(1.0);\n")]);
    folder.cc("-c pi.c").exits(1).says("no function is called before 'main'");
}

#[test]
fn preprocessor_options_apply_in_order() {
    let folder = Folder::with(&[
        ("a.c", "#include <b.h>\nA B C D E\n"),
        ("first.h", "#define D 4\n"),
        ("system/b.h", "#define E 5\n"),
    ]);
    let outcome = folder
        .cc("-E -P -DA -D B=2 -DC=9 -UC -UA -DA=0 -include first.h -isystem system a.c")
        .succeeds();
    assert_eq!(outcome.output.trim(), "0 2 C 4 5");
    assert!(
        folder
            .cc("-E -dM -EL -mcpu=cpu032I first.h")
            .succeeds()
            .output
            .contains("#define __CPU0EL__ 1")
    );
    folder.cc("-E a.c").exits(1).says("a.c:1:");
}

#[test]
fn rules_for_make_list_the_headers_on_disk() {
    let folder = Folder::with(&[
        ("src/a.c", "#include <stdio.h>\n#include <s.h>\n#include \"my $.h\"\n"),
        ("src/my $.h", ""),
        ("sys/s.h", ""),
        ("out/keep", ""),
    ]);
    folder.cc("-MM -isystem sys src/a.c").prints("a.o: src/a.c src/my\\ $$.h\n");
    folder.cc("-c -MD -isystem sys src/a.c -o out/b.o").succeeds();
    assert_eq!(folder.text("out/b.d"), "out/b.o: src/a.c sys/s.h src/my\\ $$.h\n");
    folder.cc("-c -MMD -MP -MF rule -MT goal -isystem sys src/a.c").succeeds();
    assert_eq!(folder.text("rule"), "goal: src/a.c src/my\\ $$.h\nsrc/my\\ $$.h:\n");
}

#[test]
fn a_run_has_arguments_input_and_a_status() {
    let source = "#include <stdio.h>\nint main(int n, char **v) { printf(\"%s %c\", v[2], getchar()); fputs(\"end\", stderr); return n; }";
    let folder = Folder::with(&[("echo.c", source)]);
    for mode in ["--run", "--interpret", "--interpret -O2 -EL"] {
        let outcome = run(&mut folder.command(CPU0CC, &format!("echo.c {mode} -- one -two")), b"x")
            .exits(3)
            .says("end");
        assert_eq!(outcome.output, "-two x");
        folder.cc(&format!("echo.c {mode} -Wsim,--max-instructions=10")).exits(124);
    }
    assert!(!folder.path("a.out").exists());
    run(&mut folder.command(CPU0CC, "-x c - --run"), b"int main(void) { return 9; }").exits(9);
}

#[test]
fn ir_can_be_written_and_compiled() {
    let folder = sum();
    for flags in ["-O0", "-O2 -EL"] {
        folder.cc(&format!("sum.c {flags} --emit=ir -o sum.ir")).succeeds();
        folder.build_and_run("sum.ir").prints("6\n");
        folder.cc("sum.ir -O1 --interpret").prints("6\n");
    }
    folder.cc("sum.ir -EB").exits(1).says("sum.ir is little-endian");
    folder.write("bad.ir", "define i32 @f() {\nentry:\n  nonsense\n}\n");
    folder.cc("bad.ir -c").exits(1).says("bad.ir:3:3: error:");
    assert!(folder.cc("sum.c -O2 --emit=mir").succeeds().output.contains("main"));
}

#[test]
fn the_optimiser_and_the_allocator_can_be_steered() {
    let folder = sum();
    for flags in [
        "--fuel=3",
        "--disable-pass=licm,inline",
        "--passes=licm",
        "--regalloc=fifo --registers=4",
        "--regalloc=priority --registers=5",
    ] {
        folder.build_and_run(&format!("sum.c -O2 --verify-each {flags}")).prints("6\n");
    }
    let listing = folder
        .cc("sum.c -c -O2 --print-after=licm --function=main")
        .succeeds()
        .says("after licm")
        .says("@main");
    assert!(
        !listing.errors.lines().any(|line| line.starts_with("define") && line.contains("@sum"))
    );
    assert!(folder.cc("--list-passes").succeeds().output.contains("licm"));
}

#[test]
fn statistics_come_as_text_or_json() {
    let folder = Folder::with(&[(
        "f.c",
        "void use(int);\nvoid f(int a, int b, int n) { while (n--) use(a * b); }\n",
    )]);
    let hoisted = |flags: &str| {
        let outcome = folder.cc(&format!("f.c -c -O2 --stats --format=json {flags}")).succeeds();
        let json: serde_json::Value = serde_json::from_str(&outcome.errors).unwrap();
        json["counters"]["licm"]["hoisted"].as_u64().unwrap_or(0)
    };
    assert!(hoisted("") > 0);
    assert_eq!(hoisted("--disable-pass=licm"), 0);
    folder
        .cc("f.c -c -O2 -stats --time-passes")
        .succeeds()
        .says("hoisted")
        .says("spills")
        .says("preprocessor");
}

#[test]
fn a_failure_leaves_other_files_alone() {
    let folder = Folder::with(&[
        ("sum.c", SUM),
        ("bad.c", "int x = ;\n"),
        ("worse.c", "int y = z;\n"),
        ("bad.o", "old"),
    ]);
    let errors = folder.cc("-c bad.c sum.c worse.c").exits(1).errors;
    assert!(
        errors.find("bad.c:1:9: error:").unwrap() < errors.find("worse.c:1:9: error:").unwrap()
    );
    assert_eq!(folder.text("bad.o"), "old");
    assert!(folder.path("sum.o").exists() && !folder.path("worse.o").exists());
    folder.cc("sum.c -o ./sum.c").exits(1).says("would be overwritten");
    assert_eq!(folder.text("sum.c"), SUM);
    folder.cc("missing.c").exits(1).says("cannot read missing.c");
    folder.cc("sum.c -o nowhere/a.out").exits(1).says("cannot write nowhere/a.out");
}

#[test]
fn the_cache_changes_nothing_but_the_time() {
    let folder = Folder::with(&[
        ("a.c", "int puts(const char *);\nint main(void) { puts(\"a\"); }\n"),
        ("file", ""),
    ]);
    let build = |cache: &str| {
        run(folder.command(CPU0CC, "a.c -O2").env("CPU0_CACHE_DIR", folder.path(cache)), b"")
            .succeeds()
            .says_nothing();
        folder.read("a.out")
    };
    let cold = build("cache");
    assert!(build("cache") == cold && build("file/unwritable") == cold);
    let builds = crate::support::files_in(&folder.path("cache"), "");
    for path in crate::support::files_in(&builds[0], ".o") {
        let mut bytes = std::fs::read(&path).unwrap();
        bytes[60] ^= 1;
        std::fs::write(path, bytes).unwrap();
    }
    assert!(build("cache") == cold);
}

#[test]
fn it_describes_itself_in_the_spellings_that_users_type() {
    let folder = Folder::new();
    for (request, parts) in [
        ("--help", &["Target:", " -mcpu=<CPU>", " -MD", "--emit", "Examples:"][..]),
        ("--man", &[".TH cpu0cc 1", "\\fB\\-mcpu"]),
        ("--completions=bash", &[" -mcpu", "--emit"]),
        ("--completions=zsh", &["'-mcpu="]),
        ("--completions=fish", &["-o mcpu"]),
        ("--version", &[env!("CARGO_PKG_VERSION")]),
    ] {
        let text = folder.cc(request).succeeds().output;
        assert!(parts.iter().all(|part| text.contains(part)) && !text.contains("--mcpu"), "{text}");
    }
}

#[test]
fn colour_is_for_terminals_or_on_request() {
    let folder = Folder::with(&[("bad.s", "  addu $2, $3\n")]);
    assert!(
        !folder
            .cc("bad.s")
            .exits(1)
            .says("bad.s:1:14: error: expected `,`")
            .errors
            .contains('\x1b')
    );
    folder.cc("bad.s --color=always").exits(1).says("\x1b[");
}
