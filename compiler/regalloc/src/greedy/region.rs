//! The *region* of an interval for a register: where it pays to keep the value there.
//!
//! Wherever the register is taken the value is at home, and every path from there to a use must
//! pass a reload. The cheapest set of reloads is a minimum cut, as in speculative partial redundancy
//! elimination (Cai and Xue, 2003). It keeps them out of hot loops, and moves them next to rare
//! calls. Of equal cuts we take the one nearest the uses, which occupies the register least.
//!
//! Take a loop that uses the value in each of 100 rounds, and in two of them makes a call that destroys
//! the register. The way from the call to the use can be cut just before the use, for 100 reloads, or
//! just after the call, for 2. So the region is the whole loop but for the call.
//!
//! [`Region::new`] builds the network and cuts it, which gives the price. Only for the register that
//! wins does [`Region::parts`] turn the cut into live ranges.

use cpu0_ids::{Lists, Table, UnionFind};

use crate::cut::{FAR, Marks, NEAR, Network, Node};
use crate::ids::Instruction;
use crate::mention::{Access, Mention};
use crate::position::{LiveRange, Segment};
use crate::spans::{Passage, Span, SpanGraph};
use crate::stores;
use crate::webs::Webs;

/// Where the value is, at some point of a walk through a span.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Wherever it was at the start of the block.
    AsOnEntry,
    Register,
    Home,
}

/// Two nodes between which the value keeps its place.
type Step = (Node, Node);

/// `is_free` tells whether the register is free at all the given points.
pub(super) struct Region<'a, F> {
    graph: &'a SpanGraph<'a>,
    is_free: F,
    /// For each node, whether a use wants the value in the register there.
    wanted: Marks,
    /// For each span, where the value is at its end if nothing reloads it.
    at_end: Vec<Place>,
    /// The price of the reloads.
    pub price: f32,
}

impl<'a, F: Fn(Segment) -> bool> Region<'a, F> {
    pub fn new(webs: &Webs, graph: &'a SpanGraph<'a>, is_free: F) -> Self {
        let at_end = Vec::with_capacity(graph.spans.len());
        let mut region = Self { graph, is_free, wanted: Table::default(), at_end, price: 0.0 };
        let reload = webs.reload_cost(graph.web);
        // The arcs run against the flow of control, from the uses towards home.
        let mut network = Network::new(graph.node_count());
        let mut unavoidable = 0.0;
        for span in &graph.spans {
            let read_price = |mention: &_| webs.read_price(graph.web, mention);
            let at_end = region.walk(span, |mention, before, _| match before {
                _ if !mention.reads() => {}
                Place::AsOnEntry => network.connect(NEAR, span.entry, read_price(mention)),
                Place::Home => unavoidable += read_price(mention),
                Place::Register => {}
            });
            match at_end {
                Place::AsOnEntry => network.connect(span.exit(), span.entry, reload * span.price),
                Place::Home if region.can_reload_at_end(span) => {
                    network.connect(span.exit(), FAR, reload * span.price)
                }
                Place::Home => network.pin(span.exit()),
                Place::Register => {}
            }
            region.at_end.push(at_end);
        }
        for link in &graph.links {
            match link.passage {
                Passage::Within { from, to } => network.connect(to, from, reload * link.price),
                Passage::Enters { to } => network.connect(to, FAR, reload * link.price),
                Passage::Leaves { .. } | Passage::Defines { .. } => {}
            }
        }
        (region.wanted, region.price) = network.solve();
        region.price += unavoidable;
        region
    }

    /// Visits each mention with the value's place before and after it; returns its last place.
    fn walk(&self, span: &Span, mut visit: impl FnMut(&Mention, Place, Place)) -> Place {
        let mut place = if span.starts_block { Place::AsOnEntry } else { Place::Home };
        let mut reached = span.points.start;
        let stays_free = |from, to| (self.is_free)(Segment::new(from, to));
        for mention in span.mentions.iter().filter(|it| !matches!(it.access, Access::Arrive(_))) {
            let fits = (self.is_free)(mention.points);
            let survives = fits && stays_free(reached, mention.points.start);
            let before = if survives { place } else { Place::Home };
            let fills_register = fits && (mention.needs_register() || mention.writes());
            place = if fills_register { Place::Register } else { before };
            visit(mention, before, place);
            reached = mention.points.end;
        }
        if span.ends_block && stays_free(reached, span.points.end) { place } else { Place::Home }
    }

    fn can_reload_at_end(&self, span: &Span) -> bool {
        let tail = from_terminator(span);
        span.ends_block && span.points.start <= tail.start && (self.is_free)(tail)
    }

    /// The connected parts of the region, and the price of the stores that it needs.
    ///
    /// The region also takes in the way from each definition to the best place for its store, as
    /// far as that needs no further reload.
    pub fn parts(&self, webs: &Webs) -> (Vec<LiveRange>, f32) {
        // A constant is never stored.
        if webs.constants[self.graph.web].is_some() {
            return (self.components(&self.points(&self.wanted)), 0.0);
        }
        let steps = self.steps();
        let possible = self.without_further_reloads(&steps);
        let stores = stores::place(self.graph, &self.points(&possible));
        let mut held: Marks =
            self.wanted.iter().map(|(node, wanted)| wanted | stores.unsaved[node]).collect();
        // The two ends of the cut are no places.
        let added = held.keys().skip(2).filter(|&node| held[node] && !self.wanted[node]).collect();
        let backwards: Vec<_> = steps.iter().map(|&(from, to)| (to, from)).collect();
        spread(&mut held, added, &backwards, |node| possible[node]);
        (self.components(&self.points(&held)), stores.price)
    }

    /// The ways through the blocks that leave the value alone, and along the edges.
    fn steps(&self) -> Vec<Step> {
        let spans = self.graph.spans.iter().zip(&self.at_end);
        let through = spans.filter(|(_, place)| **place == Place::AsOnEntry);
        through.map(|(span, _)| (span.entry, span.exit())).chain(self.graph.crossings()).collect()
    }

    /// The largest set of nodes that the same reloads can serve.
    fn without_further_reloads(&self, steps: &[Step]) -> Marks {
        let mut seeds = Vec::new();
        for (span, &at_end) in self.graph.spans.iter().zip(&self.at_end) {
            if !span.starts_block || !(self.is_free)(Segment::point(span.points.start)) {
                seeds.push(span.entry);
            }
            if at_end == Place::Home {
                seeds.push(span.exit());
            }
        }
        seeds.extend(self.graph.links.iter().filter_map(|link| match link.passage {
            Passage::Enters { to } => Some(to),
            _ => None,
        }));
        seeds.retain(|&node| !self.wanted[node]);
        let mut at_home = Table::filled(self.wanted.len(), false);
        seeds.iter().for_each(|&node| at_home[node] = true);
        spread(&mut at_home, seeds, steps, |node| !self.wanted[node]);
        at_home.into_iter().map(|at_home| !at_home).collect()
    }

    /// The points at which the value is in the register, given that it is at the `held` nodes.
    fn points(&self, held: &Marks) -> LiveRange {
        let mut points = Vec::new();
        for span in &self.graph.spans {
            let is_held =
                |place| place == Place::Register || place == Place::AsOnEntry && held[span.entry];
            let mut reached = span.points.start;
            let arrives_held = span.starts_block && is_held(Place::AsOnEntry);
            if arrives_held && (self.is_free)(Segment::point(reached)) {
                points.push(Segment::point(reached));
            }
            let at_end = self.walk(span, |mention, before, after| {
                if is_held(after) {
                    let start = if is_held(before) { reached } else { mention.points.start };
                    points.push(Segment::new(start, mention.points.end));
                }
                reached = mention.points.start;
            });
            if held[span.exit()] && is_held(at_end) {
                points.push(Segment::new(reached, span.points.end));
            } else if held[span.exit()] && self.can_reload_at_end(span) {
                points.push(from_terminator(span));
            }
        }
        LiveRange::from_unsorted(points)
    }

    fn components(&self, points: &LiveRange) -> Vec<LiveRange> {
        // Neighbours in the layout need not be neighbours in the CFG, so cut at every span.
        cpu0_ids::ids! { struct Piece; }
        let mut pieces = Table::<Piece, Segment>::default();
        let mut piece_at = Table::filled(self.graph.node_count(), None);
        let mut next = 0;
        for span in &self.graph.spans {
            let Segment { start, end } = span.points;
            next += points[next..].iter().take_while(|segment| segment.end <= start).count();
            for segment in points[next..].iter().take_while(|segment| segment.start < end) {
                let piece = segment.intersection(span.points);
                let id = pieces.push(piece);
                if piece.start == span.points.start {
                    piece_at[span.entry] = Some(id);
                }
                if piece.end == span.points.end {
                    piece_at[span.exit()] = Some(id);
                }
            }
        }
        let mut sets = UnionFind::new(pieces.len());
        let joints =
            self.graph.crossings().filter_map(|(from, to)| piece_at[from].zip(piece_at[to]));
        joints.for_each(|(from, to)| sets.merge(to, from));
        let mut components = Table::filled(pieces.len(), LiveRange::default());
        pieces.iter().for_each(|(id, &piece)| components[sets.find(id)].push(piece));
        components.into_iter().filter(|component| !component.is_empty()).collect()
    }
}

/// From the last place in a block where code can go, to its end.
fn from_terminator(span: &Span) -> Segment {
    Segment::new(Instruction::at(span.points.end - 1).read_point(), span.points.end)
}

/// Marks what can be reached from `pending` along `steps`, through nodes that are `open`.
fn spread(marked: &mut Marks, mut pending: Vec<Node>, steps: &[Step], open: impl Fn(Node) -> bool) {
    if pending.is_empty() || steps.is_empty() {
        return;
    }
    let successors = Lists::from_pairs(marked.len(), steps);
    while let Some(node) = pending.pop() {
        for &next in successors.get(node) {
            if open(next) && !std::mem::replace(&mut marked[next], true) {
                pending.push(next);
            }
        }
    }
}
