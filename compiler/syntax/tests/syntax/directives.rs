//! Conditionals, includes, pragmas, options and the output of `-E`.

use cpu0_syntax::{MacroOption, Options};

use crate::support::{expands, flattened, reports, run, run_with, summaries};

#[test]
fn conditions_are_computed_in_64_bits() {
    for condition in [
        "1 + 2 * 3 == 7 && 7 / 2 == 3 && -7 % 2 == -1 && (1, 2) == 2",
        "-1 < 0 && -1 > 0u && (0 ? 1u : -1) > 0 && -1 >> 1 == -1 && -1u >> 63 == 1",
        "0x7fffffff + 1 > 0 && 0xffffffff > -1 && 0xffffffffffffffff > 0 && 1 << 40",
        "(1 || 1 / 0) && !(0 && 1 % 0) && (1 ? 1 : 1 / 0)",
        "'a' == 97 && '\\xff' < 0 && unknown == 0 && int == 0",
        "defined X && defined(X) && !defined Y && TEST && X == 2",
        "__has_attribute(__packed__) && !__has_attribute(x) && __has_builtin(__builtin_expect)",
        "defined __has_include && !__has_include(<none.h>) && !__has_extension(blocks)",
    ] {
        expands(
            &format!(
                "#define X 2\n#define TEST defined(X)\n#if {condition}\nyes\n#endif\n#if !({condition})\nno\n#endif"
            ),
            "yes",
        );
    }
}

#[test]
fn skipped_groups_may_hold_anything() {
    expands(
        "#if 0\ndon't\n#bad\n#if 1 /\n#else\n#endif\n/*\n#endif\n*/\n#\n#elif 1\na\n#elif 1 / 0\nb\n#else\nc\n#endif",
        "a",
    );
    expands("#ifdef A\na\n#elifndef B\nb\n#endif\n /**/ %: ifndef A\nc\n# endif", "b c");
    expands("#define E\nE # define x\nx", "# define x x");
}

#[test]
fn malformed_directives_are_errors() {
    reports("#if 1 2\n#endif", "1:7: expected an operator");
    reports("#if\n#endif", "expected a value at the end");
    reports("#if A = 1\n#endif", "use '==' to compare");
    reports("#if 1 / 0\n#endif", "division by zero");
    reports("#if 1.0\n#endif", "floating constant");
    reports("#if sizeof(int)\n#endif", "'sizeof' is not a function-like macro");
    reports("#if defined(\n#endif", "'defined' needs the name");
    reports("\n#ifdef A\nint x;", "2:1: this conditional has no '#endif'");
    reports("#endif", "'#endif' without '#if'");
    reports("#if 1\n#else\n#else\n#endif", "3:2: '#else' after '#else'");
    reports("#inlcude <a.h>", "did you mean '#include'?");
    reports("#include a.h", "expected a file name");
    reports(
        "#include <studio.h>\nFILE *f;",
        "cannot find the file 'studio.h' (did you mean <stdio.h>?)",
    );
    reports("#error don't  do it", "#error don't  do it");
    reports("#line x", "expected a line number");
    reports("#pragma pack(3)", "must be 1, 2, 4, 8 or 16");
    reports("int x; /* int y;", "1:8: this comment has no '*/'");
}

fn folders() -> Options {
    Options {
        quote_folders: vec!["quote".into()],
        include_folders: vec!["user".into()],
        system_folders: vec!["system".into()],
        ..Options::default()
    }
}

#[test]
fn includes_are_searched_in_order() {
    let files = [
        ("a.h", "beside\n#include_next \"b.h\""),
        ("quote/b.h", "quote\n#include_next <b.h>"),
        ("user/b.h", "user\n#if __has_include_next(<b.h>)\n#include_next <b.h>\n#endif"),
        ("system/b.h", "system\n#include \"sub//c.h\""),
        ("system/sub/c.h", "__INCLUDE_LEVEL__"),
    ];
    let unit = run_with("#include \"a.h\"\n#define H(x) <x.h>\n#include H(b)", &folders(), &files);
    assert_eq!(flattened(&unit), "beside quote user system 5 user system 3");
    let listed: Vec<_> =
        unit.dependencies.iter().map(|file| (file.path.clone(), file.is_system)).collect();
    assert_eq!(listed, files.map(|(path, _)| (path.into(), path.starts_with("system"))));
}

#[test]
fn guards_and_once_skip_only_what_they_cover() {
    let twice = |header, between: &str| {
        let source =
            format!("#include \"a.h\"\n{between}\n#include \"a.h\"\n#include \"sub/../a.h\"");
        flattened(&run_with(source, &Options::default(), &[("a.h", header)]))
    };
    assert_eq!(twice("#pragma once\na", ""), "a");
    assert_eq!(twice("#ifndef G\n#define G\na\n#endif", ""), "a");
    assert_eq!(twice("#ifndef G\n#define G\na\n#endif", "#undef G"), "a a");
    assert_eq!(twice("#ifndef G\n#define G\na\n#endif\nb", ""), "a b b b");
    assert_eq!(twice("b\n#ifndef G\n#define G\na\n#endif", ""), "b a b b");
    assert_eq!(twice("#ifndef G\n#define G\na\n#else\nb\n#endif", ""), "a b b");
}

#[test]
fn macros_can_be_pushed_and_popped() {
    let (push, pop) = ("\n#pragma push_macro(\"A\")\n", " _Pragma(\"pop_macro(\\\"A\\\")\") ");
    expands(
        &format!("{push}#define A 1{push}#undef A\n#define A 2\nA{pop}A{pop}A{pop}A"),
        "2 1 A A",
    );
}

#[test]
fn options_define_macros_in_order() {
    let define = |text: &str| MacroOption::Define(text.to_owned());
    let options = Options {
        macros: vec![
            define("A"),
            define("B=2"),
            define("F(x)=x=1"),
            define("C="),
            MacroOption::Undefine("A".into()),
        ],
        forced_includes: vec!["first.h".into()],
        little_endian: true,
        cpu032_i: true,
        timestamp: 1_709_251_199,
        ..Options::default()
    };
    let source = "A F(y) C __CPU0EL__ __CPU0EB__ __BYTE_ORDER__ __cpu0_isa_rev __TIMESTAMP__";
    let unit = run_with(source, &options, &[("first.h", "B")]);
    assert_eq!(flattened(&unit), "2 A y=1 1 __CPU0EB__ 1234 1 \"Thu Feb 29 23:59:59 2024\"");
}

#[test]
fn trigraphs_work_only_in_strict_modes() {
    expands("\"??!\"", "\"??!\"");
    let strict = Options { strict: true, ..Options::default() };
    assert_eq!(flattened(&run_with("??=define A ??/\n\"???!\"\nA", &strict, &[])), "\"?|\"");
}

#[test]
fn assembly_keeps_its_comments_and_registers() {
    let options = Options { assembler: true, ..Options::default() };
    let source =
        "#define R 2\n#define a0 4\n# 1 isn't a marker\n# a comment\nld $R, 0($a0) # it's R";
    assert_eq!(
        flattened(&run_with(source, &options, &[])),
        "# 1 isn't a marker # a comment ld $2, 0($4) # it's R"
    );
}

#[test]
fn preprocessed_text_keeps_its_places() {
    let source = "#include <a.h>\n\n  int b; _Pragma(\"pack(1)\") int c;\n#line 40 \"x\\\\y.c\"\nint d = __LINE__ +;";
    let text = run_with(source, &folders(), &[("system/a.h", "\nint a;")]).to_text(true);
    let expected = "# 1 \"main.c\"\n# 2 \"system/a.h\" 3\nint a;\n# 3 \"main.c\"\n  int b;\n\
        # 3 \"main.c\"\n#pragma pack(1)\n# 3 \"main.c\"\nint c;\n# 40 \"x\\\\y.c\"\nint d = 40 +;\n";
    assert_eq!(String::from_utf8_lossy(&text), expected);
    let again = run(text);
    assert_eq!(String::from_utf8_lossy(&again.to_text(true)), expected);
    let parsed = again.parse();
    assert_eq!(
        summaries(&parsed.diagnostics, &parsed.sources),
        ["40:13: expected an expression before ';'"]
    );
}
