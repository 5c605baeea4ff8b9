//! The `greedy` allocator, after LLVM's (Olesen, 2011).
//!
//! Intervals wait in a `queue`, the longest first. On its first turn an interval takes a free
//! register or evicts lighter intervals. If it can do neither, it waits until all others have had
//! their turn. Then it does what is cheapest: `evict`, be `split` around conflicts or around loops,
//! or be spilled. Victims and pieces go back into the queue. Two passes follow, to `rejoin` pieces
//! that were split for nothing and to `recolour` intervals where that saves a move.
//!
//! Splitting is what sets it apart. Here the call destroys both registers. The other allocators
//! would reload `a` for each of its four uses; this one cuts it in two, around the call:
//!
//! ```text
//! a = op           $1 = op
//!                  slot0 = $1
//! op a             op $1
//! op a             op $1
//! call             call
//!                  $2 = slot0
//! op a             op $2
//! op a             op $2
//! ```
//!
//! Two words recur. To *open* a *costly* register is to be the first to use one that the function
//! must then save and restore. A value that has no register is *at home*; see `webs`.
//!
//! It ends, because the parts of a split are smaller than the whole, and because a victim inherits
//! its evictor's *generation* and only a later generation may evict it again.

mod effort;
mod evict;
mod queue;
mod recolour;
mod region;
mod rejoin;
mod split;

use cpu0_ids::Table;
use cpu0_isa::Reg;

use effort::{Effort, is_worn_out};
use evict::Eviction;
use queue::{Queue, Turn};
use split::Split;

use crate::allocator::Allocator;
use crate::decision::{Action, Reason};
use crate::error::Error;
use crate::ids::IntervalId;
use crate::position::LiveRange;
use crate::problem::{Intervals, Problem};
use crate::spans::SpanGraph;

/// The parts of a split around loops have yet to find registers, so it must promise this many
/// times less than a split that is certain.
const LOOP_SPLIT_MARGIN: f32 = 1.5;

pub(crate) struct Greedy;

impl Allocator for Greedy {
    fn name(&self) -> &str {
        "greedy"
    }

    fn allocate(&self, problem: &mut Problem) -> Result<(), Error> {
        let mut turns = Turns::new(problem);
        while let Some((turn, id)) = turns.queue.pop() {
            match turn {
                _ if turns.take_free_register(id)? => {}
                Turn::Minimal => turns.force_in(id)?,
                Turn::First { .. } | Turn::Local { .. } => turns.evict_lighter_or_wait(id)?,
                Turn::Second { .. } => turns.evict_split_or_spill(id)?,
            }
        }
        rejoin::run(problem)?;
        recolour::run(problem);
        Ok(())
    }
}

struct Turns<'a, 'b> {
    problem: &'a mut Problem<'b>,
    queue: Queue,
    /// Zero, or missing, for an interval that has had no part in an eviction.
    generations: Table<IntervalId, u32>,
    last_generation: u32,
    effort: Effort,
}

impl<'a, 'b> Turns<'a, 'b> {
    fn new(problem: &'a mut Problem<'b>) -> Self {
        let (locals, others): (_, Vec<_>) = problem.waiting().into_iter().partition(|&id| {
            problem.flow.is_local(problem[id].range.extent()) && !problem[id].is_minimal
        });
        let (queue, effort) = (Queue::of_locals(problem, locals), Effort::new(problem));
        let mut turns =
            Self { problem, queue, generations: Table::default(), last_generation: 0, effort };
        others.into_iter().for_each(|id| turns.admit(id));
        turns
    }

    /// Queues a whole web. A constant first moves down to the cheapest places that serve its uses.
    fn admit(&mut self, id: IntervalId) {
        let (problem, interval) = (&*self.problem, &self.problem[id]);
        let is_constant = problem.webs.constants[interval.web].is_some();
        if is_constant && !interval.is_minimal && self.effort.spend_on(problem, id) {
            let Split { parts, .. } = split::useful_parts(problem, interval.web, &interval.range);
            let pieces = self.split(id, parts, Reason::Constant);
            self.queue.push(self.problem, &pieces);
        } else {
            self.queue.push(problem, &[id]);
        }
    }

    /// Takes a free register, unless it is a costly one that might not be worth its price.
    fn take_free_register(&mut self, id: IntervalId) -> Result<bool, Error> {
        let Some((register, reason)) = self.problem.free_register(id) else { return Ok(false) };
        if self.problem.untouched.contains(register) && !self.is_surely_worth_opening(id) {
            return Ok(false);
        }
        self.problem.assign(id, register, reason).map(|()| true)
    }

    /// Any split pays for a store and a reload somewhere, at best in the interval's coldest block.
    fn is_surely_worth_opening(&self, id: IntervalId) -> bool {
        let flow = self.problem.flow;
        flow.by_block(&self.problem[id].range)
            .all(|(block, _)| flow.price(block) > self.problem.machine.first_use_cost)
    }

    /// A minimal interval evicts at any price. If even that fails there are too few registers, and
    /// it stays waiting.
    fn force_in(&mut self, id: IntervalId) -> Result<(), Error> {
        let may_evict = |victim| self.problem.outweighs(id, victim);
        let eviction = evict::cheapest(self.problem, id, f32::INFINITY, may_evict);
        eviction.map_or(Ok(()), |eviction| self.evict(id, eviction, Reason::Lighter))
    }

    fn evict_lighter_or_wait(&mut self, id: IntervalId) -> Result<(), Error> {
        let may_evict =
            |victim| self.problem.outweighs(id, victim) && self.may_displace(id, victim);
        // Whether to open a costly register can be judged only against the best split.
        if let Some(eviction) = evict::cheapest(self.problem, id, self.problem[id].cost, may_evict)
            && !self.problem.untouched.contains(eviction.register)
        {
            return self.evict(id, eviction, Reason::Lighter);
        }
        self.problem.record(id, Reason::NoRegister, || Action::Defer);
        self.queue.defer(self.problem, id);
        Ok(())
    }

    /// Prices each way out, in executed instructions, and takes the cheapest. Each is priced against
    /// the best before it, and is `None` unless it is better.
    fn evict_split_or_spill(&mut self, id: IntervalId) -> Result<(), Error> {
        if !self.effort.spend_on(self.problem, id) {
            return self.spill(id, Reason::EffortSpent);
        }
        let (problem, interval) = (&*self.problem, &self.problem[id]);
        let graph = SpanGraph::new(problem.flow, problem.webs, interval.web, &interval.range);

        let around_conflicts = split::around_conflicts(problem, id, &graph)
            .filter(|(_, split)| !split.parts.is_empty());
        let own_price = around_conflicts.as_ref().map_or(interval.cost, |(_, split)| split.price);
        let may_evict = |victim| !problem[victim].is_minimal && self.may_displace(id, victim);
        let eviction = evict::cheapest(problem, id, own_price, may_evict);
        let best_price = eviction.as_ref().map_or(own_price, |eviction| eviction.price);
        let around_loops = split::around_loops(problem, &graph)
            .filter(|split| LOOP_SPLIT_MARGIN * split.price < best_price);

        if let Some(Split { price, parts }) = around_loops {
            let reason = Reason::AroundLoops { price, otherwise: best_price };
            let pieces = self.split(id, parts, reason);
            self.queue.push(self.problem, &pieces);
            Ok(())
        } else if let Some(eviction) = eviction {
            let reason = Reason::Cheaper { price: eviction.price, otherwise: own_price };
            self.evict(id, eviction, reason)
        } else if let Some((register, split)) = around_conflicts {
            self.settle_split(id, register, split)
        } else {
            self.spill(id, Reason::NoRegister)
        }
    }

    /// Assigns the parts that fit `register`, and queues what is useful of the rest.
    fn settle_split(&mut self, id: IntervalId, register: Reg, split: Split) -> Result<(), Error> {
        let (interval, Split { price, mut parts }) = (&self.problem[id], split);
        let fitting = parts.len();
        let rest = interval.range.without(&LiveRange::union(&parts));
        parts.extend(split::useful_parts(self.problem, interval.web, &rest).parts);
        let reason = Reason::AroundConflicts { register, price, otherwise: interval.cost };
        let pieces = self.split(id, parts, reason);
        for &piece in &pieces[..fitting] {
            // Another register may be free too, and save a move.
            if !self.take_free_register(piece)? {
                self.problem.assign(piece, register, Reason::Free)?;
            }
        }
        self.queue.push(self.problem, &pieces[fitting..]);
        Ok(())
    }

    fn generation(&self, id: IntervalId) -> u32 {
        self.generations.get(id).copied().unwrap_or(0)
    }

    /// The limits on eviction that make the allocator end, and soon.
    fn may_displace(&self, id: IntervalId, victim: IntervalId) -> bool {
        let is_later = self.generation(id) == 0 || self.generation(id) > self.generation(victim);
        is_later && !is_worn_out(self.problem, victim)
    }

    fn evict(&mut self, id: IntervalId, eviction: Eviction, reason: Reason) -> Result<(), Error> {
        let Eviction { register, victims, .. } = eviction;
        // Opening a costly register counts as an eviction without victims.
        if victims.is_empty() {
            return self.problem.assign(id, register, Reason::Free);
        }
        // The evictor opens a new generation if it has none yet, or cannot be refused anyway.
        self.generations.grow(self.problem.intervals.len(), 0);
        if self.generations[id] == 0 || self.problem[id].is_minimal {
            self.last_generation += 1;
            self.generations[id] = self.last_generation;
        }
        for &victim in &victims {
            self.generations[victim] = self.generations[id];
            self.problem.evict(victim, id, reason)?;
        }
        self.queue.push(self.problem, &victims);
        self.problem.assign(id, register, Reason::Vacated)
    }

    fn split(&mut self, id: IntervalId, parts: Vec<LiveRange>, reason: Reason) -> Intervals {
        let pieces = self.problem.divide(id, parts);
        self.problem.record(id, reason, || Action::Split { pieces: pieces.to_vec() });
        pieces
    }

    fn spill(&mut self, id: IntervalId, reason: Reason) -> Result<(), Error> {
        let pieces = self.problem.spill(id, reason)?;
        self.queue.push(self.problem, &pieces);
        Ok(())
    }
}
