//! The debugger's own command language. A command gives text, or a sentence on what is wrong.

mod commands;
mod devices;
mod inspecting;
mod moving;
mod notebook;
mod stopping;

use std::collections::BTreeMap;
use std::rc::Rc;

use cpu0_sim::{Host, Image, Points, Run};

use crate::expression::{Context, Object, Result, Value, parse};
use crate::source::Program;
pub use notebook::{Notebook, ShownVariable};

/// A session with one program.
pub struct Prompt<'a> {
    run: &'a mut Run,
    host: &'a mut dyn Host,
    program: Rc<Program>,
    is_interrupted: &'a dyn Fn() -> bool,
    points: Points,
    /// What the user has been told of each point, by its number.
    notes: BTreeMap<u32, Note>,
    latest_number: u32,
    /// The frame that names refer to.
    selected: usize,
    /// What an empty line repeats.
    repeatable: String,
    has_quit: bool,
}

struct Note {
    description: String,
    watched: Option<Object>,
}

impl<'a> Prompt<'a> {
    /// `is_interrupted` is asked while the program runs, and stops it.
    pub fn new(
        run: &'a mut Run,
        host: &'a mut dyn Host,
        is_interrupted: &'a dyn Fn() -> bool,
    ) -> Self {
        Prompt {
            program: Rc::new(Program::read(run.machine().image())),
            run,
            host,
            is_interrupted,
            points: Points::default(),
            notes: BTreeMap::new(),
            latest_number: 0,
            selected: 0,
            repeatable: String::new(),
            has_quit: false,
        }
    }

    /// The program's host, through which the commands may come too.
    pub fn host(&mut self) -> &mut dyn Host {
        self.host
    }

    /// Whether the user has asked to leave.
    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Carries out one line, and gives whole lines of text in reply.
    pub fn obey(&mut self, line: &str) -> std::result::Result<String, String> {
        let repeatable = std::mem::take(&mut self.repeatable);
        let line = Some(line.trim()).filter(|line| !line.is_empty()).unwrap_or(&repeatable);
        if line.is_empty() || line.starts_with('#') {
            return Ok(String::new());
        }
        let end = line.find(|c: char| !c.is_alphanumeric() && c != '-' && c != '?');
        let (name, argument) = line.split_at(end.unwrap_or(line.len()));
        let command = commands::named(if name.is_empty() { line } else { name })?;
        if command.argument.is_empty() && !argument.is_empty() {
            return Err(format!("`{}` takes no argument", command.name));
        } else if argument.is_empty() && command.argument.ends_with(char::is_uppercase) {
            return Err(format!("expected `{} {}`", command.name, command.argument));
        }
        if command.name != "run" && commands::MOVING.iter().any(|it| it.name == command.name) {
            self.repeatable = line.into();
        }
        (command.run)(self, argument.trim())
    }

    fn image(&self) -> &Image {
        self.run.machine().image()
    }

    fn context(&self) -> Context<'_> {
        self.context_of(self.selected).expect("the selected frame exists")
    }

    fn context_of(&self, frame: usize) -> Option<Context<'_>> {
        let moment = self.run.now();
        Some(Context { program: &self.program, moment, frame: moment.frame(frame)? })
    }

    fn evaluate(&self, text: &str) -> Result<Value> {
        self.context().evaluate(&parse(text)?)
    }

    /// A record stands for its own address.
    fn address(&self, text: &str) -> Result<u32> {
        let value = self.evaluate(text)?;
        match (self.context().scalar(value), value) {
            (Err(_), Value::Object(object)) => Ok(object.address),
            (scalar, _) => scalar?.address(),
        }
    }
}

/// A number, or `default` for no text.
fn count(text: &str, default: usize) -> Result<usize> {
    match text {
        "" => Ok(default),
        _ => text.parse().map_err(|_| format!("`{text}` is not a count")),
    }
}
