//! Programs as beginners write them, from `testsuite/students`, and what the tools show of assembly.
//!
//! A program with a mistake gives its `# status:` and a part of its message in `# says:`. The message
//! must name the line that ends in `# <- here`. A `correct-*` program has `# input:` and `# prints:`,
//! and must draw no message on either CPU.

use crate::support::{CPU0CC, Folder, TARGETS, files_in, repository, run};

fn programs() -> impl Iterator<Item = (Folder, String, String)> {
    files_in(&repository("testsuite/students"), ".s").into_iter().map(|path| {
        let folder = Folder::new();
        let name = folder.copy(&path);
        let source = folder.text(&name);
        (folder, name, source)
    })
}

fn setting(source: &str, key: &str) -> String {
    let value = source.lines().find_map(|line| line.strip_prefix(&format!("# {key}:")));
    value.unwrap_or_default().trim().replace("\\n", "\n")
}

#[test]
fn each_mistake_gets_its_cause_and_its_line() {
    let mistakes = Vec::from_iter(programs().filter(|it| !it.1.starts_with("correct-")));
    assert!(mistakes.len() >= 30);
    for (folder, name, source) in mistakes {
        let (status, cause) =
            (setting(&source, "status").parse().unwrap(), setting(&source, "says"));
        assert!(!cause.is_empty(), "{name} expects no message");
        let outcome = folder.cc(&format!("{name} --run -Wsim,--max-instructions=1e8"));
        let outcome = outcome.says(&cause).exits(status);
        if let Some(index) = source.lines().position(|line| line.ends_with("# <- here")) {
            outcome.says(&format!("{name}:{}", index + 1));
        }
    }
}

#[test]
fn correct_programs_draw_no_message() {
    for (folder, name, source) in programs().filter(|it| it.1.starts_with("correct-")) {
        for (target, check) in TARGETS.iter().zip(["default", "all"]) {
            let mut command =
                folder.command(CPU0CC, &format!("{name} {target} --run -Wsim,--check={check}"));
            let outcome = run(&mut command, setting(&source, "input").as_bytes());
            outcome.prints(&setting(&source, "prints")).says_nothing();
        }
    }
}

#[test]
fn read_int_refuses_what_is_no_number() {
    let folder = Folder::new();
    let name = folder.copy(&repository("testsuite/students/correct-sum.s"));
    for (input, cause) in
        [("", "has ended"), ("1.5", "not a whole"), ("-", "not a whole"), ("2147483648", "not fit")]
    {
        run(&mut folder.command(CPU0CC, &format!("{name} --run")), input.as_bytes())
            .exits(134)
            .says(cause);
    }
}

#[test]
fn a_limit_that_ends_an_endless_return_names_it() {
    let folder = Folder::new();
    let name = folder.copy(&repository("testsuite/students/link-unsaved.s"));
    let outcome = folder.cc(&format!("{name} --run -Wsim,--max-instructions=1000"));
    outcome.exits(124).says("warning [return-address]");
}

const NAMED: &str = "\t.globl main
main:\tli $t0, 2 # not $7
\tlw $v1, 0($sp)
\tadd $3, $3, $t0
\tjr $ra
\tli $v0, 0
";

#[test]
fn only_a_link_gives_lines_without_g() {
    let folder = Folder::with(&[("a.s", NAMED)]);
    let trace = |inputs: &str| folder.cc(&format!("{inputs} --run -Wsim,--trace")).succeeds();
    trace("a.s").says("# a.s:2: main:").says("ori $t0, $zero, 2").says(" $t0=0x00000002");
    trace("a.s").says("ld $v1, 0($sp)").says("add $3, $3, $t0").says("ret $ra");
    folder.cc("a.s --run -Wsim,--trace=pipeline").says("stall 1 for $3");
    folder.cc("a.s --run -Wsim,--profile,--stats-function=main").says("ld $v1, 0($sp)");
    folder.cc("-c a.s").succeeds();
    for inputs in ["a.o", "a.s -s"] {
        assert!(!trace(inputs).says("ori $7, $zero, 2").errors.contains("a.s:"), "{inputs}");
    }
}

#[test]
fn step_stops_in_a_delay_slot_in_both_directions() {
    let script = "break 5\nrun\nstep\nregisters\nprint $ra > 0\nreverse-step\nreverse-step\n";
    let folder = Folder::with(&[("a.s", NAMED), ("script", script)]);
    let outcome = folder.cc("a.s --run -Wsim,--debug=script").succeeds();
    let outcome = outcome.says("This is a delay slot").says("$t0 0x00000002").says("$ra > 0 = 1");
    let lines = outcome
        .errors
        .lines()
        .filter_map(|line| line.strip_prefix("=>")?.split_whitespace().next());
    assert_eq!(Vec::from_iter(lines), ["5", "6", "5", "4"]);
}
