//! One run, from the loaded image to the results.
//!
//! The engine runs in short spells. Between them the session prints new findings, shows progress
//! and looks at the alarm.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use cpu0_debugger::Prompt;
use cpu0_files::Output;
use cpu0_sim::{Error, Host, Image, Model, ReportOptions, Run, Stop, Summary, Trace, TraceFilter};
use cpu0_views::{Comparison, Frame, Verdict, grouped};

use crate::alarm::Alarm;
use crate::debugging::{converse, follow_script, serve};
use crate::failure::{Failure, Outcome};
use crate::load;
use crate::options::{Check, Options};
use crate::outputs::{Claimed, write};
use crate::simulation::Companion;
use crate::terminal::{Terminal, buffered, say, show};

/// More warnings of one kind than this go only into the JSON and the report.
const WARNINGS_SHOWN: usize = 5;

#[derive(Clone, Copy)]
pub struct Session<'a> {
    pub program: &'a Path,
    pub options: &'a Options,
    pub model: &'a Model,
    pub script: &'a str,
    pub events: &'a cpu0_sim::Script,
    pub files: &'a Claimed,
    pub alarm: &'a Alarm,
}

impl Session<'_> {
    /// Runs `image`, and gives the exit status.
    pub fn run(&self, image: Image, companion: Option<&Companion>) -> Outcome<u8> {
        let Session { options, alarm, .. } = *self;
        let terminal = Terminal::new(alarm.clone());
        let mut system = terminal.system();
        // A program that went back in the debugger's own input would repeat its commands.
        if options.debug != Some(None) {
            system.allow_seeking();
        }
        if let Some(folder) = &options.dir {
            system.grant(folder).map_err(|error| Failure::file(folder, &error))?;
        }
        let mut run = self.start(image, &terminal)?;
        if options.is_debugged() {
            self.debug(&mut run, &mut system)?;
            if let Some(reason) = alarm.verdict() {
                run.abandon(reason);
                tell_end(&run);
            }
        } else if let Some(companion) = companion {
            self.attend(&mut run, &terminal, |run, between| companion(run, &mut system, between));
        } else {
            self.run_to_end(&mut run, &mut system, &terminal);
        }
        alarm.heed();
        // A reader that has seen enough is no failure.
        if let Some(error) = run.trace_error().filter(|it| it.kind() != io::ErrorKind::BrokenPipe) {
            let name = options.trace_file.as_deref().unwrap_or(Path::new("the trace"));
            return Err(Failure::write(name, error));
        }
        self.deliver(&run)
    }

    /// Lets the user move through the run, until they have seen enough.
    fn debug(&self, run: &mut Run, host: &mut dyn Host) -> Outcome {
        let Session { program, options, script, alarm, .. } = *self;
        run.findings().iter().for_each(say);
        let is_interrupted = || alarm.take();
        if let Some(port) = options.gdb {
            return serve(run, host, program, port, alarm)
                .map_err(|error| Failure::usage(format!("--gdb={port}: {error}")));
        }
        let mut prompt = Prompt::new(run, host, &is_interrupted);
        match &options.debug {
            Some(Some(path)) => follow_script(&mut prompt, path, script, alarm)?,
            _ => converse(&mut prompt, alarm),
        }
        Ok(())
    }

    pub fn start(&self, image: Image, terminal: &Terminal) -> Outcome<Run> {
        let Session { program, options, model, files, .. } = *self;
        let trace = options.trace_style().map(|style| {
            let cycles = options.trace_cycles.clone().unwrap_or(0..=u64::MAX);
            let filter = TraceFilter { functions: options.trace_function.clone(), cycles };
            Ok(Trace::new(style, filter, trace_stream(files.trace.as_ref(), terminal)?))
        });
        let mut choices = cpu0_sim::Options {
            machine: load::config(program, &image, options, model.clone())?,
            validate: options.check == Check::All,
            is_reversible: options.is_debugged(),
            presets: options.set.clone(),
            dumps: options.dump.clone(),
            trace: trace.transpose()?,
            classify_misses: options.stats || files.json.is_some() || !options.sweep.is_empty(),
            confinement: options.confinement(),
            profile: options.profile || files.callgrind.is_some() || files.folded.is_some(),
            report: files.report.is_some().then(|| ReportOptions {
                title: program.file_name().unwrap_or_default().to_string_lossy().into(),
                functions: options.report_function.clone(),
                cycle: options.report_cycle,
            }),
        };
        choices.machine.script = self.events.clone();
        Run::new(image, choices).map_err(|error| match error {
            Error::Load(error) => Failure::load(program, &error),
            Error::Option(message) => Failure::usage(message),
        })
    }

    pub fn run_to_end(&self, run: &mut Run, host: &mut dyn Host, terminal: &Terminal) {
        self.attend(run, terminal, |run, between| {
            while run.resume(host).is_none() {
                between(run);
            }
            between(run);
        });
    }

    /// Has `drive` take the run to its end, and tells the user what happens between its spells.
    fn attend(
        &self,
        run: &mut Run,
        terminal: &Terminal,
        drive: impl FnOnce(&mut Run, &mut dyn FnMut(&mut Run)),
    ) {
        let (mut told, mut warnings, mut has_told_verdict) =
            (0, BTreeMap::<_, usize>::new(), false);
        drive(run, &mut |run| {
            if let Some(reason) = self.alarm.verdict() {
                run.abandon(reason);
            }
            for finding in &run.findings()[told..] {
                let count = warnings.entry(finding.kind).or_default();
                *count += usize::from(!finding.is_fault());
                if finding.is_fault() || *count <= WARNINGS_SHOWN {
                    terminal.hide_progress();
                    say(finding);
                }
            }
            told = run.findings().len();
            if let Some(comparison) = run.comparison().filter(|_| !has_told_verdict) {
                has_told_verdict = true;
                terminal.hide_progress();
                tell_verdict(comparison);
            }
            if run.ended().is_none() {
                terminal.show_progress(run.machine());
            }
        });
        terminal.hide_progress();
        for (kind, count) in warnings.into_iter().filter(|&(_, count)| count > WARNINGS_SHOWN) {
            let more = count - WARNINGS_SHOWN;
            say(format!("{more} more [{kind}] warnings; --json lists them all"));
        }
        tell_end(run);
    }

    /// The JSON comes last, so that it tells of a failure to write any of the others.
    fn deliver(&self, run: &Run) -> Outcome<u8> {
        let Session { options, files, .. } = *self;
        let mut summary = run.summary();
        // To leave the debugger early is no failure.
        summary.exit_code = run.ended().map_or(0, Stop::exit_code);
        for name in options.dump.iter().filter(|_| files.json.is_none()) {
            show(format_args!("{name}:\n{}", summary.dumps[name]));
        }
        tell_if_unreached(&summary, options);
        if options.shows_statistics() {
            show(&summary);
        }
        write(&files.display, |out| out.write_all(&run.display_png()))?;
        if let Some(report) = run.report() {
            report.omissions.iter().for_each(say);
            write(&files.report, |out| out.write_all(report.page.as_bytes()))?;
        }
        if let Some(profile) = run.profile() {
            write(&files.callgrind, |out| profile.write_callgrind(out))?;
            write(&files.folded, |out| profile.write_folded(out))?;
            if options.profile {
                show(format_args!("{}{profile}", if options.stats { "\n" } else { "" }));
                summary.profile = Some(profile);
            }
        }
        files.record(&summary).map(|()| summary.exit_code)
    }
}

/// Statistics that are all zero should come with their reason.
pub fn tell_if_unreached(summary: &Summary, options: &Options) {
    if let Some(confined) = summary.confined.as_ref().filter(|it| it.entries == 0) {
        let hint = if options.stats_function.is_some() { "; was it inlined?" } else { "" };
        say(format!("the run never came to `{}`, so nothing was counted{hint}", confined.name));
    }
}

/// A finding has told of a difference, but not how far the comparison reached.
fn tell_verdict(Comparison { verdict, message, inlined }: &Comparison) {
    if *verdict != Verdict::Differs || !inlined.is_empty() {
        say(message);
    }
}

/// Says where the program was, if it did not end by itself.
fn tell_end(run: &Run) {
    let reason = match run.ended() {
        Some(Stop::Limit(limit)) => format!("stopped by --max-{}", limit.name()),
        Some(Stop::Paused) => "interrupted".into(),
        Some(Stop::OutputFailed) if run.trace_error().is_none() => {
            "cannot write the program's output".into()
        }
        _ => return,
    };
    let machine = run.machine();
    let place = Frame::at(machine.pc(), machine.image());
    let (instructions, cycles) = (grouped(machine.instructions()), grouped(machine.cycles()));
    say(format!("{reason} at {place}, after {instructions} instructions and {cycles} cycles"));
}

fn trace_stream(file: Option<&Output>, terminal: &Terminal) -> Outcome<Box<dyn Write>> {
    Ok(match file {
        None => buffered(terminal.shared(io::stderr()), io::stderr().is_terminal()),
        Some(file) if file.path == Path::new("-") => {
            buffered(terminal.shared(io::stdout()), io::stdout().is_terminal())
        }
        Some(file) => {
            buffered(file.open().map_err(|error| Failure::write(&file.path, &error))?, false)
        }
    })
}
