//! Guards the quality of the code. Cycle counts are exact, so none of this depends on the host.

use cpu0_benches::comparison::{MEASURES, compare, mean_ratio};
use cpu0_benches::corpus::{CPUS, programs};

#[test]
fn no_program_is_over_one_percent_slower_than_its_committed_figure() {
    let mut slower = Vec::new();
    for program in programs().unwrap() {
        for cpu in CPUS {
            let prefix = format!("{}\t{cpu}\t", program.name);
            let committed =
                include_str!("../cycles.tsv").lines().find_map(|line| line.strip_prefix(&prefix));
            let committed: u64 = committed.expect("each program has a figure").parse().unwrap();
            let cycles = program.cost(&format!("-O2 -mcpu={cpu}")).unwrap().cycles;
            if cycles * 100 > committed * 101 {
                slower.push(format!("{} on {cpu}: {cycles}, from {committed}", program.name));
            }
        }
    }
    assert!(
        slower.is_empty(),
        "{slower:#?}\nIf that is meant: cargo run --release --example compare -- --record"
    );
}

#[test]
#[ignore = "needs LLVM's objects in CPU0_LLVM_DIR"]
fn the_targets_against_llvm_hold() {
    assert!(std::env::var_os("CPU0_LLVM_DIR").is_some(), "CPU0_LLVM_DIR names LLVM's files");
    for cpu in CPUS {
        let rows = compare(cpu, "").unwrap();
        for (measure, (what, flags, target)) in MEASURES.into_iter().enumerate() {
            assert!(
                mean_ratio(&rows, measure) <= target,
                "{what} at {flags} on {cpu}: {}",
                mean_ratio(&rows, measure)
            );
        }
        for row in &rows {
            assert!(
                row.ratio(0) <= 1.0,
                "{} on {cpu} takes {} of LLVM's cycles",
                row.name,
                row.ratio(0)
            );
        }
    }
}
