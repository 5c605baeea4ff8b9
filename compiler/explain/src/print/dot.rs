//! Graphs in the language of Graphviz: one cluster for each function.

use std::fmt::Write;

#[derive(Default)]
pub(super) struct Graph {
    /// The name of each node, and the lines in its box.
    nodes: Vec<(String, Vec<String>)>,
    /// The source, the target and the label of each edge.
    edges: Vec<[String; 3]>,
}

impl Graph {
    pub fn node(&mut self, name: &str, lines: impl IntoIterator<Item = String>) {
        self.nodes.push((name.to_owned(), lines.into_iter().collect()));
    }

    /// A node that shows only its name.
    pub fn plain_node(&mut self, name: &str) {
        self.node(name, [name.to_owned()]);
    }

    pub fn edge(&mut self, from: &str, to: &str, label: &str) {
        self.edges.push([from, to, label].map(str::to_owned));
    }
}

pub(super) fn write<'a>(title: &str, graphs: impl Iterator<Item = (&'a str, Graph)>) -> String {
    let mut text = format!("digraph \"{title}\" {{\n  node [shape=box, fontname=monospace];\n");
    for (number, (function, graph)) in graphs.enumerate() {
        let function = escape(function);
        let id = |node: &str| format!("\"{function}/{}\"", escape(node));
        _ = writeln!(text, "  subgraph cluster_{number} {{\n    label=\"{function}\";");
        for (name, lines) in &graph.nodes {
            let label: String = lines.iter().map(|line| escape(line) + "\\l").collect();
            _ = writeln!(text, "    {} [label=\"{label}\"];", id(name));
        }
        for [from, to, label] in &graph.edges {
            let label = if label.is_empty() {
                String::new()
            } else {
                format!(" [label=\"{}\"]", escape(label))
            };
            _ = writeln!(text, "    {} -> {}{label};", id(from), id(to));
        }
        text += "  }\n";
    }
    text + "}\n"
}

/// Graphviz reads backslashes and HTML entities in a quoted string.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n")
}
