//! The wording of syntax errors, recovery from them, and the trails that lead to them.

use cpu0_syntax::Options;

use crate::support::{messages, reports, run_with};

/// Each is one line of a function's body, with the one message that it must draw.
const MISTAKES: &[(&str, &str)] = &[
    ("x = 1", ":6: expected ';' after '1'"),
    ("int y = ;", ":9: expected an expression before ';'"),
    ("g(1, 2));", ":8: this ')' closes nothing"),
    ("if (x > 1 { x = 2; }", ":10: expected ')' after '1'"),
    ("retrun 0;", ":1: unknown word 'retrun' (did you mean 'return'?)"),
    ("While (x) { x--; }", "did you mean 'while'?"),
    ("for (x = 0, x < 3, x++) { g(); }", "a 'for' has three parts"),
    ("if (x); x = 1; else x = 2;", "'else' without an 'if'"),
    ("if (x) int y;", "a declaration cannot be the body of a statement"),
    ("int for = 3;", "'for' is a keyword"),
    ("g(“hi”);", "stray character U+201C in the program (use the straight quotes"),
    ("g(\"abc);", ":3: this string has no closing"),
    ("x = T + 1;", "'T' is a type, where a value is expected"),
    ("x = a[1);", "expected ']' in place of ')'"),
    ("uint8_t b = 1;", "unknown type name 'uint8_t' (add '#include <stdint.h>')"),
    ("x = (node *)0;", "unknown type name 'node' (write 'struct node')"),
    ("_Imaginary float a;", "'_Imaginary' is not supported: cpu0cc has no imaginary types"),
    ("do { x++; } while (x)", "expected ';' after ')'"),
];

fn in_function(lines: &str) -> String {
    format!("typedef int T; struct node; void f(int x) {{\n{lines}\ng();\n}}\nint last;")
}

#[test]
fn each_mistake_draws_one_message() {
    for (line, expected) in MISTAKES {
        reports(&in_function(line), expected);
    }
}

#[test]
fn all_mistakes_are_found_in_one_run() {
    let lines: Vec<&str> = MISTAKES.iter().map(|mistake| mistake.0).collect();
    let messages = messages(in_function(&lines.join("\n")));
    assert_eq!(messages.len(), MISTAKES.len(), "{messages:#?}");
    for (line, (message, (_, expected))) in (2..).zip(messages.iter().zip(MISTAKES)) {
        assert!(
            message.starts_with(&format!("{line}:")) && message.contains(expected),
            "{message}"
        );
    }
}

#[test]
fn mistakes_at_file_scope_are_explained() {
    reports("int a\nint b;", "1:6: expected ';' after 'a'");
    reports("int f(void)\nint g(void);", "1:12: expected ';' after ')'");
    reports("int f(void); { return 0; }", "takes no ';' before its body");
    reports("void f(void) {} }\nint x;", "this '}' closes nothing");
    reports("void f(void) {\nif (1) {\n}", "3:2: expected '}' before the end of the file");
    reports(
        "void f(void) {\nint g(void) {\nreturn 1; }\nint h(void) { return 2; }",
        "2:13: a function can be defined only at file scope",
    );
    reports("size_t f(void) { return 0; }", "1:1: unknown type name 'size_t'");
    reports("int f(FILE *in, int n);", "1:7: unknown type name 'FILE'");
    reports("struct s { int a\nint b; };", "1:17: expected ';' after 'a'");
    reports("int a[] = { 1, 2 3, 4 };", "expected ',' after '2'");
    reports("struct s { int a };", "no ';' after the last member");
    reports("enum e {};", "expected a name before '}'");
    reports("int", "before the end of the file");
}

#[test]
fn errors_stop_at_a_limit() {
    for line in ["int x = ;\n", "int x = 09;\n", "#bad\n"] {
        let messages = messages(line.repeat(100));
        assert_eq!((messages.len(), &*messages[20]), (21, "too many errors; stopping here"));
    }
}

#[test]
fn an_error_shows_its_includes_and_macros() {
    let files = [("a.h", "#include \"b.h\""), ("b.h", "int x = OUTER;")];
    let source = "#define INNER 1 + ]\n#define OUTER INNER\n#include \"a.h\"";
    let parsed = run_with(source, &Options::default(), &files).parse();
    let expected = "\
In file included from main.c:3:
In file included from a.h:1:
b.h:1:9: error: expected an expression before ']'
 1 | int x = OUTER;
   |         ^^^^^
main.c:2:15: note: expanded from macro 'OUTER'
 2 | #define OUTER INNER
   |               ^^^^^
main.c:1:19: note: expanded from macro 'INNER'
 1 | #define INNER 1 + ]
   |                   ^
";
    assert_eq!(parsed.diagnostics[0].resolve(&parsed.sources).to_string(), expected);
}

#[test]
fn pragmas_switch_warnings_off_and_on() {
    let source =
        "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wmultichar\"\nint a = 'ab';
        #pragma GCC diagnostic pop\nint b = 'ab';";
    reports(source, "5:9: multi-character");
}

#[test]
fn what_is_wrong_or_lacking_in_c23_is_named() {
    let mistakes = [
        ("_BitInt(7) n;", "'_BitInt' is not supported"),
        ("_Decimal32 n;", "'_Decimal32' is not supported"),
        ("int n = 1wb;", "'_BitInt' are not supported"),
        ("int n = 1.0df;", "'_Decimal' types are not supported"),
        ("int n = 0x'1;", "between two digits"),
        ("int n = u8'ab';", "must fit in one byte"),
        ("[[deprecated] int n;", "expected ']]'"),
    ];
    for (source, expected) in mistakes {
        let messages = messages(source);
        assert!(messages[0].contains(expected), "{source} gave {messages:#?}");
    }
}
