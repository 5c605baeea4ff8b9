//! Tells an allocation in the terms of the source: which variable each interval is, on which lines
//! it is used, and for one that was spilled, what had the registers instead.

use std::cmp::Reverse;

use cpu0_codegen::Listing;
use cpu0_ir::debug::STAND_IN;
use cpu0_regalloc::{Action, Decision, Location};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::print::registers::POINTS;

/// Of the names of a value, the lines of a spill, and the values that evicted it.
const MOST_LISTED: usize = 6;
/// How many instructions of a spilled value's life are searched for the most crowded one.
const LONGEST_SEARCH: usize = 2000;

/// A whole value: an interval with all the pieces that were cut from it.
#[derive(Clone, Default)]
pub(crate) struct Origin {
    /// The variables of the source that were coalesced into it.
    pub names: Vec<String>,
    /// The lines that set or read it, as they come in the code. None has a column.
    pub places: Vec<cpu0_ir::Location>,
}

#[derive(Serialize)]
pub(crate) struct Spill {
    pub interval: usize,
    pub name: String,
    pub lines: Vec<u32>,
    /// What took its register, as a clause.
    pub cause: String,
}

pub(crate) struct Origins<'a> {
    listing: &'a Listing,
    /// For each interval, the whole value that it is, or is a piece of.
    pub wholes: Vec<usize>,
    origins: Vec<Origin>,
}

/// One instruction, and the whole value in each register that is taken when it starts.
struct Moment {
    line: u32,
    is_call: bool,
    holders: Vec<(String, usize)>,
}

impl<'a> Origins<'a> {
    pub fn new(listing: &'a Listing) -> Self {
        let reports = &listing.allocation.intervals;
        let (mut wholes, mut owners) = (Vec::new(), FxHashMap::default());
        for (id, report) in reports.iter().enumerate() {
            wholes.push(report.parent.map_or(id, |parent| wholes[parent.0 as usize]));
            owners.extend(report.variables.iter().map(|variable| (variable.0, id)));
        }
        let mut origins = vec![Origin::default(); reports.len()];
        for (variable, name) in &listing.names {
            let name = name.strip_prefix(STAND_IN).unwrap_or(name);
            if let Some(&id) = owners.get(variable).filter(|_| !name.is_empty()) {
                origins[id].names.push(name.to_owned());
            }
        }
        for line in listing.selected.iter().filter(|line| line.location.line != 0) {
            for &id in line.mentions.iter().filter_map(|variable| owners.get(variable)) {
                origins[id].places.push(cpu0_ir::Location { column: 0, ..line.location });
            }
        }
        for Origin { names, places } in &mut origins {
            *names = names.drain(..).unique().collect();
            *places = places.drain(..).unique().collect();
        }
        Origins { listing, wholes, origins }
    }

    pub fn of(&self, interval: usize) -> &Origin {
        &self.origins[self.wholes[interval]]
    }

    pub fn lines(&self, interval: usize) -> Vec<u32> {
        self.of(interval).places.iter().map(|place| place.line).sorted().dedup().collect()
    }

    /// Its variables, or else where it is computed.
    pub fn name(&self, interval: usize) -> String {
        let Origin { names, places } = self.of(interval);
        match (&names[..], places.first()) {
            ([], None) => "a temporary".to_owned(),
            ([], Some(place)) => format!("a temporary of line {}", place.line),
            _ => some(names.iter().map(|name| name.escape_debug()), "/"),
        }
    }

    /// The decision's sentence, with the name of the value that takes a register away.
    pub fn describe(&self, decision: &Decision) -> String {
        let text = decision.to_string();
        let Action::Evict { by, .. } = decision.action else { return text };
        text.replacen(':', &format!(" ({}):", self.name(by.0 as usize)), 1)
    }

    /// The values that spend some of their life in a spill slot, the costliest first.
    pub fn spills(&self) -> Vec<Spill> {
        let (reports, moments) = (&self.listing.allocation.intervals, self.moments());
        let evictions = self.listing.allocation.decisions.iter().filter_map(|decision| {
            let Action::Evict { register, by } = decision.action else { return None };
            let (loser, winner) = (decision.interval.0 as usize, by.0 as usize);
            let (loser, winner) = (self.wholes[loser], self.wholes[winner]);
            (loser != winner)
                .then(|| (loser, format!("{register} to {} (#{winner})", self.name(winner))))
        });
        let evictions = evictions.into_group_map();
        let spilled = reports.iter().positions(|report| {
            report.parent.is_none() && matches!(report.location, Some(Location::Slot(_)))
        });
        let spilled =
            spilled.sorted_by(|&a, &b| reports[b].spill_cost.total_cmp(&reports[a].spill_cost));
        let spill = |interval| {
            let cause = match evictions.get(&interval) {
                Some(losses) => format!("it lost {}", some(losses.iter().unique(), ", then ")),
                None => self.crowd(interval, &moments),
            };
            Spill { interval, name: self.name(interval), lines: self.lines(interval), cause }
        };
        spilled.map(spill).collect()
    }

    fn moments(&self) -> Vec<Moment> {
        let code = self.listing.selected.iter().filter(|line| line.text.starts_with(' '));
        let mut moments = Vec::from_iter(code.map(|line| Moment {
            line: line.location.line,
            is_call: line.text.starts_with("  call "),
            holders: Vec::new(),
        }));
        for (report, &whole) in self.listing.allocation.intervals.iter().zip(&self.wholes) {
            let Some(Location::Register(register)) = report.location else { continue };
            for segment in &report.segments {
                for at in crossed(segment) {
                    moments[at].holders.push((register.to_string(), whole));
                }
            }
        }
        moments
    }

    /// For a value that nothing evicted: who holds the registers where it has none. A call is the
    /// tightest place, since few registers outlast it; elsewhere it is where most are taken.
    fn crowd(&self, interval: usize, moments: &[Moment]) -> String {
        let segments = &self.listing.allocation.intervals[interval].segments;
        let life = segments.iter().flat_map(|it| &moments[crossed(it)]).take(LONGEST_SEARCH);
        let absent = life.filter(|moment| moment.holders.iter().all(|held| held.1 != interval));
        let Some(moment) = absent.min_by_key(|it| Reverse((it.is_call, it.holders.len()))) else {
            return "no register was free for its whole life".to_owned();
        };
        let place =
            if moment.line == 0 { "there".into() } else { format!("at line {}", moment.line) };
        let held = moment.holders.iter().sorted();
        let held =
            held.map(|(register, by)| format!("{register} holds {} (#{by})", self.name(*by)));
        match (moment.is_call, &*held.format(", ").to_string()) {
            (true, "") => format!("it outlives a call, which {place} overwrites the registers"),
            (true, held) => format!("it outlives a call, which few registers do: {place} {held}"),
            (false, "") => "the allocator gave it no register".to_owned(),
            (false, held) => format!("others came first: {place} {held}"),
        }
    }
}

/// The instructions at whose moment of clobbering a segment is live: it outlasts their operands.
fn crossed(segment: &cpu0_regalloc::Segment) -> std::ops::Range<usize> {
    let first_after = |point: u32| ((point + 1) / POINTS) as usize;
    first_after(segment.start)..first_after(segment.end)
}

impl Spill {
    /// As in `total (#4), used on lines 3, 5`.
    pub fn subject(&self) -> String {
        let plural = if self.lines.len() == 1 { "" } else { "s" };
        let used = format!(", used on line{plural} {}", some(self.lines.iter(), ", "));
        let used = if self.lines.is_empty() { "" } else { &used };
        format!("{} (#{}){used}", self.name, self.interval)
    }
}

/// The first few items.
fn some(mut items: impl Iterator<Item: std::fmt::Display>, separator: &str) -> String {
    let first = items.by_ref().take(MOST_LISTED).join(separator);
    if items.next().is_some() { first + " …" } else { first }
}
