//! The guides among the docs work as they are written.
//!
//! A fenced `asm`, `c`, `cpp` or `llvm` block is a file, which its first line names. In a `console`
//! block each line that starts with `$ ` is a command for `sh`, and the lines after it are all that
//! the command prints, where `…` stands for any text. With `CPU0_REFRESH=1`, an output that no
//! longer matches is written into the guide.
#![cfg(unix)]

use std::fs;
use std::path::Path;

use crate::support::{CPU0CC, Folder, repository, run};

fn matches(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('…') else { return pattern == text };
    text.strip_prefix(head).is_some_and(|rest| {
        (0..=rest.len()).filter_map(|start| rest.get(start..)).any(|end| matches(tail, end))
    })
}

/// Runs the commands of a console block, and gives the block as it should read.
fn transcript(folder: &Folder, body: &str, refreshes: bool) -> String {
    let binaries = Path::new(CPU0CC).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let entries = body.strip_prefix("$ ").unwrap().split("\n$ ").map(|entry| {
        let (command, shown) = entry.split_once('\n').unwrap_or((entry, ""));
        let script = format!("exec 2>&1; {command}");
        let printed = run(folder.command("sh", "-c").arg(script).env("PATH", &path), b"").output;
        let holds = matches(shown.trim_end(), printed.trim_end());
        assert!(
            holds || refreshes,
            "$ {command}\n{printed}\nbut the guide shows\n{shown}\nCPU0_REFRESH=1 updates it"
        );
        format!("$ {command}\n{}", if holds { shown } else { &printed }).trim_end().to_owned()
            + "\n"
    });
    entries.collect()
}

fn follow(guide: &str, fewest_commands: usize) {
    let (path, folder) = (repository(guide), Folder::new());
    let refreshes = std::env::var_os("CPU0_REFRESH").is_some_and(|value| value == "1");
    let text = fs::read_to_string(&path).unwrap();
    let mut parts = Vec::from_iter(text.split("```").map(str::to_owned));
    for block in parts.iter_mut().skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("asm" | "c" | "cpp" | "llvm", body) => {
                folder.write(body.split([' ', ':']).nth(1).unwrap(), body)
            }
            ("console", body) => {
                *block = format!("console\n{}", transcript(&folder, body, refreshes))
            }
            (language, _) => panic!("a block of {language:?} would go untested"),
        }
    }
    assert!(text.matches("\n$ ").count() >= fewest_commands, "too few commands were found");
    if refreshes {
        fs::write(path, parts.join("```")).unwrap();
    }
}

#[test]
fn check_your_back_end() {
    follow("docs/check-your-back-end.md", 10);
}

#[test]
fn your_own_processor() {
    follow("docs/own-processor.md", 5);
}

#[test]
fn first_steps() {
    follow("docs/first-steps.md", 10);
}

#[test]
fn the_tour() {
    follow("docs/tour.md", 10);
}

#[test]
#[ignore = "needs clang++ and llvm-dis"]
fn the_book() {
    follow("docs/book.md", 8);
}

#[test]
fn devices() {
    follow("docs/devices.md", 4);
}

#[test]
fn looking_inside() {
    follow("docs/looking-inside.md", 3);
}

#[test]
fn caches_and_pipelines() {
    follow("docs/caches-and-pipelines.md", 10);
}

#[test]
fn comparing_a_program_with_its_source() {
    follow("docs/against.md", 1);
}
