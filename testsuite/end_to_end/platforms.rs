//! What each system does in its own way, and the programs must do alike on all of them.

use std::fs::{self, File};

use crate::support::{CPU0CC, CPU0SIM, Folder};

const MAIN: &str = "int main(void) { return 0; }\n";

#[test]
fn the_file_behind_a_stream_is_kept_under_any_name() {
    let folder = Folder::new();
    folder.write("input", MAIN);
    fs::hard_link(folder.path("input"), folder.path("alias")).unwrap();
    folder.cc("-x c input").succeeds();
    for (program, arguments) in [(CPU0CC, "-x c - -o alias"), (CPU0SIM, "a.out --json=alias")] {
        let input = File::open(folder.path("input")).unwrap();
        let outcome = folder.command(program, arguments).stdin(input).output().unwrap();
        assert!(String::from_utf8_lossy(&outcome.stderr).contains("it is an input"));
        assert_eq!(folder.text("alias"), MAIN);
    }
    let log = File::create(folder.path("log")).unwrap();
    let outcome = folder.command(CPU0SIM, "a.out --json=log").stdout(log).output().unwrap();
    assert!(String::from_utf8_lossy(&outcome.stderr).contains("two outputs have this name"));
}

#[test]
fn a_folder_with_the_name_of_a_header_is_passed_over() {
    let folder = Folder::new();
    fs::create_dir(folder.path("stddef.h")).unwrap();
    folder.write("a.c", "#include \"stddef.h\"\nsize_t size;\n");
    let nowhere = if cfg!(windows) { "NUL" } else { "/dev/null" };
    folder.cc(&format!("-c a.c -o {nowhere}")).succeeds().says_nothing();
}
