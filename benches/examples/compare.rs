//! Prints our cycles, instructions and code size beside LLVM's, for each program and CPU.
//!
//! `cargo run --release --example compare -- [--record] [flags of cpu0cc]`
//!
//! `--record` also rewrites the committed cycle counts and the chart.

use std::fs;
use std::path::Path;

use cpu0_benches::chart;
use cpu0_benches::comparison::{MEASURES, Row, compare, mean_ratio};
use cpu0_benches::corpus::{CPUS, Outcome};

fn main() -> Outcome<()> {
    let (record, flags): (Vec<String>, _) =
        std::env::args().skip(1).partition(|argument| argument == "--record");
    if std::env::var_os("CPU0_LLVM_DIR").is_none() {
        eprintln!(
            "CPU0_LLVM_DIR is not set, so LLVM's figures are those of llvm-baseline.tsv alone."
        );
    }
    let mut cpus = Vec::new();
    for cpu in CPUS {
        let rows = compare(cpu, &flags.join(" "))?;
        print_table(cpu, &rows);
        cpus.push((cpu, rows));
    }
    if !record.is_empty() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let lines = cpus.iter().flat_map(|(cpu, rows)| {
            rows.iter().map(move |row| format!("{}\t{cpu}\t{}\n", row.name, row.ours[0]))
        });
        fs::write(folder.join("cycles.tsv"), String::from_iter(lines))?;
        fs::write(folder.join("../docs/images/cycles.svg"), chart::draw(&cpus))?;
    }
    Ok(())
}

fn print_table(cpu: &str, rows: &[Row]) {
    let line = |name: &str, cell: &dyn Fn(usize) -> String| {
        println!(
            "| {name:8} | {} |",
            (0..MEASURES.len()).map(cell).collect::<Vec<_>>().join(" | ")
        );
    };
    line(cpu, &|measure| format!("{}, `{}`", MEASURES[measure].0, MEASURES[measure].1));
    println!("|---|{}", "--:|".repeat(MEASURES.len()));
    for row in rows {
        line(&row.name, &|measure| {
            let width = if MEASURES[measure].0 == "Bytes" { 4 } else { 8 };
            format!(
                "{:width$} / {:width$} = {:.2}",
                row.ours[measure],
                row.llvm[measure],
                row.ratio(measure)
            )
        });
    }
    line("Geometric mean", &|measure| format!("**{:.3}**", mean_ratio(rows, measure)));
    println!();
}
