//! Live intervals, and the three moves that every allocator makes: assign, evict, spill.
//!
//! An interval is a part of a web that gets one register or none. Each web starts as one interval.
//! In the end, every mention that needs a register lies in an assigned interval, and the web is at
//! home wherever none covers it. The public moves refuse whatever would break that.

use std::cell::OnceCell;

use cpu0_ids::Table;
use cpu0_isa::{Reg, RegSet};
use itertools::Itertools;
use smallvec::SmallVec;

use crate::decision::{Action, Decision, Reason};
use crate::error::Error;
use crate::flow::Flow;
use crate::function::Machine;
use crate::ids::{Instruction, IntervalId, Variable};
use crate::matrix::{Holder, Matrix};
use crate::mention::Mention;
use crate::position::LiveRange;
use crate::webs::Webs;

/// Added to an interval's length, in points, so that chance does not rank the very short ones.
const LENGTH_BIAS: f32 = 40.0;

/// A value, or a piece of one, that wants one register for as long as it is live.
pub struct Interval {
    /// One of the variables that were coalesced into the value.
    pub web: Variable,
    /// Where it is live. Instruction `i` owns the points `4i` to `4i + 3`.
    pub range: LiveRange,
    /// The interval that this one was cut from.
    pub parent: Option<IntervalId>,
    /// The price of the loads and stores if it were spilled, in executed instructions.
    pub cost: f32,
    /// That price for each instruction of its length: how well it uses a register.
    pub weight: f32,
    /// It is a single operand, so it cannot be made smaller and must have a register.
    pub is_minimal: bool,
    pub register: Option<Reg>,
    /// How many cuts lie between the whole web and this.
    pub(crate) depth: u32,
    /// It was spilled or split, and other intervals stand for it now.
    pub(crate) is_replaced: bool,
}

/// A short list of intervals.
pub type Intervals = SmallVec<[IntervalId; 4]>;

/// One function's live intervals, and the registers that they have so far. Index it with an
/// [`IntervalId`] to get the [`Interval`].
pub struct Problem<'a> {
    pub(crate) flow: &'a Flow<'a>,
    pub(crate) webs: &'a Webs,
    pub(crate) machine: &'a Machine,
    pub(crate) matrix: Matrix,
    /// The matrix as it was before any assignment, made only if an allocator asks.
    pub(crate) unassigned: OnceCell<Matrix>,
    pub(crate) intervals: Table<IntervalId, Interval>,
    /// The costly registers that nothing uses yet.
    pub(crate) untouched: RegSet,
    /// Kept only if a report is wanted.
    pub(crate) decisions: Option<Vec<Decision>>,
}

impl std::ops::Index<IntervalId> for Problem<'_> {
    type Output = Interval;
    fn index(&self, id: IntervalId) -> &Interval {
        &self.intervals[id]
    }
}

impl Problem<'_> {
    /// The registers on offer, the preferred first. Those that a function must save come last.
    pub fn registers(&self) -> &[Reg] {
        &self.machine.order
    }

    /// The intervals that are neither assigned nor spilled.
    pub fn waiting(&self) -> Vec<IntervalId> {
        self.ids().filter(|&id| self.is_waiting(id)).collect()
    }

    /// For each definition and use in the interval, how many loops are around it.
    pub fn loop_depths(&self, id: IntervalId) -> impl Iterator<Item = u32> {
        let flow = self.flow;
        let blocks = self.mentions(id).map(|mention| flow.block_at(mention.points.start));
        blocks.map(|block| flow.depth(flow.function.blocks[block].innermost_loop))
    }

    /// Gives a waiting interval a register, which must be free wherever the interval is live.
    pub fn assign(&mut self, id: IntervalId, register: Reg, reason: Reason) -> Result<(), Error> {
        self.expect_waiting(id)?;
        if !self.is_free(id, register) {
            return Err(self.refusal(id, register));
        }
        self.occupy(id, register);
        self.untouched = self.untouched - RegSet::of(register);
        self.record(id, reason, || Action::Assign { register });
        Ok(())
    }

    /// Takes the register from an interval for the sake of `by`. The victim is then waiting again.
    pub fn evict(&mut self, id: IntervalId, by: IntervalId, reason: Reason) -> Result<(), Error> {
        if self.intervals.get(id).is_none_or(|interval| interval.register.is_none()) {
            return Err(format!("{id} has no register to lose").into());
        }
        let register = self.release(id);
        self.record(id, reason, || Action::Evict { register, by });
        Ok(())
    }

    /// Sends a waiting interval to memory. Each of its operands becomes a minimal interval, and
    /// those are returned. An interval that is minimal already stays as it is.
    pub fn spill(&mut self, id: IntervalId, reason: Reason) -> Result<Intervals, Error> {
        self.expect_waiting(id)?;
        if self[id].is_minimal {
            return Ok(Intervals::new());
        }
        let operands = self.mentions(id).filter(|mention| mention.needs_register());
        let pieces = self.divide(id, operands.map(|mention| mention.points.into()).collect());
        self.record(id, reason, || Action::Spill { pieces: pieces.to_vec() });
        Ok(pieces)
    }

    fn is_waiting(&self, id: IntervalId) -> bool {
        self[id].register.is_none() && !self[id].is_replaced
    }

    fn expect_waiting(&self, id: IntervalId) -> Result<(), Error> {
        match self.intervals.get(id) {
            None => Err(format!("there is no interval {id}").into()),
            Some(_) if self.is_waiting(id) => Ok(()),
            Some(_) => Err(format!("{} is assigned or spilled already", self.name(id)).into()),
        }
    }

    /// Says why a register is not free for an interval.
    fn refusal(&self, id: IntervalId, register: Reg) -> Error {
        let range = &self[id].range;
        let (point, cause) = if self.registers().contains(&register) {
            let taken = range.iter().find_map(|&segment| self.matrix.first_busy(register, segment));
            let point = taken.expect("the register is not free");
            match self.matrix.holder(register, point) {
                Some(Holder::Interval(other)) => (point, format!("{} holds", self.name(other))),
                _ => (point, "is overwritten while it is live".to_owned()),
            }
        } else {
            (range[0].start, "is not on offer; it starts".to_owned())
        };
        let message = format!("{} cannot have {register}, which {cause}", self.name(id));
        Error::at(Instruction::at(point), message)
    }

    /// The interval and its variables, as the listings show them: `#2 (v3 v7)`.
    pub(crate) fn name(&self, id: IntervalId) -> String {
        let members = self.flow.function.variables().filter(|&it| self.webs.of(it) == self[id].web);
        format!("{id} ({})", members.map(|variable| format!("v{}", variable.0)).join(" "))
    }
}

/// What only this crate may do, since it is not checked.
impl<'a> Problem<'a> {
    pub(crate) fn new(
        flow: &'a Flow<'a>,
        webs: &'a Webs,
        machine: &'a Machine,
        keep_decisions: bool,
    ) -> Result<Self, Error> {
        let matrix = Matrix::new(flow.function, machine.allocatable());
        let mut problem = Self {
            flow,
            webs,
            machine,
            untouched: machine.costly - matrix.destroyed,
            matrix,
            unassigned: OnceCell::new(),
            intervals: Table::default(),
            decisions: keep_decisions.then(Vec::new),
        };
        for web in webs.iter() {
            let id = problem.add(web, webs.range(web).clone(), None);
            if webs.is_homebound[web] {
                problem.spill(id, Reason::TooLong)?;
            }
        }
        Ok(problem)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = IntervalId> + use<> {
        self.intervals.keys()
    }

    fn add(&mut self, web: Variable, range: LiveRange, parent: Option<IntervalId>) -> IntervalId {
        let (mut cost, mut is_minimal) = (0.0, false);
        for mention in self.webs.mentions_of(web, &range) {
            cost += self.webs.spill_price(web, mention);
            is_minimal |= mention.needs_register() && mention.points == range.extent();
        }
        // An instruction has four points.
        let density = 4.0 * cost / (range.size() as f32 + LENGTH_BIAS);
        let weight = if is_minimal { f32::INFINITY } else { density };
        let depth = parent.map_or(0, |parent| self[parent].depth + 1);
        self.intervals.push(Interval {
            web,
            range,
            parent,
            cost,
            weight,
            is_minimal,
            register: None,
            depth,
            is_replaced: false,
        })
    }

    /// Replaces an unassigned interval by parts of it. The rest of it stays at home.
    pub(crate) fn divide(&mut self, id: IntervalId, parts: Vec<LiveRange>) -> Intervals {
        self.intervals[id].is_replaced = true;
        parts.into_iter().map(|part| self.add(self[id].web, part, Some(id))).collect()
    }

    pub(crate) fn mentions(&self, id: IntervalId) -> impl Iterator<Item = &Mention> {
        self.webs.mentions_of(self[id].web, &self[id].range)
    }

    pub(crate) fn record(&mut self, id: IntervalId, why: Reason, action: impl FnOnce() -> Action) {
        if let Some(decisions) = &mut self.decisions {
            decisions.push(Decision { interval: id, action: action(), reason: why });
        }
    }

    /// Like `assign`, for a trial that may be taken back.
    pub(crate) fn occupy(&mut self, id: IntervalId, register: Reg) {
        let interval = &mut self.intervals[id];
        let previous = interval.register.replace(register);
        debug_assert!(previous.is_none() && self.matrix.is_free(register, &interval.range));
        self.matrix.occupy(register, &interval.range, id);
    }

    pub(crate) fn release(&mut self, id: IntervalId) -> Reg {
        let interval = &mut self.intervals[id];
        let register = interval.register.take().expect("the interval is assigned");
        self.matrix.release(register, &interval.range);
        register
    }
}
