//! The geometry of the report's three drawings: the timeline, the flame graph and the pipeline.
//! Lengths are percentages.

use std::cmp::Reverse;

use cpu0_image::disassemble;
use cpu0_timing::{PipelineModel, diagram};
use serde::Serialize;

use super::recorder::{Sample, Window};
use crate::{Profile, percent};

/// A box of the flame graph that would be narrower than this is left out.
const NARROWEST: f64 = 0.15;

#[derive(Serialize)]
pub struct Timeline {
    /// The cycles per instruction at the top of the chart.
    ceiling: u64,
    bars: Vec<Bar>,
}

#[derive(Serialize)]
struct Bar {
    first_cycle: u64,
    last_cycle: u64,
    cpi: f64,
    /// From the bottom up: a cause, and its height.
    parts: Vec<(&'static str, f64)>,
}

pub fn timeline(samples: &[Sample]) -> Timeline {
    let starts = std::iter::once(Sample::default()).chain(samples.iter().copied());
    let spans: Vec<_> = starts.zip(samples).collect();
    let cpi = |(start, end): &(Sample, &Sample)| {
        1.0 + end.stalls.since(&start.stalls).total() as f64
            / (end.instructions - start.instructions) as f64
    };
    let ceiling = spans.iter().map(cpi).fold(1.0, f64::max).ceil() as u64;
    let bars = spans.iter().map(|span @ (start, end)| {
        let instructions = end.instructions - start.instructions;
        let stalls = end.stalls.since(&start.stalls).iter().filter(|&(_, cycles)| cycles > 0);
        let parts = [("issuing", instructions)]
            .into_iter()
            .chain(stalls.map(|(cause, n)| (cause.name(), n)));
        let parts =
            parts.map(|(cause, cycles)| (cause, percent(cycles, instructions * ceiling))).collect();
        Bar { first_cycle: start.cycles + 1, last_cycle: end.cycles, cpi: cpi(span), parts }
    });
    Timeline { ceiling, bars: bars.collect() }
}

#[derive(Serialize)]
pub struct Flame {
    name: String,
    address: u32,
    depth: u32,
    left: f64,
    width: f64,
    cycles: u64,
}

/// The boxes, each before its callees.
pub fn flames(profile: &Profile) -> Vec<Flame> {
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
        flames.push(Flame { name: profile.name(address), address, depth, left, width, cycles });
        children[index].sort_by_key(|&child| Reverse(totals[child]));
        let mut end = start + cycles - chain.self_cycles;
        for &child in children[index].iter().rev() {
            end -= totals[child];
            pending.push((child, end));
        }
    }
    flames
}

#[derive(Serialize)]
pub struct Diagram {
    place: String,
    /// The first cycle of each column, and how many it stands for.
    columns: Vec<(u64, u64)>,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    pc: u32,
    text: String,
    cells: Vec<&'static str>,
    notes: String,
}

/// Draws the window whose instructions cost the whole run most.
pub fn diagram(windows: &[Window], profile: &Profile, model: PipelineModel) -> Option<Diagram> {
    let cycles_at = |pc| {
        let index = profile.instructions.binary_search_by_key(&pc, |instruction| instruction.pc);
        index.map_or(0, |index| profile.instructions[index].cost.cycles)
    };
    let weight =
        |window: &&Window| window.shown().iter().map(|work| cycles_at(work.address)).sum::<u64>();
    let passages = windows.iter().max_by_key(weight)?.passages(model);
    let columns = diagram::columns(&passages);
    let rows = passages.iter().map(|passage| Row {
        pc: passage.work.address,
        text: disassemble(passage.work.instruction, passage.work.address, &profile.image.symbols),
        cells: columns.iter().map(|&column| diagram::cell(passage, column)).collect(),
        notes: diagram::notes(passage),
    });
    Some(Diagram {
        place: profile.name(passages.first()?.work.address),
        rows: rows.collect(),
        columns: columns.iter().map(|column| (column.first, column.cycles)).collect(),
    })
}
