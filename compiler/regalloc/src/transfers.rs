//! Finds every move that an allocation implies: those that the function asked for, those between
//! the parts of a split web, and the stores that fill the slots.

use crate::allocation::{Location, Move};
use crate::flow::Flow;
use crate::function::Role;
use crate::ids::{Edge, Instruction, Variable};
use crate::locations::Locations;
use crate::mention::Access;
use crate::position::{LiveRange, Point, Segment};
use crate::spans::{Passage, SpanGraph};
use crate::stores::{self, Site};
use crate::webs::{Constant, Webs};

/// When a move happens. All the moves of one moment form a parallel copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Moment {
    Point(Point, Phase),
    Edge(Edge, Phase),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Values take their places for the point, or for the edge's target.
    Arrange,
    /// Some are then stored from those places.
    Save,
}

/// The moves, in order of their moments.
pub(crate) fn find(flow: &Flow, webs: &Webs, locations: &Locations) -> Vec<(Moment, Move)> {
    let mut finder = Finder { flow, webs, locations, moves: Vec::new() };
    flow.function.instructions().for_each(|instruction| finder.of_instruction(instruction));
    flow.function.edges.keys().for_each(|edge| finder.of_phis(edge));
    webs.iter().for_each(|web| finder.of_split_web(web));
    finder.moves.sort_unstable();
    finder.moves.dedup();
    finder.moves
}

struct Finder<'a> {
    flow: &'a Flow<'a>,
    webs: &'a Webs,
    locations: &'a Locations<'a>,
    moves: Vec<(Moment, Move)>,
}

impl Finder<'_> {
    fn add(&mut self, moment: Moment, to: Option<Location>, from: Option<Location>) {
        if let (Some(to), Some(from)) = (to, from)
            && to != from
        {
            self.moves.push((moment, Move { to, from }));
        }
    }

    /// Moves the value that a web has at a point. A cheap constant is computed instead, which
    /// depends on nothing.
    fn fetch(&mut self, moment: Moment, to: Option<Location>, web: Variable, point: Point) {
        let from = self.locations.at(web, point);
        let recompute = from != to && self.webs.constants[web].is_some_and(Constant::is_cheap);
        self.add(moment, to, if recompute { self.locations.home(web) } else { from });
    }

    fn copy(&mut self, moment: Moment, to: (Variable, Point), from: (Variable, Point)) {
        let (to_web, from_web) = (self.webs.of(to.0), self.webs.of(from.0));
        if to_web != from_web {
            self.fetch(moment, self.locations.at(to_web, to.1), from_web, from.1);
        }
    }

    fn of_instruction(&mut self, at: Instruction) {
        let operands = self.flow.function.operands(at);
        let (gap, read, end) = (at.gap_point(), at.read_point(), at.end_point());
        let before = Moment::Point(read, Phase::Arrange);
        for operand in operands {
            let web = self.webs.of(operand.variable);
            match operand.role {
                Role::FixedUse(register) => {
                    self.fetch(before, Some(Location::Register(register)), web, gap)
                }
                Role::TiedDef(input) => self.copy(before, (web, read), (input, gap)),
                Role::FixedDef(register) => {
                    let (to, from) = (self.locations.at(web, end), Location::Register(register));
                    self.add(Moment::Point(end, Phase::Arrange), to, Some(from));
                }
                Role::Use | Role::Def => {}
            }
        }
    }

    fn of_phis(&mut self, edge: Edge) {
        let (before, after) = self.flow.edges[edge].ends;
        for &(to, from) in self.flow.function.copies(edge) {
            self.copy(Moment::Edge(edge, Phase::Arrange), (to, after), (from, before));
        }
    }

    fn of_split_web(&mut self, web: Variable) {
        let (flow, locations, range) = (self.flow, self.locations, self.webs.range(web));
        let stays = locations.stays(web);
        let is_whole = stays.iter().map(|stay| stay.0).eq(range.iter().copied());
        if is_whole && stays.iter().all(|stay| stay.1 == stays[0].1) {
            return;
        }
        for &(Segment { start, .. }, register) in stays {
            // A stay that starts within a block takes over from the one before, or from home.
            let mentions = self.webs.mentions_in(web, Segment::point(start));
            let is_defined = mentions.iter().any(|mention| mention.access == Access::Write);
            let opens_block = || start == flow.points_of(flow.block_at(start)).start;
            if !is_defined && !opens_block() && range.contains(start - 1) {
                let to = Some(Location::Register(register));
                self.fetch(Moment::Point(start, Phase::Arrange), to, web, start - 1);
            }
        }
        if self.webs.is_homebound[web] {
            let results =
                self.webs.mentions(web).iter().filter(|m| m.writes() && m.needs_register());
            return results.for_each(|result| self.store(web, Site::After(result.points.end - 1)));
        }
        // Nothing happens to the web in a block where it has no register.
        let held = locations.held(web);
        let blocks: LiveRange =
            flow.by_block(&held).map(|(block, _)| flow.points_of(block)).collect();
        let busy = range.within(&blocks);
        if busy.is_empty() {
            return;
        }
        let graph = SpanGraph::new(flow, self.webs, web, &busy);
        for link in &graph.links {
            if let Passage::Within { .. } | Passage::Enters { .. } = link.passage {
                let (before, after) = flow.edges[link.edge].ends;
                let to = locations.register(web, after).map(Location::Register);
                self.fetch(Moment::Edge(link.edge, Phase::Arrange), to, web, before);
            }
        }
        if locations.slots[web].is_some() {
            stores::place(&graph, &held).sites.into_iter().for_each(|site| self.store(web, site));
        }
    }

    fn store(&mut self, web: Variable, site: Site) {
        let (moment, point) = match site {
            Site::After(point) => (Moment::Point(point, Phase::Save), point),
            Site::On(edge) => match self.flow.edges[edge].ends {
                (_, after) if self.locations.register(web, after).is_some() => {
                    (Moment::Edge(edge, Phase::Save), after)
                }
                (before, _) => (Moment::Edge(edge, Phase::Arrange), before),
            },
        };
        self.add(moment, self.locations.home(web), self.locations.at(web, point));
    }
}
