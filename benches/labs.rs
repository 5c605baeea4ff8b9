//! The time that `cpu0lab` itself takes: `cargo bench --bench labs`.

use std::fs;
use std::process::Command;
use std::time::Instant;

const CPU0LAB: &str = env!("CARGO_BIN_EXE_cpu0lab");
const HOMEWORK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/gcd");
const SOLUTIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/testsuite/labs");
const COMPILER_LABS: &str =
    "function-info liveness available-expressions dominators local-opts ssa licm regalloc";

/// Times a call on two threads. It must pass.
fn measure(what: &str, arguments: &[&str]) {
    let (action, rest) = arguments.split_at(1);
    let start = Instant::now();
    let ended = Command::new(CPU0LAB).args(action).args(["--seed=1", "-j2"]).args(rest).output();
    let (ended, seconds) = (ended.unwrap(), start.elapsed().as_secs_f64());
    assert!(ended.status.success(), "{ended:?}");
    println!("{what:<50}{seconds:6.2} s");
}

fn main() {
    // Our simulator is the student, so this is more than our share.
    let core = ["check", "core", "--", env!("CARGO_BIN_EXE_cpu0sim")];
    measure("check core, with cpu0sim as the core", &core);

    let backend =
        ["check", "backend", "--", env!("CARGO_BIN_EXE_cpu0cc"), "-S", "{in}", "-o", "{out}"];
    measure("check backend, with cpu0cc as the back end", &backend);

    // Likewise, Python's time is counted too.
    for lab in COMPILER_LABS.split(' ') {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().to_str().unwrap();
        assert!(
            Command::new(CPU0LAB).args(["start", lab, folder]).output().unwrap().status.success()
        );
        fs::copy(format!("{SOLUTIONS}/{lab}/solution.py"), scratch.path().join("solution.py"))
            .unwrap();
        let call = ["check", lab, "--dir", folder, "--", "python3", "-S", "solution.py"];
        measure(&format!("check {lab}, solved in Python"), &call);
    }

    let class = tempfile::tempdir().unwrap();
    let solution = fs::read_to_string(format!("{HOMEWORK}/solution.s")).unwrap();
    for number in 0..100 {
        let own = format!("{solution}{}", "nop\n".repeat(number));
        fs::write(class.path().join(format!("{number}.s")), own).unwrap();
    }
    let (lab, class) = (format!("{HOMEWORK}/lab.toml"), class.path().to_str().unwrap());
    measure("grade 100 assembly submissions of 10 cases", &["grade", &lab, class]);
}
