//! The POSIX of the C library, where more than a program that checks itself is needed.

use std::fs;

use cpu0_sim::{Captured, Errno, Host, Options, Run, Status, Stop, Subject};

use crate::support::{Folder, files_in, repository, run};

fn program(text: &str) -> Folder {
    let headers = ["dirent", "err", "errno", "stdarg", "stdio", "stdlib", "sys/stat", "unistd"];
    let includes = headers.map(|name| format!("#include <{name}.h>\n")).concat();
    let folder = Folder::with(&[("x.c", &(includes + text))]);
    fs::create_dir(folder.path("d")).unwrap();
    folder
}

#[test]
fn the_rarer_conversions_are_linked_only_where_they_can_be_needed() {
    let wrapper = "#include <stdarg.h>\n#include <stdio.h>
        static void say(const char *format, ...) {
        va_list list; va_start(list, format); vprintf(format, list); }";
    for (call, is_needed, output) in [
        (r#"printf(argc ? "%s 5%% more" : "%s", "a")"#, false, "a 5% more"),
        (r#"warn = argc; printf("%d", warn)"#, false, "2"),
        (r#"say("%s", "a")"#, false, "a"),
        (r#"say("%2$s%1$s", "a", "b")"#, true, "ba"),
        (r#"say(argv[1], "a", "b")"#, true, "ba"),
        (r#"int (*volatile p)(const char *, ...) = printf; p("%b", 2)"#, true, "10"),
    ] {
        let main = format!("int warn; int main(int argc, char **argv) {{ {call}; }}");
        let folder = Folder::with(&[("x.c", &format!("{wrapper} {main}"))]);
        folder.cc("x.c -O1 -S").succeeds();
        assert_eq!(folder.text("x.s").contains("__cpu0_any_format"), is_needed, "{call}");
        folder.cc("x.s").succeeds();
        folder.sim("a.out -- %2$s%1$s").prints(output);
    }
}

#[test]
fn assembly_and_the_interpreter_have_the_rarer_conversions() {
    let folder = program(r#"int main(void) { printf("%2$d %1$.1f", 1.5, 2); }"#);
    folder.cc("x.c --interpret").prints("2 1.5");
    folder.cc("x.c -S").succeeds();
    let text = folder.text("x.s");
    let lines = text.lines().filter(|line| !line.contains("__cpu0_any_format"));
    folder.write("x.s", Vec::from_iter(lines).join("\n"));
    folder.build_and_run("x.s").prints("2 1.5");
}

#[test]
fn a_listing_is_sorted_and_tells_nothing_of_the_host() {
    let folder = program(
        r#"int main(void) {
            DIR *d = opendir(".");
            for (struct dirent *e; d && (e = readdir(d));) {
                struct stat s;
                if (stat(e->d_name, &s)) warn("%s", e->d_name);
                else printf("%s %lu %o %ld %lld %u, ", e->d_name, s.st_ino, s.st_mode, s.st_size,
                            s.st_mtime, s.st_uid);
            }
            puts(d ? getcwd((char[9]){0}, 9) : "none");
            errx(closedir(d) ? 3 : 0, "%s", "done");
        }"#,
    );
    ["d/b", "d/C", "d/a/x"].iter().for_each(|name| folder.write(name, name));
    folder.cc("x.c -O1").succeeds();
    let listing = ". 4 40755 4096 0 0, C 5 100644 3 0 0, a 6 40755 4096 0 0, b 7 100644 3 0 0, ";
    let outcome = folder.sim("./a.out --dir=d --check=all").prints(&format!("{listing}/cpu0\n"));
    assert_eq!(outcome.errors, "a.out: ..: Permission denied\na.out: done\n");
    folder.sim("a.out").exits(3).shows("none");
}

#[test]
fn new_folders_and_grown_files_count_as_output() {
    let folder = program(
        r#"int main(int argc, char **argv) {
            if (argc > 1) return ftruncate(mkstemp(argv[1]), 10000);
            for (char name[] = "a"; *name < 'z'; ++*name)
                mkdir("gone", 0), rmdir("gone"), mkdir(name, 0), mkdir(name, 0);
        }"#,
    );
    folder.cc("x.c -O1").succeeds();
    folder.sim("a.out --dir=d --max-output=9K").exits(124).says("--max-output");
    assert_eq!(fs::read_dir(folder.path("d")).unwrap().count(), 8 + 2);
    folder.sim("a.out --dir=d --max-output=9K -- XXXXXX").exits(124);
    folder.sim("a.out --dir=d --max-output=10K -- XXXXXX").succeeds();
    assert_eq!([folder.read("d/000000").len(), folder.read("d/000001").len()], [0, 10000]);
}

#[test]
fn the_validator_knows_which_bytes_a_service_fills() {
    let folder = program(
        "int main(int argc, char **argv) {
            char path[20], *small = argc == 2 ? malloc(2) : 0;
            return getcwd(small ? small : path, 20) && path[argc > 2 ? 5 : 6] ? 1 : 0; }",
    );
    folder.cc("x.c").succeeds();
    folder.sim("a.out --dir=d --check=all -- last byte").succeeds().says_nothing();
    folder.sim("a.out --dir=d --check=all").says("[uninitialized]").says("read at main");
    folder.sim("a.out --dir=d --check=all -- small").says("heap");
}

/// A host that answers each question about files differently.
struct Fickle(u8);

impl Host for Fickle {
    fn read(&mut self, _: u32, _: &mut [u8]) -> Result<u32, Errno> {
        Ok(0)
    }

    fn write(&mut self, _: u32, _: &[u8]) -> Result<(), Errno> {
        Ok(())
    }

    fn status(&mut self, _: Subject) -> Result<Status, Errno> {
        self.0 += 1;
        Ok(Status { mode: 1, size: 10 * u32::from(self.0), number: 2 })
    }

    fn resolve(&mut self, _: &[u8]) -> Result<Vec<u8>, Errno> {
        self.0 += 1;
        Ok(vec![self.0, 0])
    }
}

#[test]
fn going_back_replays_what_the_host_said_of_files() {
    let folder = program(
        r#"int main(void) { struct stat s; char path[2]; stat("f", &s);
            return s.st_mode + s.st_size + s.st_ino + *getcwd(path, 2); }"#,
    );
    folder.cc("x.c").succeeds();
    let image = cpu0_sim::load(&folder.read("a.out")).unwrap();
    let options = Options { is_reversible: true, ..Options::of(&image) };
    let mut run = Run::new(image, options).unwrap();
    assert_eq!(run.finish(&mut Fickle(0)), Stop::Exit(15));
    run.go_to(0);
    assert_eq!(run.finish(&mut Captured::default()), Stop::Exit(15));
}

#[test]
fn what_cannot_be_had_is_refused_by_its_name() {
    let folder = program("int main(void) { return fork(); }");
    folder.cc("x.c").exits(1).says("`fork`; the C library does not support other processes");
    folder.write("x.c", "#if !__has_include(<pthread.h>)\n#include <pthread.h>\n#endif\n");
    folder.cc("x.c").exits(1).says("no <pthread.h>: the C library does not support threads");
}

#[test]
#[ignore = "needs mips-linux-gnu-gcc and qemu-mips"]
fn glibc_agrees() {
    let sources = files_in(&repository("testsuite/library"), ".c").into_iter();
    let sources = Vec::from_iter(sources.filter(|it| it.to_string_lossy().contains("y/posix-")));
    assert_eq!(sources.len(), 4);
    for source in sources {
        let folder = Folder::new();
        fs::create_dir(folder.path("ours")).unwrap();
        folder.copy(&repository("testsuite/library/check.h"));
        let name = folder.copy(&source);
        let flags = format!("-w -fno-builtin -D_FILE_OFFSET_BITS=64 -static {name} -o oracle -lm");
        run(&mut folder.command("mips-linux-gnu-gcc", &flags), b"").succeeds();
        let expected = run(&mut folder.command("qemu-mips", "oracle"), b"").succeeds();
        folder.cc(&format!("{name} -O2")).succeeds();
        assert_eq!(folder.sim("a.out --dir=ours").prints(&expected.output).errors, expected.errors);
    }
}
