//! Ranks the instructions that may have caused a difference.
//!
//! Blame flows backwards from it along the dynamic slice (Korel and Laski, 1988). It passes freely
//! through values that the source never computes, and hardly at all through those that it does,
//! much as in Zhang, Gupta and Gupta's pruning by confidence (2006). Most of it stays with an
//! instruction that made a doubtful value out of sound ones. Where the program left something out,
//! the branches there start with blame of their own. And what has often run well is seldom at fault.
//!
//! The weights only order the suspects. `benches/against.rs` measures how well.

use std::collections::BTreeMap;

use cpu0_isa::{Class, Reg};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::differences::Gap;
use super::trail::{Node, Standing, Time, Trail};

const MOST_NODES: usize = 1 << 15;
const NEGLIGIBLE: f32 = 0.02;

#[derive(Clone, Copy)]
pub struct Suspicion {
    pub pc: u32,
    /// Its most suspicious run.
    pub time: Time,
    pub score: f32,
}

pub struct Blame<'a> {
    trail: &'a Trail,
    /// What has yet to be passed on.
    flows: BTreeMap<Time, f32>,
    suspects: FxHashMap<u32, Suspicion>,
}

/// The likeliest first. The program went wrong no later than `time`, and
/// perhaps as early as `healthy`.
pub fn rank(
    trail: &Trail,
    [time, healthy]: [Time; 2],
    culprits: &[Time],
    gaps: &[Gap],
) -> Vec<Suspicion> {
    let mut blame = Blame { trail, flows: BTreeMap::new(), suspects: FxHashMap::default() };
    culprits.iter().for_each(|&culprit| blame.pour(culprit, 1.0));
    blame.spread();
    blame.pour_into_gap(healthy, if culprits.is_empty() { 1.0 } else { 0.5 });
    blame.spread();
    // A gap matters if it lies near the difference, or near an instruction that led to it.
    let leads = blame.ranked().into_iter().take(20).map(|it| (it.time, it.score));
    let leads = Vec::from_iter(leads.chain([(time, 0.8), (healthy, 1.0)]));
    let start = leads[0].0.min(time);
    for gap in gaps.iter().filter(|gap| gap.time <= time + 8) {
        let nearness =
            |&(time, score): &(Time, f32)| score / (1.0 + gap.time.abs_diff(time) as f32 / 60.0);
        let nearness = leads.iter().map(nearness).fold(0.15, f32::max);
        let is_consequence = gap.time > healthy + 16;
        blame.pour_into_gap(
            gap.time,
            gap.weight.sqrt().min(1.4) * nearness * if is_consequence { 0.7 } else { 1.0 },
        );
    }
    blame.pour_into_branches(start);
    blame.pour_into_odd_stores(time);
    blame.spread();
    for suspect in blame.ranked().into_iter().take(5) {
        blame.accuse_neighbours(suspect);
        blame.accuse_stray_stores(suspect);
    }
    blame.accuse_idlers(time);
    blame.ranked()
}

impl Blame<'_> {
    fn ranked(&self) -> Vec<Suspicion> {
        let order =
            |a: &Suspicion, b: &Suspicion| b.score.total_cmp(&a.score).then(a.time.cmp(&b.time));
        self.suspects.values().copied().sorted_by(order).collect()
    }

    fn pour(&mut self, time: Time, flow: f32) {
        if flow > NEGLIGIBLE && self.trail.node(time).is_some() {
            let old = self.flows.entry(time).or_default();
            *old = old.max(flow);
        }
    }

    fn accuse(&mut self, time: Time, node: &Node, score: f32) {
        if node.standing != Standing::Library {
            let new = Suspicion { pc: node.pc, time, score };
            let old = self.suspects.entry(node.pc).or_insert(new);
            *old = if score >= old.score { new } else { *old };
        }
    }

    /// From 1 for an instruction's first run down to about a quarter for one that has proved itself.
    fn novelty(&self, node: &Node) -> f32 {
        let site = &self.trail.sites[&node.pc];
        let has_proved_itself = node.runs > 0 && site.matches > u32::from(node.runs) / 2;
        let by_age = 0.35 + 0.65 / (1.0 + f32::from(node.runs)).sqrt();
        by_age * if has_proved_itself { 0.6 } else { 1.0 }
    }

    fn is_doubted(&self, time: Time) -> bool {
        self.trail.node(time).is_some_and(|node| node.origin != 0)
    }

    fn spread(&mut self) {
        for _ in 0..MOST_NODES {
            let Some((time, flow)) = self.flows.pop_last() else { return };
            let node = self.trail.node(time).expect("only what is kept gets any");
            let has_excuse = node.inputs.iter().any(|&input| self.is_doubted(input));
            // How much stays here, and how much goes on to an input that is not in doubt.
            let (kept, passed) = match (node.standing, has_excuse) {
                // A load may only have found what a store left wrong.
                (Standing::Doubtful, false)
                    if node.runs > 0 && self.trail.class_at(node.pc) == Class::Load =>
                {
                    (0.7, 1.0)
                }
                (Standing::Doubtful, false) => (1.0, 0.8),
                (Standing::Doubtful, true) => (0.6 / (1.0 + f32::from(node.depth) / 8.0), 0.4),
                (Standing::Plausible, false) => (0.4, 0.75),
                (
                    Standing::Copy | Standing::Neutral | Standing::Plausible | Standing::Library,
                    true,
                ) => (0.3, 0.4),
                (Standing::Copy | Standing::Library, false) => (0.7, 0.9),
                (Standing::Neutral, false) => (0.6, 0.7),
                (Standing::Novel, _) => (1.0, 0.8),
                (Standing::Known, _) => (0.35, 0.4),
                (Standing::Matched, _) => (0.25, 0.25),
            };
            self.accuse(time, node, flow * kept * self.novelty(node));
            for (position, &input) in node.inputs.iter().enumerate() {
                let is_address = node.address != 0 && position == 1;
                let is_frame = || {
                    self.trail
                        .node(input)
                        .and_then(|it| self.trail.sites[&it.pc].instruction)
                        .is_some_and(|it| it.ra == Reg::SP)
                };
                let share = match (self.is_doubted(input), is_address) {
                    (true, _) if node.origin != 0 => 1.0,
                    (_, true) if is_frame() => passed * 0.3,
                    (_, true) => passed * 0.8,
                    _ => passed,
                };
                self.pour(input, flow * share);
                // A sound value may be in the wrong register, or a sound byte wrongly extended.
                if let Some(maker) = self
                    .trail
                    .node(input)
                    .filter(|_| node.standing == Standing::Doubtful && !has_excuse && !is_address)
                {
                    self.accuse(input, maker, flow * 0.6 * self.novelty(maker).sqrt());
                }
            }
        }
        self.flows.clear();
    }

    /// A branch may be wrong though its operands are right, and so may a comparison.
    fn pour_into_branch(&mut self, time: Time, node: &Node, flow: f32) {
        let has_excuse = node.inputs.iter().any(|&input| self.is_doubted(input));
        let by_age = 0.4 + 0.6 / (1.0 + f32::from(node.runs)).sqrt();
        self.accuse(time, node, flow * by_age * if has_excuse { 0.7 } else { 1.0 });
        let share = if node.standing == Standing::Matched { 0.3 } else { 0.9 };
        for &input in &node.inputs {
            self.pour(input, flow * share);
            if let Some(test) = self.trail.node(input).filter(|_| node.standing == Standing::Copy) {
                self.accuse(input, test, flow * by_age * 0.7);
            }
        }
    }

    fn is_transfer(&self, node: &Node) -> bool {
        node.standing != Standing::Library
            && matches!(self.trail.class_at(node.pc), Class::Branch | Class::Jump | Class::Call)
    }

    fn pour_into_gap(&mut self, start: Time, weight: f32) {
        for time in start.saturating_sub(8)..start + 16 {
            let Some(node) = self.trail.node(time) else { continue };
            let flow = weight / (1.0 + time.abs_diff(start + 1) as f32 / 12.0);
            match node.standing {
                _ if self.trail.class_at(node.pc) == Class::Branch => {
                    self.pour_into_branch(time, node, 0.9 * flow)
                }
                _ if self.is_transfer(node) => self.pour(time, 0.6 * flow),
                Standing::Doubtful => self.pour(time, flow),
                _ => {}
            }
        }
    }

    /// The latest branches before `time` decided that it came to this, above all those that are new.
    fn pour_into_branches(&mut self, time: Time) {
        let branches = self.trail.before(time).take(2000).filter(|it| {
            it.1.standing != Standing::Library && self.trail.class_at(it.1.pc) == Class::Branch
        });
        let (mut flow, mut new_flow) = (0.4, 0.6);
        for (time, node) in branches {
            let is_new = node.runs < 2;
            self.pour_into_branch(time, node, if is_new { new_flow } else { flow });
            flow *= 0.7;
            new_flow *= if is_new { 0.75 } else { 0.99 };
        }
    }

    /// Right code seldom stores what the source does not, so the latest to have begun that are suspect,
    /// whether or not anything has read them.
    fn pour_into_odd_stores(&mut self, time: Time) {
        let trail = self.trail;
        let is_odd = |node: &Node| {
            node.standing == Standing::Doubtful && trail.class_at(node.pc) == Class::Store
        };
        let odd = trail.before(time).take(MOST_NODES).filter(|it| is_odd(it.1));
        let first_runs = FxHashMap::from_iter(odd.map(|(time, node)| (node.pc, time)));
        first_runs.into_values().sorted().rev().take(3).for_each(|time| self.pour(time, 0.9));
    }

    /// An instruction that reads the wrong register, or writes one, leaves a result unused nearby. And
    /// if a line is missing, its neighbours are the best that can be named.
    fn accuse_neighbours(&mut self, suspect: Suspicion) {
        let later = (suspect.time..=self.trail.now).take(200).filter_map(|it| self.trail.node(it));
        let mut used = FxHashSet::from_iter(later.flat_map(|node| node.inputs));
        for (time, node) in self.trail.before(suspect.time).take(24) {
            let instruction = self.trail.sites[&node.pc].instruction;
            let has_result =
                instruction.is_some_and(|it| !it.writes().is_empty() && !it.transfers_control());
            let nearness = 1.0 / (1.0 + (suspect.time - time) as f32 / 8.0);
            if has_result && !used.contains(&time) {
                self.accuse(time, node, suspect.score * 0.7 * nearness * self.novelty(node));
            } else if self.trail.class_at(node.pc) != Class::Nop {
                self.accuse(time, node, suspect.score * 0.4 * nearness * self.novelty(node));
            }
            used.extend(node.inputs);
        }
    }

    /// A load finds an old value if a store has just missed its place.
    fn accuse_stray_stores(&mut self, suspect: Suspicion) {
        let node = self.trail.node(suspect.time).expect("a suspect is kept");
        let times = [suspect.time].into_iter().chain(node.inputs);
        for (time, load) in times.filter_map(|time| Some((time, self.trail.node(time)?))) {
            if self.trail.class_at(load.pc) != Class::Load || load.standing == Standing::Matched {
                continue;
            }
            let since =
                self.trail.before(time).take(MOST_NODES).take_while(|it| it.0 > load.inputs[0]);
            for (time, store) in since.filter(|it| it.1.address.abs_diff(load.address) <= 16) {
                if self.trail.class_at(store.pc) == Class::Store {
                    let nearness = 1.0 / (1.0 + store.address.abs_diff(load.address) as f32 / 16.0);
                    self.accuse(time, store, suspect.score * 0.8 * nearness * self.novelty(store));
                }
            }
        }
    }

    /// A `nop` that fills no delay slot stands where something else may have been meant.
    fn accuse_idlers(&mut self, time: Time) {
        let best = self.ranked().first().map_or(1.0, |first| first.score);
        let is_nop = |node: &Node| {
            node.standing != Standing::Library && self.trail.class_at(node.pc) == Class::Nop
        };
        let is_slot = |pc: u32| {
            let before =
                self.trail.sites.get(&pc.wrapping_sub(4)).and_then(|site| site.instruction);
            before.is_some_and(|it| it.transfers_control())
        };
        let idlers = self
            .trail
            .before(time.saturating_add(16))
            .filter(|it| is_nop(it.1) && !is_slot(it.1.pc));
        if let Some((time, node)) = { idlers }.next() {
            self.accuse(time, node, best * 1.05);
        }
    }
}
