//! The live intervals of one function, as bars beside its machine IR.
//!
//! A value and all the pieces that were cut from it stand in one lane. Values that follow each other
//! share a lane, so the chart is about as wide as the register pressure is high.

use cpu0_codegen::Listing;
use cpu0_regalloc::Location;
use itertools::Itertools;
use minijinja::{Value, context};

use super::line_key;
use crate::print::registers::{Intervals, POINTS};
use crate::spills::Origins;

/// What the template's macro `intervals` shows: the rows of `code`, the number of `lanes`, the `bars`,
/// the `spills` and `decisions`, each with the whole value that it concerns, and the `values`.
///
/// A bar is one segment of a whole `value`, and its `top` and `height` are in rows. Its `kind` is
/// `register`, or for what lies between the pieces `spilled`, `recomputed` or `split`.
pub(super) fn chart(listing: &Listing) -> Value {
    let Intervals { code, intervals } = Intervals::new(listing);
    let reports = &listing.allocation.intervals;
    let origins = Origins::new(listing);
    let wholes = &origins.wholes;
    let (lane_of, lanes) = assign_lanes(listing);
    let rows = Vec::from_iter((0..code.len()).filter(|&row| code[row].index.is_some()));
    let height_of = |point: u32| {
        rows[(point / POINTS) as usize] as f32 + (point % POINTS) as f32 / POINTS as f32
    };

    let mut bars = Vec::new();
    for interval in &intervals {
        let (kind, register) = match reports[interval.id].location {
            Some(Location::Register(register)) => ("register", register.number()),
            _ if interval.parent.is_some() => continue,
            Some(Location::Slot(_)) => ("spilled", 0),
            Some(Location::Constant(_)) => ("recomputed", 0),
            None => ("split", 0),
        };
        let place = interval.location.clone().unwrap_or_else(|| kind.to_owned());
        let title = format!("{}: {place}, weight {}", interval.short_title(), interval.weight());
        let value = wholes[interval.id];
        for segment in &interval.segments {
            let top = height_of(segment.start);
            let height = height_of(segment.end - 1) + 1.0 / POINTS as f32 - top;
            let is_labelled = kind == "register" && height > 0.5;
            let label = if is_labelled { place.as_str() } else { "" };
            let lane = lane_of[value];
            bars.push(context! { value, lane, top, height, kind, register, label, title });
        }
    }
    let code = code.iter().zip(&listing.selected).map(|(line, source)| {
        context! { index => line.index, text => line.text, key => line_key(source.location) }
    });
    let decisions = listing.allocation.decisions.iter();
    let decisions = Vec::from_iter(decisions.map(|decision| {
        let value = wholes[decision.interval.0 as usize];
        (value, origins.name(value), origins.describe(decision))
    }));
    let spills = origins.spills().into_iter().map(|it| (it.interval, it.subject(), it.cause));
    let values = intervals.iter().filter(|it| it.parent.is_none()).map(|interval| {
        let (id, origin) = (interval.id, origins.of(interval.id));
        let keys = origin.places.iter().copied().map(line_key).join(" ");
        let (lane, top) = (lane_of[id], height_of(interval.segments[0].start));
        context! { id, keys, lane, top, name => origin.names.first() }
    });
    let (spills, values) = (Vec::from_iter(spills), Vec::from_iter(values));
    context! { code => Vec::from_iter(code), lanes, bars, decisions, spills, values }
}

/// The lane of each whole value, by first fit, and the number of lanes.
fn assign_lanes(listing: &Listing) -> (Vec<usize>, usize) {
    let reports = &listing.allocation.intervals;
    let wholes = reports.iter().enumerate().filter(|(_, report)| report.parent.is_none());
    let extents = wholes
        .filter_map(|(id, it)| Some((it.segments.first()?.start, it.segments.last()?.end, id)));
    let (mut lane_of, mut ends) = (vec![0; reports.len()], Vec::new());
    for (start, end, id) in extents.sorted_unstable() {
        let lane = ends.iter().position(|&taken_until| taken_until < start).unwrap_or(ends.len());
        ends.resize(ends.len().max(lane + 1), 0);
        (ends[lane], lane_of[id]) = (end, lane);
    }
    (lane_of, ends.len())
}
