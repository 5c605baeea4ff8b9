use cpu0_ir::Piece;

use crate::{Options, function, lower, lower_with, translate};

fn assert_refused(source: &str, message: &str) {
    let translation = translate(source, &Default::default());
    assert!(translation.module.is_none());
    assert!(
        translation
            .diagnostics
            .iter()
            .any(|found| found.is_error() && found.message.contains(message)),
        "no error says {message:?}"
    );
}

#[test]
fn chains_just_within_the_limit_fit_the_stack() {
    let length = 49_000;
    let bodies = [
        format!("return a{};", "+a".repeat(length)),
        format!("return a{};", "&&a".repeat(length)),
        format!("return {}a;", "a?a:".repeat(length)),
        format!("return {}a{};", "f(".repeat(length), ")".repeat(length)),
        format!("{} return 0;", "if (a) a++; else ".repeat(length)),
    ];
    for body in bodies {
        assert!(
            function(&lower(&format!("int f(int a) {{ {body} }}")), "f").instruction_count()
                > length
        );
    }
}

#[test]
fn every_kind_of_nesting_fits_an_ordinary_thread() {
    let nest = |open: &str, middle: &str, close: &str, depth| {
        format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
    };
    let (stars, brackets) = ("*".repeat(19_000), "[1]".repeat(19_000));
    let sources = [
        format!("void f(void) {{ {} }}", nest("{ int a;", "", "}", 49_000)),
        format!("const int a = 1; int b = a{};", "+a".repeat(49_000)),
        format!(
            "struct s {{ struct s *p; }} *p; void *f(void) {{ return p{}; }}",
            "->p".repeat(49_000)
        ),
        format!("struct s {{ int x; }} s; void f(int a) {{ s = {}s; }}", "a?s:".repeat(49_000)),
        format!(
            "void f(int a) {{ if ({}a) {}; }}",
            "!".repeat(49_000),
            nest("({", "a", ";})", 24_000)
        ),
        format!("int a = {};", nest("{", "1", "}", 49_000)),
        format!("extern int ({stars}p)[]; int ({stars}p)[2];"),
        format!("typedef int t{brackets}; const t a; void *f(void) {{ return (void *)&a; }}"),
    ];
    for source in sources {
        lower_with(&source, &Options { debug: true, ..Options::default() });
    }
}

#[test]
fn what_is_beyond_a_limit_is_refused() {
    assert_refused(&format!("int f(int a) {{ return a{}; }}", "+a".repeat(60_000)), "levels deep");
    assert_refused(&format!("int {}p;", "*".repeat(30_000)), "parts");
    assert_refused(
        &format!("struct s {{ {} int x; {} }};", "struct {".repeat(300), "};".repeat(300)),
        "nested more than",
    );
    assert_refused("char a[] = {[0 ... 2000000000] = 1};", "values");
    assert_refused("void f(void) { char a[0x7fffffff], b[0x7fffffff]; }", "take more than");
}

#[test]
fn a_long_table_becomes_bytes() {
    let numbers: String = (1..=20_000).map(|number| format!("{number},")).collect();
    let module = lower(&format!(
        "short a[] = {{{numbers}}}; void g(void *); void f(void) {{ short b[] = {{{numbers}}}; g(b); }}"
    ));
    let variable = module.symbols[module.find("a").unwrap()].as_variable().unwrap();
    let bytes = (1..=20_000u16).flat_map(u16::to_be_bytes).collect();
    assert_eq!(variable.contents.as_deref(), Some(&[(0, Piece::Bytes(bytes))][..]));
    assert!(function(&module, "f").instruction_count() < 4096, "only the ends are stored singly");
}

#[test]
fn checking_stops_after_a_hundred_errors() {
    let diagnostics =
        translate(&format!("void f(void) {{ {} }}", "1 = 2;".repeat(500)), &Default::default())
            .diagnostics;
    assert_eq!(diagnostics.len(), 100);
    assert!(diagnostics[99].notes[0].message.contains("not checked"));
}

#[test]
fn the_zeros_of_a_large_array_take_no_memory() {
    let module = lower("int a[100000000] = {1};");
    let variable = module.symbols[module.find("a").unwrap()].as_variable().unwrap();
    assert_eq!(
        (variable.size, variable.contents.as_deref()),
        (400_000_000, Some(&[(0, Piece::Bytes(vec![0, 0, 0, 1]))][..]))
    );
}
