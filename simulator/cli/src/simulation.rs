//! One call of the simulator, from its words to its exit status.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::thread;

use anstyle::AnsiColor;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use cpu0_files::Outputs;
use cpu0_sim::{Host, Model, Run};

use crate::alarm::{Alarm, TICK};
use crate::failure::{Failure, Outcome};
use crate::load;
use crate::options::{Options, Switch};
use crate::outputs::{self, Claimed, record_wrong_call};
use crate::session::Session;
use crate::sweep::Plan;
use crate::terminal::say;

/// Runs `cpu0sim` with these arguments, the first of which is its own name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let words = Vec::from_iter(arguments);
    let options = match Options::try_parse_from(&words) {
        Ok(options) => options,
        Err(complaint_or_help) => {
            if complaint_or_help.use_stderr() {
                let text = complaint_or_help.to_string();
                let complaint = text.split("\n\n").next().unwrap_or_default();
                record_wrong_call(&words, complaint.trim_start_matches("error: "));
            }
            // A reader of the help may stop early.
            let _ = complaint_or_help.print();
            return (complaint_or_help.exit_code() as u8).into();
        }
    };
    let Some(path) = options.program.clone() else {
        return conclude(print_documentation(&options));
    };
    match Simulation::with(options, &mut Outputs::default()) {
        Ok(simulation) => simulation.carry_out(&path, || load::read_program(&path)),
        Err(failure) => {
            record_wrong_call(&words, &failure.message);
            conclude(Err(failure))
        }
    }
}

/// Takes a run to its end in the simulator's stead, and calls the closure after each spell.
pub type Companion = Box<dyn Fn(&mut Run, &mut dyn Host, &mut dyn FnMut(&mut Run)) + Sync>;

/// A run whose options have been found right, as far as that can be told without the program.
///
/// A compiler makes one before it builds, calls [`begin`](Self::begin) once its own call is right
/// too, and then either [`run`](Self::run) or [`record_failed_build`](Self::record_failed_build).
/// After any wrong call, that of [`new`](Self::new) included, it calls [`record_wrong_call`].
pub struct Simulation {
    /// The caller may fill in `opcodes` and `delay_slots`.
    pub options: Options,
    /// For a run that [is plain](Self::is_one_plain_run).
    pub companion: Option<Companion>,
    model: Model,
    sweep: Option<Plan>,
    /// The commands of `--debug=FILE`.
    script: String,
    events: cpu0_sim::Script,
    files: Claimed,
}

impl Simulation {
    /// Reads options as `cpu0sim` takes them, but with no program, and claims their outputs. It
    /// writes nothing. The error is a complaint, or the help that was asked for.
    pub fn new(words: &[OsString], outputs: &mut Outputs) -> Result<Simulation, clap::Error> {
        let line = [&["cpu0sim".into(), "PROGRAM".into()], words].concat();
        let options = Options { program: None, ..Options::try_parse_from(line)? };
        Simulation::with(options, outputs)
            .map_err(|failure| clap::Error::raw(ErrorKind::ValueValidation, failure.message + "\n"))
    }

    fn with(options: Options, outputs: &mut Outputs) -> Outcome<Simulation> {
        for folder in options.dir.iter().chain(&options.source_dir) {
            folder.read_dir().map_err(|error| Failure::file(folder, &error))?;
        }
        let (sweep, script) = (Plan::of(&options)?, load::script(&options)?);
        let model = match &sweep {
            Some(plan) => plan.models[0].clone(),
            None => load::models(&options, &[Vec::new()])?.remove(0),
        };
        options.check(&model).map_err(Failure::usage)?;
        let (events, files) = (load::events(&options)?, Claimed::new(&options, outputs)?);
        Ok(Simulation { files, options, companion: None, model, sweep, script, events })
    }

    /// Whether the program runs once, from its start to its end, and has a host.
    pub fn is_one_plain_run(&self) -> bool {
        let options = &self.options;
        !(options.is_debugged() || options.disassemble || options.bare || self.sweep.is_some())
    }

    /// Empties the outputs, so that no earlier run's pass for this one's if the build is killed.
    pub fn begin(&self) {
        // A failure comes again when the program is run.
        let _ = self.files.clear();
    }

    /// Puts the compiler's messages into the JSON, with status 1.
    pub fn record_failed_build(&self, messages: &str) {
        let plain = anstream::adapter::strip_str(messages).to_string();
        conclude(self.files.record(&Failure::build(plain.trim_end())).map(|()| 0));
    }

    /// Runs an executable that is in memory, as `cpu0sim OPTIONS NAME -- ARGUMENTS` would.
    pub fn run(mut self, name: &Path, executable: Vec<u8>, arguments: &[OsString]) -> ExitCode {
        self.options.arguments.extend_from_slice(arguments);
        self.carry_out(name, || Ok(executable))
    }

    fn carry_out(&self, path: &Path, read: impl FnOnce() -> Outcome<Vec<u8>>) -> ExitCode {
        let Simulation { options, companion, model, sweep, script, events, files } = self;
        if options.disassemble {
            return conclude(read().and_then(|bytes| disassemble(path, &bytes, options)));
        }
        let alarm = self.set_alarm();
        let outcome = files.clear().and_then(|()| {
            let image = load::image(path, &read()?, options)?;
            let session =
                Session { program: path, options, model, script, events, files, alarm: &alarm };
            match sweep {
                Some(plan) => plan.carry_out(&session, &image),
                None => session.run(image, companion.as_ref()),
            }
        });
        if let Err(failure) = &outcome {
            // The first failure is the one to tell.
            let _ = files.record(failure);
        }
        conclude(outcome)
    }

    fn set_alarm(&self) -> Alarm {
        let files = self.files.clone();
        let alarm = Alarm::set(self.options.max_seconds, move |stop| {
            let failure = Failure::blocked(stop);
            let _ = files.record_in_file(&failure);
            // Standard error may be the very stream that is blocked, so nobody waits for this.
            let _ = thread::Builder::new().spawn(|| say(failure.message));
            thread::sleep(TICK);
        });
        match self.options.is_debugged() {
            true => alarm.pause_on_ctrl_c(),
            false => alarm.end_on_signals(),
        }
        alarm
    }
}

fn conclude(outcome: Outcome<u8>) -> ExitCode {
    ExitCode::from(outcome.unwrap_or_else(|Failure { exit_code, message, .. }| {
        let label = AnsiColor::Red.on_default().bold();
        say(format_args!("{label}error{label:#}: {}", cpu0_text::printable(&message)));
        exit_code
    }))
}

fn disassemble(path: &Path, bytes: &[u8], options: &Options) -> Outcome<u8> {
    let mut listing = load::listing(path, bytes, options)?;
    listing.opcodes = options.opcodes.unwrap_or(listing.opcodes);
    print(|out| listing.write(out, options.delay_slots != Some(Switch::Off)))
}

fn print_documentation(options: &Options) -> Outcome<u8> {
    let mut command = Options::command();
    let Some(shell) = options.completions else {
        return print(|out| clap_mangen::Man::new(command).render(out));
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "cpu0sim", &mut script);
    print(|out| out.write_all(&script))
}

fn print(contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<u8> {
    outputs::write(&Some(cpu0_files::Output::standard()), contents).map(|()| 0)
}
