//! One run, from the loaded image to the results.
//!
//! The machine runs in short spells. Between them the session prints new findings, shows progress
//! and looks at the alarm.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use cpu0_image::Image;
use cpu0_machine::{Errno, Host, Machine, Stop};
use cpu0_validator::Validator;
use cpu0_views::{Explained, grouped};

use crate::alarm::Alarm;
use crate::failure::Failure;
use crate::load::{self, Inputs};
use crate::options::{Check, Options};
use crate::outputs::Claimed;
use crate::results::Results;
use crate::system::System;
use crate::terminal::{Terminal, say};
use crate::watchers::Watchers;
use crate::{debugging, places};

/// Instructions in a spell: a few hundredths of a second, with observers and without.
const WATCHED_SPELL: u64 = 1 << 16;
const SPELL: u64 = 1 << 22;
/// More warnings of one kind than this go only into the JSON and the report.
const WARNINGS_SHOWN: usize = 5;

struct Session {
    machine: Machine,
    system: System,
    terminal: Terminal,
    alarm: Alarm,
    watchers: Watchers,
    validator: Option<Validator>,
    findings: Vec<Explained>,
    /// How many warnings there have been of each kind.
    warnings: BTreeMap<&'static str, usize>,
    trace_result: io::Result<()>,
}

/// Runs `image`, and gives the exit status.
pub fn run(
    program: &Path,
    image: Image,
    options: &Options,
    inputs: &Inputs,
    files: &Claimed,
    alarm: &Alarm,
) -> Result<u8, Failure> {
    let config = load::config(program, &image, options, &inputs.model)?;
    let mut machine =
        Machine::new(Arc::new(image), &config).map_err(|error| Failure::load(program, &error))?;
    let validator = (options.check == Check::All).then(|| Validator::new(&machine));
    let mut validator = validator.transpose().map_err(|error| Failure::load(program, &error))?;
    for assignment in &options.set {
        let preset = places::set(assignment, &mut machine)
            .map_err(|cause| Failure::usage(format!("--set={assignment}: {cause}")))?;
        validator.iter_mut().for_each(|validator| validator.define(preset.clone()));
    }
    cpu0_validator::inspect(&mut machine);
    let results = Results::new(program, &machine, options, files)?;
    let terminal = Terminal::new(alarm.clone());
    let mut system = terminal.system();
    if let Some(folder) = &options.dir {
        system.grant(folder).map_err(|error| Failure::file(folder, &error))?;
    }
    let watchers = Watchers::new(files.trace.as_ref(), &machine, options, &terminal)?;
    if options.is_debugged() {
        let mut timeline = cpu0_debugger::Timeline::new(machine, validator, &mut system);
        debugging::debug(&mut timeline, program, &inputs.script, alarm, options)?;
        alarm.heed();
        let (machine, findings) = (timeline.machine(), timeline.findings().to_vec());
        let stop = machine.ended().or(alarm.verdict());
        let (stop, status) = (stop.unwrap_or(Stop::Paused), stop.map_or(0, Stop::exit_code));
        results.deliver(machine, stop, status, findings, watchers)?;
        return Ok(status);
    }
    let (findings, warnings) = Default::default();
    let mut session = Session {
        machine,
        system,
        terminal,
        alarm: alarm.clone(),
        watchers,
        validator,
        findings,
        warnings,
        trace_result: Ok(()),
    };

    let stop = session.run_to_end();
    alarm.heed();
    session.tell_end(stop);
    if let Some(error) = session.trace_result.err()
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        let name = options.trace_file.as_deref().unwrap_or(Path::new("the trace"));
        return Err(Failure::write(name, &error));
    }
    results.deliver(
        &session.machine,
        stop,
        stop.exit_code(),
        session.findings,
        session.watchers,
    )?;
    Ok(stop.exit_code())
}

impl Session {
    /// [`Stop::Paused`] means Ctrl-C or `SIGTERM`.
    fn run_to_end(&mut self) -> Stop {
        loop {
            let mut stop = self.run_spell();
            match (stop, self.system.flush()) {
                (Stop::Fault, _) | (_, Ok(())) => {}
                (_, Err(Errno::BrokenPipe)) => stop = Stop::OutputClosed,
                (_, Err(_)) => stop = Stop::OutputFailed,
            }
            let ending = Some(stop).filter(|&stop| stop != Stop::Paused).or(self.alarm.verdict());
            let (has_ended, stop) = (ending.is_some(), ending.unwrap_or(stop));
            self.trace_result = self.watchers.flush(has_ended);
            self.tell_findings();
            match &self.trace_result {
                _ if has_ended => return stop,
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                    return Stop::OutputClosed;
                }
                Err(_) => return Stop::OutputFailed,
                Ok(()) => self.terminal.show_progress(&self.machine),
            }
        }
    }

    fn run_spell(&mut self) -> Stop {
        let Session { machine, system, watchers, validator, .. } = self;
        let unwatched = watchers.unwatched(machine);
        match validator {
            None if unwatched > 0 => machine.run(system, unwatched.min(SPELL)),
            None => machine.run_observed(system, watchers, WATCHED_SPELL),
            Some(validator) if unwatched > 0 => {
                validator.run(machine, system, unwatched.min(16 * WATCHED_SPELL))
            }
            Some(validator) => {
                machine.run_observed(system, &mut (watchers, validator), WATCHED_SPELL)
            }
        }
    }

    fn tell_findings(&mut self) {
        for (index, finding) in self.machine.findings().iter().enumerate().skip(self.findings.len())
        {
            let calls = match &self.validator {
                Some(validator) => validator.backtrace(&self.machine, index),
                None => cpu0_validator::unwind(&self.machine, finding),
            };
            let explained = Explained::new(finding, &calls, self.machine.image());
            let count = self.warnings.entry(finding.kind).or_default();
            *count += usize::from(!explained.is_fault());
            if explained.is_fault() || *count <= WARNINGS_SHOWN {
                self.terminal.hide_progress();
                say(&explained);
            }
            self.findings.push(explained);
        }
    }

    fn tell_end(&self, stop: Stop) {
        self.terminal.hide_progress();
        for (kind, count) in self.warnings.iter().filter(|&(_, &count)| count > WARNINGS_SHOWN) {
            say(format!(
                "{} more [{kind}] warnings; --json lists them all",
                count - WARNINGS_SHOWN
            ));
        }
        let reason = match stop {
            Stop::Limit(limit) => format!("stopped by --max-{}", limit.name()),
            Stop::Paused => "interrupted".into(),
            Stop::OutputFailed if self.trace_result.is_ok() => {
                "cannot write the program's output".into()
            }
            Stop::Exit(_) | Stop::Fault | Stop::OutputClosed | Stop::OutputFailed => return,
        };
        let place = cpu0_views::Frame::at(self.machine.pc(), self.machine.image());
        let (instructions, cycles) =
            (grouped(self.machine.instructions()), grouped(self.machine.cycles()));
        say(format!("{reason} at {place}, after {instructions} instructions and {cycles} cycles"));
    }
}
