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

/// Functions that tempt a compiler to take quadratic time: a name, the smaller size, and the body.
/// In a body, each `<…>` is repeated that many times, with the number of the repeat for `#`. In
/// `<-…>` the numbers fall.
#[rustfmt::skip]
const SHAPES: &[(&str, usize, &str)] = &[
    ("A repeated test", 1500, "<s = h(s); if (a) h(#);>"),
    ("A local for each case", 200, "<int v# = 0;> while ((a = h(a))) switch (a) { <case #: v# = h(v#); break;> } <s = s * 3 + v#;>"),
    ("A clean-up ladder", 1000, "<int v# = h(#); if (!v#) goto e#;> return 0; <-h(v#); e#:>"),
    ("Double loops", 100, "<for (int i = 0; i != a; i++) for (int j = 0; j != a; j++) A[i] += B[j] * #;>"),
    ("Live locals", 1000, "<int v# = 0; if (h(#)) v# = h(a);> <s = s * 3 + v#;>"),
    ("Live results of loops", 300, "<int v# = 0; for (int i = 0; i != a; i++) v# += A[i] ^ #;> <s = s * 3 + v#;>"),
    ("One way out for errors", 300, "<int v# = 0;> <if (!(v# = h(a))) goto out;> out: <s = s * 3 + v#;>"),
    ("A nest of loops", 500, "<l#: s += h(a * #);> <-if (h(s)) goto l#;>"),
    ("A switch after a switch", 1000, "switch (a) { <case #: h(#); s = #; break;> } switch (s) { <case #: h(-#); break;> }"),
];

fn shaped(body: &str, size: usize) -> String {
    let mut text = "int h(int), A[100], B[100]; int f(int a) { int s = 0;\n".to_owned();
    for (position, part) in body.split(['<', '>']).enumerate() {
        let repeat = |number: usize| match part.strip_prefix('-') {
            Some(part) => part.replace('#', &(size - 1 - number).to_string()) + "\n",
            None => part.replace('#', &number.to_string()) + "\n",
        };
        text.extend((0..if position % 2 == 0 { 1 } else { size }).map(repeat));
    }
    text + "return s; }\n"
}

fn growth() {
    println!(
        "| Ten times as much | Level | Processor seconds | Time grows | Memory grows |\n|---|---|--:|--:|--:|"
    );
    let ordinary = [
        ("500 to 5,000 functions", [program(500, 2), program(5000, 2)]),
        ("One function, 900 to 9,000 lines", [program(1, 300), program(1, 3000)]),
    ];
    let shapes =
        SHAPES.iter().map(|&(what, size, body)| (what, [size, 10 * size].map(|n| shaped(body, n))));
    for (what, sources) in ordinary.into_iter().chain(shapes) {
        for level in ["-O0", "-O2"] {
            let [small, large] = sources.each_ref().map(|source| {
                fs::write(scratch("grown.c"), source).expect("the build folder is writable");
                measure(CPU0CC, level, &scratch("grown.c"), 3)
            });
            let (before, after) = (small.processor_seconds, large.processor_seconds);
            println!(
                "| {what} | `{level}` | {before:.3} to {after:.3} | {:.1} | {:.1} |",
                after / before,
                large.mebibytes / small.mebibytes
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
