//! Finds where a program that is known to be wrong first goes wrong.
//!
//! Both run again, now with the source's objects at the executable's addresses, so that even pointers
//! compare. `scribe` turns what the source does into the events of an `agenda`. `follower` ticks
//! them off by their `keys` as the program runs, and leaves a `trail` of the runs of its `sites`. At the
//! first of the `differences`, `evidence` is gathered from that trail, from a `slice` of it and from
//! `oddities` in the code, and `blame` weighs it. Only a window of each run is ever kept.

mod agenda;
mod blame;
mod differences;
mod evidence;
mod follower;
mod keys;
mod locals;
mod oddities;
mod scribe;
mod sites;
mod slice;
mod trail;

use cpu0_isa::Reg;
use cpu0_machine::Machine;

use crate::effects::{Gate, Record};
use crate::pair::Pair;
use crate::source::Source;
pub use agenda::{Activation, Event};
pub use blame::Suspicion;
use evidence::Scene;
use follower::Follower;
use trail::Time;

/// Differences that lie this near to the first may be sides of the same one.
const TOGETHER: Time = 64;
/// How far the search goes, which leaves room to count a little further.
const LATEST: Time = Time::MAX - (1 << 16);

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
    /// Runs both up to their first difference, and looks back from there.
    pub fn search(&self) -> Option<Clues> {
        let Case { pair, record, steps, instructions, .. } = *self;
        let until = instructions.min(LATEST.into()) as Time;
        let work = |source: &mut Source| {
            let (mut machine, mut replay) = (pair.machine(), record.replay());
            let mut follower = Follower::new(pair, (source, &machine), record, (steps, until));
            while machine.ended().is_none()
                && !replay.is_over
                && follower.trail.now < follower.until
            {
                machine.run_observed(&mut Gate(&mut replay), &mut follower, u64::MAX);
            }
            self.examine(&mut follower, &machine)
        };
        pair.source(&pair.reference.module, pair.layout(&pair.addresses)).run(work).ok()
    }

    fn examine(&self, follower: &mut Follower, machine: &Machine) -> Clues {
        let last = self.last_culprits(follower, machine);
        let agenda = &follower.scribe.agenda;
        let due = agenda.get(agenda.cursor).or(agenda.get(agenda.cursor - 1)).cloned();
        close_books(follower, machine);

        let (trail, found) = (&follower.trail, &follower.differences.found);
        let earliest = found.iter().map(|it| it.time).min().unwrap_or(trail.now);
        // On another path, all values are wrong.
        let turn = found.iter().position(|it| it.is_turn).unwrap_or(found.len());
        let later = found[turn..].iter().filter(|it| it.culprits.is_empty());
        let together =
            found[..turn].iter().chain(later).filter(|it| it.time <= earliest + TOGETHER);
        let first = together.min_by_key(|it| (it.culprits.is_empty(), it.time));
        let (time, culprits) = first.map_or((earliest, &last), |it| (it.time, &it.culprits));
        let healthy = follower.differences.last_healthy(time);
        let scene = Scene { trail, machine, time, healthy, culprits };
        Clues {
            difference: first.map(|first| first.text.clone()),
            event: first.map_or(due, |first| first.event.clone()),
            suspects: blame::rank(&scene),
        }
    }

    /// What to blame if no difference has shown before the end.
    fn last_culprits(&self, follower: &mut Follower, machine: &Machine) -> Vec<Time> {
        let trail = &follower.trail;
        if let Some(address) = self.wrong_word {
            return (address..address + 4).map(|it| trail.byte(it).writer).collect();
        }
        let Some(instruction) = machine.instruction_at(machine.pc()) else {
            let result = trail.registers[Reg::V0.index()].writer;
            return vec![trail.now, trail.now.saturating_sub(1), result];
        };
        follower.record_stop(machine, instruction);
        vec![follower.trail.now]
    }
}

/// Notes what the program has passed over. What is only about to be due counts too, as a gap but
/// not as a difference.
fn close_books(follower: &mut Follower, machine: &Machine) {
    const ABOUT_DUE: u64 = 8;
    let cursor = follower.scribe.agenda.cursor;
    follower.retire(machine, cursor);
    let found = follower.differences.found.len();
    follower.retire(machine, cursor + ABOUT_DUE);
    follower.differences.found.truncate(found);
    follower.close_gap(follower.trail.now);
}
