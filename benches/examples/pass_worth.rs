//! Prints what each pass is worth: how the corpus changes at `-O2` when it is switched off.
//!
//! `cargo run --release --example pass_worth -- [flags of cpu0cc]`

use cpu0_benches::corpus::{Cost, Outcome, Program, geometric_mean, programs};
use cpu0_driver::Options;
use rayon::prelude::*;

fn main() -> Outcome<()> {
    let flags = format!("-O2 {}", std::env::args().skip(1).collect::<Vec<_>>().join(" "));
    let programs = programs()?;
    let measure = |flags: &str| {
        programs.par_iter().map(|program| program.cost(flags)).collect::<Outcome<Vec<Cost>>>()
    };
    let with_all = measure(&flags)?;
    let scheduled = Options::from_flags(flags.split_whitespace())?.optimiser.schedule()?;
    let is_optional =
        |name: &&str| *name != "legalise" && scheduled.iter().any(|pass| pass.name == *name);
    println!("| Without | Cycles | Bytes | Hit hardest |\n|---|--:|--:|---|");
    for name in cpu0_opt::passes::all().iter().map(|pass| pass.name.as_str()).filter(is_optional) {
        let without = measure(&format!("{flags} --disable-pass={name}"))?;
        let ratios = |of: fn(&Cost) -> u64| {
            without
                .iter()
                .zip(&with_all)
                .map(move |(without, with)| of(without) as f64 / of(with) as f64)
        };
        let (cycles, bytes) =
            (geometric_mean(ratios(|cost| cost.cycles)), geometric_mean(ratios(|cost| cost.bytes)));
        let worst = programs
            .iter()
            .zip(ratios(|cost| cost.cycles))
            .max_by(|first, second| first.1.total_cmp(&second.1));
        let (Program { name: program, .. }, ratio) = worst.ok_or("the corpus is empty")?;
        println!(
            "| `{name}` | {} | {} | {program} {} |",
            percent(cycles),
            percent(bytes),
            percent(ratio)
        );
    }
    Ok(())
}

fn percent(ratio: f64) -> String {
    format!("{:+.1}%", 100.0 * (ratio - 1.0))
}
