//! One function after each pass that changed it: its text, its graphs and its dataflow sets.
//!
//! One step is much like the last, so texts are stored once and named by position.

use std::collections::BTreeSet;

use cpu0_ir::{Block, Function, Symbols};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::difference::{Difference, Line};
use super::line_key;
use crate::print::dataflow::{Detail, Ends, Sets};
use crate::subject::Subject;
use crate::{Point, Topic};

/// A problem whose sets have more members than this at one step is left out of that step.
const MOST_MEMBERS: usize = 30_000;
/// Solving takes time up to the square of a function's size, so it is not tried beyond this one.
const MOST_INSTRUCTIONS: usize = 3000;
const PROBLEMS: [Topic; 3] =
    [Topic::Liveness, Topic::AvailableExpressions, Topic::ReachingDefinitions];

/// A position in [`History::texts`].
pub(super) type Text = usize;

#[derive(Default, Serialize)]
pub(super) struct History {
    steps: Vec<Step>,
    texts: IndexSet<String, FxBuildHasher>,
    /// The pass that deleted the function.
    deleted_by: Option<String>,
    #[serde(skip)]
    latest: Vec<Line>,
    /// The files and lines that the function had at first, and all that it ever had.
    pub own_lines: BTreeSet<(u16, u32)>,
    #[serde(skip)]
    pub all_lines: BTreeSet<(u16, u32)>,
}

#[derive(Serialize)]
struct Step {
    pass: String,
    summary: String,
    lines: Vec<Text>,
    /// The key of each line's source line.
    keys: Vec<Text>,
    #[serde(flatten)]
    difference: Difference,
    blocks: Vec<BlockFacts>,
    problems: Vec<Option<Solved>>,
}

/// Other blocks go by their positions.
#[derive(Serialize)]
struct BlockFacts {
    name: Text,
    /// The position of its label among the lines.
    line: usize,
    dominator: Option<usize>,
    successors: Vec<(usize, &'static str)>,
}

#[derive(Serialize)]
struct Solved {
    direction: &'static str,
    meet: &'static str,
    domain: Vec<Text>,
    /// The sets at the entry and the exit of each block.
    sets: Vec<[Text; 2]>,
    /// The same after each sweep of the solver, unless that is too much.
    sweeps: Vec<Vec<[Text; 2]>>,
}

impl History {
    /// Adds a step, if the function reads differently than it did.
    pub fn record(&mut self, point: &Point, summary: &str, symbols: &Symbols, function: &Function) {
        let subject = Subject::new(symbols, function);
        let text = subject.printer.function();
        let lines = Vec::from_iter(text.lines().map(|line| self.text(line.to_owned())));
        if self.steps.last().is_some_and(|step| step.lines == lines) {
            return;
        }
        let present = Line::all(&subject, &lines);
        let past = if self.steps.is_empty() { &present } else { &self.latest };
        let difference = Difference::new(past, &present);
        let locations = Vec::from_iter(present.iter().map(|line| line.location));
        let labels = Vec::from_iter(present.iter().positions(Line::is_label));
        self.latest = present;
        self.all_lines
            .extend(locations.iter().filter(|it| it.line != 0).map(|it| (it.file, it.line)));
        if self.steps.is_empty() {
            self.own_lines = self.all_lines.clone();
        }
        let keys = locations.into_iter().map(|location| self.text(line_key(location))).collect();
        let blocks =
            subject.blocks().zip(labels).map(|(block, line)| self.facts(&subject, block, line));
        let blocks = Vec::from_iter(blocks);
        let problems = PROBLEMS.iter().map(|&topic| self.solve(topic, &subject)).collect();
        let (pass, summary) = (point.to_string(), summary.to_owned());
        let step = Step { pass, summary, lines, keys, difference, blocks, problems };
        self.steps.push(step);
    }

    /// Notes that the module no longer holds the function.
    pub fn end(&mut self, point: &Point) {
        self.deleted_by.get_or_insert_with(|| point.to_string());
    }

    fn text(&mut self, text: String) -> Text {
        self.texts.insert_full(text).0
    }

    fn facts(&mut self, subject: &Subject, block: Block, line: usize) -> BlockFacts {
        let cfg = &subject.cfg;
        let edge = |&to: &Block| (cfg.position(to), subject.edge_kind(block, to));
        BlockFacts {
            name: self.text(subject.label(block)),
            line,
            dominator: subject.dominators.parent(block).map(|parent| cfg.position(parent)),
            successors: cfg.successors(block).iter().map(edge).collect(),
        }
    }

    fn solve(&mut self, topic: Topic, subject: &Subject) -> Option<Solved> {
        if subject.function.instruction_count() > MOST_INSTRUCTIONS {
            return None;
        }
        let attempt = |iterations| {
            let (detail, mut budget) = (Detail { iterations, instructions: false }, MOST_MEMBERS);
            Sets::new(topic, subject, detail, &mut budget)
        };
        let Sets { domain, blocks, iterations, direction, meet } =
            attempt(true).or_else(|| attempt(false))?;
        // The names of live values explain themselves.
        let domain = domain.iter().filter(|_| topic != Topic::Liveness);
        let domain = domain.map(|it| self.text(format!("{}: {}", it.name, it.meaning))).collect();
        let mut spell =
            |ends: &Ends| [&ends.entry, &ends.exit].map(|set| self.text(set.to_string()));
        let sets = blocks.iter().map(|block| spell(&block.ends)).collect();
        let sweeps =
            iterations.iter().map(|sweep| sweep.iter().map(&mut spell).collect()).collect();
        Some(Solved { direction, meet, domain, sets, sweeps })
    }
}
