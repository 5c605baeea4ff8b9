//! What `--check=all` costs: the time of each program of the corpus under the validator, as a
//! multiple of its time in the interpreter with the default checks.
//!
//! The two take turns, and the shortest time of each counts, so a busy host disturbs both alike.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cpu0_benches::corpus::{self, geometric_mean};
use cpu0_driver::{Compiler, Options};
use cpu0_machine::{Captured, Config, Engine, Image, Machine, Stop};
use cpu0_validator::Validator;

const ROUNDS: usize = 5;

fn time(image: &Arc<Image>, checks_all: bool) -> Duration {
    let start = Instant::now();
    let config =
        Config { engine: Engine::Interpreter, heap_events: checks_all, ..Config::default() };
    let mut machine = Machine::new(image.clone(), &config).expect("the program fits");
    let mut host = Captured::default();
    let stop = if checks_all {
        Validator::new(&machine).expect("the file is sound").run(&mut machine, &mut host, u64::MAX)
    } else {
        machine.run(&mut host, u64::MAX)
    };
    assert_eq!(stop, Stop::Exit(0), "{:?}", machine.findings());
    start.elapsed()
}

fn main() {
    for level in ["-O0", "-O2"] {
        let mut ratios = Vec::new();
        for input in corpus::sources() {
            let mut compiler =
                Compiler::new(Options::from_flags([level]).expect("the level exists"));
            let executable = compiler.link(std::slice::from_ref(&input)).expect("the corpus links");
            let image = Arc::new(Image::from_elf(&executable.to_elf()).expect("the file is sound"));
            let (mut default, mut all) = (Duration::MAX, Duration::MAX);
            for _ in 0..ROUNDS {
                default = default.min(time(&image, false));
                all = all.min(time(&image, true));
            }
            ratios.push(all.div_duration_f64(default));
        }
        let worst = ratios.iter().copied().fold(0.0, f64::max);
        println!("{level}: geometric mean {:.2}, worst {worst:.2}", geometric_mean(ratios));
    }
}
