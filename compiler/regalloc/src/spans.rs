//! A live range as a graph: its *spans*, one for each stay in a block, linked by the CFG's edges.
//!
//! Each span has two nodes, for its start and its end, on which a [cut](crate::cut) can decide.

use cpu0_ids::Id;

use crate::cut::Node;
use crate::flow::Flow;
use crate::ids::{Block, Edge, Variable};
use crate::mention::Mention;
use crate::position::{Point, Segment};
use crate::webs::Webs;

pub(crate) struct Span<'a> {
    pub block: Block,
    pub points: Segment,
    pub mentions: &'a [Mention],
    /// The price of one instruction here.
    pub price: f32,
    pub starts_block: bool,
    pub ends_block: bool,
    pub entry: Node,
}

impl Span<'_> {
    pub fn exit(&self) -> Node {
        Node(self.entry.0 + 1)
    }
}

/// What an edge means to the range.
#[derive(Clone, Copy)]
pub(crate) enum Passage {
    /// The value goes from the end of one span to the start of another.
    Within { from: Node, to: Node },
    /// It comes from a part of the web outside the range.
    Enters { to: Node },
    /// It goes to such a part.
    Leaves { from: Node },
    /// A phi supplies the value of another web.
    Defines { to: Node },
}

pub(crate) struct Link {
    pub edge: Edge,
    pub price: f32,
    pub passage: Passage,
}

pub(crate) struct SpanGraph<'a> {
    pub web: Variable,
    pub spans: Vec<Span<'a>>,
    pub links: Vec<Link>,
}

impl<'a> SpanGraph<'a> {
    /// `range` is any part of the web's.
    pub fn new(flow: &Flow, webs: &'a Webs, web: Variable, range: &[Segment]) -> Self {
        let mut mentions = webs.mentions_in(web, Segment::new(range[0].start, Point::MAX));
        let mut take_before = |point: Point| {
            let count = mentions.iter().take_while(|mention| mention.points.start < point).count();
            mentions.split_off(..count).unwrap_or_default()
        };
        // Nodes 0 and 1 are the two ends of a cut, so the spans' own start at 2.
        let spans = flow.by_block(range).zip(1..).map(|((block, points), number)| {
            let whole = flow.points_of(block);
            take_before(points.start);
            Span {
                block,
                points,
                mentions: take_before(points.end),
                price: flow.price(block),
                starts_block: points.start == whole.start,
                ends_block: points.end == whole.end,
                entry: Node(2 * number),
            }
        });
        let mut graph = Self { web, spans: spans.collect(), links: Vec::new() };
        graph.links = graph.find_links(flow, webs, range == &webs.range(web)[..]);
        graph
    }

    fn find_links(&self, flow: &Flow, webs: &Webs, is_whole_web: bool) -> Vec<Link> {
        let mut links = Vec::with_capacity(2 * self.spans.len());
        let mut link =
            |edge, passage| links.push(Link { edge, price: flow.edges[edge].price, passage });
        let is_elsewhere = |point| !is_whole_web && webs.range(self.web).contains(point);
        for span in &self.spans {
            for &edge in flow.edges_into(span.block).iter().filter(|_| span.starts_block) {
                let before = flow.edges[edge].ends.0;
                if webs.is_redefined_on(flow, self.web, edge) {
                    link(edge, Passage::Defines { to: span.entry });
                } else if let Some(source) = self.span_at(before, span) {
                    link(edge, Passage::Within { from: source.exit(), to: span.entry });
                } else if is_elsewhere(before) {
                    link(edge, Passage::Enters { to: span.entry });
                }
            }
            let may_leave = span.ends_block && !is_whole_web;
            for edge in flow.function.edges_from(span.block).filter(|_| may_leave) {
                let after = flow.edges[edge].ends.1;
                if self.span_at(after, span).is_none()
                    && is_elsewhere(after)
                    && !webs.is_redefined_on(flow, self.web, edge)
                {
                    link(edge, Passage::Leaves { from: span.exit() });
                }
            }
        }
        links
    }

    /// Most edges are short, so the search starts with the neighbours of `near`.
    fn span_at(&self, point: Point, near: &Span) -> Option<&Span<'a>> {
        let own = near.entry.index() / 2 - 1;
        let neighbours = &self.spans[own.saturating_sub(2)..self.spans.len().min(own + 3)];
        let is_close = (neighbours[0].points.start..neighbours[neighbours.len() - 1].points.end)
            .contains(&point);
        let spans = if is_close { neighbours } else { &self.spans };
        let position = spans.partition_point(|span| span.points.end <= point);
        spans.get(position).filter(|span| span.points.start <= point)
    }

    /// The two nodes of each edge that stays within the range.
    pub fn crossings(&self) -> impl Iterator<Item = (Node, Node)> {
        self.links.iter().filter_map(|link| match link.passage {
            Passage::Within { from, to } => Some((from, to)),
            _ => None,
        })
    }

    pub fn span_of(&self, node: Node) -> &Span<'a> {
        &self.spans[node.index() / 2 - 1]
    }

    /// The two ends of a cut are counted too.
    pub fn node_count(&self) -> usize {
        2 * self.spans.len() + 2
    }
}
