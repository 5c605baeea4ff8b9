//! The guide "Check your own back end" works as it is written.
//!
//! A fenced `asm` block is a file, which its first line names. In a `console` block each line that
//! starts with `$ ` is a command for `sh`, and the lines after it are all that the command prints,
//! where `…` stands for any text.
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

#[test]
fn every_command_of_the_guide_prints_what_the_guide_shows() {
    let guide = fs::read_to_string(repository("docs/check-your-back-end.md")).unwrap();
    let binaries = Path::new(CPU0CC).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let (folder, mut commands) = (Folder::new(), 0);
    for block in guide.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        if language == "asm" {
            folder.write(body.strip_prefix("# ").unwrap().split(':').next().unwrap(), body);
            continue;
        }
        assert_eq!(language, "console", "every block is tested");
        for entry in body.strip_prefix("$ ").unwrap().split("\n$ ") {
            let (command, shown) = entry.split_once('\n').unwrap_or((entry, ""));
            let script = format!("exec 2>&1; {command}");
            let printed =
                run(folder.command("sh", "-c").arg(script).env("PATH", &path), b"").output;
            assert!(
                matches(shown.trim_end(), printed.trim_end()),
                "$ {command}\n{printed}\nbut the guide shows\n{shown}"
            );
            commands += 1;
        }
    }
    assert!(commands >= 10, "only {commands} commands were found");
}
