//! The source that the simulator shows: what `-g` stored, or what lies under `--source-dir`.

use std::fs;

use crate::support::Folder;

/// What a trace, a report and the debugger show of `a.out`, all together.
fn shown(folder: &Folder, options: &str) -> String {
    folder.write("commands", "break main\nrun\n");
    folder.sim(&format!("a.out --trace-file=trace --report=report.html {options}")).succeeds();
    let session = folder.sim(&format!("a.out --debug=commands {options}")).succeeds();
    folder.text("trace") + &folder.text("report.html") + &session.errors
}

/// Assembly that says that it was compiled from `path`.
fn naming(path: &str) -> String {
    format!(".file 1 \"{path}\"\n.globl main\nmain:\n.loc 1 1\nret $lr\naddiu $2, $zero, 0\n")
}

#[test]
fn the_text_that_was_read_is_shown_whatever_becomes_of_its_file() {
    let files = [
        (
            "main.c",
            "#include \"twice.h\"\r\nint f(void), \\\r\n g(void);\r\nint main(void) {\r\n  return twice(f() + g()); // in_main\r\n}",
        ),
        ("twice.h", "static int twice(int n) { return 2 * n; } // in_header\n"),
        ("f.s", ".globl f\nf: nop # in_assembly\n.include \"tail.inc\"\n"),
        ("tail.inc", "\nret $lr # in_include\nli $2, 0\n"),
        ("g.S", "#define NONE 0\n.globl g\ng: ret $lr\nli $2, NONE /* in_macros */\n"),
    ];
    for steps in
        [&["-g main.c f.s g.S"][..], &["-g -EL -S main.c", "-g -EL -c f.s g.S", "main.s f.o g.o"]]
    {
        let folder = Folder::with(&files);
        steps.iter().for_each(|step| _ = folder.cc(step).succeeds());
        files.iter().for_each(|(name, _)| folder.write(name, "changed\n".repeat(9)));
        shown(&folder, "--source-dir=.");
        let trace = folder.text("trace");
        for line in [
            "main.c:5: return twice(f() + g()); // in_main\n",
            "twice.h:1: static int twice",
            "f.s:2: f: nop # in_assembly",
            "tail.inc:2: ret $lr # in_include",
            "g.S:4: li $2, NONE /* in_macros */",
        ] {
            assert!(trace.contains(line), "{line} in {trace}");
        }
    }
}

#[test]
fn files_of_one_name_keep_their_own_text() {
    let folder = Folder::with(&[("x.c", "int f(void) { return 0; }")]);
    folder.cc("-g -c x.c -o first.o").succeeds();
    folder.write("x.c", "int f(void); int main(void) { return f(); }");
    folder.cc("-g x.c first.o").succeeds();
    let text = shown(&folder, "");
    assert!(text.contains("x.c:1: int f(void) {") && text.contains("x.c:1: int f(void);"));
}

#[test]
fn a_file_that_is_only_named_is_opened_only_under_the_folder_that_the_user_names() {
    let folder = Folder::with(&[
        ("answer.c", "the_answer"),
        ("open/notes.c", "the_notes"),
        ("line.c", "#line 1 \"answer.c\"\nint main(void) { return 0; }\n"),
    ]);
    folder.cc("-g line.c --emit=ir -o line.ir").succeeds();
    for input in ["line.c", "line.ir"] {
        folder.cc(&format!("-g {input}")).succeeds();
        assert!(!shown(&folder, "").contains("the_answer"));
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("../answer.c", folder.path("open/link.c")).unwrap();
    let whole = |name| fs::canonicalize(folder.path(name)).unwrap().display().to_string();
    for path in ["../answer.c", "link.c", &whole("answer.c"), "notes.c", &whole("open/notes.c")] {
        folder.write("a.s", naming(path));
        folder.cc("-g a.s").succeeds();
        let text = shown(&folder, "--source-dir=open");
        assert!(!text.contains("the_answer"), "{path}");
        assert_eq!(text.contains("the_notes"), path.ends_with("notes.c"), "{path}");
    }
    assert!(!shown(&folder, "").contains("the_notes"));
    folder.sim("a.out --source-dir=missing").exits(2).says("missing");
}

#[test]
fn renumbered_lines_keep_their_text_and_stripping_takes_it_away() {
    let source = "int main(void) {\n#line 100\n  return 0; // the_text\n}\n";
    let folder = Folder::with(&[("x.c", source)]);
    folder.cc("-g x.c").succeeds();
    assert!(shown(&folder, "").contains("x.c:100: return 0; // the_text"));
    folder.cc("-g -s x.c").succeeds();
    assert!(!String::from_utf8_lossy(&folder.read("a.out")).contains("the_text"));
}
