//! Where each web is at each point, once the intervals have their registers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::collections::Groups;
use crate::intervals::State;
use crate::position::{LiveRange, Point, Segment};
use crate::webs::Webs;
use crate::{Instruction, Register, Slot, Variable};

/// A place that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Location {
    Register(Register),
    Slot(Slot),
    /// The value is to be had by repeating this instruction.
    Constant(Instruction),
}

pub(crate) struct Locations<'a> {
    webs: &'a Webs,
    /// For each web, in order.
    stays: Groups<(Segment, Register)>,
    slots: Vec<Option<Slot>>,
    pub slot_count: u32,
}

impl<'a> Locations<'a> {
    pub fn new(state: &State<'a>) -> Self {
        let (webs, function) = (state.webs, state.flow.function);
        let mut stays = Vec::with_capacity(state.intervals.len());
        for interval in &state.intervals {
            if let Some(register) = interval.register {
                stays.extend(
                    interval.range.iter().map(|&segment| (interval.web.0, (segment, register))),
                );
            }
        }
        let mut stays = Groups::new(function.variable_count(), &stays);
        webs.iter().for_each(|web| stays.get_mut(web.index()).sort_unstable());
        let mut locations =
            Self { webs, stays, slots: vec![None; function.variable_count()], slot_count: 0 };
        locations.assign_slots(!function.returns_twice);
        locations
    }

    /// A linear scan: a slot is free again after the last point of its web.
    fn assign_slots(&mut self, may_share: bool) {
        let webs = self.webs;
        let held = |web: Variable| self.stays(web).iter().map(|stay| stay.0.len()).sum::<u32>();
        let needs_slot =
            |&web: &Variable| webs.constant(web).is_none() && held(web) < webs.range(web).size();
        let mut needy: Vec<_> =
            webs.iter().filter(needs_slot).map(|web| (webs.range(web).extent(), web)).collect();
        needy.sort_unstable();
        let mut in_use = BinaryHeap::new();
        for (extent, web) in needy {
            let slot = match in_use.peek() {
                Some(&Reverse((end, slot))) if may_share && end <= extent.start => {
                    in_use.pop();
                    slot
                }
                _ => {
                    self.slot_count += 1;
                    Slot(self.slot_count - 1)
                }
            };
            in_use.push(Reverse((extent.end, slot)));
            self.slots[web.index()] = Some(slot);
        }
    }

    /// The web's stays in registers, in order.
    pub fn stays(&self, web: Variable) -> &[(Segment, Register)] {
        self.stays.get(web.index())
    }

    /// Where the web has a register.
    pub fn held(&self, web: Variable) -> LiveRange {
        self.stays(web).iter().map(|stay| stay.0).collect()
    }

    pub fn slot(&self, web: Variable) -> Option<Slot> {
        self.slots[web.index()]
    }

    pub fn home(&self, web: Variable) -> Option<Location> {
        let constant =
            self.webs.constant(web).map(|constant| Location::Constant(constant.instruction));
        constant.or(self.slot(web).map(Location::Slot))
    }

    pub fn register(&self, web: Variable, point: Point) -> Option<Register> {
        let stays = self.stays(web);
        stays
            .get(stays.partition_point(|stay| stay.0.end <= point))
            .filter(|stay| stay.0.start <= point)
            .map(|stay| stay.1)
    }

    /// `None` where the value is dead. A constant is never dead.
    pub fn at(&self, web: Variable, point: Point) -> Option<Location> {
        self.register(web, point).map(Location::Register).or_else(|| {
            self.home(web).filter(|home| {
                matches!(home, Location::Constant(_)) || self.webs.range(web).contains(point)
            })
        })
    }
}
