//! How long each stage of the compiler, and each pass, takes on the whole corpus.

use std::time::{Duration, Instant};

use cpu0_benches::corpus;
use cpu0_driver::{Compiler, Options};
use cpu0_ir::Module;
use cpu0_opt::Moment;
use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};

fn compiler(level: &str) -> Compiler {
    Compiler::new(Options::from_flags([level]).expect("the level exists"))
}

fn lowered() -> Vec<Module> {
    corpus::sources()
        .iter()
        .map(|input| compiler("-O2").to_ir(input).expect("the corpus compiles"))
        .collect()
}

fn optimised(mut modules: Vec<Module>, level: &str) -> Vec<Module> {
    let mut compiler = compiler(level);
    modules.iter_mut().for_each(|module| compiler.optimise(module).expect("the corpus compiles"));
    modules
}

fn front_end(criterion: &mut Criterion) {
    let corpus = corpus::sources();
    let mut group = criterion.benchmark_group("front end");
    group.throughput(Throughput::Bytes(
        corpus.iter().map(|input| input.contents.len() as u64).sum(),
    ));
    for stage in ["preprocessor", "parser", "checking and lowering"] {
        group.bench_function(stage, |bencher| {
            bencher.iter_custom(|iterations| {
                let mut compiler = compiler("-O2");
                for input in (0..iterations).flat_map(|_| &corpus) {
                    compiler.to_ir(input).expect("the corpus compiles");
                }
                compiler.statistics.timings[stage]
            });
        });
    }
}

fn levels(criterion: &mut Criterion) {
    let modules = lowered();
    for level in ["-O0", "-O1", "-O2", "-Os"] {
        criterion.bench_function(&format!("optimiser/{level}"), |bencher| {
            bencher.iter_batched(
                || modules.clone(),
                |modules| optimised(modules, level),
                BatchSize::SmallInput,
            );
        });
        let (legal, mut compiler) = (optimised(modules.clone(), level), compiler(level));
        criterion.bench_function(&format!("back end/{level}"), |bencher| {
            bencher.iter(|| {
                legal.iter().map(|module| compiler.to_assembly(module)).collect::<Vec<_>>()
            });
        });
    }
}

/// Each pass where `-O2` runs it, so that it sees the code that it sees in practice.
fn passes(criterion: &mut Criterion) {
    let (modules, options) = (lowered(), compiler("-O2").options.optimiser);
    let scheduled = options.schedule().expect("the passes exist");
    for pass in cpu0_opt::passes::all()
        .iter()
        .filter(|pass| scheduled.iter().any(|other| other.name == pass.name))
    {
        criterion.bench_function(&format!("pass/{}", pass.name), |bencher| {
            bencher.iter_custom(|iterations| {
                let (mut total, mut start) = (Duration::ZERO, Instant::now());
                for module in (0..iterations).flat_map(|_| &modules) {
                    let observer = |event: cpu0_opt::Event| match event.moment {
                        _ if event.pass.name != pass.name => {}
                        Moment::Before => start = Instant::now(),
                        Moment::After { .. } => total += start.elapsed(),
                    };
                    cpu0_opt::optimise_observed(&mut module.clone(), &options, observer)
                        .expect("the corpus compiles");
                }
                total
            });
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    targets = front_end, levels, passes
}
criterion_main!(benches);
