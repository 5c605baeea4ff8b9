//! The `greedy` allocator, after LLVM's (Olesen, 2011).
//!
//! Intervals wait in a priority queue, the longest first, since short ones fit into what is left.
//! Those within one block follow in order of their starts, which packs them tightest.
//! On its first turn an interval takes a free register or evicts lighter intervals. If it can do
//! neither, it waits until all others have had their turn and it can see what it is up against.
//! Then it does what is cheapest: evict, be split around conflicts or around loops, or be spilled.
//!
//! It ends, because the parts of a split are smaller than the whole, and because a victim inherits
//! its evictor's *generation* and only a later generation may evict it again.

mod evict;
mod recolour;
mod region;
mod rejoin;
mod split;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use evict::Eviction;
use split::Split;

use crate::intervals::{IntervalId, Intervals, State};
use crate::position::{LiveRange, Point};
use crate::report::{Action, Reason};
use crate::spans::SpanGraph;
use crate::{Register, TooFewRegisters};

/// Splitting may look at this many spans and mentions for each instruction. What is left then is
/// spilled, so that time stays linear even where thousands of values cross thousands of blocks.
const EFFORT_PER_INSTRUCTION: usize = 24;
const LEAST_EFFORT: usize = 5000;
/// Instructions beyond this many earn an eighth as much.
const LARGE_FUNCTION: usize = 20_000;
/// Each eviction of a long piece leads to another split of nearly all of it. So a piece stays where
/// it is once its extent, times the cuts that made it, exceeds this many points.
const MOST_REWORK: u64 = 300_000;
/// The parts of a split around loops have yet to find registers, so it must promise this many
/// times less than a split that is certain.
const LOOP_SPLIT_MARGIN: f32 = 1.5;

/// Later variants are served first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// By the bits of the spill cost, which order as it does.
    Second {
        cost: u32,
    },
    First {
        size: u32,
    },
    Minimal,
}

pub(crate) fn run(state: &mut State) -> Result<(), TooFewRegisters> {
    let effort = Effort::new(state);
    let mut greedy = Greedy {
        state,
        queue: BinaryHeap::new(),
        locals: Vec::new(),
        generations: Vec::new(),
        last_generation: 0,
        effort,
    };
    for id in greedy.state.waiting() {
        greedy.admit(id);
    }
    greedy.locals.sort_unstable_by_key(|&local| Reverse(local));
    while let Some((turn, id)) = greedy.next() {
        match turn {
            Turn::Minimal => greedy.place_minimal(id)?,
            Turn::First { .. } => greedy.first_turn(id),
            Turn::Second { .. } => greedy.second_turn(id)?,
        }
    }
    rejoin::run(state, Effort::new(state));
    recolour::run(state);
    Ok(())
}

struct Greedy<'a, 'b> {
    state: &'a mut State<'b>,
    queue: BinaryHeap<(Turn, Reverse<IntervalId>)>,
    /// The webs that stay in one block and have had no turn yet, by their starts, the last first.
    locals: Vec<(Point, IntervalId)>,
    /// By interval; zero, or missing, for one that has had no part in an eviction.
    generations: Vec<u32>,
    last_generation: u32,
    effort: Effort,
}

/// What is left of the allowance for splitting.
struct Effort(usize);

impl Effort {
    fn new(state: &State) -> Self {
        let count = state.flow.function.instruction_count();
        let earning = count.min(LARGE_FUNCTION) + count.saturating_sub(LARGE_FUNCTION) / 8;
        Self(LEAST_EFFORT + EFFORT_PER_INSTRUCTION * earning)
    }

    /// Pays for a close look at an interval, if anything is left.
    fn spend_on(&mut self, state: &State, id: IntervalId) -> bool {
        let is_left = self.0 > 0;
        if is_left {
            self.0 = self.0.saturating_sub(
                state.flow.by_block(&state[id].range).count() + state.mentions(id).count(),
            );
        }
        is_left
    }
}

impl Greedy<'_, '_> {
    /// Queues a whole web. A constant first moves down to the cheapest places that serve its uses.
    fn admit(&mut self, id: IntervalId) {
        let (state, interval) = (&*self.state, &self.state[id]);
        let is_local = state.flow.is_local(interval.range.extent());
        if state.webs.constant(interval.web).is_some()
            && !is_local
            && self.effort.spend_on(state, id)
        {
            let Split { parts, .. } = split::useful_parts(state, interval.web, &interval.range);
            let pieces = self.divide(id, parts, Reason::Constant);
            pieces.into_iter().for_each(|piece| self.enqueue(piece));
        } else if is_local && !interval.is_minimal {
            self.locals.push((interval.range[0].start, id));
        } else {
            self.enqueue(id);
        }
    }

    fn next(&mut self) -> Option<(Turn, IntervalId)> {
        let has_precedence =
            self.queue.peek().is_some_and(|entry| !matches!(entry.0, Turn::Second { .. }));
        if !has_precedence && let Some((_, id)) = self.locals.pop() {
            return Some((Turn::First { size: 0 }, id));
        }
        self.queue.pop().map(|(turn, Reverse(id))| (turn, id))
    }

    fn enqueue(&mut self, id: IntervalId) {
        let interval = &self.state[id];
        let turn = if interval.is_minimal {
            Turn::Minimal
        } else {
            Turn::First { size: interval.range.size() }
        };
        self.queue.push((turn, Reverse(id)));
    }

    fn place_minimal(&mut self, id: IntervalId) -> Result<(), TooFewRegisters> {
        if self.take_free_register(id) {
            return Ok(());
        }
        match evict::cheapest(self.state, id, f32::INFINITY, |victim| {
            self.state.outweighs(id, victim)
        }) {
            Some(eviction) => self.evict(id, eviction, Reason::Lighter),
            None => self.spill(id, Reason::NoRegister)?,
        }
        Ok(())
    }

    fn first_turn(&mut self, id: IntervalId) {
        if self.take_free_register(id) {
            return;
        }
        let may_evict = |victim| self.state.outweighs(id, victim) && self.may_displace(id, victim);
        match evict::cheapest(self.state, id, self.state[id].cost, may_evict) {
            // Whether to open a costly register can be judged only against the best split.
            Some(eviction) if !self.state.untouched.contains(eviction.register) => {
                self.evict(id, eviction, Reason::Lighter)
            }
            _ => {
                self.state.record(id, Reason::NoRegister, || Action::Defer);
                self.queue
                    .push((Turn::Second { cost: self.state[id].cost.to_bits() }, Reverse(id)));
            }
        }
    }

    fn second_turn(&mut self, id: IntervalId) -> Result<(), TooFewRegisters> {
        if self.take_free_register(id) {
            return Ok(());
        }
        if !self.effort.spend_on(self.state, id) {
            return self.spill(id, Reason::EffortSpent);
        }
        let (state, interval) = (&*self.state, &self.state[id]);
        let graph = SpanGraph::new(state.flow, state.webs, interval.web, &interval.range);

        let around_conflicts =
            split::around_conflicts(state, id, &graph).filter(|(_, split)| !split.parts.is_empty());
        let own_price = around_conflicts.as_ref().map_or(interval.cost, |(_, split)| split.price);
        let may_evict = |victim| !state[victim].is_minimal && self.may_displace(id, victim);
        let eviction = evict::cheapest(state, id, own_price, may_evict);
        let best_price = eviction.as_ref().map_or(own_price, |eviction| eviction.price);
        let around_loops = split::around_loops(state, &graph)
            .filter(|split| LOOP_SPLIT_MARGIN * split.price < best_price);

        if let Some(Split { price, parts }) = around_loops {
            let pieces =
                self.divide(id, parts, Reason::AroundLoops { price, otherwise: best_price });
            pieces.into_iter().for_each(|piece| self.enqueue(piece));
        } else if let Some(eviction) = eviction {
            let reason = Reason::Cheaper { price: eviction.price, otherwise: own_price };
            self.evict(id, eviction, reason);
        } else if let Some((register, split)) = around_conflicts {
            self.split_around_conflicts(id, register, split);
        } else {
            self.spill(id, Reason::NoRegister)?;
        }
        Ok(())
    }

    /// Assigns the parts that fit `register`, and queues what is useful of the rest.
    fn split_around_conflicts(
        &mut self,
        id: IntervalId,
        register: Register,
        Split { price, mut parts }: Split,
    ) {
        let (state, interval) = (&*self.state, &self.state[id]);
        let fitting = parts.len();
        let rest = interval.range.without(&LiveRange::union(&parts));
        parts.extend(split::useful_parts(state, interval.web, &rest).parts);
        let pieces = self.divide(
            id,
            parts,
            Reason::AroundConflicts { register, price, otherwise: interval.cost },
        );
        for &piece in &pieces[..fitting] {
            if !self.take_free_register(piece) {
                self.state.assign(piece, register, Reason::Free);
            }
        }
        pieces[fitting..].iter().for_each(|&piece| self.enqueue(piece));
    }

    /// Takes a free register, unless it is a costly one that might not be worth its price.
    fn take_free_register(&mut self, id: IntervalId) -> bool {
        let Some((register, reason)) = self.state.free_register(id) else { return false };
        let is_taken = !self.state.untouched.contains(register) || self.is_surely_worth_opening(id);
        if is_taken {
            self.state.assign(id, register, reason);
        }
        is_taken
    }

    /// Any split pays for a store and a reload somewhere, at best in the interval's coldest block.
    fn is_surely_worth_opening(&self, id: IntervalId) -> bool {
        let flow = self.state.flow;
        flow.by_block(&self.state[id].range)
            .all(|(block, _)| flow.price(block) > self.state.machine.first_use_cost)
    }

    fn generation(&self, id: IntervalId) -> u32 {
        self.generations.get(id.index()).copied().unwrap_or(0)
    }

    /// The limits on eviction that make the allocator end, and soon.
    fn may_displace(&self, id: IntervalId, victim: IntervalId) -> bool {
        let is_later = self.generation(id) == 0 || self.generation(id) > self.generation(victim);
        let victim = &self.state[victim];
        is_later && u64::from(victim.depth) * u64::from(victim.range.extent().len()) <= MOST_REWORK
    }

    fn evict(
        &mut self,
        id: IntervalId,
        Eviction { register, victims, .. }: Eviction,
        reason: Reason,
    ) {
        self.generations.resize(self.state.intervals.len(), 0);
        if !victims.is_empty() && (self.generation(id) == 0 || self.state[id].is_minimal) {
            self.last_generation += 1;
            self.generations[id.index()] = self.last_generation;
        }
        for &victim in &victims {
            self.generations[victim.index()] = self.generation(id);
            self.state.evict(victim, id, reason);
            self.enqueue(victim);
        }
        self.state.assign(
            id,
            register,
            if victims.is_empty() { Reason::Free } else { Reason::Vacated },
        );
    }

    fn divide(&mut self, id: IntervalId, parts: Vec<LiveRange>, reason: Reason) -> Intervals {
        let pieces = self.state.divide(id, parts);
        self.state.record(id, reason, || Action::Split { pieces: pieces.to_vec() });
        pieces
    }

    fn spill(&mut self, id: IntervalId, reason: Reason) -> Result<(), TooFewRegisters> {
        self.state.spill(id, reason)?.into_iter().for_each(|piece| self.enqueue(piece));
        Ok(())
    }
}
