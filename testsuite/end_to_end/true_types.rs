//! `--call`, `--set`, `--dump` and the debugger's `print` use the true type, or refuse.

use serde_json::{Value, json};

use crate::support::{CPU0CC, Folder, Outcome, run};

/// The request is one argument, spaces and all.
fn call(folder: &Folder, inputs: &str, request: &str) -> Outcome {
    run(folder.command(CPU0CC, inputs).arg(format!("--call={request}")), b"")
}

const FUNCTIONS: &str = "unsigned big(void) { return 4000000000u; }
    int flag(_Bool b) { return b; }
    int narrow(unsigned char u, short s) { return u + s; }
    unsigned long long most(unsigned long long n) { return n; }
    double mix(float a, long long b, double c) { return c + a + b; }
    unsigned old(c, f) char c; float f; { return -(unsigned)(c + f); }
    int blank(char *s, char c) { int n = 0; for (; *s; s++) if (*s == c) *s = ' ', n++; return n; }
    struct pair { int a, b; } pair(int a) { return (struct pair){a, a}; }";

#[test]
fn a_call_has_the_types_of_the_definition_in_any_form() {
    let folder = Folder::with(&[("f.c", FUNCTIONS)]);
    folder.cc("-S f.c").succeeds();
    folder.cc("-O2 -EL -c f.c").succeeds();
    for input in ["f.c", "f.s", "f.o"] {
        for (request, result) in [
            ("big", "4000000000"),
            ("flag,2", "1"),
            ("narrow,257,65535", "0"),
            ("most,0xffffffffffffffff", "18446744073709551615"),
            ("mix,0.5,-0x100000000,2", "-4294967293.5"),
            ("old,1,2", "4294967293"),
            (r#"blank,"a,\",b",','"#, "2"),
        ] {
            call(&folder, input, request).prints(&format!("{result}\n"));
        }
        call(&folder, input, "pair,1").exits(1).says("returns a struct");
    }
    for (request, cause) in [
        ("flag", "takes 1 argument"),
        ("narrow,1,2.5", "argument 2 of 'narrow' must be an integer"),
        ("narrow,0x100000000,2", "does not fit in 32 bits"),
        ("mix,1e39,1,1", "does not fit a float"),
        ("mix,1,1,\"1\"", "must be a number"),
        ("int big(void)", "'big' is uint32_t(), not int32_t()"),
    ] {
        call(&folder, "f.c", request).exits(1).says(cause);
    }
}

#[test]
fn an_object_made_from_ir_keeps_its_floating_types() {
    let folder = Folder::with(&[("f.ll", "define double @same(double %x) {\nret double %x\n}")]);
    folder.cc("-c f.ll").succeeds();
    call(&folder, "f.o", "same,2.5").prints("2.5\n");
}

#[test]
fn a_library_function_has_its_prototype() {
    let folder = Folder::with(&[("f.c", "int unused;")]);
    call(&folder, "f.c", "llabs,-5").prints("5\n");
    call(&folder, "f.c", "sqrt,16").prints("4\n");
    call(&folder, "f.c", r#"printf,"%g %s %lld\n",2.5,"a",0x100000000"#)
        .prints("2.5 a 4294967296\n17\n");
    call(&folder, "f.c", "setjmp,0").exits(1).says("no function of C");
}

#[test]
fn assembly_takes_words_unless_its_type_is_stated() {
    let source = ".globl same, _Z4lessxx, _Z4flagb, _Z4backj\n\
        same: _Z4flagb: _Z4backj: move $2, $4\nret $lr\nmove $3, $5\n\
        _Z4lessxx: ld $2, 12($sp)\nret $lr\nsubu $2, $5, $2\n";
    let folder = Folder::with(&[("f.s", source)]);
    for (request, result) in [
        ("same,-1", "-1"),
        ("uint32_t same(int),-1", "4294967295"),
        ("double same(double value),-2.5e3", "-2500"),
        ("int less(long long, long long),9,4", "5"),
        ("flag,2", "1"),
        ("back,7", "7"),
    ] {
        call(&folder, "f.s", request).prints(&format!("{result}\n"));
    }
    call(&folder, "f.s", "less,9,4").exits(1).says("less(long long, long long)");
    call(&folder, "f.s", "same,2.5").exits(1).says("state its type");
    call(&folder, "f.s", "same,0x100000000").exits(1).says("state its type");
    call(&folder, "f.s", "back,4000000000").exits(1).says("-294967296 or 4000000000");
    call(&folder, "f.s", "same(int),1").exits(2).says("the result's type");
    call(&folder, "f.s", "int same(nothing x),1").exits(1).says("nothing");
}

/// The `values` of each dump, after these options.
fn dumped(folder: &Folder, options: &str, places: &[&str]) -> Value {
    let dumps: String = places.iter().map(|place| format!(" --dump={place}")).collect();
    folder.sim(&format!("a.out {options}{dumps} --json=result.json")).succeeds();
    let result: Value = serde_json::from_slice(&folder.read("result.json")).unwrap();
    places.iter().map(|&place| result["dumps"][place]["values"].clone()).collect()
}

#[test]
fn variables_are_set_and_dumped_by_their_types() {
    let source = "#include <stdio.h>
        short row[2][2]; double scale; float f[2]; _Bool b; unsigned long long wide; int a0;
        struct { short x, y[2]; } like; struct { char c; double d; } mixed;
        int main(void) { printf(\"%d %g %g %d %d %d %g\", row[0][1], scale, f[0], b, a0, like.y[1], mixed.d); }";
    let folder = Folder::with(&[("x.c", source)]);
    let sets = "--set=row=5,-6 --set=scale=2 --set=f=0.1,inf --set=b=256 --set=wide=-1 --set=a0=4 \
                --set=like=1,2,3 --set=mixed+8:double=1.5";
    for flags in ["-O0", "-O2 -EL -s", "-fcommon -g"] {
        folder.cc(&format!("x.c {flags}")).succeeds();
        folder.sim(&format!("a.out {sets}")).prints("-6 2 0.1 1 4 3 1.5");
        assert_eq!(
            dumped(&folder, sets, &["row", "scale", "f", "wide", "mixed", "row:uint16_t"]),
            json!([[5, -6, 0, 0], [2.0], [0.1, "inf"], [u64::MAX], null, [5, 65530, 0, 0]])
        );
    }
    folder.sim("a.out --set=row=7 --dump=row").says("as short: 7, 0, 0, 0");
    for (assignment, cause) in [
        ("mixed=1", "as in mixed:int"),
        ("row+1=1", "no one type"),
        ("row=65536", "does not fit the type short"),
        ("a0=2.5", "does not fit the type int"),
        ("f=1e39", "does not fit the type float"),
        ("row:shrot=1", "neither a size nor a type"),
    ] {
        folder.sim(&format!("a.out --set={assignment}")).exits(2).says(cause);
    }
}

#[test]
fn what_is_folded_dropped_or_ambiguous_is_refused() {
    let folder = Folder::with(&[
        (
            "a.c",
            "const int limit = 3, table[2] = {1, 2}; static int lo = 1, hi, twin; int index, other(void);
             int main(void) { return limit + lo + table[index] + twin++ + other(); }",
        ),
        ("b.c", "static int twin; int other(void) { return twin++; }"),
    ]);
    folder.cc("a.c b.c").succeeds();
    folder.sim("a.out --set=lo=7").exits(11);
    folder.sim("a.out --set=limit=9").exits(2).says("built in");
    for flags in ["-O2", "-O2 -fno-lto"] {
        folder.cc(&format!("a.c b.c {flags}")).succeeds();
        for option in ["--set=lo=7", "--set=hi=7", "--dump=lo"] {
            folder.sim(&format!("a.out {option}")).exits(2).says("optimised away");
        }
        folder.sim("a.out --set=table=9").exits(2).says("built in");
        folder.sim("a.out --set=twin=1").exits(2).says("several variables");
        folder.sim("a.out --set=$lo=7").exits(5);
    }
}

#[test]
fn assembly_and_llvm_ir_tell_the_types_that_they_know() {
    let assembly = ".globl main; main: la $3, b; ret $lr; li $2, 0
        .data; b: .byte 1; .align 3; d: .double 0; h: .half 1, 2; .type o, @object; o: .space 8; .size o, 8";
    let llvm = "@h = global [2 x i16] zeroinitializer\n@d = global double 0.0\n@b = global i8 1\n\
                @o = global {i8, i32} zeroinitializer\ndefine i32 @main() {\nret i32 0\n}\n";
    let folder = Folder::with(&[("x.s", assembly), ("x.ll", llvm)]);
    for input in ["x.s", "x.ll"] {
        folder.cc(input).succeeds();
        let values = dumped(&folder, "--set=b=7 --set=d=2 --set=h=5,6", &["b", "d", "h:4"]);
        assert_eq!(values, json!([[7], [2.0], [5, 6]]));
        folder.sim("a.out --set=o=1,2").exits(2).says("state it");
        folder.sim("a.out --set=o:int=1,2").succeeds();
    }
}

/// The last that the debugger says to these commands.
fn last_reply(folder: &Folder, commands: &str) -> String {
    folder.write("script", commands.replace("; ", "\n"));
    folder.sim("a.out --debug=script").errors.lines().last().unwrap().to_owned()
}

#[test]
fn the_debugger_prints_globals_at_every_level_with_and_without_g() {
    let source = "short grid[2][2] = {{1, 2}, {-3, 4}}; float f = 1.5; unsigned u = 4000000000u;
        struct { int a, b; } pairs[2] = {{1, 2}, {3, 4}}; int main(void) { return 0; }";
    let folder = Folder::with(&[("x.c", source)]);
    for flags in ["-O0", "-O2", "-O2 -g"] {
        folder.cc(&format!("x.c {flags}")).succeeds();
        assert_eq!(last_reply(&folder, "print grid[1]"), "grid[1] = {-3, 4}");
        assert_eq!(last_reply(&folder, "print u + f"), "u + f = 4000000001.5");
        let expected = if flags.contains("-g") { "{a = 3, b = 4}" } else { "is not known" };
        assert!(last_reply(&folder, "print pairs[1]").contains(expected), "{flags}");
    }
}

#[test]
fn the_debugger_shows_no_number_for_what_is_optimised_away() {
    let folder = Folder::with(&[
        (
            "a.c",
            "int total, n = 50; volatile int port; static int twin = 1, folded = 2; int other(void);
            static void inlined(int n) {
                port = n;
            }
            int main(void) {
                for (int i = 0; i < n; i++) {
                    total += port * i;
                }
                inlined(twin++ + folded);
                return other();
            }",
        ),
        ("b.c", "static int twin = 7;\n__attribute__((noinline)) int other(void) { return twin++; }"),
    ]);
    folder.cc("-O2 -g a.c b.c").succeeds();
    for (commands, expected) in [
        ("print folded", "`folded` has been optimised away"),
        ("break a.c:3; run; print n", "`n` has been optimised away"),
        ("break main; run; print n", "n = 50"),
        ("rwatch port; run; continue 5; print total", "`total` has been optimised into a register"),
        ("break other; run; print total", "total = 0"),
        ("break other; run; print twin", "twin = 7"),
        ("break main; run; print twin", "twin = 1"),
        ("print twin", "could be that of a.c or of b.c"),
    ] {
        let reply = last_reply(&folder, commands);
        assert!(reply.contains(expected), "{commands}: {reply}");
    }
    folder.cc("-O2 a.c b.c").succeeds();
    assert!(last_reply(&folder, "rwatch port; run; continue 5; print total").contains("register"));
}

#[test]
fn the_prefix_map_renames_files_in_debugging_information() {
    use cpu0_driver::{Compiler, Input, Options};
    let debug_prefix_map = vec![("/home".into(), "/h".into()), ("/home/me".into(), ".".into())];
    let options = Options { debug: true, debug_prefix_map, ..Options::default() };
    for input in
        [Input::new("/home/me/x.c", "int f(void) { return 0; }"), Input::new("/home/me/x.s", "nop")]
    {
        let object = Compiler::new(options.clone()).to_object(&input).unwrap().to_elf();
        let text = String::from_utf8_lossy(&object);
        assert!(text.contains("./x.") && !text.contains("/h"), "{text}");
    }
}
