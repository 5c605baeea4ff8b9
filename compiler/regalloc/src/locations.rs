//! Where each web is at each point, once the intervals have their registers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cpu0_ids::{Lists, Table};
use cpu0_isa::Reg;

use crate::allocation::Location;
use crate::ids::{Slot, Variable};
use crate::position::{LiveRange, Point, Segment};
use crate::problem::Problem;
use crate::webs::Webs;

pub(crate) struct Locations<'a> {
    webs: &'a Webs,
    /// For each web, in order.
    stays: Lists<Variable, (Segment, Reg)>,
    pub slots: Table<Variable, Option<Slot>>,
    pub slot_count: u32,
}

impl<'a> Locations<'a> {
    pub fn new(problem: &Problem<'a>) -> Self {
        let (webs, function) = (problem.webs, problem.flow.function);
        let mut stays = Vec::with_capacity(problem.intervals.len());
        for interval in problem.intervals.values() {
            if let Some(register) = interval.register {
                let own = interval.range.iter().map(|&segment| (interval.web, (segment, register)));
                stays.extend(own);
            }
        }
        let mut stays = Lists::from_pairs(function.variable_count, &stays);
        webs.iter().for_each(|web| stays.get_mut(web).sort_unstable());
        let slots = Table::filled(function.variable_count, None);
        let mut locations = Self { webs, stays, slots, slot_count: 0 };
        locations.assign_slots(!function.returns_twice);
        locations
    }

    /// A linear scan: a slot is free again after the last point of its web.
    fn assign_slots(&mut self, may_share: bool) {
        let webs = self.webs;
        let held = |web: Variable| self.stays(web).iter().map(|stay| stay.0.len()).sum::<u32>();
        let needs_slot =
            |&web: &Variable| webs.constants[web].is_none() && held(web) < webs.range(web).size();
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
            self.slots[web] = Some(slot);
        }
    }

    /// The web's stays in registers, in order.
    pub fn stays(&self, web: Variable) -> &[(Segment, Reg)] {
        self.stays.get(web)
    }

    /// Where the web has a register.
    pub fn held(&self, web: Variable) -> LiveRange {
        self.stays(web).iter().map(|stay| stay.0).collect()
    }

    pub fn home(&self, web: Variable) -> Option<Location> {
        let constant =
            self.webs.constants[web].map(|constant| Location::Constant(constant.instruction));
        constant.or(self.slots[web].map(Location::Slot))
    }

    pub fn register(&self, web: Variable, point: Point) -> Option<Reg> {
        let stays = self.stays(web);
        let &(segment, register) = stays.get(stays.partition_point(|stay| stay.0.end <= point))?;
        (segment.start <= point).then_some(register)
    }

    /// `None` where the value is dead. A constant is never dead.
    pub fn at(&self, web: Variable, point: Point) -> Option<Location> {
        let is_live = |home: &_| {
            matches!(home, Location::Constant(_)) || self.webs.range(web).contains(point)
        };
        self.register(web, point).map(Location::Register).or_else(|| self.home(web).filter(is_live))
    }
}
