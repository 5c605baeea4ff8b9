//! Breakpoints and watchpoints. They are kept beside the machine, and never change its memory.

use std::ops::Range;

use cpu0_machine::Access;

use crate::calls::{Frame, Moment};

#[derive(Default)]
pub struct Points {
    pub breakpoints: Vec<Breakpoint>,
    pub watchpoints: Vec<Watchpoint>,
}

type Condition = Box<dyn Fn(Moment) -> bool>;

pub struct Breakpoint {
    pub number: u32,
    pub addresses: Vec<u32>,
    pub condition: Option<Condition>,
}

pub struct Watchpoint {
    pub number: u32,
    pub memory: Range<u32>,
    pub trigger: Trigger,
    /// For a local variable, the frame outside whose lifetime the memory is something else's.
    pub owner: Option<Frame>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Write,
    Read,
    Either,
}

impl Points {
    pub(crate) fn breakpoint_at(&self, moment: Moment) -> Option<u32> {
        let is_hit = |point: &&Breakpoint| {
            point.addresses.contains(&moment.machine.pc())
                && point.condition.as_ref().is_none_or(|holds| holds(moment))
        };
        self.breakpoints.iter().find(is_hit).map(|point| point.number)
    }

    pub(crate) fn watchpoint_of(&self, touch: Option<Access>, moment: Moment) -> Option<u32> {
        let touch = touch?;
        let ignored = if touch.is_store { Trigger::Read } else { Trigger::Write };
        let is_hit = |point: &&Watchpoint| {
            point.trigger != ignored
                && touch.address < point.memory.end
                && point.memory.start < touch.address.saturating_add(touch.size)
                && point.owner.is_none_or(|frame| moment.has(&frame))
        };
        self.watchpoints.iter().find(is_hit).map(|point| point.number)
    }
}
