//! The commands that move through the run.

use cpu0_sim::Direction::{self, Backwards, Forwards};
use cpu0_sim::{Course, Event, Moment, Stop, Stride};

use super::{Prompt, count};
use crate::expression::{Radix, Result, Value};

impl Prompt<'_> {
    pub(super) fn restart(&mut self) -> Result<String> {
        self.run.go_to(0);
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
        if is_by_line && self.image().lines.rows().next().is_none() {
            return Err("the program has no line table; compile it with -g, or use `stepi`".into());
        }
        if direction == Forwards && self.run.machine().ended().is_some() {
            return Err(
                "the program has ended; go back with a `reverse-` command, or `run` again".into()
            );
        }
        let (known, departure) = (self.run.findings().len(), self.activation());
        self.selected = 0;
        let (points, is_interrupted) = (&self.points, self.is_interrupted);
        let course = Course { direction, stride, times, points, is_interrupted };
        let event = self.run.travel(self.host, &course);

        let new = self.run.findings().iter().skip(known);
        let mut text: String = new.map(|finding| format!("{finding}\n")).collect();
        text += &self.describe_event(event, direction);
        if let Event::Ended(Stop::Exit(_)) = event {
            return Ok(text);
        } else if event != Event::Arrived || self.activation() != departure {
            text += &format!("{}\n", self.describe_frame(0));
        }
        let shows_code = matches!(stride, Stride::Instruction | Stride::InstructionOver);
        Ok(text + &self.describe_position(shows_code))
    }

    pub(super) fn finish(&mut self, direction: Direction) -> Result<String> {
        let frame = self.context().frame;
        frame.call.ok_or("this is the outermost frame")?;
        let mut text = self.travel(direction, Stride::Out(frame), "")?;
        let context = self.context();
        let has_returned = frame.call.is_some_and(|call| call.return_address == context.frame.pc)
            && context.frame.depth + 1 == frame.depth;
        if let Some(function) =
            self.program.function_at(frame.pc).filter(|_| has_returned && direction == Forwards)
            && let Some(value) = context.result(function.result)
        {
            let shown = match value {
                Value::Scalar(it) => context.show_scalar(it, function.result, Radix::Natural),
                _ => context.show(value, Radix::Natural)?,
            };
            text += &format!("{} returned {shown}\n", function.name);
        }
        Ok(text)
    }

    fn activation(&self) -> (Option<u32>, usize) {
        let Moment { machine, calls, .. } = self.run.now();
        (machine.image().function_at(machine.pc()), calls.len())
    }

    /// What the prompt says of why a move has ended.
    pub fn describe_event(&mut self, event: Event, direction: Direction) -> String {
        match event {
            Event::Arrived | Event::Warning | Event::Ended(Stop::Fault | Stop::Paused) => {
                String::new()
            }
            Event::Breakpoint(number) => format!("Breakpoint {number}, "),
            Event::Watchpoint(number) => self.describe_access(number, direction),
            Event::StartOfHistory => "This is the start of history.\n".into(),
            Event::Interrupted => "Interrupted.\n".into(),
            Event::Ended(Stop::Exit(status)) => {
                format!("The program exited with status {status}.\n")
            }
            Event::Ended(Stop::Limit(limit)) => format!("Stopped by --max-{}.\n", limit.name()),
            Event::Ended(Stop::OutputClosed | Stop::OutputFailed) => {
                "The program's output cannot be written.\n".into()
            }
        }
    }

    /// This looks at the moment on the other side of the access, and comes back.
    fn describe_access(&mut self, number: u32, direction: Direction) -> String {
        let (now, watched) = (self.run.time(), self.notes[&number].watched);
        let beyond = if direction == Forwards { now - 1 } else { now + 1 };
        let [left, reached] = [beyond, now].map(|time| {
            self.run.go_to(time);
            watched.and_then(|object| self.context().show_whole(object).ok()).unwrap_or_default()
        });
        let change = match direction {
            _ if left == reached => format!("is {reached}"),
            Forwards => format!("was {left}, and is now {reached}"),
            Backwards => format!("is {reached}, and is about to become {left}"),
        };
        format!("Watchpoint {number}, {}: it {change}\n", self.notes[&number].description)
    }
}
