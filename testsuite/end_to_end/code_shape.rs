//! What the compiler makes of the textbook's cases, and of very large functions.

use crate::support::{Folder, TARGETS, files_in, repository};

/// The instructions of the IR, without their indentation.
fn ir(source: &str, flags: &str) -> Vec<String> {
    let text =
        Folder::with(&[("f.c", source)]).cc(&format!("f.c --emit=ir {flags}")).succeeds().output;
    text.lines()
        .skip_while(|line| !line.starts_with("define"))
        .map(|line| line.trim().to_owned())
        .collect()
}

/// The mnemonics of the assembly.
fn mnemonics(source: &str, flags: &str) -> Vec<String> {
    let text =
        Folder::with(&[("f.c", source)]).cc(&format!("f.c -S -o - {flags}")).succeeds().output;
    let words = text
        .lines()
        .filter(|line| line.starts_with('\t'))
        .filter_map(|line| line.split_whitespace().next());
    words.filter(|word| word.starts_with(char::is_alphabetic)).map(str::to_owned).collect()
}

fn position(lines: &[String], operation: &str) -> usize {
    let found = lines.iter().position(|line| line.contains(&format!("= {operation} ")));
    found.unwrap_or_else(|| panic!("no {operation} in\n{}", lines.join("\n")))
}

#[test]
fn a_three_way_chain_gets_one_phi_at_the_join() {
    let source = "int a(void), b(void), c(void);
        int f(int n) { int x; if (n < 0) x = a(); else if (n == 0) x = b(); else x = c(); return x ^ n; }";
    let lines = ir(source, "-O1");
    let phis: Vec<_> = lines.iter().filter(|line| line.contains("= phi ")).collect();
    assert!(matches!(phis[..], [phi] if phi.matches('[').count() == 3), "{lines:#?}");
}

#[test]
fn a_choice_between_constants_has_no_branch() {
    for target in TARGETS {
        let code =
            mnemonics("int f(int a) { int c = a ? 1 : 3; return c; }", &format!("-O2 {target}"));
        assert!(code.iter().all(|word| !word.starts_with(['j', 'b'])), "{code:?}");
    }
}

#[test]
fn identities_vanish_and_a_multiplication_becomes_a_shift() {
    let code =
        |expression: &str| mnemonics(&format!("int f(int x) {{ return {expression}; }}"), "-O2");
    assert_eq!(code("x + 0"), code("x"));
    assert_eq!(code("x * 1"), code("x"));
    assert_eq!(code("x * 8"), ["ret", "shl"]);
}

#[test]
fn an_invariant_chain_leaves_a_nested_loop_and_a_guarded_division_stays() {
    let source = "void use(int);
        void f(int a, int b, int n) {
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++) {
                    int p = a + b, q = p * 3;
                    use(q);
                    if (b != 0) use(a / b);
                }
        }";
    let lines = ir(source, "-O2");
    let first_loop = position(&lines, "phi");
    assert!(
        position(&lines, "add") < position(&lines, "mul") && position(&lines, "mul") < first_loop,
        "{lines:#?}"
    );
    assert!(
        position(&lines, "sdiv") > position(&lines, "mul") && position(&lines, "sdiv") > first_loop,
        "{lines:#?}"
    );
}

#[test]
fn a_loop_of_over_32_kibibytes_runs() {
    const STEPS: u32 = 3000;
    let body: String = (0..STEPS).map(|step| format!("x = (x ^ {step}) + (x >> 3);\n")).collect();
    let expected = (0..3 * STEPS).fold(1u32, |x, step| (x ^ (step % STEPS)).wrapping_add(x >> 3));
    let source = format!(
        "volatile unsigned x = 1, rounds = 3;
        int main(void) {{ for (unsigned i = 0; i < rounds; i++) {{ {body} }} return x != {expected}u; }}"
    );
    let folder = Folder::with(&[("long.c", &source)]);
    assert!(mnemonics(&source, "-O2").len() * 4 > 32 << 10);
    for flags in ["-O0", "-O2", "-O2 -fPIC"] {
        for target in &TARGETS[..2] {
            folder.build_and_run(&format!("long.c {flags} {target}")).succeeds();
        }
    }
}

#[test]
fn a_frame_of_a_mebibyte_works() {
    let source = "
        __attribute__((noinline)) int ends(volatile char *p, int n) { return p[0] + p[n - 1]; }
        __attribute__((noinline)) int big(int a, int b, int c, int d) {
            volatile int before = a;
            volatile char frame[1 << 20];
            volatile int after = b;
            frame[0] = c;
            frame[sizeof frame - 1] = d;
            return ends(frame, sizeof frame) * 100 + before * 10 + after + d;
        }
        volatile int one = 1;
        int main(void) { return big(one, one + 1, one + 2, one + 3) != 716; }";
    let folder = Folder::with(&[("frame.c", source)]);
    for flags in ["-O0", "-O2", "-O2 -fno-lto"] {
        for target in &TARGETS[..2] {
            folder.build_and_run(&format!("frame.c {flags} {target}")).succeeds();
        }
    }
}

#[test]
fn an_object_is_the_same_as_its_assembly_assembled() {
    let folder = Folder::new();
    folder.copy(&repository("benches/corpus/bench.h"));
    let variants = ["-O0 -g", "-O2", "-O2 -fPIC", "-Os -g", "-O1"];
    for (number, path) in files_in(&repository("benches/corpus"), ".c").iter().enumerate() {
        let (name, target, flags) = (folder.copy(path), TARGETS[number % 4], variants[number % 5]);
        folder.cc(&format!("{target} {flags} -c {name} -o direct.o")).succeeds();
        folder.cc(&format!("{target} {flags} -S {name} -o text.s")).succeeds();
        folder.cc(&format!("{target} {flags} -c text.s")).succeeds();
        assert!(folder.read("direct.o") == folder.read("text.o"), "{name} {target} {flags}");
    }
}

#[test]
fn a_greeting_takes_under_two_kibibytes() {
    let folder =
        Folder::with(&[("hello.c", "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n")]);
    let image = folder.cc("hello.c --emit=hex").succeeds().output;
    assert!(4 * image.lines().filter(|line| line.starts_with("/*")).count() < 2048, "{image}");
}
