//! Calls of the C library, which the interpreter cannot run without one.

use cpu0_ir::text;
use cpu0_opt::{Options, optimise};

use crate::support::options_for;

const PROGRAM: &str = r#"
global @line size 4 align 1 internal constant = {0: "hi\0a"}
global @format size 4 align 1 internal constant = {0: "%d\0a"}
declare i32 @printf(ptr, ...)
declare i32 @strlen(ptr)
define i32 @f() {
entry:
  %plain = call i32 @printf(ptr @line, ...)
  %formatted = call i32 @printf(ptr @format, ..., i32 1)
  %counted = call i32 @printf(ptr @line, ...)
  %length = call i32 @strlen(ptr @line)
  %sum = add i32 %counted, %length
  ret i32 %sum
}
"#;

fn after(source: &str, freestanding: bool) -> String {
    let mut module = text::parse(source).unwrap_or_else(|error| panic!("{error}"));
    optimise(&mut module, &Options { freestanding, ..options_for("library") })
        .unwrap_or_else(|error| panic!("{error}"));
    text::print(&module)
}

#[test]
fn constant_strings_fold() {
    let text = after(PROGRAM, false);
    assert!(
        text.contains("call i32 @puts") && text.contains("\"hi\"") && !text.contains("%plain"),
        "{text}"
    );
    assert!(text.contains("%formatted = call") && text.contains("add i32 %counted, 3"), "{text}");
}

#[test]
fn a_freestanding_program_has_no_library() {
    let text = after(PROGRAM, true);
    assert!(text.contains("%plain = call") && text.contains("%length = call"), "{text}");
}

#[test]
fn the_programs_own_functions_are_not_the_librarys() {
    let own = |name| format!("define i32 @{name}(ptr %s) {{\nentry:\n  ret i32 0\n}}\n");
    let text =
        after(&PROGRAM.replace("declare i32 @strlen(ptr)", &(own("strlen") + &own("puts"))), false);
    assert!(text.contains("%plain = call") && text.contains("%length = call"), "{text}");
}
