//! Macro replacement (C11 6.10.3).

use crate::support::{expands, reports, run};

#[test]
fn a_macro_does_not_expand_within_itself() {
    expands("#define a a + b\n#define b a * b\na | b", "a + a * b | a + b * b");
    expands("#define same(x) x\n#define f(x) x f\nsame(f(1))(2) same(same)(3)", "1 f(2) same(3)");
    expands("#define same(x) x\n#define open same(open\nopen)", "open");
}

#[test]
fn rescanning_runs_on_into_the_rest_of_the_file() {
    expands("#define f(x) [x]\n#define g f\n#define h f(1 +\ng\n(2) h 3) g;", "[2] [1 + 3] f;");
    expands("#define odd(x) x even\n#define even(x) -x odd\nodd(1)(2)(3)", "1 -2 3 even");
}

#[test]
fn arguments_expand_first_except_beside_an_operator() {
    let macros = "#define N 4\n#define s(x) #x\n#define xs(x) s(x)\n#define c(a, b) a ## b\n#define xc(a, b) c(a, b)\n";
    expands(
        &format!("{macros}s(N) xs(N) c(N, N) xc(N, N) c(N N, N N) c(, N)"),
        "\"N\" \"4\" NN 44 4 NN 4 4",
    );
    expands("#define twice(x) x x\ntwice(__COUNTER__) __COUNTER__", "0 0 1");
    expands("#define none(x)\n#define two(a, b)\nnone(two(1)) ok", "ok");
}

#[test]
fn commas_in_parentheses_and_quotes_separate_nothing() {
    expands("#define f(a, b) b a\nf((1, 2), \",)\") f(,) f(\n','\n,\n3)", "\",)\" (1, 2) 3 ','");
}

#[test]
fn stringizing_keeps_spelling_and_one_space() {
    let s = |call: &str, expected| {
        expands(
            &format!("#define E\n#define s(...) #__VA_ARGS__\n#define xs(x) s(x)\n{call}"),
            expected,
        )
    };
    s("s(  a  +/**/b\n, <:c ) s()", r#""a + b , <:c" """#);
    s(r#"s("a\n" '"' \t)"#, r#""\"a\\n\" '\"' \t""#);
    s("xs(a E+E b) xs(E a E)", r#""a + b" "a""#);
}

#[test]
fn pasting_skips_empty_operands() {
    expands(
        "#define p(a, b, c) [a ## b ## c]\np(1,2,3) p(,2,3) p(1,,3) p(1,2,) p(,,3) p(,,)",
        "[123] [23] [13] [12] [3] []",
    );
    expands("#define shift < ## < ## =\n#define wide(x) L ## #x\nshift wide(a)", "<<= L\"a\"");
    expands("#define two # ## #\n#define s(x) #x\n#define xs(x) s(x)\nxs(a two b)", "\"a ## b\"");
    expands("#define ab 1\n#define c(x, y) x ## y\nc(a, b) c(1e, +) c(., 5)", "1 1e+ .5");
}

#[test]
fn variadic_macros_have_the_gnu_and_c23_forms() {
    expands("#define f(a, rest...) a(rest)\nf(g, 1, 2) f(g)", "g(1, 2) g()");
    expands(
        "#define N 1\n#define f(a, ...) g(a, ## __VA_ARGS__)\nf(x) f(x,) f(x, N, 2)",
        "g(x) g(x,) g(x, 1, 2)",
    );
    expands("#define f(...) g(0, ## __VA_ARGS__)\nf() f(1)", "g(0) g(0,1)");
    expands(
        "#define E\n#define f(a, ...) a ## __VA_OPT__(z, __VA_ARGS__) #__VA_OPT__(a)\nf(x) f(x, E) f(x, 1)",
        "x \"\" x \"\" xz, 1 \"x\"",
    );
}

#[test]
fn tokens_that_meet_by_expansion_stay_apart() {
    expands(
        "#define f(x) x\n#define M -\n-M f(a)f(b) f(/)f(/) f(/)* f(1)f(.) f(L)\"s\" f(.)f(.). f(a)(",
        "- - a b / / / * 1 . L \"s\" . . . a(",
    );
}

#[test]
fn directives_work_among_arguments() {
    expands("#define f(a, b) a b\nf(1,\n#if 0\n2\n#else\n3\n#endif\n#undef f\n) f(4)", "1 3 f(4)");
}

#[test]
fn computed_macros_tell_where_they_were_called() {
    expands(
        "#define HERE __FILE__ __LINE__\n\\\n\nHERE __INCLUDE_LEVEL__ __DATE__",
        "\"main.c\" 4 0 \"Jan  1 1970\"",
    );
}

#[test]
fn only_a_different_definition_draws_a_warning() {
    expands("#define f(a) a  + /**/ 1\n#define f( a )   a + 1 \nf(2)", "2 + 1");
    reports("#define f(a) a + 1\n#define f(a) a+1", "2:9: the macro 'f' is redefined");
    reports("#define f(a) a\n#define f(b) b", "redefined");
}

#[test]
fn malformed_macros_are_errors() {
    reports("#define", "expected the name of a macro");
    reports("#define defined 1", "cannot be the name");
    reports("#define f(a, a)", "1:14: duplicate macro parameter 'a'");
    reports("#define f(a", "expected ',' or ')'");
    reports("#define f(..., a)", "expected ')' after '...'");
    reports("#define f(a) #b", "'#' needs a macro parameter");
    reports("#define f a ##", "'##' needs a token on each side");
    reports("#define f(...) __VA_OPT__(", "needs tokens in parentheses");
    reports(
        "#define f(a, b) a\nint x = f(1);",
        "2:9: the macro 'f' takes 2 arguments, but is given 1",
    );
    reports("#define f() 1\nint x = f(1);", "takes 0 arguments");
    reports("#define f(a) a\nint x = f(1;", "2:9: this call of 'f' has no ')'");
    reports("#define f(a) a ## ;\nint f(x)", "pasting 'x' and ';' does not give a token");
}

#[test]
fn definitions_can_be_listed() {
    let text = String::from_utf8(
        run("#define f(a,b)  a/**/## b\n#define gone\n#undef gone").macro_definitions(),
    )
    .unwrap();
    assert!(
        text.ends_with("#define f(a,b) a ## b\n") && text.contains("#define __cpu0__ 1\n"),
        "{text}"
    );
}
