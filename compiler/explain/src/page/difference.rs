//! What a pass did to a function, line by line.
//!
//! Lines are matched by what they stand for, never by their text. So an instruction that goes to
//! another block has moved, whatever its neighbours look like, and one whose operand merely has a
//! new number in its name has not changed.

use cpu0_ir::{Block, Location, Op, Type, Value};
use imara_diff::{Algorithm, Diff, Token};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::history::Text;
use crate::subject::Subject;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity {
    Heading,
    /// A slot's declaration, or the closing brace.
    Text(Text),
    Label(Block),
    Instruction(Value),
}

/// A line of a function's text.
pub(super) struct Line {
    identity: Identity,
    pub text: Text,
    pub location: Location,
    /// Of an instruction: its block, and what it computes.
    content: Option<(Block, Op, Type)>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Added,
    Removed,
    Changed,
    Moved,
}

#[derive(Default, Serialize)]
pub(super) struct Difference {
    /// Positions among the new lines.
    marks: Vec<(usize, Change)>,
    /// Old lines, each with the position before which it stood, and what became of it.
    ghosts: Vec<(usize, Text, Change)>,
}

impl Line {
    /// `texts` are the lines that the subject's printer wrote.
    pub fn all(subject: &Subject, texts: &[Text]) -> Vec<Line> {
        let Subject { function, printer, .. } = subject;
        let plain = |identity| (identity, Location::default(), None);
        let body: usize = printer.order().iter().map(|&block| 1 + function[block].len()).sum();
        let mut lines = vec![(Identity::Heading, function.location, None)];
        // The slots stand between the heading and the body, and a brace after it.
        let slots = &texts[1..texts.len() - body - 1];
        lines.extend(slots.iter().map(|&text| plain(Identity::Text(text))));
        for &block in printer.order() {
            lines.push(plain(Identity::Label(block)));
            lines.extend(function[block].iter().map(|&value| {
                let content = (block, function[value].clone(), function.ty(value));
                (Identity::Instruction(value), function.location_of(value), Some(content))
            }));
        }
        lines.push(plain(Identity::Text(texts[texts.len() - 1])));
        let line =
            |((identity, location, content), &text)| Line { identity, text, location, content };
        lines.into_iter().zip(texts).map(line).collect()
    }

    pub fn is_label(&self) -> bool {
        matches!(self.identity, Identity::Label(_))
    }

    fn block(&self) -> Option<Block> {
        self.content.as_ref().map(|content| content.0)
    }

    fn differs_from(&self, old: &Line) -> bool {
        self.text != old.text
            && match (&self.content, &old.content) {
                (Some((_, op, ty)), Some((_, old_op, old_ty))) => (op, ty) != (old_op, old_ty),
                _ => self.identity == Identity::Heading,
            }
    }
}

impl Difference {
    pub fn new(old: &[Line], new: &[Line]) -> Difference {
        let positions: FxHashMap<_, _> = new.iter().map(|line| line.identity).zip(0..).collect();
        let heirs = Vec::from_iter(old.iter().map(|line| positions.get(&line.identity).copied()));
        let reordered = reordered(old, new, &heirs);
        let mut changes = vec![Some(Change::Added); new.len()];
        let (mut ghosts, mut anchor) = (Vec::new(), 0);
        for (line, &heir) in old.iter().zip(&heirs) {
            let Some(heir) = heir else {
                ghosts.push((anchor, line.text, Change::Removed));
                continue;
            };
            // What stood in a block that was merged into another has not gone anywhere.
            let has_left = line.block().is_some_and(|block| {
                new[heir].block() != Some(block) && positions.contains_key(&Identity::Label(block))
            });
            if has_left || reordered.contains(&heir) {
                changes[heir] = Some(Change::Moved);
                ghosts.push((anchor, line.text, Change::Moved));
            } else {
                changes[heir] = new[heir].differs_from(line).then_some(Change::Changed);
                ghosts.extend(changes[heir].map(|change| (heir, line.text, change)));
                anchor = heir + 1;
            }
        }
        let marks = changes.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?)));
        Difference { marks: marks.collect(), ghosts }
    }
}

/// The new positions of the fewest instructions that account for a new order within each block.
fn reordered(old: &[Line], new: &[Line], heirs: &[Option<usize>]) -> FxHashSet<usize> {
    let stayed = old.iter().zip(heirs).filter_map(|(line, &heir)| {
        Some((
            line.block().filter(|&block| Some(block) == heir.and_then(|it| new[it].block()))?,
            heir?,
        ))
    });
    let (mut moved, mut diff) = (FxHashSet::default(), Diff::default());
    for (_, group) in &stayed.chunk_by(|&(block, _)| block) {
        let before = Vec::from_iter(group.map(|(_, heir)| Token(heir as u32)));
        let after = Vec::from_iter(before.iter().copied().sorted_by_key(|token| token.0));
        if before != after {
            diff.compute_with(Algorithm::Myers, &before, &after, new.len() as u32);
            moved.extend(
                diff.hunks().flat_map(|it| it.after).map(|at| after[at as usize].0 as usize),
            );
        }
    }
    moved
}
