//! The views of control flow: the graph, control dependence and loops.

use cpu0_ir::analysis::{DominatorTree, Frontiers, LoopForest};
use cpu0_ir::{Block, Loop};
use itertools::Itertools;
use serde::Serialize;

use super::View;
use super::dot::Graph;
use super::text::{headed, indent, list, row, table};
use crate::subject::Subject;

#[derive(Serialize)]
pub(super) struct ControlFlow {
    reducible: bool,
    blocks: Vec<Node>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
struct Node {
    name: String,
    reachable: bool,
    instructions: Vec<String>,
}

#[derive(Serialize)]
struct Edge {
    from: String,
    to: String,
    kind: &'static str,
}

impl Edge {
    fn new(subject: &Subject, from: Block, to: Block) -> Edge {
        Edge { from: subject.label(from), to: subject.label(to), kind: subject.edge_kind(from, to) }
    }
}

impl ControlFlow {
    pub fn new(subject: &Subject) -> Self {
        let Subject { cfg, dominators, .. } = subject;
        let node = |&block: &Block| Node {
            name: subject.label(block),
            reachable: cfg.is_reachable(block),
            instructions: subject
                .code(block)
                .iter()
                .map(|&value| subject.instruction(value))
                .collect(),
        };
        let edges_from =
            |from| cfg.successors(from).iter().map(move |&to| Edge::new(subject, from, to));
        ControlFlow {
            reducible: dominators.is_reducible(cfg),
            blocks: subject.order().iter().map(node).collect(),
            edges: subject.blocks().flat_map(edges_from).collect(),
        }
    }
}

impl View for ControlFlow {
    fn text(&self) -> String {
        let mut edges = self.edges.iter().peekable();
        let rows = self.blocks.iter().map(|block| {
            let own = std::iter::from_fn(|| edges.next_if(|edge| edge.from == block.name));
            let targets = Vec::from_iter(own.map(|edge| format!("{} ({})", edge.to, edge.kind)));
            row![block.name, if block.reachable { list(&targets) } else { "unreachable".into() }]
        });
        let verdict = if self.reducible { "reducible" } else { "irreducible" };
        headed(&["block", "successors"], rows, "") + &format!("  The graph is {verdict}.\n")
    }

    fn draw(&self, graph: &mut Graph) {
        for Node { name, instructions, .. } in &self.blocks {
            let code = instructions.iter().map(|instruction| format!("  {instruction}"));
            graph.node(name, [format!("{name}:")].into_iter().chain(code));
        }
        self.edges.iter().for_each(|edge| graph.edge(&edge.from, &edge.to, edge.kind));
    }
}

#[derive(Serialize)]
pub(super) struct Dependences {
    blocks: Vec<Dependent>,
}

#[derive(Serialize)]
struct Dependent {
    name: String,
    controlled_by: Vec<Choice>,
}

/// When the branch that ends one block goes to this successor, the dependent block must run.
#[derive(Serialize)]
struct Choice {
    branch: String,
    successor: String,
}

impl Dependences {
    pub fn new(subject: &Subject) -> Self {
        let (cfg, reversed) = (&subject.cfg, subject.cfg.reversed());
        let post_dominators = DominatorTree::new(&reversed);
        let frontiers = Frontiers::new(&reversed, &post_dominators);
        let dependent = |block| {
            // The way out that an endless loop is given is no choice of the program's.
            let is_choice = |&branch: &Block| cfg.successors(branch).len() > 1;
            let branches = subject.sorted(frontiers.of(block)).filter(is_choice);
            let edges =
                branches.flat_map(|from| cfg.successors(from).iter().map(move |&to| [from, to]));
            let choices = edges.filter(|&[_, to]| post_dominators.dominates(block, to));
            let choices = choices.map(|edge| edge.map(|end| subject.label(end)));
            let controlled_by =
                choices.map(|[branch, successor]| Choice { branch, successor }).collect();
            Dependent { name: subject.label(block), controlled_by }
        };
        Dependences { blocks: subject.blocks().map(dependent).collect() }
    }
}

impl View for Dependences {
    fn text(&self) -> String {
        let rows = self.blocks.iter().map(|block| {
            let edge = |choice: &Choice| format!("{} -> {}", choice.branch, choice.successor);
            row![block.name, list(&Vec::from_iter(block.controlled_by.iter().map(edge)))]
        });
        headed(&["block", "controlled by"], rows, "")
    }

    fn draw(&self, graph: &mut Graph) {
        for Dependent { name, controlled_by } in &self.blocks {
            graph.plain_node(name);
            controlled_by.iter().for_each(|each| graph.edge(&each.branch, name, &each.successor));
        }
    }
}

#[derive(Serialize)]
pub(super) struct Loops {
    reducible: bool,
    /// Each is followed by those inside it.
    loops: Vec<NaturalLoop>,
}

#[derive(Serialize)]
struct NaturalLoop {
    header: String,
    depth: u32,
    /// The header of the loop around it.
    parent: Option<String>,
    preheader: Option<String>,
    blocks: Vec<String>,
    latches: Vec<String>,
    exits: Vec<Edge>,
}

impl Loops {
    pub fn new(subject: &Subject) -> Self {
        let Subject { cfg, dominators, .. } = subject;
        let forest = LoopForest::new(cfg, dominators);
        let last_first = |&id: &Loop| std::cmp::Reverse(cfg.position(forest.header(id)));
        let outermost = forest.innermost_first().filter(|&id| forest.parent(id).is_none());
        let mut pending = outermost.sorted_by_key(last_first).collect_vec();
        let mut loops = Vec::new();
        while let Some(id) = pending.pop() {
            pending.extend(forest.children(id).iter().copied().sorted_by_key(last_first));
            let exits = forest.exits(id, cfg).into_iter();
            loops.push(NaturalLoop {
                header: subject.label(forest.header(id)),
                depth: forest.depth_of(forest.header(id)),
                parent: forest.parent(id).map(|parent| subject.label(forest.header(parent))),
                preheader: forest.preheader(id, cfg).map(|block| subject.label(block)),
                blocks: subject.labels(forest.blocks(id)),
                latches: subject.labels(&forest.latches(id, cfg)),
                exits: exits.map(|(from, to)| Edge::new(subject, from, to)).collect(),
            });
        }
        Loops { reducible: dominators.is_reducible(cfg), loops }
    }
}

impl NaturalLoop {
    fn lines(&self) -> Vec<String> {
        let exits = self.exits.iter().map(|exit| format!("{} -> {}", exit.from, exit.to));
        let parts = table([
            row!["preheader", list(self.preheader.as_slice())],
            row!["blocks", list(&self.blocks)],
            row!["latches", list(&self.latches)],
            row!["exits", list(&Vec::from_iter(exits))],
        ]);
        let heading = format!("loop with header {}, depth {}", self.header, self.depth);
        [heading].into_iter().chain(parts.lines().map(str::to_owned)).collect()
    }
}

impl View for Loops {
    fn text(&self) -> String {
        let mut text = String::new();
        for each in &self.loops {
            text.extend(each.lines().iter().map(|line| format!("{}{line}\n", indent(each.depth))));
        }
        if !self.reducible {
            text +=
                "  The graph is irreducible: a cycle with several ways in is not a natural loop.\n";
        } else if self.loops.is_empty() {
            text += "  There is no loop.\n";
        }
        text
    }

    fn draw(&self, graph: &mut Graph) {
        for each in &self.loops {
            graph.node(&each.header, each.lines());
            each.parent.iter().for_each(|parent| graph.edge(parent, &each.header, ""));
        }
    }
}
