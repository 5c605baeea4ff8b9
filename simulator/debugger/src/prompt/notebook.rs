//! The debugger for a front with windows, which keeps its run between commands and wants values
//! rather than lines of text.

use std::collections::BTreeMap;
use std::mem::take;
use std::rc::Rc;

use cpu0_sim::{Captured, Image, Points, Run};

use super::{Note, Prompt};
use crate::expression::{Context, Object, Result};
use crate::source::{Program, Variable};

/// All that a [`Prompt`] remembers, apart from its run.
pub struct Notebook {
    pub points: Points,
    /// The frame that names refer to. One that no longer exists stands for the innermost.
    pub selected: usize,
    program: Rc<Program>,
    notes: BTreeMap<u32, Note>,
    latest_number: u32,
}

/// A variable as it is now.
pub struct ShownVariable {
    pub name: String,
    pub type_name: String,
    /// Its address and its value, or why those are not known.
    pub contents: Result<(u32, String)>,
}

impl Notebook {
    pub fn new(image: &Image) -> Notebook {
        let (points, selected, notes, latest_number) = Default::default();
        Notebook { points, selected, program: Rc::new(Program::read(image)), notes, latest_number }
    }

    /// The number and the description of each breakpoint and watchpoint, the latest last.
    pub fn described_points(&self) -> impl Iterator<Item = (u32, &str)> {
        self.notes.iter().map(|(&number, note)| (number, note.description.as_str()))
    }

    /// Lends out a prompt for the commands that do not move the run, which need no host.
    pub fn open<T>(&mut self, run: &mut Run, work: impl FnOnce(&mut Prompt) -> T) -> T {
        let mut prompt = Prompt {
            selected: run.now().frame(self.selected).map_or(0, |_| self.selected),
            run,
            host: &mut Captured::default(),
            program: self.program.clone(),
            is_interrupted: &|| true,
            points: take(&mut self.points),
            notes: take(&mut self.notes),
            latest_number: self.latest_number,
            repeatable: String::new(),
            has_quit: false,
        };
        let result = work(&mut prompt);
        (self.points, self.notes) = (prompt.points, prompt.notes);
        (self.selected, self.latest_number) = (prompt.selected, prompt.latest_number);
        result
    }
}

impl Prompt<'_> {
    /// The address and the description of each call under way, the innermost first.
    pub fn frames(&self) -> impl Iterator<Item = (u32, String)> {
        let frames = (0..).map_while(|number| Some((number, self.run.now().frame(number)?)));
        frames.map(|(number, frame)| (frame.pc, self.describe_frame(number)))
    }

    /// The parameters and the variables that are in scope in the selected frame.
    pub fn local_variables(&self) -> impl Iterator<Item = ShownVariable> {
        let context = self.context();
        self.program.locals(context.frame.pc).map(move |variable| shown(variable, &context))
    }

    pub fn global_variables(&self) -> impl Iterator<Item = ShownVariable> {
        let context = self.context();
        self.program.globals.iter().map(move |variable| shown(variable, &context))
    }

    /// The address that a C expression stands for, as `x` takes it.
    pub fn address_of(&self, expression: &str) -> Result<u32> {
        self.address(expression)
    }
}

fn shown(variable: &Variable, context: &Context) -> ShownVariable {
    let contents = |object: Object| Ok((object.address, context.show_whole(object)?));
    ShownVariable {
        name: variable.name.clone(),
        type_name: context.program.types.spell(variable.ty, ""),
        contents: context.object(variable).and_then(contents),
    }
}
