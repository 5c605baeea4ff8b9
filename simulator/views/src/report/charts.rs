//! The geometry of the report's three drawings: the timeline, the flame graph and the pipeline.
//! Lengths are percentages.

use std::cmp::Reverse;

use cpu0_machine::{Machine, Stop};
use cpu0_timing::Stalls;
use itertools::Itertools;
use minijinja::{Value, context};

use super::findings::is_own;
use super::recorder::{Recorder, Sample, Window};
use crate::profile::Cost;
use crate::{Diagram, Profile, percent};

/// A box of the flame graph that would be narrower than this is left out.
const NARROWEST: f64 = 0.15;

/// The `ceiling` is the cycles per instruction at the top of the chart. The `parts` of a bar are
/// causes with their heights, from the bottom up.
pub fn timeline(samples: &[Sample]) -> Value {
    let starts = std::iter::once(Sample::default()).chain(samples.iter().copied());
    let spans: Vec<_> = starts.zip(samples).collect();
    let cpi = |(start, end): &(Sample, &Sample)| {
        1.0 + end.stalls.since(&start.stalls).total() as f64
            / (end.instructions - start.instructions) as f64
    };
    let ceiling = spans.iter().map(cpi).fold(1.0, f64::max).ceil() as u64;
    let bars = spans.iter().map(|span @ (start, end)| {
        let instructions = end.instructions - start.instructions;
        let height = |cycles| percent(cycles, instructions * ceiling);
        let stalls = end.stalls.since(&start.stalls).iter().filter(|&(_, cycles)| cycles > 0);
        let mut parts = vec![("issuing", height(instructions))];
        parts.extend(stalls.map(|(cause, cycles)| (cause.name(), height(cycles))));
        let (first_cycle, last_cycle) = (start.cycles + 1, end.cycles);
        context! { first_cycle, last_cycle, cpi => cpi(span), parts }
    });
    context! { ceiling, bars => bars.collect_vec() }
}

/// The boxes, each before its callees.
pub fn flames(profile: &Profile) -> Vec<Value> {
    let chains = &profile.chains;
    let mut totals: Vec<u64> = chains.iter().map(|chain| chain.self_cycles).collect();
    let mut children = vec![Vec::new(); chains.len()];
    for (index, chain) in chains.iter().enumerate().rev() {
        if let Some(parent) = chain.parent {
            totals[parent] += totals[index];
            children[parent].push(index);
        }
    }
    let mut flames = Vec::new();
    let mut pending = vec![(0, 0)];
    while let Some((index, start)) = pending.pop() {
        let (chain, cycles) = (chains[index], totals[index]);
        let (left, width) = (percent(start, profile.cycles), percent(cycles, profile.cycles));
        if width < NARROWEST {
            continue;
        }
        let (address, depth) = (chain.function, chain.depth);
        flames
            .push(context! { name => profile.name(address), address, depth, left, width, cycles });
        children[index].sort_by_key(|&child| Reverse(totals[child]));
        let mut end = start + cycles - chain.self_cycles;
        for &child in children[index].iter().rev() {
            end -= totals[child];
            pending.push((child, end));
        }
    }
    flames
}

/// The diagram, and the `reason` for its place in the run.
pub fn diagram(recorder: &Recorder, profile: &Profile, machine: &Machine) -> Option<Value> {
    let latest = recorder.latest(machine);
    let (window, reason) = match (recorder.options.cycle, machine.ended()) {
        (Some(_), _) => (recorder.windows.last()?, "As asked"),
        (None, Some(Stop::Fault)) => (&latest, "The last instructions before the fault"),
        (None, _) => match worst_stall(recorder, profile) {
            Some(window) => (window, "Around the program's own instruction that waited longest"),
            None => (costliest(&recorder.windows, profile)?, "A sample of the costliest code"),
        },
    };
    let passages = window.passages(machine.config().model.pipeline);
    let place = profile.name(passages.get(passages.len() / 2)?.work.address);
    let Diagram { columns, rows } = Diagram::new(&passages, machine);
    Some(context! { place, reason, rows, columns })
}

/// A stall is passed over if it cost under a hundredth of the cycles of the program's own code.
fn worst_stall<'a>(recorder: &'a Recorder, profile: &Profile) -> Option<&'a Window> {
    let own = || profile.instructions.iter().filter(|it| is_own(it.pc, &profile.image));
    let least = own().map(|it| it.cost.cycles).sum::<u64>().div_ceil(100);
    let windows = own()
        .filter(|it| it.stalls.total() >= least)
        .filter_map(|it| Some((it.stalls.total(), recorder.stalled.get(&it.pc)?.1.as_ref()?)));
    windows.max_by_key(|&(cycles, _)| cycles).map(|(_, window)| window)
}

/// The window whose instructions cost the whole run most. The program's own count first.
fn costliest<'a>(windows: &'a [Window], profile: &Profile) -> Option<&'a Window> {
    let cycles_at = |pc| {
        let index = profile.instructions.binary_search_by_key(&pc, |instruction| instruction.pc);
        index.map_or(0, |index| profile.instructions[index].cost.cycles)
    };
    windows.iter().max_by_key(|window| {
        let addresses = || window.shown().iter().map(|work| work.address);
        let own = addresses().filter(|&address| is_own(address, &profile.image));
        (own.map(cycles_at).sum::<u64>(), addresses().map(cycles_at).sum::<u64>())
    })
}

/// Cycles by cause, for a bar: first those in which an instruction issued.
pub fn parts(cost: &Cost, stalls: &Stalls) -> Vec<(&'static str, u64)> {
    let lost = stalls.iter().filter(|&(_, cycles)| cycles > 0);
    let lost = lost.map(|(cause, cycles)| (cause.name(), cycles));
    std::iter::once(("issuing", cost.instructions)).chain(lost).collect()
}
