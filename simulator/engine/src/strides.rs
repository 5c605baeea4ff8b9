//! The ways to move through a run. Each is a condition on the moment at which to stop.

use cpu0_image::{Image, SourceLine};
use cpu0_machine::{Host, Stop};

use crate::course::{Course, Direction, Event, Stride};
use crate::past::{Footprint, Past};
use crate::timeline::Timeline;

/// Makes the course's strides, and says why the last has ended.
pub fn travel(timeline: &mut Timeline, host: &mut dyn Host, course: &Course) -> Event {
    if course.direction == Direction::Forwards {
        return repeat(course, || {
            let from = Footprint::of(timeline.state.now());
            advance(timeline, host, course, from, u64::MAX)
        });
    }
    let image = timeline.state.machine.image().clone();
    let mut here = Footprint::of(timeline.state.now());
    let mut past = Past::new(timeline, course);
    let event = repeat(course, || {
        here = course.stride.back(here, &mut past, &image);
        here.event.unwrap_or(Event::Arrived)
    });
    timeline.go_to(here.time);
    event
}

fn repeat(course: &Course, mut stride: impl FnMut() -> Event) -> Event {
    for left in (0..course.times).rev() {
        match (stride(), course.stride) {
            (Event::Arrived, _) | (Event::Breakpoint(_) | Event::Watchpoint(_), Stride::All)
                if left > 0 => {}
            (event, _) => return event,
        }
        if (course.is_interrupted)() {
            return Event::Interrupted;
        }
    }
    Event::Arrived
}

/// Runs at least one instruction, and on to the goal of a stride that began at `from`, or until
/// something stops the run. To reach the time `limit` is an interruption.
pub fn advance(
    timeline: &mut Timeline,
    host: &mut dyn Host,
    course: &Course,
    from: Footprint,
    limit: u64,
) -> Event {
    let image = timeline.state.machine.image().clone();
    let goal = course.stride.goal(from, &image);
    let known = timeline.state.findings.len();
    loop {
        let mut event = None;
        let stop = timeline.run(host, limit, &mut |moment, touch| {
            event = (course.points.watchpoint_of(touch, moment).map(Event::Watchpoint))
                .or_else(|| course.points.breakpoint_at(moment).map(Event::Breakpoint))
                .or_else(|| goal(Footprint::of(moment)).then_some(Event::Arrived));
            event.is_some()
        });
        match (stop, event) {
            (Stop::Paused, Some(event)) => return event,
            (Stop::Paused, _) if timeline.state.findings.len() > known => return Event::Warning,
            (Stop::Paused, _) if timeline.time() >= limit || (course.is_interrupted)() => {
                return Event::Interrupted;
            }
            (Stop::Paused, _) => {}
            (stop, _) => return Event::Ended(stop),
        }
    }
}

impl Stride {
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
            Stride::Out(frame) => {
                frame.call.is_some_and(|call| call.site == at.pc || call.is_interrupt)
            }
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
/// prologue, nor between a compiler's jump and its delay slot.
fn statement(at: Footprint, image: &Image) -> Option<(&SourceLine, usize)> {
    let line = image.lines.at(at.pc).filter(|line| !at.is_delay_slot || line.is_assembly())?;
    (!image.prologue(at.pc).contains(&at.pc)).then_some((line, at.depth))
}
