//! The views of dominance: the two trees, the frontiers, and where they put phis.

use cpu0_ir::analysis::{DominatorTree, Frontiers};
use serde::Serialize;

use super::View;
use super::dot::Graph;
use super::text::{headed, indent, list, row};
use crate::subject::Subject;

#[derive(Serialize)]
pub(super) struct Tree {
    /// In preorder.
    blocks: Vec<Node>,
}

#[derive(Serialize)]
struct Node {
    name: String,
    parent: Option<String>,
    depth: u32,
}

impl Tree {
    pub fn of_dominators(subject: &Subject) -> Tree {
        Tree::new(subject, &subject.dominators)
    }

    pub fn of_post_dominators(subject: &Subject) -> Tree {
        Tree::new(subject, &DominatorTree::new(&subject.cfg.reversed()))
    }

    fn new(subject: &Subject, tree: &DominatorTree) -> Tree {
        let (mut pending, mut blocks) = (vec![tree.preorder()[0]], Vec::new());
        while let Some(block) = pending.pop() {
            pending.extend(subject.sorted(tree.children(block)).rev());
            let parent = tree.parent(block).map(|parent| subject.label(parent));
            blocks.push(Node { name: subject.label(block), parent, depth: tree.depth(block) });
        }
        Tree { blocks }
    }
}

impl View for Tree {
    fn text(&self) -> String {
        let line = |node: &Node| format!("{}{}\n", indent(node.depth + 1), node.name);
        self.blocks.iter().map(line).collect()
    }

    fn draw(&self, graph: &mut Graph) {
        for Node { name, parent, .. } in &self.blocks {
            graph.plain_node(name);
            parent.iter().for_each(|parent| graph.edge(parent, name, ""));
        }
    }
}

#[derive(Serialize)]
pub(super) struct FrontierTable {
    blocks: Vec<Frontier>,
}

#[derive(Serialize)]
struct Frontier {
    name: String,
    frontier: Vec<String>,
}

impl FrontierTable {
    pub fn new(subject: &Subject) -> Self {
        let frontiers = Frontiers::new(&subject.cfg, &subject.dominators);
        let entry = |block| Frontier {
            name: subject.label(block),
            frontier: subject.labels(frontiers.of(block)),
        };
        FrontierTable { blocks: subject.blocks().map(entry).collect() }
    }
}

impl View for FrontierTable {
    fn text(&self) -> String {
        let rows = self.blocks.iter().map(|block| row![block.name, list(&block.frontier)]);
        headed(&["block", "frontier"], rows, "")
    }

    fn draw(&self, graph: &mut Graph) {
        for Frontier { name, frontier } in &self.blocks {
            graph.plain_node(name);
            frontier.iter().for_each(|join| graph.edge(name, join, ""));
        }
    }
}

#[derive(Serialize)]
pub(super) struct Placement {
    variables: Vec<Variable>,
}

#[derive(Serialize)]
struct Variable {
    name: String,
    definitions: Vec<String>,
    iterated_frontier: Vec<String>,
    /// The part of that frontier where the variable is live.
    phis: Vec<String>,
}

impl Placement {
    pub fn new(subject: &Subject) -> Self {
        let written = subject.written.map(|(outline, _)| outline.with_slots());
        let name = |slot| match &written {
            Some(function) => function.slots[slot].name.clone(),
            None => subject.printer.slot(slot),
        };
        let placed = cpu0_opt::phi_placement(written.as_ref().unwrap_or(subject.function));
        let variables = placed.into_iter().map(|each| Variable {
            name: name(each.slot),
            definitions: subject.labels(&each.definitions),
            iterated_frontier: subject.labels(&each.frontier),
            phis: subject.labels(&each.phis),
        });
        Placement { variables: variables.collect() }
    }
}

impl View for Placement {
    fn text(&self) -> String {
        let rows = self.variables.iter().map(|each| {
            let lists = [&each.definitions, &each.iterated_frontier, &each.phis].map(|it| list(it));
            [each.name.clone()].into_iter().chain(lists).collect()
        });
        let headings = ["variable", "defined in", "iterated frontier", "phis, where it is live"];
        headed(&headings, rows, "No stack slot can be promoted.")
    }
}
