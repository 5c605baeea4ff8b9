//! Mends the splits that turned out to be needless.
//!
//! A web is cut up before it is known which registers its pieces will get, and what will lie
//! between them. Once all is settled, its region for a register is worked out afresh, and replaces
//! the pieces that this register can hold. The old pieces are one possible region, so the new one
//! needs no more reloads.

use cpu0_ids::Lists;
use cpu0_isa::Reg;

use super::effort::Effort;
use super::region::Region;
use crate::decision::{Action, Reason};
use crate::error::Error;
use crate::ids::IntervalId;
use crate::position::LiveRange;
use crate::problem::{Interval, Problem};
use crate::spans::SpanGraph;

/// How many of a web's registers are tried, the most used first.
const ATTEMPTS: usize = 2;

pub(super) fn run(problem: &mut Problem) -> Result<(), Error> {
    let mut effort = Effort::new(problem);
    let is_piece =
        |&id: &IntervalId| problem[id].parent.is_some() && problem[id].register.is_some();
    let pieces: Vec<_> = problem.ids().filter(is_piece).map(|id| (problem[id].web, id)).collect();
    let pieces = Lists::from_pairs(problem.flow.function.variable_count, &pieces);
    for whole in problem.ids() {
        let Interval { web, parent, .. } = problem[whole];
        if parent.is_some() || pieces.get(web).len() < 2 || problem.webs.is_homebound[web] {
            continue;
        }
        let (mut pieces, mut tried) = (pieces.get(web).to_vec(), Vec::new());
        while tried.len() < ATTEMPTS && pieces.len() > 1 && effort.spend_on(problem, whole) {
            let untried = pieces.iter().map(|&piece| &problem[piece]);
            let untried = untried.filter(|piece| !tried.contains(&piece.register));
            let dearest = untried.max_by(|first, second| first.cost.total_cmp(&second.cost));
            let Some(register) = dearest.and_then(|piece| piece.register) else { break };
            tried.push(Some(register));
            rejoin(problem, whole, &mut pieces, register)?;
        }
    }
    Ok(())
}

fn rejoin(
    problem: &mut Problem,
    whole: IntervalId,
    pieces: &mut Vec<IntervalId>,
    register: Reg,
) -> Result<(), Error> {
    let can_join = |&piece: &IntervalId| match problem[piece].register {
        Some(current) if current != register => {
            problem.matrix.is_free(register, &problem[piece].range)
                && problem.hints(piece).gain(current) == 0.0
        }
        _ => true,
    };
    let (joining, staying): (Vec<_>, Vec<_>) = pieces.iter().copied().partition(can_join);
    let points_of = |ids: &[IntervalId]| LiveRange::union(ids.iter().map(|&id| &problem[id].range));
    let (held, range) = (points_of(&joining), problem[whole].range.without(&points_of(&staying)));
    let previous: Vec<_> = joining.iter().map(|&piece| problem.release(piece)).collect();

    let web = problem[whole].web;
    let graph = SpanGraph::new(problem.flow, problem.webs, web, &range);
    let is_free = |points| problem.matrix.is_free(register, &[points]);
    let (parts, _) = Region::new(problem.webs, &graph, is_free).parts(problem.webs);
    if parts.len() >= joining.len() && LiveRange::union(&parts).size() <= held.size() {
        // Nothing is gained, so the old pieces get their registers back.
        joining.into_iter().zip(previous).for_each(|(piece, old)| problem.occupy(piece, old));
        return Ok(());
    }
    joining.iter().for_each(|&piece| problem.intervals[piece].is_replaced = true);
    let joined = problem.divide(whole, parts);
    let action = || Action::Rejoin { replaced: joining, pieces: joined.to_vec() };
    problem.record(whole, Reason::Room { register }, action);
    joined.iter().try_for_each(|&piece| problem.assign(piece, register, Reason::Free))?;
    *pieces = staying.into_iter().chain(joined).collect();
    Ok(())
}
