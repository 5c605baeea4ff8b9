//! Graphs in the language of Graphviz: one cluster for each function.

/// The cluster of one function, as it is being written.
pub(super) struct Graph {
    function: String,
    /// Graphviz is told of all the nodes before any edge.
    nodes: String,
    edges: String,
}

impl Graph {
    pub fn node(&mut self, name: &str, lines: impl IntoIterator<Item = String>) {
        let label: String = lines.into_iter().map(|line| escape(&line) + "\\l").collect();
        self.nodes += &format!("    {} [label=\"{label}\"];\n", self.id(name));
    }

    /// A node that shows only its name.
    pub fn plain_node(&mut self, name: &str) {
        self.node(name, [name.to_owned()]);
    }

    pub fn edge(&mut self, from: &str, to: &str, label: &str) {
        let label = if label.is_empty() { "" } else { &format!(" [label=\"{}\"]", escape(label)) };
        self.edges += &format!("    {} -> {}{label};\n", self.id(from), self.id(to));
    }

    fn id(&self, node: &str) -> String {
        format!("\"{}/{}\"", self.function, escape(node))
    }
}

/// The cluster with this number, whose contents `draw` adds.
pub(super) fn cluster(number: usize, function: &str, draw: impl FnOnce(&mut Graph)) -> String {
    let mut graph =
        Graph { function: escape(function), nodes: String::new(), edges: String::new() };
    draw(&mut graph);
    let Graph { function, nodes, edges } = graph;
    format!("  subgraph cluster_{number} {{\n    label=\"{function}\";\n{nodes}{edges}  }}\n")
}

pub(super) fn document(title: &str, clusters: &str) -> String {
    format!("digraph \"{title}\" {{\n  node [shape=box, fontname=monospace];\n{clusters}}}\n")
}

/// Graphviz reads backslashes and HTML entities in a quoted string.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n")
}
