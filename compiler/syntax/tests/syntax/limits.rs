//! Large programs are accepted, and runaways are refused. All run on a test thread's small stack.

use cpu0_syntax::Options;

use crate::support::{expands, flattened, reports, run_with, summaries, tree};

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn the_parser_has_no_limit_on_depth() {
    for body in [
        nested("(", "1", ")", 20_000) + ";",
        nested("{", "", "}", 20_000),
        nested("if (a) b; else ", ";", "", 20_000),
        nested("a + ", "1;", "", 20_000),
        nested("a = -", "1;", "", 20_000),
        format!("int {};", nested("(*", "p", ")[1]", 20_000)),
        format!("int a[] = {{ {} }};", "255,".repeat(250_000)),
        format!("\"{}\"; {}", "a\\n".repeat(300_000), "/**/ //\n".repeat(100_000)),
    ] {
        assert_eq!(tree(format!("void f(void) {{ {body} }}")).items.len(), 1);
    }
}

#[test]
fn the_preprocessor_nests_a_thousand_deep() {
    expands(&format!("#define f(x) x\n{}", nested("f(", "1", ")", 1000)), "1");
    expands(&format!("#if {}\n1\n#endif", nested("(", "1", ")", 1000)), "1");
    expands(&format!("#if {}\n1\n#endif", nested("0 || ", "1", "", 20_000)), "1");
    expands(&nested("#if 1\n", "1\n", "#endif\n", 20_000), "1");
    let chain: String =
        (0..20_000).map(|link| format!("#define m{link} m{}\n", link + 1)).collect();
    expands(&(chain + "m0"), "m20000");
    let header = "#if __INCLUDE_LEVEL__ < 400\n#include \"a.h\"\n#else\nend\n#endif";
    assert_eq!(flattened(&run_with(header, &Options::default(), &[("a.h", header)])), "end");
}

#[test]
fn deeper_nesting_is_refused() {
    reports(
        &format!("#define f(x) x\n{}", nested("f(", "1", ")", 1500)),
        "nested more than 1024 deep",
    );
    reports(
        &format!("#if {}\n#endif", nested("!(1 + ", "1", ")", 20_000)),
        "nested more than 1024 deep",
    );
}

#[test]
fn runaway_includes_are_refused() {
    let twice = "#include \"a.h\"\n#include \"a.h\"\n";
    for (header, expected) in [
        (twice.to_owned(), "nested more than 500 deep"),
        (format!("#if __INCLUDE_LEVEL__ < 24\n{twice}#endif"), "more than 100000 files"),
    ] {
        let unit = run_with(twice, &Options::default(), &[("a.h", &header)]);
        let messages = summaries(&unit.diagnostics, &unit.sources);
        assert!(matches!(&messages[..], [only] if only.contains(expected)), "{messages:?}");
    }
}

#[test]
fn exploding_macros_are_refused() {
    let tower: String = (0..40)
        .map(|level| format!("#define m{level}{}\n", format!(" m{}", level + 1).repeat(9)))
        .collect();
    let doubled =
        |body| format!("#define g(x) {body}\n#define f(x) g(x)\n{}", nested("f(", "a", ")", 60));
    for source in [tower + "#define m40\nm0", doubled("x x"), doubled("x ## x"), doubled("#x")] {
        reports(&source, "macros expand to more than");
    }
}
