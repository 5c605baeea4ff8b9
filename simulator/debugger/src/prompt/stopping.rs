//! The commands that set breakpoints and watchpoints, and the names of places in the code.

use std::path::Path;

use cpu0_image::SymbolKind;
use cpu0_isa::Reg;
use cpu0_sim::{Breakpoint, Moment, Trigger, Watchpoint};
use itertools::Itertools;

use super::{Note, Prompt, count};
use crate::expression::{Context, Expression, Object, Result, Value, parse};
use crate::source::{Program, TypeId, Variable};

impl Prompt<'_> {
    pub(super) fn add_breakpoint(&mut self, text: &str) -> Result<String> {
        let spaced = format!(" {text}");
        let (place, condition) = spaced.split_once(" if ").unwrap_or((text, ""));
        let mut addresses = self.addresses(place.trim())?;
        let image = self.image();
        let is_function =
            image.symbols.named(place.trim()).is_some_and(|it| it.kind == SymbolKind::Function);
        if !place.contains('*') && !place.trim().starts_with("0x") && !place.trim().is_empty() {
            // Only where variables are described is it worth waiting for the prologue, and only
            // there is the code sure to pass its end.
            for address in &mut addresses {
                let variables = self.program.function_at(*address).map(|it| &it.variables);
                if variables.is_some_and(|all| all.iter().any(Variable::lies_in_frame)) {
                    *address = image.prologue(*address).end.max(*address);
                }
            }
        }
        let mut places = addresses.iter().map(|&at| cpu0_views::Frame::at(at, image));
        let mut description = format!("at {}", places.join(" and "));
        let test = (!condition.is_empty()).then(|| parse(condition)).transpose()?;
        if test.is_some() {
            description += &format!(" if {}", condition.trim());
        }
        let program = self.program.clone();
        // A function may open with a loop, and should still stop the program only once a call.
        let stops = move |moment: Moment| {
            !(is_function && moment.has_looped())
                && test.as_ref().is_none_or(|test| holds(test, &program, moment))
        };
        let number = self.latest_number + 1;
        self.points.breakpoints.push(Breakpoint {
            number,
            addresses,
            condition: Some(Box::new(stops)),
        });
        Ok(self.note(Note { description, watched: None }))
    }

    pub(super) fn add_watchpoint(&mut self, text: &str, trigger: Trigger) -> Result<String> {
        let object = match self.evaluate(text)? {
            Value::Object(object) => object,
            Value::Register(_) => {
                return Err(format!("only memory can be watched, as in `*{text}`"));
            }
            Value::Scalar(scalar) => {
                Object { ty: TypeId::WORD, address: scalar.address()?, bits: None }
            }
        };
        let (context, address) = (self.context(), object.address);
        context.show_whole(object)?;
        let memory = address..address.saturating_add(context.size(object)?);
        let covers = |it: Object| address.wrapping_sub(it.address) < context.size(it).unwrap_or(0);
        let is_own =
            self.program.locals(context.frame.pc).flat_map(|it| context.object(it)).any(covers);
        let is_on_stack = address >= context.moment.machine.registers[Reg::SP];
        let owner = Some(context.frame).filter(|_| is_own && is_on_stack);
        let number = self.latest_number + 1;
        self.points.watchpoints.push(Watchpoint { number, memory, trigger, owner });
        let verb = match trigger {
            Trigger::Write => "writing",
            Trigger::Read => "reading",
            Trigger::Either => "reading or writing",
        };
        Ok(self.note(Note { description: format!("on {verb} {text}"), watched: Some(object) }))
    }

    fn note(&mut self, note: Note) -> String {
        self.latest_number += 1;
        let line = note.line(self.latest_number);
        self.notes.insert(self.latest_number, note);
        line
    }

    pub(super) fn list_points(&self) -> String {
        match self.notes.is_empty() {
            true => "There are no breakpoints or watchpoints.\n".into(),
            false => self.notes.iter().map(|(&number, note)| note.line(number)).collect(),
        }
    }

    pub(super) fn delete(&mut self, text: &str) -> Result<String> {
        if text.is_empty() {
            self.notes.clear();
        } else {
            let number = u32::try_from(count(text, 0)?).ok();
            let note = number.and_then(|number| self.notes.remove(&number));
            note.ok_or_else(|| format!("no breakpoint or watchpoint has number {text}"))?;
        }
        self.points.breakpoints.retain(|point| self.notes.contains_key(&point.number));
        self.points.watchpoints.retain(|point| self.notes.contains_key(&point.number));
        Ok(String::new())
    }

    /// The code that `place` names, of which there is some. No text names the selected frame's.
    pub(super) fn addresses(&self, place: &str) -> Result<Vec<u32>> {
        let (file, line) = place.rsplit_once(':').unwrap_or(("", place));
        if let Ok(line) = line.parse() {
            return self.addresses_of_line(file, line);
        }
        if place.is_empty() {
            return Ok(vec![self.context().frame.pc]);
        }
        if place.starts_with('*') || place.starts_with("0x") {
            let address = self.address(place.strip_prefix('*').unwrap_or(place))?;
            let is_code =
                address.is_multiple_of(4) && self.run.machine().memory().contains(address, 4);
            let complaint = format!("no instruction can lie at {address:#x}");
            return if is_code { Ok(vec![address]) } else { Err(complaint) };
        }
        let symbols = self.image().symbols.iter().filter(|symbol| {
            matches!(symbol.kind, SymbolKind::Function | SymbolKind::Label)
                && (symbol.is_called(place) || symbol.shown().split('(').next() == Some(place))
        });
        let functions = self.program.functions.iter().filter(|function| function.name == place);
        let starts = symbols.map(|it| it.address).chain(functions.map(|it| it.code.start));
        let starts = Some(starts.sorted().dedup().collect_vec()).filter(|all| !all.is_empty());
        starts.ok_or(format!(
            "the program has no function `{place}`; was it inlined or never called?"
        ))
    }

    /// In each function that has code of the line, the first of it. A line without code stands for
    /// the next that has some.
    fn addresses_of_line(&self, file: &str, wanted: u32) -> Result<Vec<u32>> {
        let image = self.image();
        let here = image.lines.at(self.context().frame.pc);
        let main = || image.lines.at(image.symbols.named("main")?.address);
        let usual = here.or_else(main).or_else(|| Some(image.lines.rows().next()?.1));
        let usual = usual.ok_or("the program has no line table; compile it with -g")?;
        let file = if file.is_empty() { &usual.file } else { file };
        let rows = || image.lines.rows().filter(|row| Path::new(&*row.1.file).ends_with(file));
        let Some(line) = rows().map(|row| row.1.line).filter(|&line| line >= wanted).min() else {
            return Err(format!("the program has no code from {file}:{wanted} on"));
        };
        let addresses = rows().filter(|row| row.1.line == line).map(|row| row.0);
        Ok(addresses.unique_by(|&address| image.function_at(address)).collect())
    }
}

/// A condition that cannot be evaluated stops the program, so that it gets noticed.
fn holds(condition: &Expression, program: &Program, moment: Moment) -> bool {
    let frame = moment.frame(0).expect("there is an innermost frame");
    let context = Context { program, moment, frame };
    let value = context.evaluate(condition).and_then(|value| context.scalar(value));
    value.map_or(true, |value| value.is_true())
}

impl Note {
    fn line(&self, number: u32) -> String {
        let kind = if self.watched.is_some() { "Watchpoint" } else { "Breakpoint" };
        format!("{kind} {number} {}\n", self.description)
    }
}
