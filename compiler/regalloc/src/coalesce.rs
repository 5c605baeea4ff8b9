//! Coalescing: variables that are copied to each other become one *web*, and the copies vanish.
//!
//! It is aggressive, in the manner of Chaitin: any two whose live ranges do not overlap are merged,
//! the most expensive copy first. Splitting undoes the merges that turn out badly.

use crate::collections::UnionFind;
use crate::flow::Flow;
use crate::function::Kind;
use crate::position::LiveRange;
use crate::{Function, Role, Variable};

/// How many definitions each variable has.
pub(crate) fn count_definitions(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.variable_count()];
    let by_instructions =
        function.instructions().flat_map(|at| function.operands(at)).filter_map(|o| o.written());
    let by_phis =
        function.edges().flat_map(|edge| function.copies(edge)).map(|&(result, _)| result);
    by_instructions.chain(by_phis).for_each(|variable| counts[variable.index()] += 1);
    counts
}

/// Merges the two sides of each copy where both are defined only once. They are equal wherever
/// both are live, so their ranges may overlap.
pub(crate) fn merge_equal_values(function: &Function, definitions: &[u32]) -> UnionFind {
    let mut webs = UnionFind::new(function.variable_count());
    for copy in function.instructions().filter(|&at| function.kind(at) == Kind::Copy) {
        let [to, from] = [0, 1].map(|index| function.operands(copy)[index].variable.index());
        if definitions[to] == 1 && definitions[from] == 1 {
            webs.merge(to, from);
        }
    }
    webs
}

/// Merges what does not overlap, leaving each web's range with its representative.
pub(crate) fn merge_disjoint(
    flow: &Flow,
    webs: &mut UnionFind,
    ranges: &mut [LiveRange],
    stays_apart: impl Fn(usize) -> bool,
) {
    let mut copies = priced_copies(flow);
    copies.sort_by(|first, second| second.0.total_cmp(&first.0));
    for (_, to, from) in copies {
        let (to, from) = (webs.find(to.index()), webs.find(from.index()));
        let eligible = |web: usize| !stays_apart(web) && !ranges[web].is_empty();
        if to != from && eligible(to) && eligible(from) && !ranges[to].overlaps(&ranges[from]) {
            let absorbed = std::mem::take(&mut ranges[from]);
            ranges[to].absorb(absorbed);
            webs.merge(from, to);
        }
    }
}

/// Copies, tied operands and phis, as (price, destination, source).
fn priced_copies(flow: &Flow) -> Vec<(f32, Variable, Variable)> {
    let function = flow.function;
    let mut copies = Vec::new();
    for instruction in function.instructions() {
        let price = || flow.price(function.block_of(instruction));
        let operands = function.operands(instruction);
        if function.kind(instruction) == Kind::Copy {
            copies.push((price(), operands[0].variable, operands[1].variable));
        }
        for operand in operands {
            if let Role::TiedDef(input) = operand.role {
                copies.push((price(), operand.variable, input));
            }
        }
    }
    for edge in function.edges() {
        copies.extend(
            function.copies(edge).iter().map(|&(to, from)| (flow.edge_price(edge), to, from)),
        );
    }
    copies
}
