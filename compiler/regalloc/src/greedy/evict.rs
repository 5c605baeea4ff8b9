//! Choosing whom to evict.
//!
//! A victim is not spilled but split around the intruder, so what counts is how much it is used
//! *there*. A value that merely passes through a loop is cheap to evict from it, however hot it is
//! elsewhere.

use cpu0_isa::Reg;

use crate::ids::IntervalId;
use crate::mention::Access;
use crate::position::{Point, Segment};
use crate::problem::{Intervals, Problem};

/// The number of mentions that are added up before the rest is extrapolated.
const SAMPLE: usize = 32;

pub(super) struct Eviction {
    pub register: Reg,
    pub victims: Intervals,
    pub price: f32,
}

/// The cheapest way to clear a register for `id`, if any costs less than `limit`.
pub(super) fn cheapest(
    problem: &Problem,
    id: IntervalId,
    limit: f32,
    may_evict: impl Fn(IntervalId) -> bool,
) -> Option<Eviction> {
    let hints = problem.hints(id);
    let mut best: Option<Eviction> = None;
    for &register in &problem.machine.order {
        let limit = best.as_ref().map_or(limit, |best| best.price);
        let mut price = problem.opening_price(register) - hints.gain(register);
        let victims = problem.conflicts(id, register, |victim, point| {
            may_evict(victim) && {
                price += displacement_price(problem, victim, id, point);
                price < limit
            }
        });
        if let Some(victims) = victims.filter(|_| price < limit) {
            best = Some(Eviction { register, victims, price });
        }
    }
    best
}

/// An estimate of what `victim` will pay for making way for `intruder`, which it meets at `point`.
fn displacement_price(
    problem: &Problem,
    victim: IntervalId,
    intruder: IntervalId,
    point: Point,
) -> f32 {
    let (flow, webs, victim) = (problem.flow, problem.webs, &problem[victim]);
    let (web, extent) = (victim.web, victim.range.extent());
    let shared = problem[intruder].range.extent().intersection(extent);
    // First, its own mentions within the overlap, each of which becomes a load or a store.
    // A result of the instruction at `point` may have started a little earlier.
    let inside = webs.mentions_in(web, Segment::new(shared.start.saturating_sub(1), shared.end));
    let inside =
        &inside[inside.iter().take_while(|mention| mention.points.end <= shared.start).count()..];
    let sample = &inside[..inside.len().min(SAMPLE)];
    let sampled: f32 = sample.iter().map(|mention| webs.spill_price(web, mention)).sum();
    let inside_price = sampled * inside.len() as f32 / sample.len().max(1) as f32;
    if problem[intruder].is_minimal && inside.iter().any(|mention| mention.needs_register()) {
        // It would only come back for another register at the same instruction.
        return 8.0 * (victim.cost + inside_price);
    }

    // It must also leave and come back, at best outside every loop that does not mention it.
    let mut border = flow.price_at(point).min(flow.price_at(shared.end - 1));
    for around in flow.function.loops_around(flow.block_at(point)).map(|id| &flow.loops[id]) {
        if !webs.mentions_in(web, around.extent).is_empty() {
            break;
        }
        border = border.min(around.entry_price);
    }
    let before = webs.mentions_in(web, Segment::new(extent.start, point));
    let after = webs.mentions_in(web, Segment::new(point, extent.end));
    // If it was defined shortly before, and within this piece, that value has yet to be stored.
    let definition = before.iter().rev().take(SAMPLE).find(|it| it.access != Access::Read);
    let unsaved =
        definition.filter(|it| victim.parent.is_none() || it.points.start >= extent.start);
    let store = unsaved.map_or(0.0, |definition| border.min(definition.price));
    // Whatever happens, it can do no worse than to be spilled.
    let price = victim.cost.min(inside_price + border * webs.reload_cost(web) + store);

    // Belady's rule: the longer it is idle here, the more others will gain from its absence. So
    // the price counts up to twice for a victim that is wanted again at once.
    let idle_from = before.last().map_or(extent.start, |mention| mention.points.start);
    let idle_until = after.first().map_or(extent.end, |mention| mention.points.start);
    price * (1.0 + 16.0 / (16 + idle_until - idle_from) as f32)
}
