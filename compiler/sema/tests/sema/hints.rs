use crate::translate;

#[test]
fn common_slips_get_a_hint() {
    let slips = [
        ("int length; int f(void) { return lenght; }", "did you mean 'length'?"),
        ("int f(void) { return puts(\"\"); }", "#include <stdio.h>"),
        ("void *p = NULL;", "#include <stddef.h>"),
        ("struct s { int count; } s; int f(void) { return s.cont; }", "did you mean 'count'?"),
        ("struct s { int x; } *p; int f(void) { return p.x; }", "did you mean '->'?"),
        ("struct s { int x; } int y;", "is a ';' missing"),
        ("void g(double *); void f(double x) { g(x); }", "with '&'"),
        ("char s[4]; void f(void) { s = \"ab\"; }", "'strcpy'"),
        ("const int n = 2; int a[n];", "'#define'"),
        ("void f(void) { goto finsh; finish:; }", "did you mean 'finish'?"),
        ("int printf(const char *, ...); void f(long x) { printf(\"%d\", x); }", "use '%ld'"),
    ];
    for (source, hint) in slips {
        let diagnostics = translate(source, &Default::default()).diagnostics;
        assert!(
            diagnostics
                .iter()
                .any(|found| found.hint.as_ref().is_some_and(|found| found.contains(hint))),
            "{source}: {diagnostics:?}"
        );
    }
}

#[test]
fn one_mistake_draws_one_error() {
    let source =
        "int f(void) { struct none v; v.x = *missing + missing[1]; return v.y ? missing : -v; }";
    let diagnostics = translate(source, &Default::default()).diagnostics;
    assert_eq!(diagnostics.iter().filter(|found| found.is_error()).count(), 2, "{diagnostics:?}");
}
