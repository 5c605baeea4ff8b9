//! List scheduling for the pipeline, where loads, multiplications and divisions take the cycles
//! that [`Costs`] gives, and the last two share one unit that is not pipelined.
//!
//! It runs twice. Before allocation it keeps the source's order, which needs few registers, except
//! to start the multiplier early and to fill a stall. After allocation registers are settled, so it
//! simply follows the critical path; that also hides reloads.

mod graph;
mod pressure;

use std::cmp::Reverse;

use cpu0_isa::Costs;
use rustc_hash::FxHashMap;

use crate::mir::{Block, Function, Id, Instruction, Register, Shape, Table};
use graph::Node;
use pressure::Pressure;

/// Longer runs are cut, since comparing each access with each other one is quadratic.
const LONGEST_RUN: usize = 160;

/// Schedules code in SSA form. See [`crate::virtual_code::delay_increments`] for `replaced`,
/// and [`crate::virtual_code::overlap_rounds`] for `pending`.
pub fn before_allocation(
    function: &mut Function,
    shape: &Shape,
    replaced: &Table<Register, Register>,
    pending: &FxHashMap<Block, Register>,
) {
    let mut pressure = Pressure::new(function, shape);
    for block in function.order.clone() {
        if function.blocks[block].instructions.iter().all(|it| it.latency() == 1) {
            continue;
        }
        pressure.enter(function, shape, block);
        let mut code = std::mem::take(&mut function.blocks[block].instructions);
        for_each_run(&mut code, &function.blocks[block].terminator, |run, end| {
            let nodes = graph::build(run, replaced);
            let order = frugal_order(function, run, &nodes, pending.get(&block), &mut pressure);
            run.copy_from_slice(&graph::rearranged(run, &nodes, &order));
            if end.site().is_some() {
                pressure.pass(function, end);
            }
        });
        function.blocks[block].instructions = code;
    }
}

pub fn after_allocation(function: &mut Function) {
    for &block in &function.order {
        let data = &mut function.blocks[block];
        for_each_run(&mut data.instructions, &data.terminator, |run, end| {
            let before = count_stalls(run.iter().chain([end]));
            if before > 0 && run.len() > 1 {
                let nodes = graph::build(run, &Table::default());
                let scheduled = graph::rearranged(run, &nodes, &critical_order(run, &nodes, end));
                if count_stalls(scheduled.iter().chain([end])) < before {
                    run.copy_from_slice(&scheduled);
                }
            }
        });
    }
}

/// The cycles that code on physical registers spends waiting.
pub fn count_stalls<'a>(code: impl IntoIterator<Item = &'a Instruction>) -> u32 {
    let mut ready = [0; Register::PHYSICAL];
    let (mut cycle, mut lost, mut multiplier_free) = (0, 0, 0);
    for instruction in code {
        let operands_ready = instruction.awaited().map(|operand| ready[operand.index()]);
        let mut start = operands_ready.into_iter().fold(cycle, u32::max);
        if ready[instruction.result.index()] > cycle + 1 {
            start = start.max(ready[instruction.result.index()]);
        }
        if instruction.uses_multiplier() {
            start = start.max(multiplier_free);
            multiplier_free = start + instruction.latency();
        }
        if instruction.result != Register::ZERO {
            ready[instruction.result.index()] = start + instruction.latency();
        }
        lost += start - cycle;
        cycle = start + 1;
    }
    lost
}

/// Visits the runs between calls and the like, each with the instruction that follows it.
fn for_each_run(
    mut code: &mut [Instruction],
    terminator: &Instruction,
    mut visit: impl FnMut(&mut [Instruction], &Instruction),
) {
    while !code.is_empty() {
        let length = code.iter().take(LONGEST_RUN).take_while(|it| it.site().is_none()).count();
        let (run, rest) = code.split_at_mut(length);
        let end = rest.first().unwrap_or(terminator);
        visit(run, end);
        let skipped = usize::from(!rest.is_empty() && end.site().is_some());
        code = &mut rest[skipped..];
    }
}

/// Issues the nodes one at a time, as their predecessors allow.
struct Issuer<'a> {
    code: &'a [Instruction],
    nodes: &'a [Node],
    waiting_for: Vec<usize>,
    earliest: Vec<u32>,
    ready: Vec<usize>,
    order: Vec<usize>,
    cycle: u32,
    multiplier_free: u32,
}

impl<'a> Issuer<'a> {
    fn new(code: &'a [Instruction], nodes: &'a [Node]) -> Self {
        let waiting_for: Vec<usize> = nodes.iter().map(|node| node.predecessor_count).collect();
        let ready = (0..nodes.len()).filter(|&index| waiting_for[index] == 0).collect();
        let (earliest, order) = (vec![0; nodes.len()], Vec::with_capacity(nodes.len()));
        Issuer { code, nodes, waiting_for, earliest, ready, order, cycle: 0, multiplier_free: 0 }
    }

    /// The cycle in which a ready node would start.
    fn start(&self, index: usize) -> u32 {
        let unit_free = if self.code[index].uses_multiplier() { self.multiplier_free } else { 0 };
        self.cycle.max(self.earliest[index]).max(unit_free)
    }

    fn issue(&mut self, index: usize) {
        let (start, instruction) = (self.start(index), &self.code[index]);
        if instruction.uses_multiplier() {
            self.multiplier_free = start + instruction.latency();
        }
        self.cycle = start + 1;
        self.ready.retain(|&other| other != index);
        self.order.push(index);
        for &(later, latency) in &self.nodes[index].successors {
            self.earliest[later] = self.earliest[later].max(start + latency);
            self.waiting_for[later] -= 1;
            if self.waiting_for[later] == 0 {
                self.ready.push(later);
            }
        }
    }
}

/// Always issues what can start soonest, and of those the one with the longest path to the end.
fn critical_order(code: &[Instruction], nodes: &[Node], end: &Instruction) -> Vec<usize> {
    let mut heights = vec![0; nodes.len()];
    for index in (0..nodes.len()).rev() {
        let instruction = &code[index];
        let is_awaited =
            end.awaited().contains(&instruction.result) || instruction.uses_multiplier();
        let own = if is_awaited { instruction.latency() } else { 0 };
        let through = |&(later, latency): &(usize, u32)| heights[later] + latency;
        heights[index] = nodes[index].successors.iter().map(through).fold(own, u32::max);
    }
    let mut issuer = Issuer::new(code, nodes);
    let rank = |issuer: &Issuer, index| (issuer.start(index), Reverse(heights[index]), index);
    while let Some(&next) = issuer.ready.iter().min_by_key(|&&index| rank(&issuer, index)) {
        issuer.issue(next);
    }
    issuer.order
}

/// The source's order, except to start a product early or to fill a stall, while registers last.
fn frugal_order(
    function: &Function,
    code: &[Instruction],
    nodes: &[Node],
    pending: Option<&Register>,
    pressure: &mut Pressure,
) -> Vec<usize> {
    // For each node, the first multiplication or division that cannot start without it.
    let mut feeds = vec![usize::MAX; nodes.len()];
    for index in (0..nodes.len()).rev() {
        let own = if code[index].uses_multiplier() { index } else { usize::MAX };
        feeds[index] =
            nodes[index].successors.iter().map(|later| feeds[later.0]).fold(own, usize::min);
    }
    let mut issuer = Issuer::new(code, nodes);
    for (index, instruction) in code.iter().take_while(|it| !it.uses_multiplier()).enumerate() {
        if pending.is_some_and(|product| instruction.operands.contains(product)) {
            issuer.earliest[index] = Costs::PIPELINE.multiply;
        }
    }
    while let Some(&oldest) = issuer.ready.iter().min() {
        let next_product =
            issuer.ready.iter().map(|&index| feeds[index]).min().filter(|&node| node != usize::MAX);
        let mut next = oldest;
        if next_product.is_some() || issuer.start(oldest) > issuer.cycle {
            let is_urgent = |index: usize| Some(feeds[index]) == next_product;
            let fits = |&at: &usize| at == oldest || pressure.allows(&code[at], is_urgent(at));
            let rank = |&index: &usize| (issuer.start(index), !is_urgent(index), index);
            next = issuer.ready.iter().copied().filter(fits).min_by_key(rank).unwrap_or(oldest);
        }
        pressure.pass(function, &code[next]);
        issuer.issue(next);
    }
    issuer.order
}
