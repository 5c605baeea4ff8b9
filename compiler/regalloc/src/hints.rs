//! Choosing among the free registers: a *hint* is one that would make a move unnecessary.

use cpu0_isa::Reg;
use smallvec::SmallVec;

use crate::decision::Reason;
use crate::function::Role;
use crate::ids::{Instruction, IntervalId, Variable};
use crate::matrix::Holder;
use crate::mention::{Mention, Partner};
use crate::position::{Point, Segment};
use crate::problem::{Interval, Problem};

/// Only breaks ties.
const REUSE_PRICE: f32 = 0.001;

/// The price of the moves that each register would make unnecessary.
#[derive(Default)]
pub struct Hints(SmallVec<[(Reg, f32); 4]>);

impl Hints {
    fn add(&mut self, register: Reg, price: f32) {
        match self.0.iter_mut().find(|hint| hint.0 == register) {
            Some(hint) => hint.1 += price,
            None => self.0.push((register, price)),
        }
    }

    pub fn gain(&self, register: Reg) -> f32 {
        self.0.iter().find(|hint| hint.0 == register).map_or(0.0, |hint| hint.1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Reg, f32)> {
        self.0.iter().copied()
    }
}

impl Problem<'_> {
    /// The register that holds a web at a point, so far.
    fn register_at(&self, web: Variable, point: Point) -> Option<Reg> {
        let is_ours = |holder| matches!(holder, Holder::Interval(id) if self[id].web == web);
        let mut registers = self.machine.order.iter().copied();
        registers.find(|&register| self.matrix.holder(register, point).is_some_and(is_ours))
    }

    /// The registers at the other ends of the interval's moves, as far as they are known yet.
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
    fn tied_input(&self, mention: &Mention) -> Option<Reg> {
        let at = Instruction::at(mention.points.start);
        if mention.reads() || mention.points.start != at.read_point() {
            return None;
        }
        self.flow.function.operands(at).iter().find_map(|operand| match operand.role {
            Role::TiedDef(input) => self.register_at(self.webs.of(input), at.gap_point()),
            _ => None,
        })
    }

    /// Where one part of a web hands over to the next, the same register saves a move.
    fn add_sibling_hints(&self, id: IntervalId, hints: &mut Hints) {
        let (flow, Interval { web, range, .. }) = (self.flow, &self[id]);
        let mut neighbour = |point: Point, price: f32| {
            if !range.contains(point)
                && let Some(register) = self.register_at(*web, point)
            {
                hints.add(register, price);
            }
        };
        for (block, points) in flow.by_block(range) {
            let whole = flow.points_of(block);
            if points.start == whole.start {
                let edges = flow.edges_into(block).iter().map(|&edge| &flow.edges[edge]);
                edges.for_each(|edge| neighbour(edge.ends.0, edge.price));
            } else {
                neighbour(points.start - 1, flow.price(block));
            }
            if points.end == whole.end {
                let edges = flow.function.edges_from(block).map(|edge| &flow.edges[edge]);
                edges.for_each(|edge| neighbour(edge.ends.1, edge.price));
            } else {
                neighbour(points.end, flow.price(block));
            }
        }
    }

    /// What it costs to be the first to use a register.
    pub(crate) fn opening_price(&self, register: Reg) -> f32 {
        if self.untouched.contains(register) { self.machine.first_use_cost } else { 0.0 }
    }

    /// The best register that is free throughout the interval: one that saves moves, or else the
    /// machine's favourite among those that cost nothing to use.
    ///
    /// One that the last two instructions left alone is a little better, since it leaves a
    /// scheduler free to reorder them. That is worth 0.5% of the cycles.
    pub fn free_register(&self, id: IntervalId) -> Option<(Reg, Reason)> {
        let (hints, range) = (self.hints(id), &self[id].range);
        let just_before =
            Segment::new(range[0].start.saturating_sub(10), range[0].start.saturating_sub(4));
        let most = hints.iter().map(|hint| hint.1).fold(0.0, f32::max);
        let mut best: Option<(Reg, f32)> = None;
        for &register in &self.machine.order {
            let beats_best = |gain: f32| best.is_none_or(|best| gain > best.1);
            let mut gain = hints.gain(register) - self.opening_price(register);
            if beats_best(gain) && !self.matrix.is_free(register, &[just_before]) {
                gain -= REUSE_PRICE;
            }
            if beats_best(gain) && self.matrix.is_free(register, range) {
                best = Some((register, gain));
                // No later register can gain more.
                if gain >= most {
                    break;
                }
            }
        }
        let (register, saving) = best?;
        Some((register, if saving > 0.0 { Reason::Hinted { saving } } else { Reason::Free }))
    }
}
