//! What users stored with a release still opens, whole. Each folder of `testsuite/stored` holds files
//! that the release of that name made, and is never changed.

use crate::support::{Folder, files_in, repository};
use serde_json::Value;

const OUTPUT: &str = "zero=-2 one=5 two=4 three=6 ";

fn releases() -> impl Iterator<Item = Folder> {
    files_in(&repository("testsuite/stored"), "").into_iter().map(|release| {
        let folder = Folder::new();
        files_in(&release, "").iter().for_each(|file| _ = folder.copy(file));
        folder
    })
}

#[test]
fn old_ir_and_objects_build_the_same_program() {
    for folder in releases() {
        for input in ["stored.ir", "stored.ir -O2", "stored.o"] {
            assert_eq!(folder.build_and_run(input).exits(7).says_nothing().output, OUTPUT);
        }
        assert_eq!(folder.cc("stored.ir --interpret").exits(7).output, OUTPUT);
    }
}

/// Keys may have been added.
fn holds_all_of(new: &Value, old: &Value) -> bool {
    match old {
        Value::Object(keys) => keys.iter().all(|(key, value)| holds_all_of(&new[key], value)),
        _ => new == old,
    }
}

#[test]
fn an_old_executable_on_an_old_machine_file_gives_the_old_result() {
    for folder in releases() {
        let outcome = folder.sim("stored.elf --machine=machine.toml --json=now.json").exits(7);
        assert_eq!(outcome.output, OUTPUT);
        let [now, then] = ["now.json", "result.json"]
            .map(|name| serde_json::from_slice(&folder.read(name)).unwrap());
        assert!(holds_all_of(&now, &then), "{now:#}");
    }
}

#[test]
fn an_old_executable_keeps_its_variables_and_lines() {
    for folder in releases() {
        assert_eq!(folder.sim("stored.elf --set=count=0").exits(7).output, "zero=-2 ");
        folder.write("commands", "break pick\ncontinue\nprint origin.y\n");
        folder.sim("stored.elf --debug=commands").says("stored.c:12").says("= 1099511627776");
    }
}
