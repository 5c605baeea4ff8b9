//! The time and memory of `cpu0cc` beside clang's and tcc's, and how they grow with the input.
//!
//! `cargo bench --bench compile_time [-- corpus | sqlite | growth]` needs `clang-14`, `tcc` and the
//! headers of `libc6-dev-mips-cross`. Each figure is the best of several whole-process runs.

#[path = "../testsuite/real/packages.rs"]
mod packages;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use cpu0_benches::corpus::{geometric_mean, sources};
use wait4::Wait4;

const CPU0CC: &str = env!("CARGO_BIN_EXE_cpu0cc");
const CLANG: &str = "clang-14 --target=mips-linux-gnu";
const SQLITE_FLAGS: &str = "-DSQLITE_OS_OTHER=1 -DSQLITE_THREADSAFE=0";

#[derive(Clone, Copy)]
struct Usage {
    seconds: f64,
    processor_seconds: f64,
    mebibytes: f64,
}

fn measure(compiler: &str, flags: &str, source: &Path, runs: usize) -> Usage {
    let once = |_| {
        let mut words = compiler.split(' ').chain(flags.split_whitespace());
        let mut command = Command::new(words.next().expect("a program"));
        command.args(words).args(["-w", "-c", "-o"]).arg(scratch("out.o")).arg(source);
        let start = Instant::now();
        let end = command
            .spawn()
            .and_then(|mut child| child.wait4())
            .unwrap_or_else(|error| panic!("{command:?}: {error}"));
        assert!(end.status.success(), "{command:?} failed");
        Usage {
            seconds: start.elapsed().as_secs_f64(),
            processor_seconds: (end.rusage.utime + end.rusage.stime).as_secs_f64(),
            mebibytes: end.rusage.maxrss as f64 / f64::from(1 << 20),
        }
    };
    (0..runs)
        .map(once)
        .min_by(|first, second| first.seconds.total_cmp(&second.seconds))
        .expect("at least one run")
}

fn scratch(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn corpus() {
    let times: Vec<[f64; 2]> = sources()
        .iter()
        .map(|input| {
            [CPU0CC, CLANG].map(|compiler| measure(compiler, "-O2", &input.path, 7).seconds)
        })
        .collect();
    let [ours, clang] = [0, 1].map(|which| geometric_mean(times.iter().map(|pair| pair[which])));
    println!(
        "Corpus, `-O2 -c`, geometric mean: {:.1} ms against clang's {:.1} ms, **{:.3}**\n",
        1e3 * ours,
        1e3 * clang,
        ours / clang
    );
}

fn sqlite() {
    let source = packages::package_root("libsqlite3-sys").join("sqlite3/sqlite3.c");
    println!(
        "| SQLite, `-c` | Seconds | Processor seconds | MiB | Time over clang's |\n|---|--:|--:|--:|--:|"
    );
    for (level, clang_runs) in [("-O0", 5), ("-O2", 1)] {
        let flags = format!("{level} {SQLITE_FLAGS}");
        let clang = measure(CLANG, &flags, &source, clang_runs);
        let tcc = (level == "-O0").then(|| ("tcc", measure("tcc", &flags, &source, 5)));
        for (name, usage) in [("cpu0cc", measure(CPU0CC, &flags, &source, 5)), ("clang-14", clang)]
            .into_iter()
            .chain(tcc)
        {
            let Usage { seconds, processor_seconds, mebibytes } = usage;
            println!(
                "| `{name} {level}` | {seconds:.2} | {processor_seconds:.2} | {mebibytes:.0} | {:.3} |",
                seconds / clang.seconds
            );
        }
    }
    println!();
}

/// A piece of ordinary code: a loop, branches, a call, memory and a switch.
fn piece(number: usize) -> String {
    let (slot, other) = (number % 61, number % 17);
    format!(
        "for (int i = 0; i < n; i++) {{ s += p[i] ^ {number}; if (s > t) t = s - table[{slot}]; }}
         if (t & {other}) table[{slot}] = visit(s, t); else s = s * 3 + p[{other}];
         switch (s & 3) {{ case 0: t++; break; case 1: t -= s; break; case 2: if (!t) goto out; }}\n"
    )
}

fn program(functions: usize, pieces: usize) -> String {
    let function = |number: usize| {
        let body: String = (0..pieces).map(|position| piece(number + position)).collect();
        format!("int f{number}(int *p, int n) {{ int s = 0, t = n;\n{body}out: return s + t; }}\n")
    };
    "int table[61], visit(int, int);\n".to_owned()
        + &(0..functions).map(function).collect::<String>()
}

fn growth() {
    println!(
        "| Ten times as much | Level | Seconds | Time grows | Memory grows |\n|---|---|--:|--:|--:|"
    );
    for (what, sizes) in [
        ("500 to 5,000 functions", [(500, 2), (5000, 2)]),
        ("One function, 900 to 9,000 lines", [(1, 300), (1, 3000)]),
    ] {
        for level in ["-O0", "-O2"] {
            let [small, large] = sizes.map(|(functions, pieces)| {
                fs::write(scratch("grown.c"), program(functions, pieces))
                    .expect("the build folder is writable");
                measure(CPU0CC, level, &scratch("grown.c"), 3)
            });
            let (time, memory) = (large.seconds / small.seconds, large.mebibytes / small.mebibytes);
            println!(
                "| {what} | `{level}` | {:.3} to {:.3} | {time:.1} | {memory:.1} |",
                small.seconds, large.seconds
            );
        }
    }
}

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, part) in [("corpus", corpus as fn()), ("sqlite", sqlite), ("growth", growth)] {
        if wanted.is_empty() || wanted.iter().any(|argument| argument == name) {
            part();
        }
    }
}
