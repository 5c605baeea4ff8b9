//! Webs: the values that all three allocators place.
//!
//! A web is a set of coalesced variables, and is named by one of them. It holds one value at a
//! time. Wherever it has no register it is *at home*: in its spill slot or, if it is a constant,
//! nowhere at all, since it can be computed again.
//!
//! A web whose live range was too large to find is *homebound*. It counts as live everywhere, so it
//! shares its slot with nothing, and it has a register only at its operands.

use cpu0_ids::{Lists, Table};
use itertools::Itertools;

use crate::coalesce::coalesce;
use crate::flow::Flow;
use crate::function::Function;
use crate::ids::{Edge, Instruction, Variable};
use crate::liveness::{Event, live_ranges};
use crate::mention::{Access, Mention, for_each_mention};
use crate::position::{LiveRange, Segment};

/// A load costs more than a move or a store, since its user may have to wait for it.
const LOAD_COST: f32 = 1.25;
/// What a move from or to a register costs on average: about half of them are coalesced by hints.
const MOVE_COST: f32 = 0.5;

#[derive(Clone, Copy)]
pub(crate) struct Constant {
    pub instruction: Instruction,
    pub cost: f32,
}

impl Constant {
    /// Computing it again is as good as copying it.
    pub fn is_cheap(self) -> bool {
        self.cost <= 1.0
    }
}

pub(crate) struct Webs {
    names: Table<Variable, Variable>,
    ranges: Table<Variable, LiveRange>,
    pub is_homebound: Table<Variable, bool>,
    pub constants: Constants,
    /// In order. The definition of a constant is not among them, since it can move.
    mentions: Lists<Variable, Mention>,
}

type Constants = Table<Variable, Option<Constant>>;

impl Webs {
    pub fn new(flow: &Flow) -> Self {
        let function = flow.function;
        let constants = constants(function);
        let found = live_ranges(flow, &events(flow, &constants));
        let is_homebound = found.values().map(Option::is_none).collect();
        let everywhere = || Segment::new(0, 4 * function.instructions.len() as u32).into();
        let mut ranges: Table<_, _> =
            found.into_iter().map(|range| range.unwrap_or_else(everywhere)).collect();
        // After a second return, a slot must still hold the value that it held at the first.
        let stays_apart = |web| function.returns_twice || constants[web].is_some();
        let mut sets = coalesce(flow, &mut ranges, stays_apart);
        let names = ranges.keys().map(|variable| sets.find(variable)).collect();
        let mentions = mentions(flow, &names, &constants);
        Self { names, ranges, is_homebound, constants, mentions }
    }

    /// The web of a variable.
    pub fn of(&self, variable: Variable) -> Variable {
        self.names[variable]
    }

    /// Every web that is live somewhere.
    pub fn iter(&self) -> impl Iterator<Item = Variable> {
        self.names.keys().filter(|&web| !self.range(web).is_empty())
    }

    pub fn range(&self, web: Variable) -> &LiveRange {
        &self.ranges[web]
    }

    pub fn mentions(&self, web: Variable) -> &[Mention] {
        self.mentions.get(web)
    }

    /// The mentions that start within `points`.
    pub fn mentions_in(&self, web: Variable, points: Segment) -> &[Mention] {
        let all = self.mentions(web);
        let is_within =
            |mention: &Mention| (points.start..points.end).contains(&mention.points.start);
        if all.first().is_none_or(is_within) && all.last().is_none_or(is_within) {
            return all;
        }
        let rest = &all[all.partition_point(|mention| mention.points.start < points.start)..];
        &rest[..rest.partition_point(|mention| mention.points.start < points.end)]
    }

    pub fn mentions_of<'a>(
        &'a self,
        web: Variable,
        range: &'a [Segment],
    ) -> impl Iterator<Item = &'a Mention> {
        range.iter().flat_map(move |&segment| self.mentions_in(web, segment))
    }

    /// Whether a phi gives the web the value of another one on this edge.
    pub fn is_redefined_on(&self, flow: &Flow, web: Variable, edge: Edge) -> bool {
        let arrival = (flow.edges[edge].ends.1, edge);
        let has_phis = !flow.function.copies(edge).is_empty();
        has_phis && self.mentions(web).binary_search_by_key(&arrival, order).is_ok()
    }

    /// The instructions that it takes to bring the web from home into a register.
    pub fn reload_cost(&self, web: Variable) -> f32 {
        self.constants[web].map_or(LOAD_COST, |constant| constant.cost)
    }

    /// What reading the web at `mention` costs extra if it is at home.
    pub fn read_price(&self, web: Variable, mention: &Mention) -> f32 {
        let saved_move = if mention.needs_register() { 0.0 } else { MOVE_COST };
        mention.price * (self.reload_cost(web) - saved_move).max(0.0)
    }

    /// What `mention` costs extra if the web is at home before and after it.
    pub fn spill_price(&self, web: Variable, mention: &Mention) -> f32 {
        match mention.access {
            Access::Read => self.read_price(web, mention),
            Access::Modify => self.read_price(web, mention) + mention.price,
            Access::Write if mention.needs_register() => mention.price,
            Access::Write | Access::Arrive(_) => mention.price * (1.0 - MOVE_COST),
        }
    }
}

/// The variables whose only definition is a constant.
fn constants(function: &Function) -> Constants {
    let mut definitions = Table::filled(function.variable_count, 0);
    let results = function.operands.iter().filter_map(|operand| operand.written());
    let phis = function.copies.iter().map(|&(result, _)| result);
    results.chain(phis).for_each(|variable| definitions[variable] += 1);
    let mut constants = Table::filled(function.variable_count, None);
    for instruction in function.instructions() {
        if let Some((result, cost)) = function.as_constant(instruction) {
            constants[result] =
                (definitions[result] == 1).then_some(Constant { instruction, cost });
        }
    }
    constants
}

/// A move from a cheap constant computes it afresh, and so does not keep it alive.
fn is_recomputed(constant: Option<Constant>, mention: &Mention) -> bool {
    constant.is_some_and(Constant::is_cheap) && !mention.needs_register()
}

fn events(flow: &Flow, constants: &Constants) -> Lists<Variable, Event> {
    let mut events = Vec::with_capacity(flow.function.operands.len());
    for_each_mention(flow, &constants.keys().collect(), |variable, mention| {
        let (points, constant) = (mention.points, constants[variable]);
        let mut add = |event| events.push((variable, event));
        match mention.access {
            _ if is_recomputed(constant, &mention) => {}
            Access::Read => add(Event::Read(points.start)),
            // Nothing is written unless it is wanted.
            Access::Write if constant.is_some() => add(Event::Write(Segment::point(points.start))),
            Access::Write => add(Event::Write(points)),
            Access::Modify => {
                [Event::Read(points.start), Event::Write(points)].into_iter().for_each(add)
            }
            Access::Arrive(edge) => add(Event::Arrive(edge)),
        }
    });
    Lists::from_pairs(constants.len(), &events)
}

fn mentions(
    flow: &Flow,
    names: &Table<Variable, Variable>,
    constants: &Constants,
) -> Lists<Variable, Mention> {
    let mut all = Vec::with_capacity(flow.function.operands.len());
    let mut phi_results = Vec::new();
    for_each_mention(flow, names, |web, mention| {
        let constant = constants[web];
        if !(is_recomputed(constant, &mention) || constant.is_some() && mention.writes()) {
            all.push((web, mention));
        }
        if matches!(mention.access, Access::Arrive(_)) {
            phi_results.push(web);
        }
    });
    let mut mentions = Lists::from_pairs(names.len(), &all);
    for web in phi_results.into_iter().sorted_unstable().dedup() {
        mentions.get_mut(web).sort_by_key(order);
    }
    mentions
}

/// At one point, the phis come first, in the order of their edges.
fn order(mention: &Mention) -> (u32, Edge) {
    let edge = if let Access::Arrive(edge) = mention.access { edge } else { Edge(u32::MAX) };
    (mention.points.start, edge)
}
