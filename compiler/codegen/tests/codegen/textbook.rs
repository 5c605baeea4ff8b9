//! Runs the examples that open the modules. Each has two columns: before, and after.

use cpu0_codegen::Options;

use crate::support::{code_of, compile, fast};

fn example(source: &str) -> [Vec<&str>; 2] {
    const COLUMN: usize = 31;
    let rows = source.lines().skip_while(|line| *line != "//! ```text").skip(1);
    let rows = rows.take_while(|line| *line != "//! ```");
    let (left, right): (Vec<_>, Vec<_>) =
        rows.map(|row| row[4..].split_at(row.len().min(COLUMN) - 4)).unzip();
    [left, right]
        .map(|cells| cells.into_iter().map(str::trim).filter(|it| !it.is_empty()).collect())
}

#[track_caller]
fn assert_has(code: &[String], lines: &[&str]) {
    assert!(code.windows(lines.len()).any(|window| window == lines), "{code:#?}");
}

#[test]
fn selection() {
    let [before, after] = example(include_str!("../../src/select/mod.rs"));
    let body = before.join("\n");
    let text =
        format!("define i32 @f(ptr %a) {{\nentry:\n{body}\nyes:\nret i32 %y\nno:\nret i32 0\n}}");
    let output = compile(&text, &Options { listings: true, ..fast() });
    let code: Vec<_> = output.listings[0].selected.iter().map(|it| it.text.trim().into()).collect();
    assert_has(&code, &after);
}

#[test]
fn delay_slots() {
    let [before, after] = example(include_str!("../../src/physical/delay_slots/mod.rs"));
    let text = "define void @f(ptr %p, ptr %end) {\nentry:\njump loop\nloop:\n%at = phi ptr [%p, entry], [%next, loop]
        store i32 0, %at\n%next = ptradd %at, 4\n%more = cmp ne ptr %next, %end\nbr %more, loop, done\ndone:\nret void\n}";
    assert_has(&code_of("f", text, &Options { empty_delay_slots: true, ..fast() }), &before);
    assert_has(&code_of("f", text, &fast()), &after);
}

#[test]
fn long_branches() {
    let [short, long] = example(include_str!("../../src/emit/long_branches.rs"));
    for (bytes, expected) in [(40, short), (40000, long)] {
        let text = format!(
            "define void @f(ptr %n) {{\nentry:\njump loop\nloop:\n{}%more = cmp ne ptr %n, null\nbr %more, loop, done\ndone:\nret void\n}}",
            "store i32 0, %n volatile\n".repeat(bytes / 4)
        );
        assert_has(&code_of("f", &text, &Options { empty_delay_slots: true, ..fast() }), &expected);
    }
}
