//! Finds where a program that is known to be wrong first goes wrong.
//!
//! Both run again, now with the source's objects at the executable's addresses, so that even pointers
//! compare. `scribe` turns what the source does into the events of an `agenda`. `follower` ticks
//! them off by their `keys` as the program runs, and leaves a `trail` of its instructions. At the first of the
//! `differences`, `blame` follows that trail backwards. Only a window of each run is ever kept.

mod agenda;
mod blame;
mod differences;
mod follower;
mod keys;
mod locals;
mod scribe;
mod trail;

use cpu0_isa::Reg;
use cpu0_machine::{Access, Machine};
use itertools::Itertools;

use crate::effects::{Gate, Record};
use crate::pair::Pair;
pub use agenda::{Activation, Event};
pub use blame::Suspicion;
use follower::Follower;
use trail::{Node, Standing, Time};

const MOST_SUSPECTS: usize = 10;
/// Differences that lie this near to the first may be sides of the same one.
const TOGETHER: Time = 64;
/// An origin that lies further back than this gets a replay of its own, which goes on for so long after it.
const REMOTE: Time = 1 << 14;
const AFTER_ORIGIN: Time = 200;

/// What the suspects near the difference then count for, beside those near its origin.
const LATER: f32 = 0.9;
/// Right code seldom has a chain of doubt this long.
const DEEP: u8 = 12;

pub struct Clues {
    /// What the program first did otherwise, as the predicate of a sentence.
    pub difference: Option<String>,
    /// What the source did there, or else last.
    pub event: Option<Event>,
    /// The likeliest first.
    pub suspects: Vec<Suspicion>,
}

/// A run that went wrong.
pub struct Case<'a> {
    pub pair: &'a Pair<'a>,
    pub record: &'a Record,
    /// How far the source and the program need to run.
    pub steps: u64,
    pub instructions: u64,
    /// The address of a word that is wrong in the end.
    pub wrong_word: Option<u32>,
}

impl Case<'_> {
    pub fn search(&self) -> Option<Clues> {
        let until = Time::try_from(self.instructions).unwrap_or(Time::MAX).min(Time::MAX - REMOTE);
        let (mut clues, origin) =
            self.replay(until, |follower, machine| self.examine(follower, machine))?;
        if let Some(origin) = origin {
            let earlier = self
                .replay(origin + AFTER_ORIGIN, |it, machine| examine_origin(it, machine, origin))?;
            let later =
                clues.suspects.iter().map(|&it| Suspicion { score: it.score * LATER, ..it });
            clues.suspects =
                earlier.into_iter().merge_by(later, |a, b| a.score >= b.score).collect();
        }
        clues.suspects =
            clues.suspects.into_iter().unique_by(|it| it.pc).take(MOST_SUSPECTS).collect();
        Some(clues)
    }

    /// Runs both up to their first difference or to `until`, and lets `examine` look at them.
    fn replay<T>(
        &self,
        until: Time,
        examine: impl FnOnce(&mut Follower, &Machine) -> T,
    ) -> Option<T> {
        let Case { pair, record, steps, .. } = *self;
        let setup = pair.source(&pair.reference.module, pair.layout(&pair.addresses));
        let work = |source: &mut crate::source::Source| {
            let (mut machine, mut replay) = (pair.machine(), record.replay());
            let mut follower = Follower::new(pair, (source, &machine), record, (steps, until));
            while machine.ended().is_none()
                && !replay.is_over
                && follower.trail.now < follower.until
            {
                machine.run_observed(&mut Gate(&mut replay), &mut follower, u64::MAX);
            }
            examine(&mut follower, &machine)
        };
        setup.run(work).ok()
    }

    /// Also gives the origin of the doubt, if that is too long ago to be seen from here.
    fn examine(&self, follower: &mut Follower, machine: &Machine) -> (Clues, Option<Time>) {
        let last = self.last_culprits(follower, machine);
        let agenda = &follower.scribe.agenda;
        let due = agenda.get(agenda.cursor).or(agenda.get(agenda.cursor - 1)).cloned();
        let gaps = gaps(follower, machine);
        let (trail, found) = (&follower.trail, &follower.differences.found);
        let time = found.iter().map(|it| it.time).min().unwrap_or(trail.now);
        let together = Vec::from_iter(found.iter().filter(|it| it.time <= time + TOGETHER));
        let first = together.iter().min_by_key(|it| (it.culprits.is_empty(), it.time));
        let culprits = first.map_or(last, |first| first.culprits.clone());
        let time = first.map_or(time, |first| first.time);
        // A program that has lost its way may have been led off by a value.
        let recent = trail
            .before(time + 8 * TOGETHER)
            .take(10 * TOGETHER as usize)
            .filter(|_| culprits.is_empty());
        let deepest = recent.map(|it| it.1).filter(|it| it.depth >= DEEP).max_by_key(|it| it.depth);
        let nodes = culprits.iter().filter_map(|&culprit| trail.node(culprit)).chain(deepest);
        let origin = nodes.map(|it| it.origin).filter(|&origin| origin != 0).min();
        let culprits = Vec::from_iter(culprits.iter().copied().chain(origin));
        let origin = origin.filter(|&origin| origin + REMOTE < time);
        let clues = Clues {
            difference: first.map(|first| first.text.clone()),
            event: first.map_or(due, |first| first.event.clone()),
            suspects: blame::rank(
                trail,
                [time, follower.differences.last_healthy(time)],
                &culprits,
                &gaps,
            ),
        };
        (clues, origin)
    }

    /// What to blame if no difference has shown before the end.
    fn last_culprits(&self, follower: &mut Follower, machine: &Machine) -> Vec<Time> {
        if let Some(address) = self.wrong_word {
            return (address..address + 4).map(|it| follower.trail.byte(it).writer).collect();
        }
        let (pc, now) = (machine.pc(), follower.trail.now);
        let Some(instruction) = machine.instruction_at(pc) else {
            return vec![
                now,
                now.saturating_sub(1),
                follower.trail.registers[Reg::V0.index()].writer,
            ];
        };
        // The instruction that the machine stopped at has not run.
        let address = machine.registers[instruction.rb].wrapping_add_signed(instruction.immediate);
        let is_store = instruction.op.class() == cpu0_isa::Class::Store;
        let access =
            instruction.op.access_size().map(|size| Access { address, size, is_store, value: 0 });
        let site = follower.visit(pc, instruction);
        let standing = if site.is_own { Standing::Doubtful } else { Standing::Library };
        let node =
            Node { pc, standing, runs: site.runs.min(u16::MAX.into()) as u16, ..Node::default() };
        let trail = &mut follower.trail;
        trail.add(node, instruction, access);
        vec![trail.now]
    }
}

/// Closes the books, a little beyond the point that the program has reached.
fn gaps(follower: &mut Follower, machine: &Machine) -> Vec<differences::Gap> {
    follower.retire(machine, follower.scribe.agenda.cursor);
    let found = follower.differences.found.len();
    follower.retire(machine, follower.scribe.agenda.cursor + 8);
    follower.differences.found.truncate(found);
    follower.close_gap();
    follower.differences.gaps.iter().copied().collect()
}

/// The suspects where a chain of doubt begins.
fn examine_origin(follower: &mut Follower, machine: &Machine, origin: Time) -> Vec<Suspicion> {
    let gaps = gaps(follower, machine);
    let chain = follower.trail.before(Time::MAX).take_while(|it| it.0 >= origin);
    let culprits = Vec::from_iter(chain.filter(|it| it.1.origin == origin).map(|it| it.0));
    blame::rank(&follower.trail, [origin; 2], &culprits, &gaps)
}
