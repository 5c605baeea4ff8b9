//! What keeps an interval out of a register: instructions that destroy it, and other intervals.

use std::collections::{BTreeMap, BTreeSet};

use cpu0_isa::Reg;

use crate::ids::IntervalId;
use crate::matrix::{Holder, Matrix};
use crate::position::Point;
use crate::problem::{Intervals, Problem};

/// To evict more than this many at once hardly ever pays, and to find them all is slow.
const MOST_CONFLICTS: usize = 12;

impl Problem<'_> {
    /// The registers that the interval could have if it were alone, the preferred first. Left out
    /// are those that a call or a fixed operand takes while it is live.
    pub fn allowed(&self, id: IntervalId) -> Vec<Reg> {
        let make = || Matrix::new(self.flow.function, self.machine.allocatable());
        let fixed = self.unassigned.get_or_init(make);
        let offered = self.registers().iter().copied();
        offered.filter(|&register| fixed.is_free(register, &self[id].range)).collect()
    }

    /// Whether [`Self::assign`] would accept this register now.
    pub fn is_free(&self, id: IntervalId, register: Reg) -> bool {
        self.registers().contains(&register) && self.matrix.is_free(register, &self[id].range)
    }

    /// For each waiting interval, the others that it overlaps. No built-in allocator needs this
    /// graph, whose size is the square of the number of values that are live at once.
    pub fn interference_graph(&self) -> BTreeMap<IntervalId, BTreeSet<IntervalId>> {
        let mut graph: BTreeMap<_, _> =
            self.waiting().into_iter().map(|id| (id, BTreeSet::new())).collect();
        let segments_of =
            |&id: &IntervalId| self[id].range.iter().map(move |&segment| (segment, id));
        let mut segments: Vec<_> = graph.keys().flat_map(segments_of).collect();
        segments.sort_unstable();
        for (position, &(segment, id)) in segments.iter().enumerate() {
            let later = segments[position + 1..].iter();
            for &(_, other) in later.take_while(|later| later.0.start < segment.end) {
                graph.entry(id).or_default().insert(other);
                graph.entry(other).or_default().insert(id);
            }
        }
        graph
    }

    /// The intervals that keep `id` out of a register, each with the first point of conflict.
    /// `None` if an instruction does, or one that `may_go` turns down.
    pub(crate) fn conflicts(
        &self,
        id: IntervalId,
        register: Reg,
        mut may_go: impl FnMut(IntervalId, Point) -> bool,
    ) -> Option<Intervals> {
        let mut found = Intervals::new();
        for &(mut rest) in self[id].range.iter() {
            while let Some(point) = self.matrix.first_busy(register, rest) {
                let Holder::Interval(other) = self.matrix.holder(register, point)? else {
                    return None;
                };
                if !found.contains(&other) {
                    if found.len() == MOST_CONFLICTS || !may_go(other, point) {
                        return None;
                    }
                    found.push(other);
                }
                rest.start = self[other].range.reaching(point)?.end;
            }
        }
        Some(found)
    }

    /// Whether `id` uses a register better than `other`. Among minimal intervals the longer wins,
    /// because fewer registers can serve it.
    pub(crate) fn outweighs(&self, id: IntervalId, other: IntervalId) -> bool {
        let (own, other) = (&self[id], &self[other]);
        if other.is_minimal {
            own.is_minimal && own.range.size() > other.range.size()
        } else {
            own.weight > other.weight
        }
    }

    /// The register whose holders are all lighter than `id` and cheapest to spill, with them.
    pub fn lighter_holders(&self, id: IntervalId) -> Option<(Reg, Intervals)> {
        let holders = |&register| {
            Some((register, self.conflicts(id, register, |other, _| self.outweighs(id, other))?))
        };
        let weight =
            |victims: &Intervals| victims.iter().map(|&victim| self[victim].weight).sum::<f32>();
        let choices = self.machine.order.iter().filter_map(holders);
        choices.min_by(|first, second| weight(&first.1).total_cmp(&weight(&second.1)))
    }
}
