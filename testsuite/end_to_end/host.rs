//! What a program may take from its host: room on the disk, positions in its streams, and memory.

use std::fs::{self, File};
use std::io::Write;

use crate::support::{CPU0SIM, Folder};

fn built(body: &str) -> Folder {
    let headers = "#include <stdio.h>\n#include <stdlib.h>\n";
    let folder = Folder::with(&[("x.c", &format!("{headers}int main(int argc) {{ {body} }}"))]);
    folder.cc("x.c -w -O1").succeeds();
    fs::create_dir(folder.path("d")).unwrap();
    folder
}

#[test]
fn a_hole_counts_as_output_once_something_is_written_after_it() {
    let folder = built(
        r#"FILE *f = fopen("f", "w"); fseek(f, 2000000000, SEEK_SET);
           fseek(f, 1000, SEEK_SET); fputs("0123456789", f); fclose(f);"#,
    );
    for (limit, status, size) in [(1010, 0, 1010), (1004, 124, 1004), (999, 124, 0)] {
        folder.sim(&format!("a.out --dir=d --max-output={limit}")).exits(status);
        assert_eq!(folder.read("d/f").len(), size);
    }
}

#[test]
fn files_that_stay_count_as_output() {
    let folder = built(
        r#"for (int i = 0; i < 100; i++) {
               fclose(fopen("removed", "w")), remove("removed");
               fclose(fopen("new", "w")), rename("new", "0"), rename("0", "./0");
           }
           for (int i = 0; i < 100; i++) {
               char name[9];
               sprintf(name, "%d", i), fclose(fopen(name, "a"));
           }"#,
    );
    folder.sim("a.out --dir=d --max-output=9K").exits(124).says("--max-output");
    assert_eq!(fs::read_dir(folder.path("d")).unwrap().count(), 8 + 2);
}

#[test]
fn redirected_streams_seek_but_spare_what_was_there_before() {
    let folder = built(
        r#"int first = getchar(); rewind(stdin);
           long start = ftell(stdout); printf("??%c!", getchar());
           if (fseek(stdout, 0, SEEK_SET) == 0 || fseek(stdout, start, SEEK_SET)) return 1;
           putchar(first); fseek(stdout, 2000000000, SEEK_SET);
           if (argc > 1) putchar('x');"#,
    );
    folder.write("input", "xy");
    for (arguments, status) in [("", 0), ("-- far", 124)] {
        let mut log = File::create(folder.path("log")).unwrap();
        log.write_all(b"earlier ").unwrap();
        let mut command = folder.command(CPU0SIM, &format!("a.out --max-output=1K {arguments}"));
        command.stdin(File::open(folder.path("input")).unwrap()).stdout(log.try_clone().unwrap());
        assert_eq!(command.output().unwrap().status.code(), Some(status));
        log.write_all(b" later").unwrap();
        assert_eq!(folder.text("log"), "earlier x?x! later");
    }
    folder.sim("a.out").exits(1);
}

#[test]
fn growing_a_checked_block_takes_linear_time() {
    let folder = built(
        "int *p = 0; for (int i = 0; i < 20000; i++) p = realloc(p, 4 * i + 4), p[i] = i;
         for (int i = 20000; i > 0; i--) if ((p = realloc(p, 4 * i))[i - 1] != i - 1) return 1;
         free(p);",
    );
    folder.sim("a.out --check=all --max-instructions=1e7").succeeds().says_nothing();
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_cannot_be_had_gets_a_message() {
    let folder = built("for (volatile int i = 0; i < 1000; i++) {} putchar('7');");
    let limited = |options: &str| {
        let mut command = std::process::Command::new("sh");
        command.args(["-c", r#"ulimit -v 524288 && exec "$@""#, "sh", CPU0SIM]);
        crate::support::run(command.arg(folder.path("a.out")).args(options.split(' ')), b"")
    };
    limited("--engine=auto").prints("7");
    limited("--check=all").prints("7");
    limited("--memory=1G").exits(126).says("--memory");
    limited("--memory=200M --check=all").exits(126).says("--memory");
}
