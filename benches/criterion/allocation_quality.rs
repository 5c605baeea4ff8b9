//! How good each register allocator's code is, as the registers grow fewer.
//!
//! The measurement is not time but what the corpus executes on the simulator. That is exact, so any
//! change that criterion reports is real.

use std::cell::OnceCell;
use std::slice;
use std::time::Duration;

use cpu0_benches::corpus;
use cpu0_benches::overheads::{Counts, Marked};
use cpu0_driver::Options;
use criterion::measurement::{Measurement, ValueFormatter};
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

/// Picks one figure from a run.
type Figure = fn(&Counts) -> u64;

const FIGURES: [(&str, Figure); 4] = [
    ("spills", |counts| counts.spills),
    ("reloads", |counts| counts.reloads),
    ("copies", |counts| counts.copies),
    ("cycles", |counts| counts.cycles),
];

/// A count of events, named by its unit. Each benchmark supplies its own, by `iter_custom`.
struct Executed(&'static str);

impl Measurement for Executed {
    type Intermediate = ();
    type Value = f64;

    fn start(&self) {}

    fn end(&self, (): ()) -> f64 {
        unreachable!("only the simulator can count")
    }

    fn add(&self, first: &f64, second: &f64) -> f64 {
        first + second
    }

    fn zero(&self) -> f64 {
        0.0
    }

    fn to_f64(&self, value: &f64) -> f64 {
        *value
    }

    fn formatter(&self) -> &dyn ValueFormatter {
        self
    }
}

impl ValueFormatter for Executed {
    fn scale_values(&self, _: f64, _: &mut [f64]) -> &'static str {
        self.0
    }

    fn scale_throughputs(&self, _: f64, _: &Throughput, _: &mut [f64]) -> &'static str {
        self.0
    }

    fn scale_for_machines(&self, _: &mut [f64]) -> &'static str {
        self.0
    }
}

fn run_corpus(allocator: &str, registers: usize) -> Vec<Counts> {
    let flags =
        ["-O2".to_owned(), format!("--regalloc={allocator}"), format!("--registers={registers}")];
    let options = Options::from_flags(flags).expect("the flags are valid");
    let run = |input| Marked::compile(slice::from_ref(input), options.clone())?.run(&[]);
    corpus::sources().iter().map(run).collect::<Result<_, _>>().expect("the corpus runs")
}

fn main() {
    let settings = ["fifo", "priority", "greedy"]
        .map(|allocator| [13, 9, 6].map(|registers| (allocator, registers, OnceCell::new())));
    for (unit, figure) in FIGURES {
        let mut criterion =
            Criterion::default().with_measurement(Executed(unit)).configure_from_args();
        let mut group = criterion.benchmark_group(unit);
        // Every run gives the same count, so one serves for all the samples.
        group.sampling_mode(SamplingMode::Flat).sample_size(10).nresamples(1001);
        group.warm_up_time(Duration::from_nanos(1)).measurement_time(Duration::from_millis(1));
        for (allocator, registers, runs) in settings.as_flattened() {
            group.bench_function(
                BenchmarkId::new(*allocator, format!("{registers} registers")),
                |bencher| {
                    let total: u64 = runs
                        .get_or_init(|| run_corpus(allocator, *registers))
                        .iter()
                        .map(figure)
                        .sum();
                    bencher.iter_custom(|iterations| iterations as f64 * total as f64);
                },
            );
        }
        group.finish();
    }
}
