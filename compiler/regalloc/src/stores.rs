//! Where to store a value that spends part of its life in its slot.
//!
//! Every path from a definition to a place where the value has no register must pass a store. The
//! cheapest such set of stores is a minimum cut. So a value that is defined once is stored at most
//! once on any path, and a counter that a loop changes is stored only on the way to its rare call.

use crate::cut::{FAR, Marks, NEAR, Network, Node};
use crate::ids::Edge;
use crate::position::{LiveRange, Point, Segment};
use crate::spans::{Passage, Span, SpanGraph};

#[derive(Clone, Copy)]
pub(crate) enum Site {
    /// As soon as possible after this point, from the register that holds the value there.
    After(Point),
    On(Edge),
}

pub(crate) struct Stores {
    pub sites: Vec<Site>,
    pub price: f32,
    /// For each node, whether the value gets there before it has been stored.
    pub unsaved: Marks,
}

/// `held` is where the value has a register.
pub(crate) fn place(graph: &SpanGraph, held: &LiveRange) -> Stores {
    let mut options = Options { network: Network::new(graph.node_count()), sites: Vec::new() };
    graph.spans.iter().for_each(|span| options.add_span(span, held));
    for link in &graph.links {
        let (from, to) = match link.passage {
            Passage::Within { from, to } => (from, to),
            Passage::Leaves { from } => (from, FAR),
            Passage::Defines { to } if held.contains(graph.span_of(to).points.start) => (NEAR, to),
            // A phi whose result has no register writes the slot itself.
            Passage::Defines { .. } | Passage::Enters { .. } => continue,
        };
        options.add(from, to, link.price, Site::On(link.edge));
    }
    let (unsaved, price) = options.network.solve();
    let chosen = options.sites.iter().filter(|&&(from, to, _)| unsaved[from] && !unsaved[to]);
    Stores { sites: chosen.map(|option| option.2).collect(), price, unsaved }
}

/// The places where a store could go, as the arcs of a network.
struct Options {
    network: Network,
    sites: Vec<(Node, Node, Site)>,
}

impl Options {
    fn add(&mut self, from: Node, to: Node, price: f32, site: Site) {
        self.network.connect(from, to, price);
        self.sites.push((from, to, site));
    }

    fn add_span(&mut self, span: &Span, held: &LiveRange) {
        // The latest value that may be unsaved: where it comes from, and its first point.
        let mut latest = (span.starts_block && held.contains(span.points.start))
            .then_some((span.entry, span.points.start));
        if latest.is_none() {
            self.network.pin(span.entry);
        }
        for write in span.mentions.iter().filter(|mention| mention.writes()) {
            if let Some((origin, point)) = latest
                && !held.covers(Segment::new(point, write.points.start))
            {
                self.add(origin, FAR, span.price, Site::After(point));
            }
            latest = held.covers(write.points).then_some((NEAR, write.points.end - 1));
        }
        let Some((origin, point)) = latest else { return };
        if !held.covers(Segment::new(point, span.points.end)) {
            self.add(origin, FAR, span.price, Site::After(point));
        } else if span.ends_block {
            self.add(origin, span.exit(), span.price, Site::After(point));
        }
    }
}
