//! The views of register allocation, from the allocator's own report.

use std::rc::Rc;

use cpu0_codegen::Listing;
use cpu0_regalloc::{Decision, IntervalReport, Location, Segment};
use itertools::Itertools;
use serde::Serialize;

use super::View;
use super::text::{headed, list, row};
use crate::spills::{Origins, Spill};

/// The slot indexes that one instruction owns.
pub(crate) const POINTS: u32 = 4;
const MOST_VARIABLES: usize = 8;

#[derive(Serialize)]
pub(crate) struct Intervals {
    pub code: Vec<CodeLine>,
    pub intervals: Vec<Interval>,
}

/// A label or an instruction of the machine IR, as the allocator got it.
#[derive(Serialize)]
pub(crate) struct CodeLine {
    /// The first slot index of an instruction. A label has none.
    pub index: Option<u32>,
    pub text: String,
}

#[derive(Serialize)]
pub(crate) struct Interval {
    pub id: usize,
    /// The virtual registers that were coalesced into it; a piece has its parent's.
    variables: Rc<[String]>,
    /// The variables of the source that those hold, and the lines that set or read them.
    names: Rc<[String]>,
    lines: Rc<[u32]>,
    pub parent: Option<u32>,
    pub segments: Vec<Segment>,
    spill_cost: f32,
    weight: Option<f32>,
    pub location: Option<String>,
}

impl Interval {
    fn all(listing: &Listing, origins: &Origins) -> Vec<Interval> {
        let mut intervals: Vec<Interval> = Vec::new();
        for (id, report) in listing.allocation.intervals.iter().enumerate() {
            let &IntervalReport { parent, spill_cost, weight, location, .. } = report;
            let variables = match parent {
                Some(parent) => intervals[parent.0 as usize].variables.clone(),
                None => report.variables.iter().map(|each| format!("v{}", each.0)).collect(),
            };
            let (names, lines) = match parent.map(|parent| &intervals[parent.0 as usize]) {
                Some(parent) => (parent.names.clone(), parent.lines.clone()),
                None => (origins.of(id).names[..].into(), origins.lines(id).into()),
            };
            let location = location.map(|location| match location {
                Location::Register(register) => register.to_string(),
                Location::Slot(slot) => format!("spill{}", slot.0),
                Location::Constant(_) => "recomputed".to_owned(),
            });
            let (parent, segments) = (parent.map(|parent| parent.0), report.segments.clone());
            let interval = Interval {
                id,
                variables,
                names,
                lines,
                parent,
                segments,
                spill_cost,
                weight,
                location,
            };
            intervals.push(interval);
        }
        // Selection makes virtual registers that no instruction names in the end.
        intervals.retain(|interval| !interval.segments.is_empty());
        intervals
    }

    /// Its first few variables, for where it is named again and again.
    fn short_name(&self) -> String {
        match self.variables.split_at_checked(MOST_VARIABLES) {
            Some((first, [_, ..])) => first.join(" ") + " …",
            _ => self.variables.join(" "),
        }
    }

    /// Its first few variables of the source, to go before its virtual registers.
    fn prefix(&self) -> String {
        let names = self.names.iter().take(MOST_VARIABLES).map(|name| name.escape_debug());
        if self.names.is_empty() { String::new() } else { format!("{}: ", names.format("/")) }
    }

    fn title(&self) -> String {
        match self.parent {
            Some(_) => self.short_title(),
            None => format!("#{} ({}{})", self.id, self.prefix(), self.variables.join(" ")),
        }
    }

    pub fn short_title(&self) -> String {
        let origin = self.parent.map(|parent| format!(", a piece of #{parent}"));
        format!(
            "#{} ({}{}{})",
            self.id,
            self.prefix(),
            self.short_name(),
            origin.unwrap_or_default()
        )
    }

    pub fn weight(&self) -> String {
        self.weight.map_or("infinite".to_owned(), |weight| format!("{weight:.2}"))
    }
}

impl Intervals {
    pub fn new(listing: &Listing) -> Self {
        let mut indexes = (0..).step_by(POINTS as usize);
        let code = listing.selected.iter().map(|line| CodeLine {
            index: line.text.starts_with(' ').then(|| indexes.next()).flatten(),
            text: line.text.clone(),
        });
        Intervals {
            code: code.collect(),
            intervals: Interval::all(listing, &Origins::new(listing)),
        }
    }
}

impl View for Intervals {
    fn text(&self) -> String {
        let code = self.code.iter().map(|line| {
            row![line.index.map(|index| format!("{index:5}")).unwrap_or_default(), line.text]
        });
        let intervals = self.intervals.iter().map(|each| {
            let segments = each.segments.iter().map(|it| format!("[{}, {})", it.start, it.end));
            let (cost, place) = (format!("{:.2}", each.spill_cost), list(each.location.as_slice()));
            row![each.title(), cost, each.weight(), place, segments.format(" ")]
        });
        let headings = ["interval", "spill cost", "weight", "place", "segments"];
        headed(&["index", "machine IR"], code, "")
            + "\n"
            + &headed(&headings, intervals, "No value needs a register.")
    }
}

#[derive(Serialize)]
pub(super) struct Decisions {
    decisions: Vec<Described>,
    spills: Vec<Spill>,
    intervals: Vec<Interval>,
}

#[derive(Serialize)]
struct Described {
    #[serde(flatten)]
    decision: Decision,
    text: String,
}

impl Decisions {
    pub fn new(listing: &Listing) -> Self {
        let origins = Origins::new(listing);
        let describe =
            |it: &Decision| Described { decision: it.clone(), text: origins.describe(it) };
        let decisions = listing.allocation.decisions.iter().map(describe).collect();
        Decisions {
            decisions,
            spills: origins.spills(),
            intervals: Interval::all(listing, &origins),
        }
    }
}

impl View for Decisions {
    fn text(&self) -> String {
        let rows = self.decisions.iter().map(|Described { decision, text }| {
            let id = decision.interval.0 as usize;
            let position = self.intervals.binary_search_by_key(&id, |interval| interval.id);
            let interval = position.map(|it| &self.intervals[it]);
            row![interval.map(|it| it.prefix() + &it.short_name()).unwrap_or_default(), text]
        });
        let spills = self.spills.iter();
        let spills = spills.map(|it| format!("  Spilled: {}; {}.\n", it.subject(), it.cause));
        let gap = if self.spills.is_empty() { "" } else { "\n" };
        headed(&["value", "decision"], rows, "No value needs a register.")
            + gap
            + &String::from_iter(spills)
    }
}
