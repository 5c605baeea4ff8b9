//! The DWARF of `-g` as other tools read it: llvm-dwarfdump, and gdb through `cpu0sim --gdb`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::debugger::PROGRAM;
use crate::support::{CPU0SIM, Folder, Outcome, files_in, repository, run};

fn folder() -> Folder {
    let folder = Folder::new();
    folder.copy(&repository(PROGRAM));
    folder
}

#[test]
fn the_object_is_that_of_the_assembly_and_the_code_is_that_without_g() {
    let folder = folder();
    for flags in ["-O0", "-O2 -EL", "-Os -fPIC"] {
        folder.cc(&format!("{flags} -g -c program.c -o direct.o")).succeeds();
        folder.cc(&format!("{flags} -g -S program.c")).succeeds();
        folder.cc(&format!("{flags} -c program.s -o assembled.o")).succeeds();
        assert!(folder.read("direct.o") == folder.read("assembled.o"), "{flags}");
        assert!(folder.text("program.s").contains(".debug_frame"));
        let image =
            |debug| folder.cc(&format!("{flags} {debug} program.c --emit=hex")).succeeds().output;
        assert!(image("-g") == image(""), "{flags}");
    }
}

fn dwarfdump(folder: &Folder, arguments: &str) -> Outcome {
    run(&mut folder.command("llvm-dwarfdump-14", arguments), b"")
}

/// LLVM applies no relocation of a machine that it does not know, and would see every function of
/// an object at address 0. MIPS has the same number for the one relocation that DWARF needs.
fn label_as_mips(folder: &Folder, name: &str) {
    let mut object = folder.read(name);
    let machine = if object[5] == 1 { 8u16.to_le_bytes() } else { 8u16.to_be_bytes() };
    object[18..20].copy_from_slice(&machine);
    folder.write(name, object);
}

#[test]
#[ignore = "needs llvm-dwarfdump-14"]
fn llvm_verifies_objects_and_executables() {
    let folder = folder();
    let mut sources = vec!["program.c".to_owned()];
    sources.extend(
        files_in(&repository("benches/corpus"), ".c").iter().map(|path| path.display().to_string()),
    );
    folder.write("other.c", "static int total = 2;\nint other(void) { return total++; }\n");
    for source in &sources {
        for flags in ["-O0 -EL", "-O2"] {
            folder.cc(&format!("{flags} -g -c {source} -o x.o")).succeeds();
            folder.cc(&format!("{flags} -g {source} other.c -o x.elf")).succeeds();
            label_as_mips(&folder, "x.o");
            for file in ["x.o", "x.elf"] {
                let verdict = dwarfdump(&folder, &format!("--verify --all {file}")).succeeds();
                assert!(!verdict.errors.contains("warning"), "{verdict:?}");
                let main = dwarfdump(&folder, &format!("--name=main {file}")).succeeds();
                assert!(main.output.contains("DW_AT_low_pc"), "{source} {flags} {file}");
            }
        }
    }
}

#[test]
#[ignore = "needs llvm-dwarfdump-14"]
fn llvm_notices_a_wrong_entry() {
    let folder = folder();
    folder.cc("-g program.c").succeeds();
    let mut file = folder.read("a.out");
    // The name of this variable is followed by the number of its file.
    let name = file.windows(9).position(|bytes| bytes == b"squares\0\x01").unwrap();
    file[name + 8] = 99;
    folder.write("a.out", file);
    let outcome = dwarfdump(&folder, "--verify a.out").exits(1);
    assert!(outcome.output.contains("invalid file index 99"), "{outcome:?}");
}

/// Starts the simulator, and runs the very gdb command that it suggests, with this script. Gives
/// what gdb printed and the simulator's status.
fn gdb(folder: &Folder, script: &str) -> (String, Option<i32>) {
    let mut server = folder.command(CPU0SIM, "a.out --gdb=0 --max-instructions=1e7");
    let mut server =
        server.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(server.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(messages.next().unwrap().contains("waiting for gdb on 127.0.0.1:"));
    let client = format!("{} -nx -batch -x script 2>&1", messages.next().unwrap());
    folder.write("script", script);
    let outcome = run(folder.command("sh", "-c").arg(client), b"");
    if outcome.status != Some(0) {
        server.kill().unwrap();
    }
    let status = server.wait().unwrap().code();
    (outcome.succeeds().output, status)
}

#[test]
#[ignore = "needs gdb-multiarch"]
fn gdb_debugs_at_source_level_in_both_directions() {
    let session = [
        ("break factorial if n == 2\ncontinue", "factorial (n=2) at program.c:19"),
        ("backtrace", "in main () at program.c:51"),
        ("finish", "Value returned is $1 = 2"),
        ("delete\nbreak scale\ncontinue", "scale (by=..., x=2) at program.c:27"),
        ("print by", "small = -3, wide = 70000, colour = BLUE, {ratio = 1.5"),
        ("up\nprint *first.next", "{value = 2, next = 0x0"),
        ("down\nfinish", " = 3\n"),
        ("delete\nwatch total\nreverse-continue", "Old value = 38\nNew value = 24"),
        ("continue", "Old value = 24\nNew value = 38"),
        ("delete\nreverse-next", "53\t"),
        ("step", "sum (count=4) at program.c:33"),
        ("reverse-finish", "53\t"),
        ("next\nnext", "55\t"),
        ("monitor disassemble", "<main+"),
        ("set var grid[0][0] = 9\nprint grid", "{{9, 2, 3}, {4, 5, -6}}"),
        ("continue", "exited with code 03"),
    ];
    let script: String =
        session.iter().map(|(commands, _)| format!("echo @\n{commands}\n")).collect();
    for order in ["-EB", "-EL"] {
        let folder = folder();
        folder.cc(&format!("-g {order} program.c")).succeeds();
        let (output, status) = gdb(&folder, &script);
        assert_eq!((output.matches('@').count(), status), (session.len(), Some(3)), "{output}");
        for (reply, (commands, expected)) in output.split('@').skip(1).zip(session) {
            assert!(reply.contains(expected), "{order}, {commands}:\n{output}");
        }
    }
}

#[test]
#[ignore = "needs gdb-multiarch"]
fn gdb_sees_a_fault_as_a_signal_and_can_go_back_from_it() {
    let folder =
        Folder::with(&[("x.c", "int *p;\nint main(void) {\n  int a = 1;\n  return *p + a;\n}\n")]);
    folder.cc("-g x.c").succeeds();
    let (output, status) = gdb(&folder, "continue\nreverse-next\nreverse-next\ndetach\n");
    assert!(output.contains("SIGSEGV") && output.contains("3\t  int a = 1;"), "{output}");
    assert_eq!(status, Some(125));
}

/// gdb unwinds by `.debug_frame` alone, so this checks that section at every instruction.
#[test]
#[ignore = "needs gdb-multiarch"]
fn the_frames_are_right_at_every_instruction() {
    let source = "#define APART __attribute__((noinline))\nvolatile int seen = 3;\n\
        APART int leaf(int a) { return a + seen; }\n\
        APART int tail(int a) { return leaf(a + 1); }\n\
        APART int grows(int n) { volatile char room[n]; room[0] = n; return tail(room[0]) + room[0]; }\n\
        APART int large(int n) { volatile int room[20000]; room[n] = n; return grows(n) + room[n]; }\n\
        APART int tree(int n) { return n < 2 ? large(n + 1) : tree(n - 1) ^ tree(n - 2) * n; }\n\
        int main(void) {\n  seen = tree(seen);\n  return 0;\n}\n";
    let script = "break *tree\ncontinue\ndelete\nset $end = $lr\n\
                  while $pc != $end\necho @\nbacktrace\nstepi\nend\ncontinue\n";
    for level in ["-O0", "-O2", "-Os -fPIC"] {
        let folder = Folder::with(&[("x.c", source)]);
        folder.cc(&format!("-g {level} x.c")).succeeds();
        let (output, status) = gdb(&folder, script);
        assert!(status == Some(0) && output.matches('@').count() > 100, "{output}");
        for backtrace in output.split('@').skip(1) {
            assert!(backtrace.contains("in main () at x.c:9"), "{level}: {backtrace}");
        }
    }
}

#[test]
#[ignore = "needs gdb-multiarch"]
fn gdb_finds_its_way_out_of_a_handler() {
    let source = "#include <cpu0/devices.h>\n#define APART __attribute__((noinline))\n\
        APART void light(void) { LEDS = 1; }\n\
        __attribute__((interrupt)) void __cpu0_interrupt(void) { light(); TIMER_CONTROL = 0; }\n\
        APART void await(void) { while (!LEDS) {} }\n\
        int main(void) { TIMER_PERIOD = 200; TIMER_CONTROL = 1; interrupts_on(); await(); }\n";
    for level in ["-O0", "-O2", "-Os -fPIC"] {
        let folder = Folder::with(&[("x.c", source)]);
        folder.cc(&format!("-g {level} x.c")).succeeds();
        let (output, _) = gdb(&folder, "break light\ncontinue\nbacktrace\ncontinue\n");
        for frame in ["__cpu0_interrupt () at x.c:4", "await () at x.c:5", "main () at x.c:6"] {
            assert!(output.contains(frame), "{level}: {output}");
        }
    }
}
