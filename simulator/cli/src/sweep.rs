//! `--sweep`: the same program, with the same input, on one machine after another.

use std::cell::RefCell;
use std::io::{self, Read};
use std::rc::Rc;

use cpu0_files::Output;
use cpu0_sim::{Image, Model, Stop, Sweep};

use crate::failure::{Failure, Outcome};
use crate::load;
use crate::options::Options;
use crate::outputs::write;
use crate::session::{Session, tell_if_unreached};
use crate::system::System;
use crate::terminal::{Terminal, say};

const LARGEST_INPUT: usize = 256 << 20;

/// A sweep of which every machine has been found right.
pub struct Plan {
    sweep: Sweep,
    /// One for each run.
    pub models: Vec<Model>,
    column: String,
}

impl Plan {
    pub fn of(options: &Options) -> Outcome<Option<Plan>> {
        if options.sweep.is_empty() {
            return Ok(None);
        }
        let wrong = |option, cause| Failure::usage(format!("{option}: {cause}"));
        let sweep = Sweep::new(options.sweep.clone()).map_err(|cause| wrong("--sweep", cause))?;
        let models = load::models(options, &sweep.points())?;
        let column = options.sweep_column.as_deref().unwrap_or("cycles").to_owned();
        if options.sweep_plot.is_some() {
            sweep.check_plot(&column, &models).map_err(|cause| wrong("--sweep-plot", cause))?;
        }
        Ok(Some(Plan { sweep, models, column }))
    }

    /// Gives 0, or the status of the first run that the program did not end by itself.
    pub fn carry_out(&self, session: &Session, image: &Image) -> Outcome<u8> {
        let Session { program, files, alarm, .. } = *session;
        let (terminal, kept) = (Terminal::new(alarm.clone()), Rc::<RefCell<Kept>>::default());
        let (mut sweep, mut status) = (self.sweep.clone(), None);
        for (number, model) in (1..).zip(&self.models) {
            let input = Replay { terminal: terminal.clone(), kept: kept.clone(), position: 0 };
            let mut host = System::new(Box::new(input), Box::new(io::sink()), Box::new(io::sink()));
            let session = Session { model, ..*session };
            let mut run = session.start(image.clone(), &terminal)?;
            session.run_to_end(&mut run, &mut host, &terminal);
            if kept.borrow().bytes.len() > LARGEST_INPUT {
                return Err(Failure::usage(format!(
                    "a sweep keeps at most {} MiB of input",
                    LARGEST_INPUT >> 20
                )));
            }
            let (summary, has_exited) = (run.summary(), matches!(run.ended(), Some(Stop::Exit(_))));
            if !has_exited || !summary.findings.is_empty() {
                say(format!("that was on the machine {}", cpu0_text::printable(&model.name)));
            }
            status = status.or((!has_exited).then_some(summary.exit_code));
            tell_if_unreached(&summary, session.options);
            sweep.record(&summary);
            if let Some(stop) = alarm.verdict().filter(|_| number < self.models.len()) {
                say(format!(
                    "the sweep was stopped after {number} of its {} runs",
                    self.models.len()
                ));
                status = Some(stop.exit_code());
                break;
            }
        }
        alarm.heed();
        write(&files.csv.clone().or(Some(Output::standard())), |out| sweep.write_csv(out))?;
        let title = program.file_name().unwrap_or_default().to_string_lossy();
        write(&files.plot, |out| out.write_all(sweep.plot(&title, &self.column).as_bytes()))?;
        Ok(status.unwrap_or(0))
    }
}

/// As much of standard input as any run has asked for.
#[derive(Default)]
struct Kept {
    bytes: Vec<u8>,
    has_ended: bool,
}

/// Standard input from its start. Each read is filled, so that all runs get it in the same pieces.
struct Replay {
    terminal: Terminal,
    kept: Rc<RefCell<Kept>>,
    position: usize,
}

impl Read for Replay {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut kept = self.kept.borrow_mut();
        while !kept.has_ended && kept.bytes.len() < self.position + buffer.len() {
            let mut piece = [0; 4096];
            let count = self.terminal.read(&mut piece)?;
            kept.bytes.extend(&piece[..count]);
            kept.has_ended = count == 0 || kept.bytes.len() > LARGEST_INPUT;
        }
        let count = (&kept.bytes[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}
