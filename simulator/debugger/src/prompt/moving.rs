//! The commands that move through the run. Each is a condition on the moment at which to stop.

use cpu0_image::SourceLine;
use cpu0_machine::Stop;

use super::{Prompt, count};
use crate::expression::{Radix, Result, Value};
use crate::source::prologue;
use crate::timeline::{Course, Event, Moment};
use Direction::{Backwards, Forwards};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    Instruction,
    InstructionOver,
    Line,
    LineOver,
    All,
}

/// A line of source in one activation, given by its depth.
type Statement = (SourceLine, usize);

/// What the report of a move compares with.
struct Departure {
    findings: usize,
    function: (Option<u32>, usize),
    watched: Vec<(u32, String)>,
}

impl Prompt<'_, '_> {
    pub(super) fn run(&mut self) -> Result<String> {
        self.timeline.go_to(0);
        self.travel(Forwards, Stride::All, "")
    }

    pub(super) fn travel(
        &mut self,
        direction: Direction,
        stride: Stride,
        times: &str,
    ) -> Result<String> {
        let times = count(times, 1)?;
        let is_by_line = matches!(stride, Stride::Line | Stride::LineOver);
        if is_by_line && self.timeline.machine().image().lines.rows().next().is_none() {
            return Err("the program has no line table; compile it with -g, or use `stepi`".into());
        }
        let mut departure = self.depart(direction)?;
        let mut event = Event::Arrived;
        for number in 0..times {
            let goes_on = match event {
                Event::Breakpoint(_) | Event::Watchpoint(_) => stride == Stride::All,
                _ => event == Event::Arrived,
            };
            if !goes_on || number > 0 && (self.is_interrupted)() {
                break;
            }
            departure.watched = self.watched_values();
            event = self.stride(direction, stride);
        }
        let shows_code = matches!(stride, Stride::Instruction | Stride::InstructionOver);
        Ok(self.report(event, direction, &departure, shows_code))
    }

    pub(super) fn finish(&mut self, direction: Direction) -> Result<String> {
        let frame = self.context().frame;
        let site = frame.call.ok_or("this is the outermost frame")?.site;
        let departure = self.depart(direction)?;
        let event = self.go(direction, &|moment| {
            !moment.has(&frame) && (direction == Forwards || moment.machine.pc() == site)
        });
        let mut text = self.report(event, direction, &departure, false);
        let context = self.context();
        let has_returned = frame.call.is_some_and(|call| call.return_address == context.frame.pc)
            && context.frame.depth + 1 == frame.depth;
        if let Some(function) =
            self.program.function_at(frame.pc).filter(|_| has_returned && direction == Forwards)
            && let Some(value) = context.result(function.result)
        {
            let shown = match value {
                Value::Scalar(scalar) => {
                    context.show_scalar(scalar, function.result, Radix::Natural)
                }
                _ => context.show(value, Radix::Natural)?,
            };
            text += &format!("{} returned {shown}\n", function.name);
        }
        Ok(text)
    }

    fn stride(&mut self, direction: Direction, stride: Stride) -> Event {
        let depth = self.timeline.now().calls.len();
        let has_line =
            self.timeline.machine().image().lines.at(self.timeline.machine().pc()).is_some();
        // The start-up code has no line to go on to, except in a function that it calls.
        let deepest = if stride == Stride::LineOver && has_line { depth } else { usize::MAX };
        match (stride, direction) {
            (Stride::All, _) => self.go(direction, &|_| false),
            (Stride::Instruction, _) => self.go(direction, &|_| true),
            (Stride::InstructionOver, _) => {
                self.go(direction, &|moment| moment.calls.len() <= depth)
            }
            (_, Forwards) => self.leave_statement(Forwards, deepest),
            (_, Backwards) => self.back_a_line(deepest),
        }
    }

    /// Goes to the nearest other statement that is no deeper than `deepest`.
    fn leave_statement(&mut self, direction: Direction, deepest: usize) -> Event {
        let from = statement(self.timeline.now());
        self.go(direction, &|moment| {
            moment.calls.len() <= deepest && statement(moment).is_some_and(|now| Some(now) != from)
        })
    }

    /// Going back meets a statement at its end. To find its start, go back out of it, and then on.
    fn back_a_line(&mut self, deepest: usize) -> Event {
        let event = self
            .go(Backwards, &|moment| moment.calls.len() <= deepest && statement(moment).is_some());
        let wanted = statement(self.timeline.now());
        if event != Event::Arrived {
            return event;
        }
        let deepest = if deepest == usize::MAX { deepest } else { self.timeline.now().calls.len() };
        // A breakpoint on the very end of the statement before is none of this step's business.
        let is_past = |moment: Moment| {
            moment.calls.len() <= deepest
                && statement(moment).is_some_and(|now| Some(now) != wanted)
        };
        match self.leave_statement(Backwards, deepest) {
            Event::StartOfHistory if statement(self.timeline.now()) == wanted => Event::Arrived,
            Event::Breakpoint(_) if is_past(self.timeline.now()) => self.seek(wanted),
            Event::Arrived | Event::StartOfHistory => self.seek(wanted),
            event => event,
        }
    }

    /// Replays up to a statement that is known to come, past any warning.
    fn seek(&mut self, wanted: Option<Statement>) -> Event {
        let (goal, points) = (&|moment: Moment| statement(moment) == wanted, &Default::default());
        loop {
            match self.timeline.advance(&Course {
                goal,
                points,
                is_interrupted: self.is_interrupted,
            }) {
                Event::Warning => {}
                event => return event,
            }
        }
    }

    fn go(&mut self, direction: Direction, goal: &dyn Fn(Moment) -> bool) -> Event {
        self.selected = 0;
        let course = Course { goal, points: &self.points, is_interrupted: self.is_interrupted };
        match direction {
            Forwards => self.timeline.advance(&course),
            Backwards => self.timeline.retreat(&course),
        }
    }

    fn depart(&self, direction: Direction) -> Result<Departure> {
        if direction == Forwards && self.timeline.machine().ended().is_some() {
            return Err(
                "the program has ended; go back with a `reverse-` command, or `run` again".into()
            );
        }
        let (findings, function) = (self.timeline.findings().len(), self.activation());
        Ok(Departure { findings, function, watched: self.watched_values() })
    }

    fn activation(&self) -> (Option<u32>, usize) {
        let Moment { machine, calls, .. } = self.timeline.now();
        (machine.image().symbols.locate(machine.pc()).map(|at| at.symbol.address), calls.len())
    }

    fn watched_values(&self) -> Vec<(u32, String)> {
        let show = |object| self.context().show(Value::Object(object), Radix::Natural).ok();
        self.notes
            .iter()
            .filter_map(|(&number, note)| Some((number, show(note.watched?)?)))
            .collect()
    }

    fn report(
        &mut self,
        event: Event,
        direction: Direction,
        departure: &Departure,
        shows_code: bool,
    ) -> String {
        let new = self.timeline.findings().iter().skip(departure.findings);
        let mut text: String = new.map(|finding| format!("{finding}\n")).collect();
        text += &match event {
            Event::Arrived | Event::Warning | Event::Ended(Stop::Fault | Stop::Paused) => {
                String::new()
            }
            Event::Breakpoint(number) => format!("Breakpoint {number}, "),
            Event::Watchpoint(number) => self.report_access(number, direction, departure),
            Event::StartOfHistory => "This is the start of history.\n".into(),
            Event::Interrupted => "Interrupted.\n".into(),
            Event::Ended(Stop::Exit(status)) => {
                return text + &format!("The program exited with status {status}.\n");
            }
            Event::Ended(Stop::Limit(limit)) => format!("Stopped by --max-{}.\n", limit.name()),
            Event::Ended(Stop::OutputClosed | Stop::OutputFailed) => {
                "The program's output cannot be written.\n".into()
            }
        };
        if event != Event::Arrived || self.activation() != departure.function {
            text += &format!("{}\n", self.describe_frame(0));
        }
        text + &self.describe_position(shows_code)
    }

    fn report_access(&self, number: u32, direction: Direction, departure: &Departure) -> String {
        let value = |values: &[(u32, String)]| {
            values
                .iter()
                .find(|value| value.0 == number)
                .map(|value| value.1.clone())
                .unwrap_or_default()
        };
        let (left, reached) = (value(&departure.watched), value(&self.watched_values()));
        let change = match direction {
            _ if left == reached => format!("is {reached}"),
            Forwards => format!("was {left}, and is now {reached}"),
            Backwards => format!("is {reached}, and is about to become {left}"),
        };
        format!("Watchpoint {number}, {}: it {change}\n", self.notes[&number].description)
    }
}

/// A step stops only in a statement: not in a prologue, nor between a jump and its delay slot.
fn statement(moment: Moment) -> Option<Statement> {
    let (image, pc) = (moment.machine.image(), moment.machine.pc());
    let line = image.lines.at(pc).filter(|_| moment.machine.after_delay_slot().is_none())?;
    (!prologue(image, pc).contains(&pc)).then(|| (line.clone(), moment.calls.len()))
}
