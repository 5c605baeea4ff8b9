//! Live intervals, and the moves of the game that every allocator plays: assign, evict, spill.
//!
//! An interval is a part of a web that gets one register or none. Each web starts as one interval.
//! When an allocator has finished, every mention that needs a register lies in an assigned
//! interval, and the web is at home wherever none covers it.

use smallvec::SmallVec;

use crate::flow::Flow;
use crate::matrix::{Holder, Matrix};
use crate::mention::{Mention, Partner};
use crate::position::{LiveRange, Point, Segment};
use crate::report::{Action, Decision, Reason};
use crate::webs::Webs;
use crate::{Instruction, Machine, Register, RegisterSet, TooFewRegisters, Variable};

/// Added to an interval's length, in points, so that chance does not rank the very short ones.
const LENGTH_BIAS: f32 = 40.0;
/// Only breaks ties.
const REUSE_PRICE: f32 = 0.001;
/// To evict more than this many at once hardly ever pays, and to find them all is slow.
const MOST_CONFLICTS: usize = 12;

/// A live interval, numbered in the order of creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct IntervalId(pub u32);

impl IntervalId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Interval {
    pub web: Variable,
    pub range: LiveRange,
    /// The interval that this one was cut from.
    pub parent: Option<IntervalId>,
    /// How many cuts lie between the whole web and this.
    pub depth: u32,
    /// The price of the loads and stores if it were spilled.
    pub cost: f32,
    /// That price for each instruction of its length: how well it uses a register.
    pub weight: f32,
    /// It is a single operand, so it cannot be made smaller and must have a register.
    pub is_minimal: bool,
    pub register: Option<Register>,
}

pub(crate) type Intervals = SmallVec<[IntervalId; 4]>;

/// The price of the moves that each register would make unnecessary.
#[derive(Default)]
pub(crate) struct Hints(SmallVec<[(Register, f32); 4]>);

impl Hints {
    fn add(&mut self, register: Register, price: f32) {
        match self.0.iter_mut().find(|hint| hint.0 == register) {
            Some(hint) => hint.1 += price,
            None => self.0.push((register, price)),
        }
    }

    pub fn gain(&self, register: Register) -> f32 {
        self.0.iter().find(|hint| hint.0 == register).map_or(0.0, |hint| hint.1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Register, f32)> {
        self.0.iter().copied()
    }
}

pub(crate) struct State<'a> {
    pub flow: &'a Flow<'a>,
    pub webs: &'a Webs,
    pub machine: &'a Machine,
    pub matrix: Matrix,
    pub intervals: Vec<Interval>,
    /// The costly registers that nothing uses yet.
    pub untouched: RegisterSet,
    /// Kept only if a report is wanted.
    pub decisions: Option<Vec<Decision>>,
}

impl std::ops::Index<IntervalId> for State<'_> {
    type Output = Interval;
    fn index(&self, id: IntervalId) -> &Interval {
        &self.intervals[id.index()]
    }
}

impl<'a> State<'a> {
    pub fn new(
        flow: &'a Flow<'a>,
        webs: &'a Webs,
        machine: &'a Machine,
        keep_decisions: bool,
    ) -> Result<Self, TooFewRegisters> {
        let matrix = Matrix::new(flow.function, machine.allocatable());
        let untouched = machine.costly - matrix.destroyed;
        let decisions = keep_decisions.then(Vec::new);
        let mut state =
            Self { flow, webs, machine, matrix, intervals: Vec::new(), untouched, decisions };
        for web in webs.iter() {
            state.add(web, webs.range(web).clone(), None);
        }
        for id in state.ids() {
            if webs.is_homebound(state[id].web) {
                state.spill(id, Reason::TooLong)?;
            }
        }
        Ok(state)
    }

    /// The intervals that an allocator starts with: the whole webs, and the operands of homebound ones.
    pub fn waiting(&self) -> Vec<IntervalId> {
        let is_spilled =
            |interval: &Interval| interval.parent.is_none() && self.webs.is_homebound(interval.web);
        self.ids().filter(|&id| !is_spilled(&self[id])).collect()
    }

    pub fn ids(&self) -> impl Iterator<Item = IntervalId> + use<> {
        (0..self.intervals.len() as u32).map(IntervalId)
    }

    fn add(&mut self, web: Variable, range: LiveRange, parent: Option<IntervalId>) -> IntervalId {
        let (mut cost, mut is_minimal) = (0.0, false);
        for mention in self.webs.mentions_of(web, &range) {
            cost += self.webs.spill_price(web, mention);
            is_minimal |= mention.needs_register() && mention.points == range.extent();
        }
        let weight = if is_minimal {
            f32::INFINITY
        } else {
            4.0 * cost / (range.size() as f32 + LENGTH_BIAS)
        };
        self.intervals.push(Interval {
            web,
            range,
            parent,
            depth: parent.map_or(0, |parent| self[parent].depth + 1),
            cost,
            weight,
            is_minimal,
            register: None,
        });
        IntervalId(self.intervals.len() as u32 - 1)
    }

    /// Makes new intervals of parts of an unassigned one. The rest of it stays at home.
    pub fn divide(
        &mut self,
        id: IntervalId,
        parts: impl IntoIterator<Item = LiveRange>,
    ) -> Intervals {
        parts.into_iter().map(|part| self.add(self[id].web, part, Some(id))).collect()
    }

    pub fn mentions(&self, id: IntervalId) -> impl Iterator<Item = &Mention> {
        self.webs.mentions_of(self[id].web, &self[id].range)
    }

    pub fn record(
        &mut self,
        interval: IntervalId,
        reason: Reason,
        action: impl FnOnce() -> Action,
    ) {
        if let Some(decisions) = &mut self.decisions {
            decisions.push(Decision { interval, action: action(), reason });
        }
    }

    pub fn assign(&mut self, id: IntervalId, register: Register, reason: Reason) {
        self.occupy(id, register);
        self.untouched.remove(register);
        self.record(id, reason, || Action::Assign { register });
    }

    pub fn evict(&mut self, victim: IntervalId, by: IntervalId, reason: Reason) {
        let register = self.release(victim);
        self.record(victim, reason, || Action::Evict { register, by });
    }

    /// Like `assign`, for a trial that may be taken back.
    pub fn occupy(&mut self, id: IntervalId, register: Register) {
        let interval = &mut self.intervals[id.index()];
        debug_assert!(
            interval.register.is_none() && self.matrix.is_free(register, &interval.range)
        );
        interval.register = Some(register);
        self.matrix.occupy(register, &interval.range, id);
    }

    pub fn release(&mut self, id: IntervalId) -> Register {
        let interval = &mut self.intervals[id.index()];
        let register = interval.register.take().expect("the interval is assigned");
        self.matrix.release(register, &interval.range);
        register
    }

    /// Sends an interval home, but for a minimal interval at each operand.
    pub fn spill(&mut self, id: IntervalId, reason: Reason) -> Result<Intervals, TooFewRegisters> {
        if self[id].is_minimal {
            return Err(TooFewRegisters { instruction: Instruction::at(self[id].range[0].start) });
        }
        let operands = self.mentions(id).filter(|mention| mention.needs_register());
        let parts: Vec<LiveRange> =
            operands.map(|mention| [mention.points].into_iter().collect()).collect();
        let pieces = self.divide(id, parts);
        self.record(id, reason, || Action::Spill { pieces: pieces.to_vec() });
        Ok(pieces)
    }

    /// The register that holds a web at a point, so far.
    pub fn register_at(&self, web: Variable, point: Point) -> Option<Register> {
        self.machine.order.iter().copied().find(
            |&register| matches!(self.matrix.holder(register, point), Some(Holder::Interval(id)) if self[id].web == web),
        )
    }

    pub fn hints(&self, id: IntervalId) -> Hints {
        let mut hints = Hints::default();
        for mention in self.mentions(id) {
            let register = match mention.partner {
                Some(Partner::Register(register)) => Some(register),
                Some(Partner::Variable(web, point)) => self.register_at(web, point),
                None => self.tied_input(mention),
            };
            register.into_iter().for_each(|register| hints.add(register, mention.price));
        }
        if self[id].parent.is_some() {
            self.add_sibling_hints(id, &mut hints);
        }
        hints
    }

    /// The register of the value that an instruction turns into this result in place.
    fn tied_input(&self, mention: &Mention) -> Option<Register> {
        let at = Instruction::at(mention.points.start);
        if mention.reads() || mention.points.start != at.read_point() {
            return None;
        }
        self.flow.function.operands(at).iter().find_map(|operand| match operand.role {
            crate::Role::TiedDef(input) => self.register_at(self.webs.of(input), at.gap_point()),
            _ => None,
        })
    }

    /// Where one part of a web hands over to the next, the same register saves a move.
    fn add_sibling_hints(&self, id: IntervalId, hints: &mut Hints) {
        let (flow, Interval { web, range, .. }) = (self.flow, &self[id]);
        let mut neighbour = |point: Point, price: f32| {
            if !range.contains(point) {
                self.register_at(*web, point)
                    .into_iter()
                    .for_each(|register| hints.add(register, price));
            }
        };
        for (block, points) in flow.by_block(range) {
            let whole = flow.points_of(block);
            if points.start == whole.start {
                flow.edges_into(block)
                    .iter()
                    .for_each(|&edge| neighbour(flow.ends_of(edge).0, flow.edge_price(edge)));
            } else {
                neighbour(points.start - 1, flow.price(block));
            }
            if points.end == whole.end {
                flow.function
                    .edges_from(block)
                    .for_each(|edge| neighbour(flow.ends_of(edge).1, flow.edge_price(edge)));
            } else {
                neighbour(points.end, flow.price(block));
            }
        }
    }

    /// What it costs to be the first to use a register.
    pub fn opening_price(&self, register: Register) -> f32 {
        if self.untouched.contains(register) { self.machine.first_use_cost } else { 0.0 }
    }

    /// The best register that is free throughout the interval: one that saves moves, or else the
    /// machine's favourite among those that cost nothing to use.
    ///
    /// One that the last two instructions left alone is a little better, since it leaves a
    /// scheduler free to reorder them. That is worth 0.5% of the cycles.
    pub fn free_register(&self, id: IntervalId) -> Option<(Register, Reason)> {
        let (hints, range) = (self.hints(id), &self[id].range);
        let just_before =
            Segment::new(range[0].start.saturating_sub(10), range[0].start.saturating_sub(4));
        let most = hints.iter().map(|hint| hint.1).fold(0.0, f32::max);
        let mut best: Option<(Register, f32)> = None;
        for &register in &self.machine.order {
            let beats_best = |gain: f32| best.is_none_or(|best| gain > best.1);
            let mut gain = hints.gain(register) - self.opening_price(register);
            if beats_best(gain) && !self.matrix.is_free(register, &[just_before]) {
                gain -= REUSE_PRICE;
            }
            if beats_best(gain) && self.matrix.is_free(register, range) {
                best = Some((register, gain));
                if gain >= most {
                    break;
                }
            }
        }
        best.map(|(register, gain)| {
            (register, if gain > 0.0 { Reason::Hinted { saving: gain } } else { Reason::Free })
        })
    }

    /// The intervals that keep `id` out of a register, each with the first point of conflict.
    /// `None` if an instruction does, or one that `may_go` turns down.
    pub fn conflicts(
        &self,
        id: IntervalId,
        register: Register,
        mut may_go: impl FnMut(IntervalId, Point) -> bool,
    ) -> Option<Intervals> {
        let mut found = Intervals::new();
        for segment in self[id].range.iter() {
            let mut start = segment.start;
            while let Some(point) =
                self.matrix.first_busy(register, Segment::new(start, segment.end))
            {
                let Some(Holder::Interval(other)) = self.matrix.holder(register, point) else {
                    return None;
                };
                if !found.contains(&other) {
                    if found.len() == MOST_CONFLICTS || !may_go(other, point) {
                        return None;
                    }
                    found.push(other);
                }
                start = self[other].range.reaching(point)?.end;
            }
        }
        Some(found)
    }

    /// Whether `id` uses a register better than `other`. Among minimal intervals the longer wins,
    /// because fewer registers can serve it.
    pub fn outweighs(&self, id: IntervalId, other: IntervalId) -> bool {
        let (own, other) = (&self[id], &self[other]);
        if other.is_minimal {
            own.is_minimal && own.range.size() > other.range.size()
        } else {
            own.weight > other.weight
        }
    }

    /// The register whose holders are all lighter than `id` and cheapest to spill, with them.
    pub fn lighter_holders(&self, id: IntervalId) -> Option<(Register, Intervals)> {
        let holders = |&register| {
            Some((register, self.conflicts(id, register, |other, _| self.outweighs(id, other))?))
        };
        let weight =
            |victims: &Intervals| victims.iter().map(|&victim| self[victim].weight).sum::<f32>();
        self.machine
            .order
            .iter()
            .filter_map(holders)
            .min_by(|first, second| weight(&first.1).total_cmp(&weight(&second.1)))
    }
}
