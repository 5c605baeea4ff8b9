//! Live-range splitting: the ways to cut up an interval that no register can hold whole.
//!
//! Every part is smaller than the interval, which is why splitting ends.

use std::collections::BTreeMap;

use cpu0_isa::Reg;
use itertools::Itertools;

use super::region::Region;
use crate::ids::{IntervalId, Loop, Variable};
use crate::mention::Mention;
use crate::position::{LiveRange, Segment};
use crate::problem::Problem;
use crate::spans::SpanGraph;

/// How many of the most promising registers are tried. Trying all gave no better code.
const CANDIDATES: usize = 2;

pub(super) struct Split {
    /// The price of the loads and stores between the parts.
    pub price: f32,
    pub parts: Vec<LiveRange>,
}

/// The interval's region for the register in which it needs the fewest reloads: the parts between
/// the calls, and between the other intervals, that take the register.
pub(super) fn around_conflicts(
    problem: &Problem,
    id: IntervalId,
    graph: &SpanGraph,
) -> Option<(Reg, Split)> {
    let regions = candidates(problem, graph).map(|register| {
        let is_free = move |points| problem.matrix.is_free(register, &[points]);
        let region = Region::new(problem.webs, graph, is_free);
        (register, region.price + problem.opening_price(register), region)
    });
    let (register, price, region) = regions.min_by(|first, second| first.1.total_cmp(&second.1))?;
    let (mut parts, store_price) = region.parts(problem.webs);
    // A definition that finds the register taken is stored at once.
    let is_taken = |points| !problem.matrix.is_free(register, &[points]);
    let homeless = problem.mentions(id).filter(|it| it.writes() && is_taken(it.points));
    let price = price + store_price + homeless.map(|mention| mention.price).sum::<f32>();
    parts.retain(|part| saves_something(problem, graph.web, part));
    Some((register, Split { price, parts }))
}

/// The registers that seem to be least in the interval's way.
fn candidates(problem: &Problem, graph: &SpanGraph) -> impl Iterator<Item = Reg> {
    let harm = |register| {
        let is_free = |points| problem.matrix.first_busy(register, points).is_none();
        let disturbed = graph.spans.iter().filter(|span| !is_free(span.points)).map(|span| {
            let mut reached = span.points.start;
            let cut_off = span.mentions.iter().filter(|mention| {
                let since = std::mem::replace(&mut reached, mention.points.start);
                !is_free(Segment::new(since, mention.points.end))
            });
            // A conflict far from any use can often be avoided cheaply, however hot it is.
            if span.mentions.is_empty() {
                span.price.min(span.price.sqrt())
            } else {
                span.price * (1 + cut_off.count()) as f32
            }
        });
        disturbed.sum::<f32>() + problem.opening_price(register)
    };
    let scores = problem.machine.order.iter().map(|&register| (harm(register), register));
    let ranking = scores.sorted_by(|first, second| first.0.total_cmp(&second.0));
    // Registers that score alike mostly meet the very same calls.
    ranking.dedup_by(|first, second| first.0 == second.0).take(CANDIDATES).map(|entry| entry.1)
}

/// A part with one mention in one block does no better than a spill.
fn saves_something(problem: &Problem, web: Variable, part: &LiveRange) -> bool {
    problem.webs.mentions_of(web, part).nth(1).is_some() || !problem.flow.is_local(part.extent())
}

/// The parts of `range` in which a register would be of use, if one were free throughout.
pub(super) fn useful_parts(problem: &Problem, web: Variable, range: &LiveRange) -> Split {
    if problem.webs.mentions_of(web, range).next().is_none() {
        return Split { price: 0.0, parts: Vec::new() };
    }
    let graph = SpanGraph::new(problem.flow, problem.webs, web, range);
    let region = Region::new(problem.webs, &graph, |_| true);
    let (mut parts, store_price) = region.parts(problem.webs);
    let has_operand =
        |part: &LiveRange| problem.webs.mentions_of(web, part).any(Mention::needs_register);
    parts.retain(|part| saves_something(problem, web, part) || has_operand(part));
    Split { price: region.price + store_price, parts }
}

/// Separates the outermost loops within the interval from each other and from the rest. The part
/// in a loop that uses the value is dense, and may win a register that the whole could not.
pub(super) fn around_loops(problem: &Problem, graph: &SpanGraph) -> Option<Split> {
    let (flow, function) = (problem.flow, problem.flow.function);
    let innermost = graph.spans.iter().map(|span| function.blocks[span.block].innermost_loop);
    let common = innermost.reduce(|first, second| flow.common_loop(first, second))?;
    let mut groups: BTreeMap<Option<Loop>, Vec<Segment>> = BTreeMap::new();
    let mut is_used_in_loop = false;
    for span in &graph.spans {
        let outermost =
            function.loops_around(span.block).take_while(|&around| Some(around) != common).last();
        is_used_in_loop |= outermost.is_some() && !span.mentions.is_empty();
        groups.entry(outermost).or_default().push(span.points);
    }
    is_used_in_loop.then(|| {
        let mut whole = Split { price: 0.0, parts: Vec::new() };
        for group in groups.into_values() {
            let split = useful_parts(problem, graph.web, &group.into_iter().collect());
            whole.price += split.price;
            whole.parts.extend(split.parts);
        }
        whole
    })
}
