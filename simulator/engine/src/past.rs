//! The past, read from the present backwards.
//!
//! A machine cannot run backwards. So a stretch is replayed once, leaving a footprint for each
//! instruction, and any number of moves then walk back over those. The stretches grow, since most
//! walks are short (Boothe, "Efficient algorithms for bidirectional debugging").

use crate::calls::Moment;
use crate::course::{Course, Event};
use crate::timeline::{SNAPSHOT_INTERVAL, Timeline};

const FIRST_STRETCH: u64 = 1 << 12;
const GROWTH: u64 = 16;

/// As much of a moment as a stride goes by.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub time: u64,
    pub pc: u32,
    /// The number of calls under way.
    pub depth: usize,
    pub is_delay_slot: bool,
    /// What stops a walk backwards here.
    pub event: Option<Event>,
}

impl Footprint {
    #[inline]
    pub fn of(Moment { machine, calls, .. }: Moment) -> Footprint {
        let (time, is_delay_slot) = (machine.instructions(), machine.after_delay_slot().is_some());
        Footprint { time, pc: machine.pc(), depth: calls.len(), is_delay_slot, event: None }
    }
}

/// It leaves the timeline at no particular time.
pub struct Past<'a> {
    timeline: &'a mut Timeline,
    course: &'a Course<'a>,
    /// Those that are still to be walked over, the latest last.
    trail: Vec<Footprint>,
    /// Where the stretches that have been replayed begin.
    earliest: Footprint,
    stretch: u64,
}

impl<'a> Past<'a> {
    pub fn new(timeline: &'a mut Timeline, course: &'a Course<'a>) -> Self {
        let earliest = Footprint::of(timeline.state.now());
        Past { timeline, course, trail: Vec::new(), earliest, stretch: FIRST_STRETCH }
    }

    /// The next moment back. Where the walk cannot go on, it is the last one again, with the reason
    /// as its event.
    pub fn peek(&mut self) -> Footprint {
        if self.trail.is_empty()
            && let Err(event) = self.replay_stretch()
        {
            self.trail.push(Footprint { event: Some(event), ..self.earliest });
        }
        *self.trail.last().expect("a stretch is never empty")
    }

    pub fn step(&mut self) -> Footprint {
        let footprint = self.peek();
        self.trail.pop();
        footprint
    }

    fn replay_stretch(&mut self) -> Result<(), Event> {
        let Past { timeline, course, trail, .. } = self;
        let end = self.earliest.time;
        let snapshot =
            timeline.snapshots_before(end).checked_sub(1).ok_or(Event::StartOfHistory)?;
        if self.stretch > FIRST_STRETCH && (course.is_interrupted)() {
            return Err(Event::Interrupted);
        }
        timeline.restore(snapshot);
        let last_due = (end - 1) / SNAPSHOT_INTERVAL * SNAPSHOT_INTERVAL;
        timeline.replay_to(end.saturating_sub(self.stretch).max(last_due), &mut |_, _| false);
        // The next walk, such as gdb's next step, will probably start near here too.
        timeline.take_snapshot();

        let breakpoint =
            |moment: Moment| course.points.breakpoint_at(moment).map(Event::Breakpoint);
        let arrival = |at: Moment| Footprint { event: breakpoint(at), ..Footprint::of(at) };
        trail.push(arrival(timeline.state.now()));
        timeline.replay_to(end, &mut |moment, touch| {
            // Going backwards, a watchpoint stops the run before the access.
            let watchpoint = course.points.watchpoint_of(touch, moment).map(Event::Watchpoint);
            let before = trail.last_mut().expect("the start is there");
            before.event = watchpoint.or(before.event);
            trail.extend((moment.machine.instructions() < end).then(|| arrival(moment)));
            false
        });
        self.earliest = trail[0];
        self.stretch = (self.stretch * GROWTH).min(SNAPSHOT_INTERVAL);
        Ok(())
    }
}
