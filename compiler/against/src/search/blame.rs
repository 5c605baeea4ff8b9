//! Ranks the instructions that may have caused a difference.
//!
//! Each clue multiplies the odds that a run is the first wrong one, so their logarithms add up: a
//! log-linear model. An instruction's odds are the sum over its runs, and a function's the sum over its
//! instructions.
//!
//! The weights are those under which some hundreds of mutants' changed lines were likeliest, rounded.
//! They only order the suspects. `benches/against.rs` measures how well, on other mutants.

use std::collections::BTreeMap;

use cpu0_isa::{Class, Op};
use itertools::Itertools;

use super::evidence::{Evidence, NEIGHBOURS, Scene};
use super::oddities;
use super::trail::{Run, Standing, Time};

const MOST_SUSPECTS: usize = 10;

/// A weight, and how far the clue holds for a run.
type Clue = (f32, fn(&Evidence, Run) -> f32);

const CLUES: &[Clue] = &[
    // What has often run is seldom at fault, unless it may be wrong for only some values.
    (0.3, |_, run| flag(run.node.like_runs == 0)),
    (-1.3, |_, run| age(run)),
    (1.0, |_, run| flag(has_twin(run)) * age(run)),
    // How its result stands to the source.
    (-1.6, |_, run| flag(run.node.standing == Standing::Matched)),
    (1.0, |_, run| flag(run.node.standing == Standing::Known)),
    (2.2, |_, run| flag(run.node.standing == Standing::Novel)),
    (-0.5, |_, run| flag(run.node.origin != 0) * f32::from(run.node.depth).ln_1p()),
    // Its part in the slices. The last link of a chain mostly just delivers the wrong value.
    (0.5, |it, run| flag(it.share(run) > 0.1)),
    (1.3, |it, run| it.value.share(run)),
    (0.7, |it, run| it.path.share(run)),
    (1.8, |it, run| it.roots.share(run)),
    (0.8, |it, run| it.doubts.share(run)),
    (-0.9, |it, run| flag(it.scene.culprits.contains(&run.time))),
    // Where and when it ran. For a run in the slices, the time matters less.
    (2.1, |it, run| flag(it.function == Some(run.site.function))),
    (-0.2, |it, run| it.distance(run, it.scene.time).min(it.distance(run, it.scene.healthy))),
    (-0.6, |it, run| {
        it.distance(run, it.root) * (1.0 - it.roots.share(run).max(it.path.share(run)))
    }),
    // The program passes over a part of the source there.
    (1.8, |it, run| largest_gap(run, it.before(run))),
    (1.7, gap_after),
    (1.5, |it, run| flag(run.site.class == Class::Branch) * gap_after(it, run)),
    // Doubt sets in with it.
    (-3.6, |it, run| share_of_doubt(it.before(run))),
    (1.1, |it, run| share_of_doubt(it.after(run))),
    // The flow of values is broken there, by a wrong register or a missing line.
    (5.2, |it, run| flag(it.is_dead(run))),
    (2.6, after_dead),
    (3.5, |it, run| after_dead(it, run) * gap_after(it, run)),
    (9.4, |it, run| flag(oddities::is_idle(it.scene.machine, run.site))),
    // Or by a wrong offset. Otherwise an access to the frame is only a spill.
    (3.0, |it, run| flag(it.is_unread_spill(run))),
    (3.9, |it, run| it.as_near_miss(run)),
    (2.2, |it, run| flag(run.site.uses_frame()) * it.value.share(run)),
    (-1.2, |_, run| flag(run.site.uses_frame())),
    // Some sorts of instruction are easier to get wrong.
    (0.5, |_, run| flag(has_twin(run))),
    (0.6, |_, run| flag(run.site.class == Class::Branch)),
    (0.7, |_, run| flag(run.site.class == Class::Load)),
];

#[derive(Clone, Copy)]
pub struct Suspicion {
    pub pc: u32,
    /// Its most suspicious run.
    pub time: Time,
    function: u32,
    odds: f64,
}

/// The likeliest first, but for the very first, which is the likeliest of the likeliest function.
pub fn rank(scene: &Scene) -> Vec<Suspicion> {
    let evidence = Evidence::gather(scene);
    let runs = evidence.candidates().into_iter().map(|run| weigh(&evidence, run));
    let (mut sites, mut functions) = (BTreeMap::new(), BTreeMap::<u32, f64>::new());
    for run in by_odds(runs) {
        sites.entry(run.pc).or_insert(Suspicion { odds: 0.0, ..run }).odds += run.odds;
        *functions.entry(run.function).or_default() += run.odds;
    }
    let function = functions.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0);
    let mut suspects = by_odds(sites.into_values());
    if let Some(first) = suspects.iter().position(|it| Some(it.function) == function) {
        suspects[..=first].rotate_right(1);
    }
    suspects.truncate(MOST_SUSPECTS);
    suspects
}

fn weigh(evidence: &Evidence, run: Run) -> Suspicion {
    let score: f32 = CLUES.iter().map(|(weight, clue)| weight * clue(evidence, run)).sum();
    let odds = f64::from(score).exp();
    Suspicion { pc: run.site.pc, time: run.time, function: run.site.function, odds }
}

fn by_odds(all: impl Iterator<Item = Suspicion>) -> Vec<Suspicion> {
    all.sorted_by(|a, b| b.odds.total_cmp(&a.odds)).collect()
}

fn flag(holds: bool) -> f32 {
    u8::from(holds).into()
}

fn age(run: Run) -> f32 {
    f32::from(run.node.runs).ln_1p()
}

/// Whether it has a near twin: the other signedness, sense or order of operands.
fn has_twin(run: Run) -> bool {
    use Op::*;
    let extensions = [Lb, Lbu, Lh, Lhu, Andi, Sra, Shr];
    let ordered = [Subu, Slt, Sltu, Cmp, Cmpu, Div, Divu, Shlv, Shrv, Srav, Movz, Movn];
    extensions.iter().chain(&ordered).contains(&run.site.instruction.op)
}

/// 1 for the next run, and then less and less.
fn nearness(first: Time, second: Time) -> f32 {
    3.0 / (2 + first.abs_diff(second).max(1)) as f32
}

fn after_dead(evidence: &Evidence, run: Run) -> f32 {
    let latest = evidence.before(run).filter(|&other| evidence.is_dead(other)).last();
    latest.map_or(0.0, |dead| nearness(run.time, dead.time))
}

fn largest_gap<'a>(run: Run, others: impl Iterator<Item = Run<'a>>) -> f32 {
    let gap = |other: Run| other.node.gap.min(2.0).sqrt() * nearness(run.time, other.time + 1);
    others.map(gap).fold(0.0, f32::max)
}

fn gap_after(evidence: &Evidence, run: Run) -> f32 {
    largest_gap(run, evidence.scene.trail.during(run.time..=run.time + NEIGHBOURS))
}

fn share_of_doubt<'a>(runs: impl Iterator<Item = Run<'a>>) -> f32 {
    runs.filter(Run::is_doubtful).count() as f32 / NEIGHBOURS as f32
}
