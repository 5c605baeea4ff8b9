//! Mends the splits that turned out to be needless.
//!
//! A web is cut up before it is known which registers its pieces will get, and what will lie
//! between them. Once all is settled, its region for a register is worked out afresh, and replaces
//! the pieces that this register can hold. The old pieces are one possible region, so the new one
//! needs no more reloads.

use super::Effort;
use super::region::Region;
use crate::Register;
use crate::collections::Groups;
use crate::intervals::{IntervalId, State};
use crate::position::LiveRange;
use crate::report::{Action, Reason};
use crate::spans::SpanGraph;

/// How many of a web's registers are tried, the most used first.
const ATTEMPTS: usize = 2;

pub(super) fn run(state: &mut State, mut effort: Effort) {
    let is_piece = |&id: &IntervalId| state[id].parent.is_some() && state[id].register.is_some();
    let pieces: Vec<_> = state.ids().filter(is_piece).map(|id| (state[id].web.0, id)).collect();
    if pieces.is_empty() {
        return;
    }
    let pieces = Groups::new(state.flow.function.variable_count(), &pieces);
    let wholes: Vec<_> =
        state.waiting().into_iter().filter(|&id| state[id].parent.is_none()).collect();
    for whole in wholes {
        let mut pieces = pieces.get(state[whole].web.index()).to_vec();
        let mut tried = Vec::new();
        while tried.len() < ATTEMPTS && pieces.len() > 1 && effort.spend_on(state, whole) {
            let untried = pieces
                .iter()
                .map(|&piece| &state[piece])
                .filter(|piece| !tried.contains(&piece.register));
            let Some(register) =
                untried.max_by(|a, b| a.cost.total_cmp(&b.cost)).and_then(|piece| piece.register)
            else {
                break;
            };
            tried.push(Some(register));
            rejoin(state, whole, &mut pieces, register);
        }
    }
}

fn rejoin(state: &mut State, whole: IntervalId, pieces: &mut Vec<IntervalId>, register: Register) {
    let can_join = |&piece: &IntervalId| match state[piece].register {
        Some(current) if current != register => {
            state.matrix.is_free(register, &state[piece].range)
                && state.hints(piece).gain(current) == 0.0
        }
        _ => true,
    };
    let (joining, staying): (Vec<_>, Vec<_>) = pieces.iter().copied().partition(can_join);
    let points_of = |ids: &[IntervalId]| LiveRange::union(ids.iter().map(|&id| &state[id].range));
    let (held, range) = (points_of(&joining), state[whole].range.without(&points_of(&staying)));
    let previous: Vec<_> = joining.iter().map(|&piece| state.release(piece)).collect();

    let web = state[whole].web;
    let graph = SpanGraph::new(state.flow, state.webs, web, &range);
    let region = Region::new(state.webs, &graph, |points| {
        state.matrix.first_busy(register, points).is_none()
    });
    let (parts, _) = region.parts(state.webs.constant(web).is_none());
    if parts.len() >= joining.len() && LiveRange::union(&parts).size() <= held.size() {
        return joining
            .into_iter()
            .zip(previous)
            .for_each(|(piece, register)| state.occupy(piece, register));
    }
    let joined = state.divide(whole, parts);
    state.record(whole, Reason::Room { register }, || Action::Rejoin {
        replaced: joining,
        pieces: joined.to_vec(),
    });
    joined.iter().for_each(|&piece| state.assign(piece, register, Reason::Free));
    *pieces = staying.into_iter().chain(joined).collect();
}
