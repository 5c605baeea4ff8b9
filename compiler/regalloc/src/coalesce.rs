//! Coalescing: variables that are copied to each other become one *web*, and the copies vanish.
//!
//! It is aggressive, in the manner of Chaitin: any two whose live ranges do not overlap are merged,
//! the most expensive copy first. Splitting undoes the merges that turn out badly.

use cpu0_ids::{Table, UnionFind};

use crate::flow::Flow;
use crate::function::Role;
use crate::ids::Variable;
use crate::position::LiveRange;

/// Merges what does not overlap, leaving each web's range with its representative.
pub(crate) fn coalesce(
    flow: &Flow,
    ranges: &mut Table<Variable, LiveRange>,
    stays_apart: impl Fn(Variable) -> bool,
) -> UnionFind<Variable> {
    let mut webs = UnionFind::new(ranges.len());
    let mut copies = priced_copies(flow);
    copies.sort_by(|first, second| second.0.total_cmp(&first.0));
    for (_, to, from) in copies {
        let (to, from) = (webs.find(to), webs.find(from));
        let eligible = |web| !stays_apart(web) && !ranges[web].is_empty();
        if to != from && eligible(to) && eligible(from) && !ranges[to].overlaps(&ranges[from]) {
            let absorbed = std::mem::take(&mut ranges[from]);
            ranges[to].absorb(absorbed);
            webs.merge(from, to);
        }
    }
    webs
}

/// The copies that tied operands and phis stand for, as (price, destination, source).
fn priced_copies(flow: &Flow) -> Vec<(f32, Variable, Variable)> {
    let function = flow.function;
    let mut copies = Vec::new();
    for (instruction, data) in function.instructions.iter() {
        for operand in function.operands(instruction) {
            if let Role::TiedDef(input) = operand.role {
                copies.push((flow.price(data.block), operand.variable, input));
            }
        }
    }
    for edge in function.edges.keys() {
        let price = flow.edges[edge].price;
        copies.extend(function.copies(edge).iter().map(|&(to, from)| (price, to, from)));
    }
    copies
}
