//! The places where C's grammar is ambiguous or depends on scope, and the GNU and K&R forms.

use cpu0_syntax::ast::*;
use cpu0_syntax::{Options, Standard};

use crate::outline::{body, declaration};
use crate::support::{run_with, tree};

/// `T` is a typedef name, so `T * p;` shows as `p pointer;` unless something hides it.
#[track_caller]
fn reads(statements: &str, expected: &str) {
    assert_eq!(
        body(&format!("typedef int T; void f(void) {{ {statements} }}")),
        format!("{{{expected}}}")
    );
}

#[test]
fn operators_group_by_precedence_and_associativity() {
    reads("a - b - c * d % e;", "((a - b) - ((c * d) % e));");
    reads(
        "a || b && c | d ^ e & f == g < h << i + j * k;",
        "(a || (b && (c | (d ^ (e & (f == (g < (h << (i + (j * k))))))))));",
    );
    reads(
        "a * b + c << d < e == f & g ^ h | i && j || k;",
        "((((((((((a * b) + c) << d) < e) == f) & g) ^ h) | i) && j) || k);",
    );
    reads("a + (b - c * f(d + e)) * g + h;", "((a + ((b - (c * f((d + e)))) * g)) + h);");
    reads("a = b += c, d;", "((a = (b += c)), d);");
    reads("a ? b, c : d ? : e;", "(a ?(b, c): (d ?: e));");
    reads(
        "-*p++ & &x; a+++b;",
        "(Negate(Dereference(PostIncrement(p))) & AddressOf(x)); (PostIncrement(a) + b);",
    );
}

#[test]
fn parentheses_hold_a_type_or_a_value() {
    reads("(T) - 1; (a) - 1; (T)(a); (a)(b);", "cast(Negate(1)); (a - 1); cast(a); a(b);");
    reads(
        "sizeof (T) * a; sizeof (a) * b; sizeof (T){1};",
        "(sizeof * a); (sizeof(a) * b); sizeof(compoundliteral);",
    );
}

#[test]
fn else_belongs_to_the_nearest_if() {
    reads("if (a) if (b) x; else y;", "if[if[x;][y;]]");
    reads("if (a) while (b) l: if (c) x; else y; else z;", "if[while[{l: if[x;][y;]}]][z;]");
    reads("if (a) { if (b) x; } else y;", "if[{if[x;]}][y;]");
}

#[test]
fn typedef_names_follow_scope() {
    reads("typedef T U; U * p;", "U; p pointer;");
    reads("{ int T; T * p; } T * p;", "{T; (T * p);} p pointer;");
    reads("T T; T * p;", "T; (T * p);");
    reads(
        "int a = (T) - 1, T = (T) - 1; { typedef int T; T * p; } T * p;",
        "a, T; {T; p pointer;} (T * p);",
    );
    reads("for (int T;;) if (a) T * p; T * p;", "for[T;][if[(T * p);]] p pointer;");
    reads("if (sizeof(enum { T })) T * p; T * p;", "if[(T * p);] p pointer;");
    reads("if (a) sizeof(enum { T }); else (T) - 1;", "if[sizeof;][cast(Negate(1));]");
    reads("enum { A = (T) - 1, T = (T) - 1, B = T }; T * p;", "; (T * p);");
    reads("void g(int T, int a[T]); T * p;", "g function(T, a array); p pointer;");
    reads("unsigned (T); T * p;", "T; (T * p);");
    reads("const T; static T (x); T * p;", "; x; p pointer;");
}

#[test]
fn tags_members_and_labels_hide_no_typedef() {
    reads(
        "struct T { T T; const T : 3; unsigned T : 3; }; T: goto T; s.T; T * p;",
        "; T: goto member; p pointer;",
    );
}

#[test]
fn a_body_sees_its_own_parameters_only() {
    assert_eq!(body("typedef int T; void f(int T) { T * p; }"), "{(T * p);}");
    assert_eq!(body("typedef int T; void f(enum { T } e) { T * p; }"), "{(T * p);}");
    assert_eq!(body("typedef int T; int (*f(int T))(int U) { T * p; }"), "{(T * p);}");
    assert_eq!(body("typedef int T; int (*f(int U))(int T) { T * p; }"), "{p pointer;}");
    assert_eq!(body("typedef int T; void f(int g(int T)) { T * p; }"), "{p pointer;}");
    assert_eq!(body("typedef int T; void f(int T) {} T g(void) { T * p; }"), "{p pointer;}");
}

#[test]
fn declarators_read_inside_out() {
    reads(
        "int *a[3], (*b)[3], *(*c)(void);",
        "a array pointer, b pointer array, c pointer function() pointer;",
    );
    reads(
        "int f(int (T)), g(int (x)), h(int (*T));",
        "f function(function()), g function(x), h function(T pointer);",
    );
    reads(
        "int f(int [*], int *[], int (*)(), int [static const 2]);",
        "f function(array, array pointer, pointer oldfunction, array);",
    );
}

#[test]
fn old_code_may_leave_out_types() {
    let ast = tree("x, *y; static z; f(a, b) register a; char *b; { auto c; } main() {}");
    let [Item::Declaration(first), _, Item::Function(function), Item::Function(_)] = ast.items[..]
    else {
        panic!("{:?}", ast.items)
    };
    assert_eq!(declaration(&ast, first), "x, y pointer");
    assert_eq!(ast[function].old_parameters.len(), 2);
}

#[test]
fn attributes_stand_wherever_gcc_takes_them() {
    let source = "#define A __attribute__((unused, , __aligned__(8), const))
        A int A * A const A a A = 0, A b asm(\"c\") A;
        struct A s { A int m A, n : 2 A; } A A v; enum A e { E A = 1 } A;
        void (A *p)(A int a, int b A); int size = sizeof(void (A *)(void));
        A static void A f(void) { l: A return; switch (a) { case 1: A; a; A; } }";
    assert_eq!(body(source), "{l: @unused @aligned @const return switch}");
}

fn first_record(ast: &Ast, item: usize) -> Record {
    let Item::Declaration(id) = ast.items[item] else { panic!("not a declaration") };
    let SpecifierKind::Record(record) = ast[ast[id].specifiers][0].kind else {
        panic!("not a record")
    };
    ast[record]
}

#[test]
fn attributes_after_the_brace_belong_to_the_type() {
    let ast = tree(
        "struct __attribute__((a)) s { int m __attribute__((b)); } __attribute__((c)) v;
        struct s __attribute__((d)) w;",
    );
    let names = |item| {
        ast[first_record(&ast, item).attributes]
            .iter()
            .map(|entry| &ast[entry.name])
            .collect::<String>()
    };
    assert_eq!((names(0), names(1)), ("ac".to_owned(), String::new()));
}

#[test]
fn pack_pragmas_reach_the_records_after_them() {
    let ast = tree("#define S struct { int m; };\n#define PACKED(s) _Pragma(\"pack(push, 1)\") s _Pragma(\"pack(pop)\")
        S\n#pragma pack(2)\nS PACKED(S) S\n#pragma pack(push, mark, 4)\n#pragma pack(push)\nS
        #pragma pack(pop, mark)\nS\n#pragma pack()\nS\n#pragma weak w");
    let packs: Vec<_> = (0..7).map(|item| first_record(&ast, item).pack.unwrap_or(0)).collect();
    assert_eq!(packs, [0, 2, 1, 2, 4, 2, 0]);
    assert!(matches!(ast.items[7], Item::Weak(symbol, None) if &ast[symbol.name] == "w"));
}

#[test]
fn c11_and_gnu_forms_parse() {
    reads(
        "_Generic(a, T: 1, default: 2); _Alignof(T); _Static_assert(1, \"\");",
        "generic; alignof; staticassert",
    );
    reads(
        "__label__ l; goto *&&l; __extension__ ({ 1; }); l:",
        "locallabels computedgoto statement; l:",
    );
    reads("__builtin_offsetof(T, a.b[1]); __builtin_va_arg(p, T *);", "offsetof; vaarg;");
    reads("case 1 ... 2: default: typeof(a) b; _Alignas(8) struct {} c;", "case default b; c;");
    reads("T a<::> = <% [1 ... 2] = 1, [3].x = {}, y: 2, %>;", "a array;");
}

#[test]
fn asm_may_stop_after_any_section() {
    let ast = tree(
        r#"asm("a"); void f() { asm("b"); asm volatile("c" ::: "memory"); asm goto("d" : "=r"(a) : [n] "i"(1), "m"(b) :: l); }"#,
    );
    let [Item::Asm(_), Item::Function(function)] = ast.items[..] else { panic!("{:?}", ast.items) };
    let StmtKind::Block(items) = ast[ast[function].body].kind else { panic!("not a block") };
    let shape = |&id: &Id<Stmt>| {
        let StmtKind::Asm(asm) = ast[id].kind else { panic!("not asm") };
        let asm = ast[asm];
        (asm.extended, [asm.outputs.len(), asm.inputs.len(), asm.clobbers.len(), asm.labels.len()])
    };
    let shapes: Vec<_> = ast[items].iter().map(shape).collect();
    assert_eq!(shapes, [(false, [0; 4]), (true, [0, 0, 1, 0]), (true, [1, 2, 0, 1])]);
}

#[test]
fn the_standard_decides_which_words_are_keywords() {
    let parses = |source, standard, strict| {
        run_with(source, &Options { standard, strict, ..Options::default() }, &[])
            .parse()
            .ast
            .is_some()
    };
    assert!(parses("int a, inline, restrict, asm, typeof;", Standard::C89, true));
    assert!(!parses("int a, restrict;", Standard::C99, true));
    assert!(!parses("int a, typeof;", Standard::C11, false));
}

#[test]
fn a_file_that_parses_only_without_the_words_of_c23_goes_without() {
    let sources =
        ["int a, alignof(int);", "f(bool) int bool; { return bool; }", "static bool = 1;"];
    for source in sources {
        assert_eq!(tree(source).items.len(), 1);
    }
}
