//! The command line of cpu0cc: a thin front that gives the engine, `cpu0-driver`, its files, threads
//! and options, and writes what comes back.
//!
//! `invocation` says what is asked for, `job` has it made, and `products` writes it.

mod arguments;
mod cache;
mod clang;
mod commands;
mod failure;
mod host;
mod inputs;
mod invocation;
mod job;
mod manual;
mod products;
mod responses;
mod rules;
mod running;
mod streams;
mod terminal;
mod threads;
mod tools;

use arguments::{Arguments, Format};
use clap::{ColorChoice, FromArgMatches};
use cpu0_driver::{Compiler, Message, Options, Severity, Statistics};
use cpu0_files::Outputs;
use failure::{Failure, WRONG_CALL};
use invocation::{Invocation, Source};
use job::{Finale, Job};
use products::Product;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};
use std::time::Instant;
use terminal::Terminal;

/// Runs `cpu0cc` with these arguments, the first of which is its own name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let mut words = Vec::from_iter(arguments.into_iter().skip(1));
    let mut terminal = Terminal { colour: ColorChoice::Auto, most_errors: 0 };
    let mut outputs = Outputs::default();
    let expanded = responses::expand(&words, &mut outputs).map_err(Failure::wrong_call);
    let outcome = expanded.and_then(|expanded| {
        words = expanded;
        obey(&words, &mut outputs, &mut terminal)
    });
    outcome.unwrap_or_else(|Failure(status, error)| {
        terminal.tell(&error.messages);
        if status == WRONG_CALL {
            let theirs = running::simulator_words(&words);
            cpu0_sim_cli::record_wrong_call(&theirs, &error.messages[0].text);
        }
        status.into()
    })
}

fn obey(
    words: &[OsString],
    outputs: &mut Outputs,
    terminal: &mut Terminal,
) -> Result<ExitCode, Failure> {
    let (invocation, mut options) = understand(words).map_err(Failure::wrong_call)?;
    let Arguments { product, reports, program_arguments, .. } = &invocation.arguments;
    *terminal = Terminal { colour: reports.color, most_errors: reports.most_errors };
    if let Some(text) = manual::description(&invocation, &options) {
        products::write(&[Product::new(product.output.as_deref(), text)], outputs)?;
        return Ok(ExitCode::SUCCESS);
    }
    invocation.check(&options).map_err(Failure::wrong_call)?;
    if let Some(notice) = options.warnings.unchecked().map_err(Failure::wrong_call)? {
        terminal.tell(&[Message::new(Severity::Note, None, notice)]);
    }
    for source in &invocation.sources {
        match source {
            Source::File(path, _) if path == Path::new("-") => outputs.protect_standard_input(),
            Source::File(path, _) => outputs.protect(path),
            Source::Library(_) => {}
        }
    }
    product.against.iter().for_each(|path| outputs.protect(path));
    if !invocation.mode.runs() {
        return build(&invocation, options, outputs, terminal).map(|_| ExitCode::SUCCESS);
    }

    let mut simulation =
        running::prepare(&invocation, &running::simulator_words(words), &mut options, outputs)?;
    // The simulator is about to empty its outputs, so none of ours may be among them.
    let map = products::map_path(&options, product.output.as_deref());
    for path in product.output.iter().chain(&reports.explain).chain(&map) {
        products::claim(&Product::new(Some(path), []), &mut outputs.clone())
            .map_err(|it| Failure(WRONG_CALL, it))?;
    }
    simulation.begin();
    let finale = build(&invocation, options, outputs, terminal)
        .inspect_err(|failure| simulation.record_failed_build(&failure.1.to_string()))?;
    let name = product.output.as_deref().unwrap_or(Path::new("a.out"));
    match finale {
        Finale::Nothing => Ok(ExitCode::SUCCESS),
        Finale::Simulate(executable, reference) => {
            simulation.companion = reference.map(|reference| running::against(*reference));
            Ok(simulation.run(name, executable, program_arguments))
        }
        Finale::Interpret(module) => {
            let arguments = [&[name.into()], &program_arguments[..]].concat();
            streams::run(&module, &arguments, simulation.options.max_instructions)
        }
    }
}

fn understand(words: &[OsString]) -> Result<(Invocation, Options), String> {
    let matches = cpu0_driver::flags::parse(Arguments::rules(), words.to_vec())?;
    let arguments = Arguments::from_arg_matches(&matches).map_err(|error| error.to_string())?;
    let invocation = Invocation::new(arguments, &matches);
    invocation.check_standard()?;
    let arguments = &invocation.arguments;
    let seconds = arguments.command_seconds;
    let mut options = arguments.flags.options(&matches, &|line| commands::filter(line, seconds))?;
    if arguments.reports.time_passes {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        options.optimiser.clock = Some(|| START.elapsed());
    }
    if let Some(request) = arguments.reports.request() {
        request.check(&options.optimiser).map_err(|error| error.to_string())?;
    }
    Ok((invocation, options))
}

/// Compiles, tells the warnings and reports, and writes the products.
fn build(
    invocation: &Invocation,
    options: Options,
    outputs: &mut Outputs,
    terminal: &Terminal,
) -> Result<Finale, Failure> {
    if invocation.arguments.reports.verbose {
        terminal.say(manual::version());
    }
    let host = Arc::new(host::Computer::new().map_err(Failure::wrong_call)?);
    let inputs = invocation.read_inputs()?;
    inputs.iter().for_each(|input| outputs.protect(&input.path));
    let compiler = Compiler::with_host(options, host.clone());
    let mut job = Job { invocation, compiler, products: Vec::new() };
    let finale = threads::with_threads(|| job.run(inputs));
    terminal.tell(&job.compiler.warnings);
    terminal.say(&job.compiler.listings);
    host.fill_cache();
    host.files_read().iter().for_each(|path| outputs.protect(path));
    let by_clang = job.compiler.dependencies.iter().flat_map(|entry| &entry.1);
    by_clang.for_each(|header| outputs.protect(&header.path));
    let written = products::write(&job.products, outputs).map(|()| Finale::Nothing);
    let finale = cpu0_driver::gather([finale, written])?.swap_remove(0);
    report(&invocation.arguments, &job.compiler.statistics, terminal);
    Ok(finale)
}

/// `--stats` and `--time-passes`.
fn report(arguments: &Arguments, statistics: &Statistics, terminal: &Terminal) {
    let (counts, times) = (arguments.flags.optimiser.stats, arguments.reports.time_passes);
    if arguments.reports.format == Format::Json && (counts || times) {
        let mut json = serde_json::Map::from_iter([("schema".into(), 1.into())]);
        json.extend(counts.then(|| ("counters".into(), statistics.counters_as_json())));
        json.extend(times.then(|| ("seconds".into(), statistics.timings_as_json())));
        terminal.say(format_args!("{:#}\n", serde_json::Value::Object(json)));
    } else {
        counts.then(|| terminal.say(statistics.counters_as_text()));
        times.then(|| terminal.say(statistics.timings_as_text()));
    }
}
