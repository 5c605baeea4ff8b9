//! Functions with more live variables than SSA construction has a budget for.

use crate::support::Folder;

/// `line` for each number up to `count`, which takes the place of `#`.
fn each(line: &str, count: usize) -> String {
    (0..count).map(|number| line.replace('#', &number.to_string()) + "\n").collect()
}

/// Some variables must be left in memory, where phis for all would be quadratic, to the same result.
fn check(body: &str, count: usize) {
    let source = format!(
        "int printf(const char *, ...); int table[3] = {{5, 6, 7}};
         __attribute__((noinline)) unsigned f(int n) {{ unsigned sum = 0; {body} {} return sum; }}
         int main(void) {{ printf(\"%u %u\", f(0), f(3)); }}",
        each("sum = sum * 3 + v#;", count)
    );
    let folder = Folder::with(&[("crowded.c", &source)]);
    let ir = folder.cc("-O2 --verify-each --emit=ir crowded.c").succeeds().output;
    assert!(ir.contains("= slot") && ir.matches('[').count() < count * count / 3);
    folder.write("crowded.ir", ir);
    let expected = folder.cc("--interpret crowded.c").succeeds().output;
    folder.cc("--interpret crowded.ir").succeeds().prints(&expected);
}

#[test]
fn a_variable_for_each_case() {
    let (variables, cases) = (each("int v# = 1;", 400), each("case #: v# += n; break;", 400));
    check(&format!("{variables} for (int i = 0; i < 200 * n; i++) switch (i) {{ {cases} }}"), 400);
}

#[test]
fn the_results_of_many_copied_loops() {
    check(&each("int v# = 0; for (int i = 0; i < n; i++) v# += table[i] ^ #;", 600), 600);
}
