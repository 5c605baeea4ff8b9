//! The ways to move through a run. Each is a condition on the moment at which to stop.

use cpu0_image::{Image, SourceLine};

use super::past::Past;
use super::{Course, Event, Footprint, Frame, Timeline};
use crate::source::prologue;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    #[default]
    Forwards,
    Backwards,
}

/// How far a move goes, unless something stops it sooner.
#[derive(Clone, Copy, Default)]
pub enum Stride {
    Instruction,
    /// Likewise, but a call with all that it does is one.
    InstructionOver,
    /// To the start of another line of source.
    Line,
    LineOver,
    /// To the return of this activation, or back to its call.
    Out(Frame),
    /// To a breakpoint or a watchpoint.
    #[default]
    All,
}

impl Timeline<'_> {
    /// Makes that many strides, and says why the last has ended.
    pub(crate) fn travel(
        &mut self,
        direction: Direction,
        stride: Stride,
        times: usize,
        course: &Course,
    ) -> Event {
        let image = self.machine().image().clone();
        let mut here = Footprint::of(self.now());
        if direction == Direction::Forwards {
            return stride.repeat(times, course, || {
                let from = Footprint::of(self.now());
                self.advance(&stride.goal(from, &image), course)
            });
        }
        let mut past = Past::new(self, course);
        let event = stride.repeat(times, course, || {
            here = stride.back(here, &mut past, &image);
            here.event.unwrap_or(Event::Arrived)
        });
        self.go_to(here.time);
        event
    }
}

impl Stride {
    fn repeat(self, times: usize, course: &Course, mut once: impl FnMut() -> Event) -> Event {
        for left in (0..times).rev() {
            match (once(), self) {
                (Event::Arrived, _)
                | (Event::Breakpoint(_) | Event::Watchpoint(_), Stride::All)
                    if left > 0 => {}
                (event, _) => return event,
            }
            if (course.is_interrupted)() {
                return Event::Interrupted;
            }
        }
        Event::Arrived
    }

    /// The depth of calls beyond which a stride from there does not stop.
    fn deepest(self, from: Footprint, image: &Image) -> usize {
        match self {
            Stride::InstructionOver => from.depth,
            // The start-up code has no line to go on to, except in a function that it calls.
            Stride::LineOver if image.lines.at(from.pc).is_some() => from.depth,
            Stride::Out(frame) => frame.depth.saturating_sub(1),
            _ => usize::MAX,
        }
    }

    /// Whether a stride from there has arrived.
    fn goal(self, from: Footprint, image: &Image) -> impl Fn(Footprint) -> bool {
        let (deepest, left) = (self.deepest(from, image), statement(from, image));
        move |at| match self {
            _ if at.depth > deepest => false,
            Stride::Line | Stride::LineOver => {
                statement(at, image).is_some_and(|it| Some(it) != left)
            }
            Stride::All => false,
            _ => true,
        }
    }

    /// Where one stride backwards ends.
    fn back(self, from: Footprint, past: &mut Past, image: &Image) -> Footprint {
        let deepest = self.deepest(from, image);
        let is_goal = |at: Footprint| match self {
            _ if at.depth > deepest => false,
            Stride::Line | Stride::LineOver => statement(at, image).is_some(),
            Stride::Out(frame) => frame.call.is_some_and(|call| call.site == at.pc),
            Stride::All => false,
            _ => true,
        };
        let mut here = past.step();
        while here.event.is_none() && !is_goal(here) {
            here = past.step();
        }
        match self {
            Stride::Line | Stride::LineOver if here.event.is_none() => {
                let stride = if deepest == usize::MAX { Stride::Line } else { self };
                stride.start_of_statement(here, past, image)
            }
            _ => here,
        }
    }

    /// Going back meets a statement at its end. Its start is the earliest moment in it before
    /// another statement comes.
    fn start_of_statement(self, end: Footprint, past: &mut Past, image: &Image) -> Footprint {
        let (is_another, wanted) = (self.goal(end, image), statement(end, image));
        let mut start = end;
        loop {
            let earlier = past.peek();
            match earlier.event {
                // A breakpoint on the very end of the statement before is none of this step's business.
                None | Some(Event::Breakpoint(_)) if is_another(earlier) => return start,
                Some(Event::StartOfHistory) => return start,
                Some(_) => return past.step(),
                None if statement(earlier, image) == wanted => start = past.step(),
                None => _ = past.step(),
            }
        }
    }
}

/// A line of source in one activation, given by its depth. A step stops only in one: not in a
/// prologue, nor between a jump and its delay slot.
fn statement(at: Footprint, image: &Image) -> Option<(&SourceLine, usize)> {
    let line = image.lines.at(at.pc).filter(|_| !at.is_delay_slot)?;
    (!prologue(image, at.pc).contains(&at.pc)).then_some((line, at.depth))
}
