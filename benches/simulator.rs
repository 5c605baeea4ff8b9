//! `cpu0sim` against `qemu-mips`, each running the corpus as its own compiler builds it at `-O2`.
//!
//! `cargo bench --bench simulator [-- SCALE]` prints a Markdown table. `SCALE` multiplies each
//! program's `ROUNDS`, and is 300 unless given. A time is the processor time of a whole process,
//! user and system together, which other work on the machine disturbs less than the clock's.
//! The variable `CPU0SIM` may name another build of the simulator to measure.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cpu0_benches::corpus::{geometric_mean, sources};
use wait4::Wait4;

const CPU0CC: &str = env!("CARGO_BIN_EXE_cpu0cc");

/// A column's title, its option, and how many runs it gets, of which the quickest counts.
const COLUMNS: [(&str, &str, usize); 3] = [
    ("Default", "--engine=auto", 2),
    ("Interpreter", "--engine=interpreter", 1),
    ("Caches and predictor", "--machine=cached", 1),
];
const QEMU_RUNS: usize = 2;
const HELLO_RUNS: usize = 50;

fn main() {
    let scale = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(300);
    let folder = tempfile::tempdir().expect("a scratch folder");
    corpus_table(scale, folder.path());
    hello_table(folder.path());
}

fn corpus_table(scale: u32, folder: &Path) {
    println!("| Program | QEMU, seconds | {} |", COLUMNS.map(|column| column.0).join(" | "));
    println!("|---|--:|--:|--:|--:|");
    let mut ratios = COLUMNS.map(|_| Vec::new());
    for input in sources() {
        let source = &input.path;
        let rounds = format!("-DROUNDS={}", scale * default_rounds(source));
        let (mips, cpu0) = build(source, &rounds, folder);
        let (qemu, expected) = quickest(Command::new("qemu-mips").arg(mips), QEMU_RUNS);
        print!("| {} | {qemu:.2} |", source.file_stem().expect("a name").display());
        for ((_, option, runs), ratios) in COLUMNS.into_iter().zip(&mut ratios) {
            let (seconds, output) = quickest(simulator().arg(&cpu0).arg(option), runs);
            assert_eq!(output, expected, "{} with {option}", source.display());
            ratios.push(seconds / qemu);
            print!(" {:.2} |", seconds / qemu);
        }
        println!();
    }
    let means = ratios.map(|ratios| format!("**{:.2}**", geometric_mean(ratios)));
    println!("| **Geometric mean** | | {} |", means.join(" | "));
}

fn hello_table(folder: &Path) {
    let source = folder.join("hello.c");
    fs::write(&source, "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n")
        .expect("a scratch file");
    let (mips, cpu0) = build(&source, "-w", folder);
    let (qemu, expected) = quickest(Command::new("qemu-mips").arg(mips), HELLO_RUNS);
    println!("\n| `hello`, start to exit | Milliseconds | Of QEMU's time |\n|---|--:|--:|");
    println!("| `qemu-mips` | {:.2} | 1.00 |", 1000.0 * qemu);
    for memory in ["--memory=16M", "--memory=2G"] {
        let (seconds, output) = quickest(simulator().arg(&cpu0).arg(memory), HELLO_RUNS);
        assert_eq!(output, expected);
        println!("| `cpu0sim {memory}` | {:.2} | {:.2} |", 1000.0 * seconds, seconds / qemu);
    }
}

fn simulator() -> Command {
    Command::new(std::env::var_os("CPU0SIM").unwrap_or(env!("CARGO_BIN_EXE_cpu0sim").into()))
}

fn default_rounds(source: &Path) -> u32 {
    let text = fs::read_to_string(source).expect("a program of the corpus");
    let rounds =
        text.lines().find_map(|line| line.strip_prefix("#define ROUNDS ")?.trim().parse().ok());
    rounds.expect("each program defines ROUNDS")
}

/// Gives the executables for MIPS and for Cpu0.
fn build(source: &Path, option: &str, folder: &Path) -> (PathBuf, PathBuf) {
    let (mips, cpu0) = (folder.join("mips"), folder.join("cpu0"));
    for (compiler, executable) in [("mips-linux-gnu-gcc", &mips), (CPU0CC, &cpu0)] {
        run(Command::new(compiler)
            .args(["-O2", "-static", option, "-o"])
            .arg(executable)
            .arg(source));
    }
    (mips, cpu0)
}

fn quickest(command: &mut Command, runs: usize) -> (f64, String) {
    (0..runs).map(|_| run(command)).min_by(|one, other| one.0.total_cmp(&other.0)).expect("a run")
}

/// Gives the seconds that a command took, and its output. It must succeed.
#[allow(clippy::zombie_processes, reason = "`wait4` reaps the child")]
fn run(command: &mut Command) -> (f64, String) {
    let child = command.stdout(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let mut output = String::new();
    child.stdout.take().expect("a pipe").read_to_string(&mut output).expect("text");
    let ended = child.wait4().expect("a child to wait for");
    assert!(ended.status.success(), "{command:?}: {}", ended.status);
    ((ended.rusage.utime + ended.rusage.stime).as_secs_f64(), output)
}
