//! Our code beside LLVM's.
//!
//! LLVM's figure is the lower of `llvm-baseline.tsv` and its object run with our runtime. The
//! objects are in the folder that `CPU0_LLVM_DIR` names; without it the table alone counts.

use std::path::Path;

use cpu0_driver::Input;
use rayon::prelude::*;

use crate::corpus::{Outcome, Program, geometric_mean, programs};

/// What is compared, with the flags of our build and the ratio that it must not exceed.
pub const MEASURES: [(&str, &str, f64); 5] = [
    ("Cycles", "-O2", 0.75),
    ("Instructions", "-O2", 1.00),
    ("Instructions", "-O2 -mtune=multicycle", 0.80),
    ("Bytes", "-O2", 1.25),
    ("Bytes", "-Os", 0.85),
];

/// One program's figures, in the order of [`MEASURES`].
pub struct Row {
    pub name: String,
    pub ours: [u64; 5],
    pub llvm: [u64; 5],
}

impl Row {
    pub fn ratio(&self, measure: usize) -> f64 {
        self.ours[measure] as f64 / self.llvm[measure] as f64
    }
}

pub fn mean_ratio(rows: &[Row], measure: usize) -> f64 {
    geometric_mean(rows.iter().map(|row| row.ratio(measure)))
}

/// Measures the corpus on one CPU. `flags` are added to each of our builds.
pub fn compare(cpu: &str, flags: &str) -> Outcome<Vec<Row>> {
    let row = |program: &Program| {
        let cost = |level| program.cost(&format!("{level} -mcpu={cpu} {flags}"));
        let (fast, short, small) = (cost("-O2")?, cost("-O2 -mtune=multicycle")?, cost("-Os")?);
        let ours = [fast.cycles, fast.instructions, short.instructions, fast.bytes, small.bytes];
        Ok(Row { name: program.name.clone(), ours, llvm: llvm_figures(program, cpu)? })
    };
    programs()?.par_iter().map(row).collect()
}

fn llvm_figures(program: &Program, cpu: &str) -> Outcome<[u64; 5]> {
    let prefix = format!("{}\t{cpu}\t", program.name);
    let line =
        include_str!("../llvm-baseline.tsv").lines().find_map(|line| line.strip_prefix(&prefix));
    let fields =
        line.unwrap_or_default().split('\t').map(str::parse).collect::<Result<Vec<u64>, _>>()?;
    let [mut instructions, mut cycles, _, _, bytes, small_bytes] = fields[..] else {
        return Err(format!("the baseline has no row for {prefix}").into());
    };
    if let Some(folder) = std::env::var_os("CPU0_LLVM_DIR") {
        let object =
            Input::read(Path::new(&folder).join(format!("bench/{}.{cpu}.o", program.name)))?;
        let cost = program.cost_of(&object, &format!("-mcpu={cpu}"))?;
        (instructions, cycles) = (instructions.min(cost.instructions), cycles.min(cost.cycles));
    }
    Ok([cycles, instructions, instructions, bytes, small_bytes])
}
