//! One function after each pass that changed it: its text, its graphs and its dataflow sets.
//!
//! One step is much like the last, so texts and drawings are stored once and named by position.

use std::collections::BTreeSet;

use cpu0_ir::{Block, Function, Location, Symbols};
use imara_diff::{Algorithm, Diff, Token};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde::{Serialize, Serializer};

use super::drawing::{Drawing, Shape};
use super::line_key;
use crate::print::dataflow::{Detail, Sets};
use crate::subject::Subject;
use crate::{Point, Topic};

/// A problem whose sets have more members than this at one step is left out of that step.
const MOST_MEMBERS: usize = 30_000;
/// Solving takes time up to the square of a function's size, so it is not tried beyond this one.
const MOST_INSTRUCTIONS: usize = 3000;
const PROBLEMS: [Topic; 3] =
    [Topic::Liveness, Topic::AvailableExpressions, Topic::ReachingDefinitions];

/// The sizes of a block's box in the two graphs, in pixels.
const CFG_BOX: [u32; 2] = [220, 76];
const TREE_BOX: [u32; 2] = [120, 24];

/// A position in [`History::texts`].
type Text = usize;

#[derive(Default, Serialize)]
pub(super) struct History {
    steps: Vec<Step>,
    texts: IndexSet<String, FxBuildHasher>,
    /// `None` where a graph is too large to draw.
    #[serde(serialize_with = "items")]
    drawings: Pool<Shape, Option<Drawing>>,
    /// The pass that deleted the function.
    deleted_by: Option<String>,
    /// The files and lines that the function had at first, and all that it ever had.
    #[serde(skip)]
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
    /// The positions of the lines that are new.
    added: Vec<usize>,
    /// The lines that are gone, each with the position before which it stood.
    removed: Vec<(usize, Text)>,
    blocks: Vec<BlockFacts>,
    cfg: usize,
    tree: usize,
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
    domain: Vec<Text>,
    /// The sets at the entry and the exit of each block.
    sets: Vec<[Text; 2]>,
}

/// A list that holds one item for each distinct key.
type Pool<K, V> = IndexMap<K, V, FxBuildHasher>;

/// The keys only serve to find an item again, so the page gets the items alone.
fn items<K, V: Serialize, S: Serializer>(pool: &Pool<K, V>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(pool.values())
}

impl History {
    /// Adds a step, if the function reads differently than it did.
    pub fn record(&mut self, point: &Point, summary: &str, symbols: &Symbols, function: &Function) {
        let subject = Subject::new(symbols, function);
        let text = subject.printer.function();
        let lines = Vec::from_iter(text.lines().map(|line| self.text(line.to_owned())));
        let previous = self.steps.last().map(|step| &step.lines);
        if previous == Some(&lines) {
            return;
        }
        let (added, removed) = self.differences(previous.unwrap_or(&lines), &lines);
        let (locations, labels) = locate_lines(&subject, lines.len());
        self.all_lines
            .extend(locations.iter().filter(|it| it.line != 0).map(|it| (it.file, it.line)));
        if self.steps.is_empty() {
            self.own_lines = self.all_lines.clone();
        }
        let keys = locations.into_iter().map(|location| self.text(line_key(location))).collect();
        let blocks =
            subject.blocks().zip(labels).map(|(block, line)| self.facts(&subject, block, line));
        let blocks = Vec::from_iter(blocks);
        let (cfg, tree) = self.draw(&blocks);
        let problems = PROBLEMS.iter().map(|&topic| self.solve(topic, &subject)).collect();
        let (pass, summary) = (point.to_string(), summary.to_owned());
        let step = Step { pass, summary, lines, keys, added, removed, blocks, cfg, tree, problems };
        self.steps.push(step);
    }

    /// Notes that the module no longer holds the function.
    pub fn end(&mut self, point: &Point) {
        self.deleted_by.get_or_insert_with(|| point.to_string());
    }

    fn text(&mut self, text: String) -> Text {
        self.texts.insert_full(text).0
    }

    /// The lines that were added and removed, as [`Step`] keeps them. The library's variant of
    /// Myers's algorithm settles for a longer answer where the shortest would take quadratic time.
    fn differences(&self, old: &[Text], new: &[Text]) -> (Vec<usize>, Vec<(usize, Text)>) {
        let tokens = |lines: &[Text]| Vec::from_iter(lines.iter().map(|&line| Token(line as u32)));
        let (mut diff, mut added, mut removed) = (Diff::default(), Vec::new(), Vec::new());
        let token_count = self.texts.len() as u32;
        diff.compute_with(Algorithm::Myers, &tokens(old), &tokens(new), token_count);
        for hunk in diff.hunks() {
            removed.extend(hunk.before.map(|line| (hunk.after.start as usize, old[line as usize])));
            added.extend(hunk.after.map(|line| line as usize));
        }
        (added, removed)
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

    fn draw(&mut self, blocks: &[BlockFacts]) -> (usize, usize) {
        let numbered = || blocks.iter().enumerate();
        let flow =
            numbered().flat_map(|(from, it)| it.successors.iter().map(move |to| (from, to.0)));
        let tree = numbered().filter_map(|(to, block)| Some((block.dominator?, to)));
        let mut add = |size, edges| {
            let entry = self.drawings.entry(Shape { nodes: blocks.len(), size, edges });
            let position = entry.index();
            entry.or_insert_with_key(Drawing::new);
            position
        };
        (add(CFG_BOX, flow.collect()), add(TREE_BOX, tree.collect()))
    }

    fn solve(&mut self, topic: Topic, subject: &Subject) -> Option<Solved> {
        if subject.function.instruction_count() > MOST_INSTRUCTIONS {
            return None;
        }
        let mut budget = MOST_MEMBERS;
        let Sets { domain, blocks, .. } =
            Sets::new(topic, subject, Detail::default(), &mut budget)?;
        // The names of live values explain themselves.
        let domain = domain.iter().filter(|_| topic != Topic::Liveness);
        let domain = domain.map(|it| self.text(format!("{}: {}", it.name, it.meaning))).collect();
        let ends = blocks.iter().map(|block| [&block.ends.entry, &block.ends.exit]);
        let sets = ends.map(|ends| ends.map(|set| self.text(set.to_string()))).collect();
        Some(Solved { domain, sets })
    }
}

/// The source of each of the `count` lines of the function's text, and where its labels stand.
fn locate_lines(subject: &Subject, count: usize) -> (Vec<Location>, Vec<usize>) {
    let Subject { function, printer, .. } = subject;
    let body: usize = printer.order().iter().map(|&block| 1 + function[block].len()).sum();
    let (mut locations, mut labels) = (vec![function.location], Vec::new());
    // The slots stand between the heading and the body, and a brace after it.
    locations.resize(count - body - 1, Location::default());
    for &block in printer.order() {
        labels.push(locations.len());
        locations.push(Location::default());
        locations.extend(function[block].iter().map(|&value| function.location_of(value)));
    }
    locations.push(Location::default());
    (locations, labels)
}
